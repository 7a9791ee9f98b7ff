"""The --cores option."""

import argparse
import os

from popsketch.core.errors import UsageError


def add_cores(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cores", metavar="N", help="cores to use (default: all)")


def chosen_cores(args: argparse.Namespace) -> int:
    if args.cores in (None, "all"):
        return usable_cores()
    if not args.cores.isdecimal() or not int(args.cores):
        raise UsageError(f"--cores must be all or a whole number from 1, not {args.cores!r}.")
    return int(args.cores)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
