"""From packs of k-mers to split k-mer calls."""

from pathlib import Path
from typing import Any

from popsketch.samples.packs import PACK_FOLDER
from popsketch.sources.assemblies.calling import call_shard
from popsketch.store.layout import SHARDS
from popsketch.store.packs import KmerShards


def call(
    out: Path, settings: dict[str, Any], packs: dict[str, list[str]], share: tuple[int, int]
) -> None:
    """`share` is this shard's number, and the number of shards."""
    in_use = {out / SHARDS / PACK_FOLDER / name: samples for name, samples in packs.items()}
    call_shard(KmerShards.of_packs(settings["k"], in_use), *share, out / SHARDS)
