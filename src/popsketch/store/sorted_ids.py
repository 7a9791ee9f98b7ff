"""Looking ids up in a sorted array."""

import numpy as np


def find(sorted_ids: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `ids` are among the sorted ones, and where those are."""
    if not len(sorted_ids):
        return np.zeros(len(ids), bool), np.empty(0, np.int64)
    at = np.searchsorted(sorted_ids, ids).clip(max=len(sorted_ids) - 1)
    found = sorted_ids[at] == ids
    return found, at[found]
