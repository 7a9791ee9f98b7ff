"""`popsketch distances`: print exact SNP distances between the genomes of a run."""

import argparse
import sys
from pathlib import Path

from popsketch.cli.cores import add_cores, chosen_cores
from popsketch.core.errors import UsageError
from popsketch.core.tables import format_table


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

    from popsketch.model.distances import open_genotypes, pairs_within, rows_named, square_rows

    samples, genotypes = open_genotypes(args.run, chosen_cores(args))
    rows = rows_named(samples, args.samples, args.run)
    if args.within is not None:
        sys.stdout.write(pairs_within(genotypes, args.within, rows).text(samples))
        return
    names = [samples[row] for row in rows]
    sys.stdout.write(format_table(["sample", *names], [], "\t"))
    lines = (line for some in square_rows(genotypes, rows) for line in some)
    for name, line in zip(names, lines, strict=True):
        cell = format_table([name], [], "\t").removesuffix("\n")
        print(cell, "\t".join(map(str, line.tolist())), sep="\t")
