"""From the input to shards."""

from pathlib import Path
from typing import Any


def simulate(settings: dict[str, Any], alignment: Path) -> None:
    from popsketch.settings.recipes import read_recipe
    from popsketch.simulate import write

    write.simulate(read_recipe(Path(settings["simulate"])), alignment.parent, ["alignment"])


def snps(settings: dict[str, Any], shard: Path, threads: int) -> None:
    from popsketch.sources.snps.build import build_snp_shards

    build_snp_shards(
        Path(settings["input"]),
        shard.parent,
        exclude=settings["exclude"],
        missing_as_reference=settings["missing_as_reference"],
        threads=threads,
    )


def matrix(settings: dict[str, Any], shard: Path) -> None:
    from popsketch.sources.matrix.build import build_matrix_shard

    build_matrix_shard(Path(settings["input"]), shard.parent, settings["exclude"])
