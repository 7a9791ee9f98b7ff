"""The folder that an estimator's results are read from."""

import shutil
import weakref
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.files import read_json
from popsketch.core.model_index import MODEL
from popsketch.formats.matrix import Matrix
from popsketch.methods.flat.pca import Components, pca
from popsketch.methods.projection.numeric import column_means, project_values
from popsketch.model.contents import Model
from popsketch.model.distances import open_genotypes
from popsketch.model.folder import read_model
from popsketch.report.columns import Columns, read_columns, read_records
from popsketch.settings.projection import Spec
from popsketch.store.distances import squares_between
from popsketch.store.genotypes import Genotypes
from popsketch.store.layout import MATRIX_FILE, SHARDS
from popsketch.store.vector_file import VectorFile

_WHOLE = ("size", "snps", "sites", "position")
_REAL = ("_distance", "_identity", "stability", "sensitivity", "specificity")


class RunFolder:
    """Each file is read when first needed. With no path, the folder is temporary.

    That one lasts as long as this object, and is pickled with it.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.is_temporary = path is None
        self.path = path or Path(mkdtemp(prefix="popsketch-"))
        if self.is_temporary:
            weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.is_temporary:
            return RunFolder, (self.path,)
        files = (path for path in self.path.rglob("*") if path.is_file())
        return RunFolder, (), {path.relative_to(self.path): path.read_bytes() for path in files}

    def __setstate__(self, files: dict[Path, bytes]) -> None:
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    @cached_property
    def about(self) -> dict[str, Any]:
        return read_json(self.path / "fit.json")

    @cached_property
    def clusters(self) -> Columns:
        return read_columns(self.path / "clusters.csv")

    @cached_property
    def fitted(self) -> list[str]:
        pairs = zip(self.clusters["sample"], self.clusters["level_1"], strict=True)
        return [sample for sample, cluster in pairs if cluster]

    @cached_property
    def model(self) -> Model | None:
        return read_model(self.path / MODEL) if self.about["method"] == "rp-baps" else None

    @cached_property
    def genotypes(self) -> tuple[list[str], Genotypes]:
        return open_genotypes(self.path)

    @cached_property
    def projection(self) -> np.ndarray:
        return VectorFile(self.path / "projection.parquet").read(self.fitted)

    @cached_property
    def components(self) -> Components | None:
        count = self.about["components"]
        return pca(self.projection, count) if count else None

    def records(self, table: str) -> list[dict[str, Any]]:
        """With numbers as numbers."""
        rows = read_records(self.path / table)
        return [{title: _typed(title, cell) for title, cell in row.items()} for row in rows]

    def nearest_fitted(self, matrix: Matrix) -> list[str]:
        """For each row of a new matrix."""
        about, file = self.about, VectorFile(self.path / SHARDS / MATRIX_FILE)
        if matrix.columns != file.metadata["columns"]:
            raise InputError("X: its columns are not those of the fit, in the same order.")
        spec = Spec(about["projection"], about["dimensions"], about["seed"])
        means = column_means(file.read(self.fitted))
        new, known = spec.scale * project_values(matrix.values, means, spec), self.projection
        if components := self.components:
            new, known = (new - components.mean) @ components.axes.T, components.scores
        rows, parts = np.arange(len(known)), np.array_split(new, -(-len(new) // 256))
        nearest = (squares_between(some, known, rows).argmin(axis=1) for some in parts)
        return [self.fitted[row] for some in nearest for row in some]


def _typed(title: str, cell: str) -> Any:
    if title in _WHOLE or (title == "level" and cell.isdigit()):
        return int(cell)
    if title.endswith(_REAL):
        return float(cell) if cell else None
    return cell or (None if title in ("nearest_cluster", "monophyletic") else "")
