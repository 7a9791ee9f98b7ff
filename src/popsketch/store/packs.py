"""Reading packs of k-mers.

A pack is an indicator file of one word. It holds batches of at most 64 genomes, and row group
RANGES * b + r is range r of batch b. Within a range the k-mers are distinct, in no set order.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsketch.core.files import read_json
from popsketch.samples.packs import MANIFEST, PACK_FOLDER
from popsketch.store.indicators import Block, IndicatorFile, reading

RANGES = 64


class GenomeStats(NamedTuple):
    length: int  # letters, N and other ambiguous ones included
    contigs: int
    kmers: int  # distinct ones


@dataclass(frozen=True)
class Batch:
    samples: list[str | None]  # a name for each lane; None where the genome has left the run
    file: IndicatorFile
    first_group: int

    def read(self, first_range: int, stop_range: int) -> Block:
        """The run's k-mers in these ranges. A lane whose name is None has no bit."""
        block = self.file.read(self.first_group + first_range, self.first_group + stop_range)
        if None not in self.samples:
            return block
        in_run = sum(1 << lane for lane, name in enumerate(self.samples) if name is not None)
        bits = block.bits & np.uint64(in_run)
        present = bits[:, 0] != 0
        features, bits = block.features[present], bits[present]
        features.flags.writeable = bits.flags.writeable = False  # as the file gives them
        return Block(features, bits)


class KmerShards:
    """The packs that the manifest in `folder` lists."""

    def __init__(self, folder: Path) -> None:
        with reading(folder / MANIFEST):
            manifest = read_json(folder / MANIFEST)
            self.k: int = manifest["k"]
            packs = dict(manifest["packs"])
        self.stats: dict[str, GenomeStats] = {}
        self.batches: list[Batch] = []
        for name, samples in packs.items():
            self._add_pack(IndicatorFile(folder / PACK_FOLDER / name), set(samples))
        self.samples: list[str] = sorted(self.stats)

    def _add_pack(self, file: IndicatorFile, wanted: set[str]) -> None:
        with reading(file.path):
            batches = file.metadata["batches"]
            held = {name: stats for batch in batches for name, stats in batch.items()}
            if file.metadata["k"] != self.k or not wanted <= held.keys():
                raise ValueError("it is not the pack that the manifest describes")
            if file.groups != RANGES * len(batches):
                raise ValueError("ranges are missing")
        self.stats |= {name: GenomeStats(**held[name]) for name in sorted(wanted)}
        for number, batch in enumerate(batches):
            if not wanted.isdisjoint(batch):
                lanes = [name if name in wanted else None for name in batch]
                self.batches.append(Batch(lanes, file, RANGES * number))
