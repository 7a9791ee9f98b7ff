"""Writing a simulated population into a folder."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from isal import igzip

from popsketch.core.errors import UsageError
from popsketch.core.tables import format_table
from popsketch.settings.recipe import FORMATS, Recipe, sample_names
from popsketch.simulate.drafts import Drafts
from popsketch.simulate.folder import Folder
from popsketch.simulate.population import Population, Stream
from popsketch.simulate.reads import paired_reads
from popsketch.simulate.vcf import write_vcf

logger = logging.getLogger(__name__)

TRUTH = "truth.tsv"
FILES = dict(
    zip(FORMATS, ("snps.fa", "genomes.fa", "snps.vcf.gz", "assemblies", "reads"), strict=True)
)
_LINE_WIDTH = 80
_BYTES_A_BASE = 0.6  # of compressed reads, for each base of core genome that they cover
_PROGRESS_SECONDS = 10


def simulate(
    recipe: Recipe, folder: Path, formats: Collection[str], gzip_assemblies: bool = False
) -> None:
    """Write the population in each of `formats`, and its true lineages."""
    for unknown in sorted(set(formats) - set(FORMATS)):
        raise UsageError(f"{unknown!r} is not a format. Choose from {', '.join(FORMATS)}.")
    population, names = Population(recipe), sample_names(recipe.samples)
    try:
        out = Folder(folder)
        out.clear([TRUTH, *FILES.values()], [TRUTH, *(FILES[kind] for kind in formats)])
        for kind, letters in (
            ("alignment", population.snps),
            ("genome-alignment", population.genome),
        ):
            if kind in formats:
                _write_alignment(letters, names, out, FILES[kind])
        if "vcf" in formats:
            logger.info(f"Writing {FILES['vcf']}.")
            with out.new_file(FILES["vcf"]) as path:
                write_vcf(population, names, path)
        if "assemblies" in formats:
            _write_assemblies(population, names, out, gzip_assemblies)
        if "reads" in formats:
            _write_reads(population, names, out)
        _write_truth(population, names, out)
    except OSError as error:
        raise UsageError(
            f"{folder}: cannot be written ({error.strerror or error}). Choose another folder."
        ) from error
    logger.info(
        f"Simulated {recipe.samples:,} samples in {recipe.lineages} lineages and "
        f"{len(population.groups)} sublineages, with {population.sites:,} variable sites."
    )


def _with_progress(names: list[str], what: str) -> Iterator[tuple[int, str]]:
    shown = time.monotonic()
    for index, name in enumerate(names):
        if time.monotonic() - shown > _PROGRESS_SECONDS:
            logger.info(f"Writing {what}: {index:,} of {len(names):,} samples.")
            shown = time.monotonic()
        yield index, name


def _write_alignment(
    letters: Callable[[int], np.ndarray], names: list[str], out: Folder, file: str
) -> None:
    with out.new_file(file) as path, open(path, "wb") as stream:
        for index, name in _with_progress(names, file):
            stream.writelines([f">{name}\n".encode(), letters(index).data, b"\n"])


def _write_assemblies(population: Population, names: list[str], out: Folder, gzipped: bool) -> None:
    drafts, ending = Drafts(population), ".fa.gz" if gzipped else ".fa"
    for index, name in _with_progress(names, "assemblies"):
        text = b"".join(
            f">{name}_contig{number}\n".encode() + _wrapped(contig)
            for number, contig in enumerate(drafts.contigs(index), 1)
        )
        with out.new_file(f"{FILES['assemblies']}/{name}{ending}") as path:
            path.write_bytes(igzip.compress(text, compresslevel=1, mtime=0) if gzipped else text)


def _write_reads(population: Population, names: list[str], out: Folder) -> None:
    drafts, recipe = Drafts(population), population.recipe
    megabases = recipe.samples * recipe.genome_length * recipe.depth / 1e6
    logger.info(f"Writing reads, which will take about {megabases * _BYTES_A_BASE:,.0f} MB.")
    for index, name in _with_progress(names, "reads"):
        random = population.random(Stream.READS, index)
        with ExitStack() as stack:
            files = [f"{FILES['reads']}/{name}_R{mate}.fastq.gz" for mate in (1, 2)]
            paths = [stack.enter_context(out.new_file(file)) for file in files]
            streams = [stack.enter_context(open(path, "wb")) for path in paths]
            for mates in paired_reads(drafts.chromosome(index), recipe.depth, random):
                for stream, text in zip(streams, mates, strict=True):
                    stream.write(igzip.compress(text, compresslevel=1, mtime=0))


def _wrapped(sequence: bytes) -> bytes:
    full = (len(sequence) - 1) // _LINE_WIDTH
    lines = np.full((full, _LINE_WIDTH + 1), ord("\n"), np.uint8)
    lines[:, :-1] = np.frombuffer(sequence, np.uint8, full * _LINE_WIDTH).reshape(-1, _LINE_WIDTH)
    return lines.tobytes() + sequence[full * _LINE_WIDTH :] + b"\n"


def _write_truth(population: Population, names: list[str], out: Folder) -> None:
    labels = [(f"L{i + 1}", f"L{i + 1}.{j + 1}") for i, j in population.groups]
    rows = ((name, *labels[group]) for name, group in zip(names, population.group_of, strict=True))
    with out.new_file(TRUTH) as path:
        path.write_bytes(format_table(["sample", "level_1", "level_2"], rows, "\t").encode())
