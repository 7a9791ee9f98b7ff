"""Projecting a matrix of real numbers."""

import logging
from pathlib import Path

import numpy as np

from popsketch.methods.projection.parts import Part, describe_whole
from popsketch.settings.projection import Spec
from popsketch.store.layout import MATRIX_FILE
from popsketch.store.survey import Survey
from popsketch.store.vector_file import VectorFile

log = logging.getLogger(__name__)

_BLOCK_CELLS = 1 << 20


def project_matrix(folder: Path, survey: Survey, spec: Spec) -> Part:
    """Always as one shard: a sum of real numbers depends on how it is split."""
    values = fitted_values(folder, survey)
    if missing := int(np.isnan(values).sum()):
        log.info(f"{missing:,} missing value(s) are filled with their columns' means.")
    whole = describe_whole(spec, None, survey.fitted, 1)
    return Part(0, whole, project_values(values, column_means(values), spec))


def fitted_values(folder: Path, survey: Survey) -> np.ndarray:
    return VectorFile(folder / MATRIX_FILE).read(survey.fitted)


def column_means(values: np.ndarray) -> np.ndarray:
    """Of the values that are not missing; 0 for a column that has none."""
    return np.nansum(values, axis=0) / np.maximum(1, (~np.isnan(values)).sum(axis=0))


def project_values(values: np.ndarray, means: np.ndarray, spec: Spec) -> np.ndarray:
    """Unscaled sums, with its column's mean for each missing value."""
    filled = np.where(np.isnan(values), means, values)
    if spec.matrix == "none":
        return filled
    from popsketch.store.signs import fill_matrix_rows

    sums, step = np.zeros((len(values), spec.dimensions)), max(1, _BLOCK_CELLS // spec.dimensions)
    for first in range(0, values.shape[1], step):
        block = filled[:, first : first + step]
        rows = np.empty((block.shape[1], spec.dimensions))
        fill_matrix_rows(first, spec.matrix == "sparse", spec.seed, rows)
        # Not BLAS, whose rounding goes by a row's place and by the thread count.
        sums += np.einsum("ij,jk->ik", block, rows)
    return sums
