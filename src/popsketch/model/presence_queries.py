"""New rows of a presence and absence matrix. Columns are matched by name."""

import numpy as np

from popsketch.baps.calls import NO_CALL, bits_of_codes
from popsketch.errors import InputError
from popsketch.inputs.matrix import Matrix
from popsketch.inputs.names import a_few
from popsketch.model.contents import Model
from popsketch.model.queries import Queries, called_queries
from popsketch.shards.matrix import is_presence


def presence_queries(model: Model, matrix: Matrix, source: object) -> Queries:
    assert model.columns
    if not is_presence(matrix.values):
        raise InputError(f"{source}: holds numbers other than 0 and 1, unlike the model's matrix.")
    place = {column: at for at, column in enumerate(matrix.columns)}
    needed = [model.columns[site] for site in model.calls.site.tolist()]
    if absent := [column for column in needed if column not in place]:
        raise InputError(
            f"{source}: lacks {len(absent):,} of the model's columns ({a_few(absent)}). "
            "Add them, with 0 for absent or NA for unknown."
        )
    order = np.array(sorted(range(len(matrix.samples)), key=matrix.samples.__getitem__))
    values = matrix.values[np.ix_(order, np.array([place[name] for name in needed], np.int64))]
    codes = np.where(np.isnan(values), NO_CALL, (values == 1) ^ model.calls.commonest)
    bits = bits_of_codes(codes.astype(np.uint8))
    return called_queries(model, sorted(matrix.samples), bits, np.zeros(len(order), np.int64))
