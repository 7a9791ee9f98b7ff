"""`popsketch assign`: place new genomes in the clusters of an earlier run."""

import argparse
import logging
import os
from pathlib import Path

from popsketch.cli.cores import add_cores, chosen_cores
from popsketch.core.locks import RunLock
from popsketch.core.results import recording
from popsketch.report.findings import last_lines
from popsketch.settings.assignment import check_assignment
from popsketch.settings.values import merge_settings, typed_settings

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="OUT", help="a run's folder, or its model/")
    parser.add_argument(
        "input",
        type=Path,
        metavar="INPUT",
        help="new genomes, in the form that the run had; or a single assembly",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="NEW", help="the folder for the results"
    )
    parser.add_argument(
        "--missing-as-reference",
        action="store_true",
        help="read a VCF's missing genotypes as the reference base",
    )
    parser.add_argument(
        "--metadata", metavar="TABLE", help="a table of the samples' details, to show in the report"
    )
    parser.add_argument("--columns", metavar="A,B", help="the columns of the metadata to show")
    add_cores(parser)


def execute(args: argparse.Namespace) -> None:
    out, cores = args.output, chosen_cores(args)
    paths = {"model": str(args.model), "queries": str(args.input), "output": str(out)}
    shown = {name: text for name in ("metadata", "columns") if (text := getattr(args, name))}
    reading = {"missing_as_reference": args.missing_as_reference}
    settings = merge_settings([paths, reading, typed_settings(shown, Path.cwd())])
    check_assignment(settings)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(cores))

    from popsketch.steps.assigning import assign

    lock = RunLock(out)
    try:
        with recording(out, "assign") as written:
            written += assign(settings, out, cores)
    finally:
        lock.release()
    for line in last_lines(out):
        log.info(line)
    log.info(f"Done: see {out / 'clusters.csv'} and {out / 'report.html'}.")
