"""The on-disk cache of compiled kernels: one immutable file a kernel, named by its content.

numba's own cache keeps an index that parallel jobs can mix up, misses edits to the files that a
kernel calls into, and loads the whole compiler before it reads anything.
"""

import fcntl
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from popsketch.core.files import atomic_path

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    return Path(root) / "popsketch"


@cache
def _source_digest(source: str) -> str:
    """Of a kernel's own file and of the shared files, which are all that it may call."""
    files = [Path(source), *sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def check_interface(dispatcher: Any) -> None:
    """Raise AttributeError or TypeError unless this numba has the private parts used below."""
    signature(CompileResult._reduce).bind("self")
    if list(signature(CompileResult._rebuild).parameters)[:2] != ["target_context", "libdata"]:
        raise TypeError("numba rebuilds compiled code from other arguments")
    signature(dispatcher._cache.load_overload).bind("sig", "target_context")
    signature(dispatcher._cache.save_overload).bind("sig", "cres")
    signature(rtsys.initialize).bind("context")
    signature(numba.core.serialize.dumps).bind("object")
    signature(numba.core.codegen.CPUCodegen.magic_tuple).bind("self")


class KernelCache(NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._compiling = function, ExitStack()

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = (
            _source_digest(self._function.__code__.co_filename),
            str(signature),
            codegen.magic_tuple(),
            numba.__version__,
            numba.config.BOUNDSCHECK,
            sys.version_info[:2],
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return cache_folder() / f"{self._function.__name__}-{digest}"

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        try:
            path = self._path(sig, target_context.codegen())
            if not path.exists():
                self._claim(path)
            stored = path.read_bytes()
        except (OSError, RuntimeError):  # the latter if the user has no home folder
            return None
        self._compiling.close()
        checksum, payload = stored[:32], stored[32:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        rtsys.initialize(target_context)
        return CompileResult._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        payload = numba.core.serialize.dumps(cres._reduce())
        try:
            with atomic_path(self._path(sig, cres.codegen)) as partial:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
        except (OSError, RuntimeError) as error:
            logger.debug("Kernel not cached (%s). Set NUMBA_CACHE_DIR to a writable folder.", error)
        self._compiling.close()

    def _claim(self, path: Path) -> None:
        """Wait for any process that is compiling this kernel, and make later ones wait for us."""
        self._compiling.close()
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = self._compiling.enter_context(path.with_suffix(".lock").open("a"))
        fcntl.flock(lock, fcntl.LOCK_EX)


def is_cached(kernel: Any, signature: Any) -> bool:
    """Without loading it. True also where numba's own cache is in use, which takes no help."""
    own = kernel._cache
    return (
        not isinstance(own, KernelCache)
        or own._path(signature, kernel.targetctx.codegen()).exists()
    )
