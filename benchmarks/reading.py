"""CPU seconds to read each input, on one thread, the least of three tries.

python benchmarks/reading.py [--missing-as-reference] INPUT...

An alignment or VCFs are read into their shard, and a matrix into memory. Assemblies are listed.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from popsketch.core.kinds import ASSEMBLIES, MATRIX
from popsketch.formats.matrix import read_matrix
from popsketch.samples.kind import input_kind
from popsketch.samples.listing import list_input
from popsketch.sources.snps.build import build_snp_shards


def cpu_seconds(path: Path, missing_as_reference: bool) -> float:
    kind = input_kind(path)
    with TemporaryDirectory() as folder:
        start = time.process_time()
        if kind == ASSEMBLIES:
            list_input(path)
        elif kind == MATRIX:
            read_matrix(path)
        else:
            build_snp_shards(path, Path(folder), missing_as_reference=missing_as_reference)
        return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--missing-as-reference", action="store_true")
    given = parser.parse_args()
    for path in given.inputs:
        print(f"{path}\t{min(cpu_seconds(path, given.missing_as_reference) for _ in range(3)):.2f}")
