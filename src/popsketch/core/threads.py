"""Sharing work among threads. Kernels release the interpreter's lock."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")


def parallel_ranges(work: Callable[[int, int], T], count: int, threads: int) -> list[T]:
    """The results of `work(start, stop)` on consecutive runs that cover `range(count)`."""
    threads = max(1, min(threads, count))
    if threads == 1:
        return [work(0, count)]
    bounds = [count * run // threads for run in range(threads + 1)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(work, bounds[1:-1], bounds[2:])
        return [work(0, bounds[1]), *others]


def side_by_side(tasks: Sequence[Callable[[], T]], threads: int) -> list[T]:
    """The results of tasks that each use one thread. Give the longest first."""
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda task: task(), tasks))


def in_background(task: Callable[[], T], threads: int) -> Callable[[], T]:
    """With a thread to spare, start the task. The function returned gives its result.

    A caller that fails before it asks is not kept waiting.
    """
    if threads < 2:
        return task
    pool = ThreadPoolExecutor(1)
    future = pool.submit(task)
    pool.shutdown(wait=False)
    return future.result


def prefetched(items: Generator[T, None, None], threads: int) -> Iterator[T]:
    """With a thread to spare, make the next item while the caller uses this one."""
    with closing(items):
        if threads < 2:
            yield from items
            return
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(next, items, None)
            while (item := coming.result()) is not None:
                coming = pool.submit(next, items, None)
                yield item
