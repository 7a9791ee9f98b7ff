"""Exact SNP distances from a finished run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.model_index import INDEX, MODEL
from popsketch.core.tables import format_table, tsv_cells
from popsketch.core.wording import a_few
from popsketch.methods.neighbours.pairs import UNRELIABLE, row_runs
from popsketch.methods.neighbours.search import PairSearch
from popsketch.model.folder import read_model
from popsketch.model.relatives import PairTable, pair_tables
from popsketch.sources.interface import open_source
from popsketch.store.genotypes import Genotypes
from popsketch.store.layout import SHARDS, SURVEY_FILE
from popsketch.store.survey import read_survey


def open_genotypes(folder: Path, threads: int = 1) -> tuple[list[str], Genotypes]:
    """From the model, or from the shards of a run whose method writes none."""
    has_model = any((place / INDEX).is_file() for place in (folder, folder / MODEL))
    if has_model or not (folder / SHARDS / SURVEY_FILE).is_file():
        model = read_model(folder)
        kind, samples, genotypes = model.kind, model.samples, model.genotypes(threads)
    else:
        survey = read_survey(folder / SHARDS / SURVEY_FILE)
        kind, samples = survey.kind, survey.fitted
        genotypes = open_source(folder / SHARDS, survey, threads).genotypes
    if kind.is_table:
        raise InputError(f"{folder}: is a run of a matrix, which has no SNPs.")
    if genotypes is None:
        raise InputError(
            f"{folder}: is from an older popsketch, and lacks what exact distances need. "
            "Run its genomes again, with --previous to keep the names."
        )
    return samples, genotypes


def rows_named(samples: list[str], names: Sequence[str] | None, folder: Path) -> np.ndarray:
    """In the order given, each once. All if none is named."""
    row_of = {sample: row for row, sample in enumerate(samples)}
    if absent := [name for name in names or () if name not in row_of]:
        raise InputError(
            f"{folder}: has no fitted genome named {a_few(absent)}. Its clusters.csv lists the "
            "samples; those that failed quality control have no distances."
        )
    return np.array([row_of[name] for name in dict.fromkeys(names or samples)])


def distance_square(
    folder: Path, names: Sequence[str] | None = None, threads: int = 1
) -> tuple[list[str], np.ndarray]:
    samples, genotypes = open_genotypes(folder, threads)
    rows = rows_named(samples, names, folder)
    return [samples[row] for row in rows], np.vstack(list(square_rows(genotypes, rows)))


def printed_distances(
    samples: list[str], genotypes: Genotypes, rows: np.ndarray, within: int | None
) -> Iterator[str]:
    """TSV, in pieces: the square of these rows, or their pairs within so many SNPs."""
    if within is not None:
        yield from pairs_within(genotypes, within, rows).text(samples)
        return
    names = [samples[row] for row in rows]
    yield format_table(["sample", *names], [], "\t")
    lines = (line for some in square_rows(genotypes, rows) for line in some)
    for cell, line in zip(tsv_cells(names), lines, strict=True):
        yield "\t".join([cell, *map(str, line.tolist())]) + "\n"


def square_rows(genotypes: Genotypes, rows: np.ndarray) -> Iterator[np.ndarray]:
    """The square of these rows, a few lines at a time."""
    if len(rows) == len(genotypes) and genotypes.square_is_cheap:
        yield genotypes.square[np.ix_(rows, rows)]
        return
    for run in row_runs(len(rows), len(rows)):
        yield genotypes.between(rows[run], rows)


def pairs_within(genotypes: Genotypes, snps: int, rows: np.ndarray) -> PairTable:
    """The pairs that have one of these rows, each once and in order of name.

    As in a threshold cluster, pairs that barely overlap are left out.
    """
    snps, is_asked = min(snps, UNRELIABLE - 1), np.isin(np.arange(len(genotypes)), rows)
    found = [np.empty((3, 0), np.int64)]
    for ones, others, apart in PairSearch(genotypes).pairs(lambda some: np.full(len(some), snps)):
        row, column = np.nonzero(apart <= snps)
        a, b = ones[row], others[column]
        pairs = np.stack([np.minimum(a, b), np.maximum(a, b), apart[row, column]])
        found.append(pairs[:, is_asked[a] | is_asked[b]])
    pairs = np.hstack(found)
    return pair_tables(genotypes, tuple(pairs[:, np.lexsort(pairs[1::-1])]))[0]
