"""The `popsketch` command, and the one place where an error becomes a message and an exit code."""

import argparse
import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from popsketch import __version__
from popsketch.core.errors import PopsketchError, explain_os_error
from popsketch.core.wording import a_few

_COMMANDS = {
    "run": "sort genomes into populations, strains and outbreak clusters",
    "assign": "place new genomes in the clusters of an earlier run",
    "distances": "print the SNP distances between the genomes of a run",
    "evaluate": "score clusters against reference labels",
    "simulate": "make a population with known lineages",
    "compile": "compile the kernels now, so that the first run need not",
}
_INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    at = argv.index("--") if argv[:1] == ["run"] and "--" in argv else len(argv)
    args = _parse(argv[:at])
    args.snakemake_options = argv[at + 1 :]
    log, terminal = logging.getLogger("popsketch"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(terminal)
    try:
        try:
            args.execute(args)
        except OSError as error:
            raise explain_os_error(error, getattr(args, "output", None) or Path()) from error
    except PopsketchError as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to resume.", file=sys.stderr)
        return _INTERRUPTED
    finally:
        log.removeHandler(terminal)
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _parser(argv[:1])
    args, extra = parser.parse_known_args(argv)
    if extra:
        # What a shell makes of genomes/*.fa.
        many_inputs = "input" in args and all(map(os.path.isfile, extra))
        advice = ". INPUT is one path: for assemblies, give their folder or a sample sheet."
        parser.error(f"unrecognized arguments: {a_few(extra)}{advice * many_inputs}")
    return args


def _parser(chosen: list[str]) -> argparse.ArgumentParser:
    """Only the chosen command's module is imported."""
    parser = argparse.ArgumentParser(
        prog="popsketch",
        description="Sort bacterial genomes into populations, strains and outbreak clusters.",
    )
    parser.add_argument("--version", action="version", version=f"popsketch {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, text in _COMMANDS.items():
        command = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        if name in chosen:
            module = import_module(f"popsketch.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.execute)
    return parser
