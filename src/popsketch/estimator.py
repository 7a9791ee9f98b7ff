"""popsketch for notebooks, in scikit-learn's manner."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from popsketch.core.errors import InputError, UsageError
from popsketch.formats.matrix import Matrix, read_matrix
from popsketch.methods.flat.depddp import BANDWIDTH
from popsketch.methods.projection.numeric import column_means, fitted_values, project_values
from popsketch.model.assign import read_queries
from popsketch.model.contents import model_of
from popsketch.model.fit.names import Naming, name_order
from popsketch.model.fit.tables import summary_rows
from popsketch.model.placing import place_queries
from popsketch.settings.values import merge_settings, typed_settings
from popsketch.sources.interface import QueryOptions
from popsketch.sources.matrix.source import PresenceReference
from popsketch.steps.clustering import fit_projected
from popsketch.steps.in_process import project_here
from popsketch.store.distances import squares_between
from popsketch.store.layout import MATRIX_FILE, SHARDS, SURVEY_FILE
from popsketch.store.vector_file import VectorFile

NO_CLUSTER = -1


@dataclass(eq=False, kw_only=True)
class PopSketch:
    """Takes the settings of config/README.md. docs/python.md lists what `fit` sets."""

    method: str = "auto"
    levels: int = 2
    clusters: int | None = None
    distance: float | None = None
    epsilon: float | None = None
    bandwidth: float = BANDWIDTH
    components: int | None = None
    projection: str = "auto"
    k: int = 21
    qc: bool = True
    missing_as_reference: bool = False
    seed: int = 1
    threads: int = 1

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **params: Any) -> Self:
        vars(self).update(type(self)(**self.get_params() | params).get_params())
        return self

    def fit(self, X: Any, y: object = None) -> Self:
        """X is the path of any input of `popsketch run`, or numbers with a row for each sample."""
        given = self.get_params().items()
        texts = {
            name: str(value) for name, value in given if name != "threads" and value is not None
        }
        settings = merge_settings([typed_settings(texts, Path.cwd())])
        with TemporaryDirectory() as folder:
            out = Path(folder)
            settings = project_here(_source(X), settings, out, self.threads)
            verdicts, projection = out / SHARDS / SURVEY_FILE, out / "projection.parquet"
            found = fit_projected(settings, verdicts, projection, Naming(), self.threads)
            data, self.summary_ = found.data, summary_rows(found)
            is_baps = found.options.method == "rp-baps"
            self._model = model_of(found, Naming(), self.qc) if is_baps else None
            self._columns = None
            if data.survey.kind.is_table:
                self._columns = VectorFile(data.source.shards / MATRIX_FILE).metadata["columns"]
                self._means = column_means(fitted_values(data.source.shards, data.survey))
        self._spec, self.components_ = data.spec, found.clustering.components
        self.samples_, self.status_ = list(data.survey.status), list(data.survey.status.values())
        fitted = np.isin(self.samples_, data.samples)
        self.levels_ = np.full((len(fitted), len(found.names)), "", object)
        self.levels_[fitted] = np.array(found.named_labels(), object).T
        self.labels_ = _numbers(self.levels_[:, 0].tolist())
        self.projection_ = data.sums * data.spec.scale
        self.baps_scores_ = [level.score for level in found.clustering.levels] if is_baps else None
        return self

    def fit_predict(self, X: Any, y: object = None) -> np.ndarray:
        return self.fit(X).labels_

    def predict(self, X: Any) -> np.ndarray:
        """Level-1 labels for new samples: by the model of rp-baps, or else the nearest row's."""
        if not hasattr(self, "labels_"):
            raise UsageError("Call fit before predict.")
        source = _source(X)
        if self._model is None:
            return self._nearest_labels(
                source if isinstance(source, Matrix) else read_matrix(source)
            )
        if isinstance(source, Path):
            queries = read_queries(
                self._model, source, QueryOptions(None, self.missing_as_reference, self.threads)
            )
        elif isinstance(reference := self._model.reference, PresenceReference):
            queries = reference.queries_of(source, "X", self._model.calls, self.qc)
        else:
            raise UsageError("The fit was of a file of genomes. Give predict a path too.")
        found = place_queries(self._model, queries, self.threads)
        cluster_of = dict(zip(found.placed, found.levels[0], strict=True))
        return _numbers([cluster_of.get(name, "") for name in found.status])

    def _nearest_labels(self, matrix: Matrix) -> np.ndarray:
        if self._columns is None:
            raise UsageError("Only rp-baps can place new genomes. Fit with that method.")
        if matrix.columns != self._columns:
            raise InputError("X: its columns are not those of the fit, in the same order.")
        new, known = (
            self._spec.scale * project_values(matrix.values, self._means, self._spec),
            self.projection_,
        )
        if pca := self.components_:
            new, known = (new - pca.mean) @ pca.axes.T, pca.scores
        rows = np.arange(len(known))
        parts = np.array_split(new, -(-len(new) // 256))
        nearest = np.concatenate(
            [squares_between(some, known, rows).argmin(axis=1) for some in parts]
        )
        return self.labels_[self.labels_ != NO_CLUSTER][nearest]


def _source(X: Any) -> Path | Matrix:
    """An array's rows get names that sort in their order."""
    if isinstance(X, str | os.PathLike):
        return Path(X)
    values = np.asarray(X, float)
    if values.ndim != 2 or not values.size or np.isinf(values).any():
        raise InputError("X: must be a path, or rows of finite numbers with NaN for a missing one.")
    columns = list(map(str, getattr(X, "columns", range(values.shape[1]))))
    return Matrix(
        [f"{row:0{len(str(len(values)))}}" for row in range(len(values))], columns, values
    )


def _numbers(names: list[str]) -> np.ndarray:
    return np.array([name_order(name)[0] - 1 if name else NO_CLUSTER for name in names])
