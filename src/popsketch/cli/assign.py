"""`popsketch assign`: place new genomes in the clusters of an earlier run."""

import argparse
import logging
import os
from pathlib import Path

from popsketch.cli.cores import add_cores, chosen_cores
from popsketch.core.errors import UsageError
from popsketch.model.index import find_model
from popsketch.pipeline import ownership
from popsketch.pipeline.locks import RunLock
from popsketch.pipeline.outputs import ASSIGN_FILES
from popsketch.pipeline.plan import STATE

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
    add_cores(parser)


def execute(args: argparse.Namespace) -> None:
    model, out, cores = find_model(args.model), args.output, chosen_cores(args)
    if (out / STATE / "plan.json").exists() or out.resolve().is_relative_to(model.resolve()):
        raise UsageError(f"{out}: holds a run's results. Give another folder for the new genomes.")
    ownership.check_folder(out, ASSIGN_FILES, [args.input])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(cores))

    from popsketch.model.assign import assign

    lock = RunLock(out / STATE)
    try:
        with ownership.writing(out, "assign", ASSIGN_FILES):
            assign(model, args.input, out, args.missing_as_reference, cores)
    finally:
        lock.release()
    log.info(f"Done: see {out / 'clusters.csv'}.")
