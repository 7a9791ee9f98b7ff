"""New rows of a presence and absence matrix. Columns are matched by name."""

from collections import Counter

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
    places = _places(model.columns, model.calls.site, matrix.columns, source)
    values = matrix.values[:, places]
    codes = np.where(np.isnan(values), NO_CALL, (values == 1) ^ model.calls.commonest)
    bits = bits_of_codes(codes.astype(np.uint8))
    return called_queries(model, matrix.samples, bits, np.zeros(len(values), np.int64))


def _places(known: list[str], loci: np.ndarray, columns: list[str], source: object) -> np.ndarray:
    if columns == known:
        return loci.astype(np.int64)
    needed, ours, theirs = [known[at] for at in loci.tolist()], Counter(known), Counter(columns)
    if unclear := [name for name in needed if (ours[name], theirs[name]) != (1, 1)]:
        raise InputError(
            f"{source}: {len(unclear):,} of the model's columns are absent or have a name that "
            f"recurs ({a_few(unclear)}). Give the model's columns, in their order."
        )
    place = {name: at for at, name in enumerate(columns)}
    return np.array([place[name] for name in needed], np.int64)
