"""What every method needs to give one answer for one set of points."""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import ThreadpoolController

_blas = ThreadpoolController().select(user_api="blas")
_lock = threading.Lock()
_limits: list = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently for each thread count, and a last digit can move a sample.

    The limit is the whole process's, so only the last Python thread to leave lifts it.
    """
    with _lock:
        _limits.append(_blas.limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


def first_twins(points: np.ndarray) -> np.ndarray:
    """For each row, the first row that equals it.

    BLAS also rounds by a row's position, so a row's results are copied from that twin.
    """
    return first_equal(row + 0.0 for row in points)  # + 0.0 turns -0.0 into 0.0


def first_equal(rows: Iterable[np.ndarray]) -> np.ndarray:
    """For each array, the first with the same bytes."""
    seen: dict[bytes, int] = {}
    digests = (hashlib.sha256(row.data).digest() for row in rows)
    return np.array([seen.setdefault(digest, at) for at, digest in enumerate(digests)], np.int64)


def numbered_in_order(labels: np.ndarray) -> np.ndarray:
    """The same partition, numbered from 0 in order of first appearance."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def all_squares(points: np.ndarray) -> np.ndarray:
    """The squared distance between every two rows. Exact for whole numbers."""
    squares = points @ points.T
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    return np.maximum(squares, 0, out=squares)


def grouped(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows cluster by cluster, and the bounds of the clusters among them."""
    return np.argsort(labels, kind="stable"), np.append(0, np.cumsum(np.bincount(labels)))


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    order, bounds = grouped(labels)
    return np.split(order, bounds[1:-1])


def spaced(members: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of them, at even steps."""
    count = min(count, len(members))
    return members[np.arange(count) * len(members) // max(count, 1)]
