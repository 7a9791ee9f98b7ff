"""`popsketch simulate`: a population with known lineages."""

import argparse
from dataclasses import fields
from pathlib import Path

from popsketch.settings.recipe import FORMATS, PRESETS, Recipe

_WHOLE_NUMBERS = {
    "samples": "genomes to make (default: %(default)s)",
    "lineages": "lineages, of very uneven size (default: %(default)s)",
    "sublineages": (
        "sublineages in each lineage that is large enough (default: %(default)s); "
        "1, with --lineages 1, gives a population with no structure"
    ),
    "genome_length": "bases in the core genome (default: %(default)s)",
    "sites": "variable sites (default: what the preset's diversity gives)",
    "depth": "how many times the reads cover each genome (default: %(default)s)",
    "seed": "seed of everything random (default: %(default)s)",
}
_SHARES = {
    "import_rate": "share of each genome taken from other lineages (default: the preset's)",
    "missing_share": "mean share of missing calls (default: the preset's)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="where to write"
    )
    for options, kind, metavar in ((_WHOLE_NUMBERS, int, "N"), (_SHARES, float, "SHARE")):
        for name, text in options.items():
            flag, default = "--" + name.replace("_", "-"), getattr(Recipe, name)
            parser.add_argument(flag, type=kind, default=default, metavar=metavar, help=text)
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        default=Recipe.preset,
        help="like S. pneumoniae or like M. tuberculosis (default: %(default)s)",
    )
    parser.add_argument(
        "--formats",
        nargs="+",
        choices=FORMATS,
        default=["alignment"],
        metavar="FORMAT",
        help=f"any of {', '.join(FORMATS)} (default: alignment)",
    )
    parser.add_argument("--gzip", action="store_true", help="compress the assemblies")


def execute(args: argparse.Namespace) -> None:
    recipe = Recipe(**{field.name: getattr(args, field.name) for field in fields(Recipe)})

    from popsketch.simulate.write import simulate

    simulate(recipe, args.output, args.formats, gzip_assemblies=args.gzip)
