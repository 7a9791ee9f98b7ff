"""`popsketch evaluate`: score clusters against reference labels."""

import argparse
import sys
from pathlib import Path

from popsketch.core.tables import format_table
from popsketch.evaluate.table import METRICS_HEADER, metrics_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "clusters",
        type=Path,
        metavar="CLUSTERS",
        help="a run's clusters.csv, or any table of sample names and clusters",
    )
    parser.add_argument(
        "labels",
        type=Path,
        metavar="LABELS",
        help="a table of sample names and one or more columns of reference labels",
    )


def execute(args: argparse.Namespace) -> None:
    sys.stdout.write(format_table(METRICS_HEADER, metrics_rows(args.clusters, args.labels), "\t"))
