"""The numba options, in one place."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

# `_nrt` is numba's counting of references to arrays. Without it kernels compile and run faster.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and cache on disk.

    A kernel may call its own file and `kernels/`. It cannot make an array: its caller does.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    try:
        dispatcher._cache = _cache_type()(function)
    except (ImportError, AttributeError, TypeError):
        # Ours builds on numba's private parts. Its own needs a folder that it can write to.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
    return dispatcher


@cache
def _cache_type() -> type:
    from popsketch.kernels.cache import KernelCache, check_interface

    check_interface(numba.njit(lambda: None))
    return KernelCache


def inline(function: Callable[..., Any]) -> Any:
    """A helper for kernels alone, compiled into each caller."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that gives a kernel one signature, whoever owns the memory."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
