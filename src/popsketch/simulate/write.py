"""Writing a simulated population into a folder."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
from isal import igzip

from popsketch.errors import UsageError
from popsketch.files import atomic_path, read_json, write_json
from popsketch.simulate.drafts import Drafts
from popsketch.simulate.population import Population
from popsketch.simulate.recipe import FORMATS, Recipe, sample_names
from popsketch.simulate.vcf import write_vcf
from popsketch.tables import write_table

logger = logging.getLogger(__name__)

# Says what was simulated here, and so which files a later simulation may replace.
RECORD = "popsketch-simulation.json"
TRUTH = "truth.tsv"
_FILES = {"alignment": "snps.fa", "genome-alignment": "genomes.fa", "vcf": "snps.vcf.gz"}
_LINE_WIDTH = 80
_PROGRESS_SECONDS = 10


def simulate(
    recipe: Recipe, folder: Path, formats: Collection[str], gzip_assemblies: bool = False
) -> None:
    """Write the population in each of `formats`, and its true lineages."""
    for unknown in sorted(set(formats) - set(FORMATS)):
        raise UsageError(f"{unknown!r} is not a format. Choose from {', '.join(FORMATS)}.")
    population, names = Population(recipe), sample_names(recipe.samples)
    try:
        _claim(folder, recipe, sorted(set(formats)), gzip_assemblies)
        if "alignment" in formats:
            _write_alignment(population.snps, names, folder / _FILES["alignment"])
        if "genome-alignment" in formats:
            _write_alignment(population.genome, names, folder / _FILES["genome-alignment"])
        if "vcf" in formats:
            logger.info("Writing %s.", _FILES["vcf"])
            write_vcf(population, names, folder / _FILES["vcf"])
        if "assemblies" in formats:
            _write_assemblies(population, names, folder, gzip_assemblies)
        _write_truth(population, names, folder / TRUTH)
    except OSError as error:
        raise UsageError(
            f"{folder}: cannot be written ({error.strerror or error}). Choose another folder."
        ) from error
    logger.info(
        f"Simulated {recipe.samples:,} samples in {recipe.lineages} lineages and "
        f"{len(population.groups)} sublineages, with {population.sites:,} variable sites."
    )


def _assembly_file(name: str, gzipped: bool) -> str:
    return f"assemblies/{name}.fa" + (".gz" if gzipped else "")


def _file_names(samples: int, formats: list[str], gzipped: bool) -> set[str]:
    files = {TRUTH} | {file for kind, file in _FILES.items() if kind in formats}
    if "assemblies" in formats:
        files |= {_assembly_file(name, gzipped) for name in sample_names(samples)}
    return files


def _claim(folder: Path, recipe: Recipe, formats: list[str], gzipped: bool) -> None:
    """Clear away an earlier simulation, whose files would not match the new truth."""
    own = _earlier_files(folder / RECORD)
    for file in sorted(_file_names(recipe.samples, formats, gzipped) - own):
        if (folder / file).exists():
            raise UsageError(
                f"{folder / file}: exists and is not from an earlier simulation. "
                "Move it or choose another folder."
            )
    for file in own:
        (folder / file).unlink(missing_ok=True)
    write_json(folder / RECORD, {"recipe": asdict(recipe), "formats": formats, "gzip": gzipped})


def _earlier_files(path: Path) -> set[str]:
    if not path.exists():
        return set()
    try:
        record = read_json(path)
        return _file_names(record["recipe"]["samples"], record["formats"], record["gzip"])
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"{path}: is not the record of a simulation. Choose another folder."
        ) from error


def _with_progress(names: list[str], what: str) -> Iterator[tuple[int, str]]:
    shown = time.monotonic()
    for index, name in enumerate(names):
        if time.monotonic() - shown > _PROGRESS_SECONDS:
            logger.info(f"Writing {what}: {index:,} of {len(names):,} samples.")
            shown = time.monotonic()
        yield index, name


def _write_alignment(letters: Callable[[int], np.ndarray], names: list[str], path: Path) -> None:
    with atomic_path(path) as partial, open(partial, "wb") as stream:
        for index, name in _with_progress(names, path.name):
            stream.writelines([f">{name}\n".encode(), letters(index).data, b"\n"])


def _write_assemblies(
    population: Population, names: list[str], folder: Path, gzipped: bool
) -> None:
    drafts = Drafts(population)
    for index, name in _with_progress(names, "assemblies"):
        text = b"".join(
            f">{name}_contig{number}\n".encode() + _wrapped(contig)
            for number, contig in enumerate(drafts.contigs(index), 1)
        )
        with atomic_path(folder / _assembly_file(name, gzipped)) as partial:
            partial.write_bytes(igzip.compress(text, compresslevel=1, mtime=0) if gzipped else text)


def _wrapped(sequence: bytes) -> bytes:
    full = (len(sequence) - 1) // _LINE_WIDTH
    lines = np.full((full, _LINE_WIDTH + 1), ord("\n"), np.uint8)
    lines[:, :-1] = np.frombuffer(sequence, np.uint8, full * _LINE_WIDTH).reshape(-1, _LINE_WIDTH)
    return lines.tobytes() + sequence[full * _LINE_WIDTH :] + b"\n"


def _write_truth(population: Population, names: list[str], path: Path) -> None:
    labels = [(f"L{i + 1}", f"L{i + 1}.{j + 1}") for i, j in population.groups]
    rows = ((name, *labels[group]) for name, group in zip(names, population.group_of, strict=True))
    write_table(path, ["sample", "level_1", "level_2"], rows)
