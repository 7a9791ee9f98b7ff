"""One shard's part of the projection, and the check that parts make a whole."""

import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.errors import DamagedFileError, PopsketchError
from popsketch.core.files import atomic_path, digest_of
from popsketch.settings.projection import Spec
from popsketch.store.indicators import Block


@dataclass(frozen=True)
class Part:
    shard: int
    whole: dict[str, Any]  # what every part of one projection agrees on
    sums: np.ndarray  # (samples, dimensions); with no projection, a lower triangle of Gram
    markers: Block | None = None  # of k-mers: the sampled ones, with the samples in order


def describe_whole(spec: Spec, k: int | None, samples: list[str], shards: int) -> dict[str, Any]:
    return {**asdict(spec), "k": k, "samples": digest_of(samples), "shards": shards}


def write_part(path: Path, part: Part) -> None:
    arrays: dict[str, Any] = part.markers._asdict() if part.markers else {}
    label = json.dumps([part.shard, part.whole])
    with atomic_path(path) as partial, open(partial, "wb") as stream:
        np.savez(stream, label=label, sums=part.sums, **arrays)


def read_part(path: Path) -> Part:
    try:
        with np.load(path) as file:
            shard, whole = json.loads(str(file["label"]))
            markers = Block(file["features"], file["bits"]) if "features" in file else None
            return Part(shard, whole, file["sums"], markers)
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise DamagedFileError(path, error) from error


def sum_parts(parts: Iterable[Part], whole: dict[str, Any]) -> tuple[np.ndarray, list[Block]]:
    """The exact sum and the markers; an error unless each shard of `whole` comes just once."""
    total, markers, shards = None, [], []
    for part in parts:
        if differing := [key for key in whole if part.whole.get(key) != whole[key]]:
            raise PopsketchError(
                f"Part {part.shard} belongs to another projection: it differs in "
                f"{', '.join(differing)}. Project the shards again."
            )
        shards.append(part.shard)
        total = part.sums.copy() if total is None else np.add(total, part.sums, out=total)
        markers += [part.markers] if part.markers else []
    _check_each_once(shards, whole["shards"])
    assert total is not None
    return total, markers


def _check_each_once(shards: Sequence[int], count: int) -> None:
    faults = {
        "missing": [shard for shard in range(count) if shard not in shards],
        "repeated": sorted({shard for shard in shards if shards.count(shard) > 1}),
    }
    if found := [f"{fault}: {', '.join(map(str, some))}" for fault, some in faults.items() if some]:
        raise PopsketchError(
            f"The parts do not make a whole projection ({'; '.join(found)}). "
            "Project the shards again."
        )
