"""`popsketch run`: check the arguments, plan the run, and hand it to Snakemake."""

import argparse
import logging
from pathlib import Path

from popsketch.cli.cores import add_cores, chosen_cores
from popsketch.cli.snakemake import inspect_with_snakemake, profile_options, run_with_snakemake
from popsketch.core.errors import UsageError
from popsketch.pipeline.planning import make_plan
from popsketch.pipeline.start import only_inspects, start_run
from popsketch.settings.values import merge_settings, read_settings, schema, typed_settings

log = logging.getLogger(__name__)

_CLUSTER_JOBS = 64  # that count k-mers at once under a profile
_OPTIONS = {
    "reference": ("LABELS", "a table of labels to score the clusters against"),
    "tree": ("NEWICK", "your phylogeny, for the summary and the viewer files"),
    "method": ("M", "rp-baps (default), " + ", ".join(schema()["method"]["enum"][2:])),
    "levels": ("N", "nested levels of rp-baps (default: 2)"),
    "clusters": ("K", "the number of clusters, for k-means and the linkages"),
    "distance": ("D", "cut a linkage's tree at this distance"),
    "epsilon": ("E", "the error scale of the sign projection (default: 0.1)"),
    "components": ("N", "cluster on this many principal components"),
    "seed": ("S", "the seed of everything random (default: 1)"),
    "shards": ("N", "projection jobs (default: by the input's size)"),
    "previous": ("OUT", "keep the cluster names of this earlier run"),
}
_FLAGS = {
    "cut_tree": "cut --tree into clusters, in place of popsketch's own tree",
    "missing_as_reference": "read a VCF's missing genotypes as the reference base",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Options after -- go to Snakemake. config/README.md lists every setting."
    parser.add_argument(
        "input",
        nargs="?",
        metavar="INPUT",
        help="an alignment, a VCF or BCF, a folder of assemblies, a sample sheet or a matrix",
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="the folder for the results")
    for name, (metavar, text) in _OPTIONS.items():
        parser.add_argument(f"--{name}", metavar=metavar, help=text)
    for name, text in _FLAGS.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", action="store_const", const="true", help=text
        )
    add_cores(parser)
    parser.add_argument("--profile", metavar="P", help="local, slurm, or a Snakemake profile")
    parser.add_argument(
        "--configfile",
        type=Path,
        action="append",
        default=[],
        metavar="YAML",
        help="more settings; the command line overrides them",
    )


def execute(args: argparse.Namespace) -> None:
    texts = {name: getattr(args, name) for name in ("input", "output", *_OPTIONS, *_FLAGS)}
    typed = typed_settings({name: text for name, text in texts.items() if text}, Path.cwd())
    settings = merge_settings([*map(read_settings, args.configfile), typed])
    if not settings["output"]:
        raise UsageError("No folder is set for the results. Give -o OUT.")
    cores, options = chosen_cores(args), profile_options(args.profile, args.snakemake_options)
    on_cluster = args.profile not in (None, "local")
    if args.cores or not on_cluster:
        options = ["--cores", str(cores), *options]
    plan = make_plan(settings, args.argv, _CLUSTER_JOBS if on_cluster else cores)
    if only_inspects(args.snakemake_options):
        inspect_with_snakemake(plan, options)
        return
    lock = start_run(plan)
    try:
        run_with_snakemake(plan, options, lock)
    finally:
        lock.release()
    if all((plan.out / stamp).exists() for stamp in plan.stamps_of(*plan.digests)):
        log.info(f"Done: see {plan.out / 'clusters.csv'} and {plan.out / 'report.html'}.")
