"""Compiling kernels on every core, ahead of the jobs that need them.

`signatures.json` lists those of a default run, in order of use, by the rule that reads its input.
"""

import gc
import multiprocessing
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import types

from popsketch.core.files import read_json
from popsketch.core.locks import end_with_run
from popsketch.kernels.cache import is_cached

SIGNATURES = Path(__file__).with_name("signatures.json")


def precompile(processes: int, rule: str | None = None, out: Path | None = None) -> int:
    """Return how many were needed. Beside a run into `out`, it ends when that does."""
    listed = read_json(SIGNATURES)
    rows = dict.fromkeys(
        tuple(row) for name in listed if rule in (name, None) for row in listed[name]
    )
    # From the last backwards, since a run's jobs are compiling the first.
    wanted = [_kernel_and_signature(*row) for row in reversed(rows)]
    needed = [pair for pair in wanted if not is_cached(*pair)]
    start = multiprocessing.get_context("fork").Process
    shares = (needed[at::processes] for at in range(min(processes, len(needed))))
    workers = [start(target=_compile, args=(share, out)) for share in shares]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return len(needed)


def _kernel_and_signature(name: str, arguments: str) -> tuple[Any, tuple]:
    module, _, function = name.rpartition(".")
    return getattr(import_module(module), function), eval(arguments, dict(vars(types)))


def _compile(kernels: list[tuple[Any, tuple]], out: Path | None) -> None:
    gc.disable()  # the compiler makes many objects and little garbage
    if out:
        end_with_run(out)
    for kernel, signature in kernels:
        if not is_cached(kernel, signature):
            kernel.compile(signature)
