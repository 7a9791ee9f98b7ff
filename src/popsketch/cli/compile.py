"""`popsketch compile`: fill the kernel cache, so that the first run is as quick as later ones."""

import argparse
import logging

from popsketch.cli.cores import add_cores, chosen_cores

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cores(parser)


def execute(args: argparse.Namespace) -> None:
    from popsketch.kernels.cache import cache_folder
    from popsketch.steps.precompile import precompile

    log.info(f"Compiled {precompile(chosen_cores(args))} kernels into {cache_folder()}.")
