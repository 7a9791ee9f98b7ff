"""From genomes to packs of k-mers."""

from pathlib import Path
from typing import Any

from popsketch.sources.assemblies.count import count_pack


def count(details: dict[str, Any], pack: Path) -> None:
    samples = {name: list(map(Path, files)) for name, files in details["samples"].items()}
    count_pack(samples, details["k"], pack)
