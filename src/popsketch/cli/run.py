"""`popsketch run`: check the arguments, and hand the run to Snakemake."""

import argparse
import logging
import os
from importlib.util import find_spec
from pathlib import Path

from popsketch.cli.cores import add_cores, chosen_cores
from popsketch.cli.snakemake import run_snakemake
from popsketch.core.errors import InputError, UsageError
from popsketch.core.quiet import quietly
from popsketch.core.records import changed_during_run, content_state
from popsketch.formats.newick import read_tree
from popsketch.report.findings import last_lines
from popsketch.report.metadata import check_columns
from popsketch.samples.labels import check_label_table
from popsketch.settings import bundle
from popsketch.settings.run import CLUSTER_JOBS, SIDE_INPUTS, Run, describe_run
from popsketch.settings.values import merge_settings, read_settings, schema, typed_settings

log = logging.getLogger(__name__)

_OPTIONS = {
    "reference": ("LABELS", "a table of labels to score the clusters against"),
    "metadata": ("TABLE", "a table of the samples' details, to show in the results"),
    "columns": ("A,B", "the columns of the metadata or the reference to show"),
    "snps": ("5,12,25", "SNP distances at which to make outbreak clusters"),
    "loci": ("snps|kmers", "what rp-baps scores in assemblies (default: snps)"),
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
    "write_alignment": "write the SNP alignment that was clustered, as core_snps.fa",
    "missing_as_reference": "read a VCF's missing genotypes as the reference base",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Options after -- go to Snakemake. config/README.md lists every setting."
    parser.add_argument(
        "input",
        nargs="?",
        metavar="INPUT",
        help="a folder or a sheet of assemblies or reads, an alignment, a VCF or a matrix",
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
    # Only in a larger workflow can another rule make it.
    if settings["input"] and not os.path.exists(settings["input"]):
        raise InputError(f"{settings['input']}: does not exist. Check the path.")
    cores, options = chosen_cores(args), _profile_options(args.profile)
    if args.cores or args.profile in (None, "local"):
        options += ["--cores", str(cores)]
    run = describe_run(settings, cores if "--cores" in options else CLUSTER_JOBS)
    _check_side_inputs(run)
    watched = [run.given[name] for name in SIDE_INPUTS] + [run.given["input"]] * bool(run.packs)
    before = {path: content_state(path) for path in watched}
    if not run_snakemake(run, options, args.snakemake_options, cores):
        return
    if changed := [path for path in before if content_state(path) != before[path]]:
        raise changed_during_run(changed)
    log.info("\n".join(last_lines(run.out)))
    log.info(f"Done: see {run.out / 'clusters.csv'} and {run.out / 'report.html'}.")


def _check_side_inputs(run: Run) -> None:
    """So that a bad one stops the run before the long work, not after it."""
    tables = ("reference", "metadata")
    with quietly():
        for name in tables:
            if run.given[name]:
                check_label_table(Path(run.given[name]))
        # Only the samples tell which column names them, and so which are left to show.
        if samples := [name for pack in run.packs.values() for name in pack.samples]:
            reference, metadata = (run.given[name] and Path(run.given[name]) for name in tables)
            check_columns(reference, metadata, run.given["columns"], samples)
        if run.given["tree"]:
            read_tree(Path(run.given["tree"]))


def _profile_options(profile: str | None) -> list[str]:
    if profile is None:
        return []
    folders = (Path(profile), bundle.PROFILES / profile)
    found = next((folder.resolve() for folder in folders if any(folder.glob("config*.yaml"))), None)
    # A user's own profile named slurm may well use another executor.
    if found == bundle.PROFILES / "slurm" and not find_spec("snakemake_executor_plugin_slurm"):
        raise UsageError(
            "The slurm profile needs Snakemake's plugin. "
            "Install it with: pip install snakemake-executor-plugin-slurm"
        )
    return ["--profile", str(found or profile)]
