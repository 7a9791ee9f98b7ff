"""`popsketch distances`: print exact SNP distances between the genomes of a run."""

import argparse
import signal
import sys
from pathlib import Path

from popsketch.cli.cores import add_cores, chosen_cores
from popsketch.core.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="OUT", help="a run's folder, or its model/")
    parser.add_argument("samples", nargs="*", metavar="SAMPLE", help="all, if none is named")
    parser.add_argument(
        "--within",
        type=int,
        metavar="N",
        help="list the pairs at most N SNPs apart, in place of the square table",
    )
    add_cores(parser)


def execute(args: argparse.Namespace) -> None:
    if args.within is not None and args.within < 0:
        raise UsageError(f"--within must be a number of SNPs from 0, not {args.within}.")

    from popsketch.model.distances import open_genotypes, printed_distances, rows_named

    samples, genotypes = open_genotypes(args.run, chosen_cores(args))
    rows = rows_named(samples, args.samples, args.run)
    # End quietly, as other tools do, when the reader is `head`.
    before = signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        sys.stdout.writelines(printed_distances(samples, genotypes, rows, args.within))
        sys.stdout.flush()
    finally:
        signal.signal(signal.SIGPIPE, before)
