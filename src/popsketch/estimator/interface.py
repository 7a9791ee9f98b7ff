"""The estimator. docs/python.md lists what `fit` and `load` set."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from popsketch.core.errors import InputError, UsageError
from popsketch.core.files import read_json
from popsketch.core.kinds import KINDS
from popsketch.estimator.folder import RunFolder
from popsketch.estimator.inputs import Given, given_input
from popsketch.formats.matrix import Matrix, read_matrix
from popsketch.methods.flat.depddp import BANDWIDTH
from popsketch.methods.flat.pca import Components
from popsketch.model.assign import read_queries
from popsketch.model.distances import rows_named, square_rows
from popsketch.model.fit.names import name_order
from popsketch.model.placing import place_queries
from popsketch.report.columns import level_columns
from popsketch.settings.values import merge_settings, typed_settings
from popsketch.sources.interface import QueryOptions
from popsketch.sources.matrix.source import PresenceReference
from popsketch.steps import clustering, evaluate
from popsketch.steps.in_process import project_here
from popsketch.store.layout import SHARDS, SURVEY_FILE

NO_CLUSTER = -1


@dataclass(eq=False, kw_only=True)
class PopSketch:
    """Takes the settings of config/README.md, and runs the workflow's steps in this process."""

    method: str = "auto"
    levels: int = 2
    clusters: int | None = None
    distance: float | None = None
    epsilon: float | None = None
    bandwidth: float = BANDWIDTH
    components: int | None = None
    projection: str = "auto"
    k: int = 21
    loci: str = "auto"
    snps: Sequence[int] = (5, 12, 25)
    qc: bool = True
    missing_as_reference: bool = False
    seed: int = 1
    threads: int = 1

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        vars(self).update(asdict(replace(self, **params)))
        return self

    def fit(self, X: Any, y: object = None) -> Self:
        """X is the path of any input of `popsketch run`, a list of paths, or rows of numbers."""
        params = self.get_params() | {
            "threads": None,
            "snps": ",".join(map(str, np.ravel(self.snps))),
        }
        texts = {name: str(value) for name, value in params.items() if value is not None}
        settings, folder = merge_settings([typed_settings(texts, Path.cwd())]), RunFolder()
        out, given = folder.path, given_input(X, folder.path)
        settings = project_here(given.source, settings | {"input": "X"}, out, self.threads)
        survey, projection = out / SHARDS / SURVEY_FILE, out / "projection.parquet"
        clustering.cluster(settings, survey, projection, out, self.threads)
        evaluate.summary(settings, out / "clusters.csv", out, out / "summary.tsv")
        if folder.about["method"] == "rp-baps":  # its model has all that is still needed
            shutil.rmtree(out / SHARDS)
        return self._take(folder, given)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], threads: int = 1) -> Self:
        """A finished `popsketch run`, as if it had been fitted here."""
        path = Path(folder).absolute()
        if not all((path / name).is_file() for name in ("provenance.json", "fit.json")):
            raise InputError(f"{folder}: holds no finished run. Give the OUT of `popsketch run`.")
        settings = read_json(path / "provenance.json")["settings"]
        params = {
            field.name: settings[field.name] for field in fields(cls) if field.name in settings
        }
        return cls(**params, threads=threads)._take(RunFolder(path), Given(path))

    def fit_predict(self, X: Any, y: object = None) -> np.ndarray:
        return self.fit(X).labels_

    def predict(self, X: Any) -> np.ndarray:
        """Level-1 labels for new samples: by the model of rp-baps, or else the nearest row's."""
        self._check_fitted("predict")
        with TemporaryDirectory() as scratch:
            given = given_input(X, Path(scratch))
            cluster_of = self._placed(given.source, Path(scratch))
        return _numbers(cluster_of[name] for name in given.order or cluster_of)

    def distances(self, samples: Iterable[Any] | None = None) -> np.ndarray:
        """Exact SNP distances between these samples, or all that passed, as a square."""
        self._check_fitted("distances")
        if KINDS[self._folder.about["kind"]].is_table:
            raise UsageError("A matrix has no SNP distances. See projection_ for its vectors.")
        names, genotypes = self._folder.genotypes
        asked = [*(self._passed if samples is None else samples)]
        distinct = {name: place for place, name in enumerate(dict.fromkeys(asked))}
        rows = rows_named(names, [*distinct], self._folder.path)
        places = [distinct[name] for name in asked]
        return np.vstack([*square_rows(genotypes, rows)])[np.ix_(places, places)]

    def to_frame(self) -> Any:
        """clusters.csv as a pandas data frame, under the index of the one that was fitted."""
        import pandas  # type: ignore  # not a dependency: only this needs it

        self._check_fitted("to_frame")
        index = pandas.Index(self.samples_, name="sample") if self._index is None else self._index
        titles = [title for title in self._folder.clusters if title != "sample"]
        return pandas.DataFrame({title: self._column(title) for title in titles}, index)

    @property
    def projection_(self) -> np.ndarray:
        return self._in_given_order(self._folder.projection)

    @property
    def components_(self) -> Components | None:
        found = self._folder.components
        return found and replace(found, scores=self._in_given_order(found.scores))

    @property
    def neighbours_(self) -> list[dict[str, Any]]:
        return self._folder.records("neighbours.tsv")

    @property
    def defining_snps_(self) -> list[dict[str, Any]]:
        return self._folder.records("defining_snps.tsv")

    def _take(self, folder: RunFolder, given: Given) -> Self:
        columns = folder.clusters
        names = given.order or columns["sample"]
        row_of = {name: row for row, name in enumerate(columns["sample"])}
        self._folder, self._index = folder, given.labels
        self._rows = [row_of[name] for name in names]
        self._passed = [name for name in names if columns["level_1"][row_of[name]]]
        self.samples_ = list(names if given.labels is None else given.labels)
        self.status_ = self._column("status").tolist()
        levels = level_columns(columns)
        self.levels_ = np.column_stack([self._column(level) for level in levels])
        self.labels_ = _numbers(self.levels_[:, 0])
        supports = [self._column(title) for title in columns if title.startswith("support_")]
        self.support_ = np.column_stack(supports) if supports else None
        self.strains_ = self._column("strain") if "strain" in columns else None
        thresholds = (title for title in columns if title.startswith("snps_"))
        self.snp_clusters_ = {int(title[5:]): self._column(title) for title in thresholds}
        label_of = dict(zip(names, self.samples_, strict=True))
        self.summary_ = [
            row | {"representative": label_of[row["representative"]]}
            for row in folder.records("summary.tsv")
        ]
        scores = [level["baps_score"] for level in folder.about["levels"]]
        self.baps_scores_ = scores if folder.about["method"] == "rp-baps" else None
        return self

    def _column(self, title: str) -> np.ndarray:
        cells = np.array(self._folder.clusters[title], object)[self._rows]
        is_number = title.startswith("support_")
        return np.where(cells == "", np.nan, cells).astype(float) if is_number else cells

    def _in_given_order(self, rows: np.ndarray) -> np.ndarray:
        """From a row for each fitted sample, by name."""
        if self._passed == self._folder.fitted:
            return rows
        row_of = {name: row for row, name in enumerate(self._folder.fitted)}
        return rows[[row_of[name] for name in self._passed]]

    def _placed(self, source: Path | Matrix, scratch: Path) -> dict[str, str]:
        """Each new sample's cluster at level 1, or "", in order of name."""
        folder, model = self._folder, self._folder.model
        if model is None:
            if not KINDS[folder.about["kind"]].is_table:
                raise UsageError("Only rp-baps can place new genomes. Fit with that method.")
            matrix = source if isinstance(source, Matrix) else read_matrix(source)
            known = dict(zip(folder.clusters["sample"], folder.clusters["level_1"], strict=True))
            nearest = zip(matrix.samples, folder.nearest_fitted(matrix), strict=True)
            return {name: known[fitted] for name, fitted in sorted(nearest)}
        if isinstance(source, Path):
            options = QueryOptions(scratch, self.missing_as_reference, self.threads)
            queries = read_queries(model, source, options)
        elif isinstance(model.reference, PresenceReference):
            queries = model.reference.queries_of(source, "X", model.calls, self.qc)
        else:
            raise UsageError("The fit was of a file of genomes. Give predict a path too.")
        found = place_queries(model, queries, self.threads)
        return dict.fromkeys(found.status, "") | dict(
            zip(found.placed, found.levels[0], strict=True)
        )

    def _check_fitted(self, call: str) -> None:
        if not hasattr(self, "labels_"):
            raise UsageError(f"Call fit before {call}.")


def _numbers(names: Iterable[str]) -> np.ndarray:
    return np.array([name_order(name)[0] - 1 if name else NO_CLUSTER for name in names])
