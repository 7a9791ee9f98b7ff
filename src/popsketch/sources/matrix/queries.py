"""New rows of a presence and absence matrix. Columns are matched by name."""

from collections import Counter

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.wording import a_few
from popsketch.formats.matrix import Matrix
from popsketch.sources.matrix.build import is_presence
from popsketch.store.calls import NO_CALL, Calls, bits_of_codes


def presence_bits(known: list[str], fitted: Calls, matrix: Matrix, source: object) -> np.ndarray:
    if not is_presence(matrix.values):
        raise InputError(f"{source}: holds numbers other than 0 and 1, unlike the model's matrix.")
    places = _places(known, fitted.site, matrix.columns, source)
    values = matrix.values[:, places]
    codes = np.where(np.isnan(values), NO_CALL, (values == 1) ^ fitted.commonest)
    return bits_of_codes(codes.astype(np.uint8))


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
