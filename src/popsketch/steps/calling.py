"""From packs of k-mers to split k-mer calls."""

from pathlib import Path

from popsketch.samples.packs import PACK_FOLDER
from popsketch.sources.assemblies.calling import call_shard
from popsketch.store.layout import SHARDS
from popsketch.store.packs import KmerShards


def call(out: Path, k: int, packs: dict[str, list[str]], shard: int, shards: int) -> None:
    in_use = {out / SHARDS / PACK_FOLDER / name: samples for name, samples in packs.items()}
    call_shard(KmerShards.of_packs(k, in_use), shard, shards, out / SHARDS)
