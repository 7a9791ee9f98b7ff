"""What a notebook gives, as an input of the workflow's steps."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.quiet import quietly
from popsketch.core.tables import write_table
from popsketch.formats.matrix import Matrix
from popsketch.samples.listing import list_input


class Given(NamedTuple):
    source: Path | Matrix
    order: list[str] | None = None  # the steps' names for the samples, in the order given
    labels: Any = None  # a data frame's index, in the same order


def given_input(X: Any, scratch: Path) -> Given:
    if isinstance(X, str | os.PathLike):
        return Given(Path(X))
    if not hasattr(X, "shape") and np.iterable(X):
        X = list(X)  # such as what Path.glob yields
    if np.iterable(X) and getattr(X, "ndim", 1) == 1 and _are_paths(paths := list(X)):
        return _listed([Path(path).absolute() for path in paths], scratch / "list of paths.tsv")
    return _numbers(X)


def _are_paths(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, str | os.PathLike) for item in items)


def _listed(paths: list[Path], sheet: Path) -> Given:
    if len(paths) == 1:
        return Given(paths[0])
    write_table(sheet, ["path"], ([path] for path in paths))
    with quietly():
        samples = list_input(sheet).samples
    place_of = {path.resolve(): place for place, path in enumerate(paths)}
    return Given(sheet, sorted(samples, key=lambda name: place_of[samples[name][0].resolve()]))


def _numbers(X: Any) -> Given:
    """The rows are named by number, since an index may hold anything, and the same thing twice."""
    is_frame = hasattr(X, "columns") and hasattr(X, "index")
    fault = "X: must be a path, a list of paths, or rows of finite numbers with NaN for a gap."
    try:
        values = X.to_numpy(float, na_value=np.nan) if is_frame else np.asarray(X, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{fault} ({error})") from error
    if values.ndim != 2 or not values.size or np.isinf(values).any():
        raise InputError(fault)
    columns = list(map(str, getattr(X, "columns", range(values.shape[1]))))
    width = len(str(len(values)))
    names = [f"{row:0{width}}" for row in range(len(values))]
    if not is_frame:
        return Given(Matrix(names, columns, values), names)
    if not all(isinstance(label, str) for label in X.index):
        return Given(Matrix(names, columns, values), names, X.index)
    # Taken in order of name, as a file's rows are, so that both give the same clusters.
    by_name = np.argsort(np.array(X.index, object), kind="stable")
    order = [names[rank] for rank in np.argsort(by_name)]
    return Given(Matrix(names, columns, values[by_name]), order, X.index)
