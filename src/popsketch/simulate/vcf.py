"""A population as a bgzipped VCF of haploid calls."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from popsketch.simulate.population import Population

CONTIG = "chromosome"
_TILE_CALLS = 16_000_000
_GENOTYPES = b"012." * 64


def write_vcf(population: Population, names: list[str], path: Path) -> None:
    import pysam

    header = [
        "##fileformat=VCFv4.2",
        "##source=popsketch simulate",
        f"##contig=<ID={CONTIG},length={population.recipe.genome_length}>",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "\t".join(
            ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *names]
        ),
    ]
    with pysam.BGZFile(str(path), "wb1", None) as stream:
        stream.write("\n".join([*header, ""]).encode())
        for first, calls in _calls_by_site(population, path.parent):
            stream.write(_records(population, first, calls))


def _calls_by_site(population: Population, folder: Path) -> Iterator[tuple[int, np.ndarray]]:
    """Blocks of (sites, samples). Genomes come a sample at a time, so they are turned on disk."""
    samples, sites = population.recipe.samples, population.sites
    width, height = max(_TILE_CALLS // sites, 1), max(_TILE_CALLS // samples, 1)
    batches = [range(start, min(start + width, samples)) for start in range(0, samples, width)]
    with tempfile.TemporaryFile(dir=folder) as spool:
        for batch in batches:
            spool.write(np.array([population.calls(index) for index in batch]).T.tobytes())
        for first in range(0, sites, height):
            rows, tiles = min(height, sites - first), []
            for batch in batches:
                spool.seek(batch.start * sites + first * len(batch))
                tile = np.frombuffer(spool.read(rows * len(batch)), np.uint8)
                tiles.append(tile.reshape(rows, len(batch)))
            yield first, np.hstack(tiles)


def _records(population: Population, first: int, calls: np.ndarray) -> bytes:
    text = np.full((len(calls), 2 * calls.shape[1]), ord("\t"), np.uint8)
    genotypes = np.frombuffer(calls.tobytes().translate(_GENOTYPES), np.uint8)
    text[:, ::2] = genotypes.reshape(calls.shape)
    text[:, -1] = ord("\n")
    pieces = []
    for row, has_third in enumerate((calls == 2).any(axis=1)):
        reference, second, third, _ = population.letters[first + row].tobytes().decode()
        alternatives = f"{second},{third}" if has_third else second
        position = population.positions[first + row] + 1
        fields = f"{CONTIG}\t{position}\t.\t{reference}\t{alternatives}\t.\tPASS\t.\tGT\t"
        pieces += [fields.encode(), text[row].tobytes()]
    return b"".join(pieces)
