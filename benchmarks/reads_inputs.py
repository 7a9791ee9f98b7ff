"""Read sets made from ma616's assemblies, for the benchmark of reads."""

import csv
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from isal import igzip
from zlib_ng import gzip_ng

from popsketch.core.files import atomic_path

# A sample's lanes add up to these depths, so one simulation serves for all three.
DEPTHS = (15, 30, 50)
_LINEAGES, _FROM_EACH = 4, 16
_RARE_LINEAGES = "16"  # this BAPS cluster is a bin of unrelated genomes
_LONG_READ = 8000
_SUBSTITUTIONS, _DELETIONS, _INSERTIONS = 0.01, 0.006, 0.004
_COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


class ReadSets:
    """Each method gives a sample's files, and makes them if the work folder lacks them."""

    def __init__(self, assemblies: Path, labels: Path, work: Path) -> None:
        self.assemblies, self.work = assemblies, work
        self.genomes = _chosen_genomes(labels)
        self.names = self.genomes[::2]  # those that have reads

    def assembly(self, name: str) -> Path:
        return self.assemblies / f"{name}.fa"

    def illumina(self, name: str, depth: int) -> list[Path]:
        files = [
            self.work / "illumina" / f"{name}_L00{lane}_R{mate}_001.fastq.gz"
            for lane in range(1, len(DEPTHS) + 1)
            for mate in (1, 2)
        ]
        if not files[-1].exists():
            _make_illumina(self.assembly(name), files, self.names.index(name) + 1)
        return files[: 2 * (DEPTHS.index(depth) + 1)]

    def nanopore(self, name: str, depth: int) -> list[Path]:
        file = self.work / "nanopore" / f"{name}-{depth}.fq.gz"
        if not file.exists():
            _make_nanopore(self.assembly(name), file, depth, self.names.index(name) + 1)
        return [file]

    def some_reads(self, name: str, depth: float) -> Path:
        """The start of the first lane's first mates, which are in random order."""
        file = self.work / "parts" / f"{name}-{depth:.2f}x.fq.gz"
        if not file.exists():
            lane = self.illumina(name, DEPTHS[0])[0]
            lines = igzip.decompress(lane.read_bytes()).splitlines(keepends=True)
            _save(lines[: 4 * round(len(lines) / 4 * depth / (DEPTHS[0] / 2))], file)
        return file


def _chosen_genomes(labels: Path) -> list[str]:
    """64 genomes, drawn from the four largest lineages."""
    with open(labels) as file:
        lineage = {row["sample"]: row["baps_sc"] for row in csv.DictReader(file, delimiter="\t")}
    sizes = Counter(label for label in lineage.values() if label != _RARE_LINEAGES)
    draw = random.Random(1).sample
    return [
        name
        for label, _ in sizes.most_common(_LINEAGES)
        for name in draw([name for name in lineage if lineage[name] == label], _FROM_EACH)
    ]


def _make_illumina(assembly: Path, files: list[Path], seed: int) -> None:
    """Pairs of 150 bases with HiSeq 2500 errors."""
    folder = files[0].parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        options = f"-ss HS25 -p -l 150 -m 400 -s 50 -na -q -f {DEPTHS[-1]} -rs {seed}".split()
        command = ["art_illumina", *options, "-i", assembly, "-o", f"{scratch}/mate"]
        subprocess.run(command, check=True, capture_output=True)
        for mate in (0, 1):
            lines = Path(scratch, f"mate{mate + 1}.fq").read_bytes().splitlines(keepends=True)
            # ART writes contig by contig, which would be kinder to a CPU's cache than real reads.
            order = list(range(0, len(lines), 4))
            random.Random(seed).shuffle(order)
            bounds = [len(order) * depth // DEPTHS[-1] for depth in (0, *DEPTHS)]
            for file, start, stop in zip(files[mate::2], bounds, bounds[1:], strict=False):
                text = b"".join([b"".join(lines[at : at + 4]) for at in order[start:stop]])
                partial = Path(scratch, file.name)
                partial.write_bytes(gzip_ng.compress(text, compresslevel=4))
                partial.rename(file)


def _make_nanopore(assembly: Path, file: Path, depth: int, seed: int) -> None:
    """Long reads with 2% of random errors. Every base has quality 17, so qualities are no help."""
    records = assembly.read_bytes().upper().split(b">")[1:]
    genome = b"".join(b"".join(record.split(b"\n")[1:]) for record in records)
    draw, letters = np.random.default_rng(seed), np.frombuffer(b"ACGT", np.uint8)
    circle, text = 2 * genome, []
    for number in range(depth * len(genome) // _LONG_READ):
        start, length = draw.integers(len(genome)), 1 + int(draw.gamma(2, _LONG_READ / 2))
        piece = circle[start : start + length]
        read = np.frombuffer(piece.translate(_COMPLEMENT)[::-1] if number % 2 else piece, np.uint8)
        changed, lost, gained = (
            draw.integers(length, size=draw.poisson(rate * length))
            for rate in (_SUBSTITUTIONS, _DELETIONS, _INSERTIONS)
        )
        read, shifts = read.copy(), draw.integers(1, 4, len(changed))
        read[changed] = letters[(np.searchsorted(letters, read[changed]) + shifts) % 4]
        read[lost] = 0
        bases = np.insert(read, gained, draw.choice(letters, len(gained))).tobytes()
        bases = bases.replace(b"\0", b"")
        text.append(b"@read%d\n%s\n+\n%s\n" % (number, bases, b"2" * len(bases)))
    _save(text, file)


def _save(text: list[bytes], file: Path) -> None:
    with atomic_path(file) as partial:
        partial.write_bytes(igzip.compress(b"".join(text), compresslevel=1))
