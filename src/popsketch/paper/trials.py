"""Clustering one experiment's shards with many seeds. The shards are an ordinary run's."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.files import write_json
from popsketch.core.quiet import quietly
from popsketch.core.trees import Tree
from popsketch.evaluate.metrics import compare
from popsketch.methods.baps.levels import nested_levels
from popsketch.methods.flat.depddp import BANDWIDTH, depddp
from popsketch.methods.flat.kmeans import plain_kmeans
from popsketch.methods.flat.pca import gram_coordinates, pca
from popsketch.methods.projection.gram import mirrored
from popsketch.methods.projection.shard import project_shard
from popsketch.methods.trees.snp_tree import snp_tree
from popsketch.paper.experiments import SEEDS_A_JOB, Experiment
from popsketch.samples.labels import read_label_table
from popsketch.samples.names import match_names
from popsketch.settings.projection import Spec, choose_spec, sign_dimensions
from popsketch.sources.assemblies.survey import with_loci
from popsketch.sources.interface import open_source
from popsketch.store.calls import Calls
from popsketch.store.genotypes import genotypes_of
from popsketch.store.layout import SHARDS, SURVEY_FILE
from popsketch.store.survey import read_survey

# The paper lowers its multiple of 3 "by 0.5": to 2.5, or to half.
REDUCED_BANDWIDTHS = (round(BANDWIDTH * 2.5 / 3, 2), BANDWIDTH / 2)

Trial = dict[str, Any]


class TrialRunner:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self._shards = experiment, experiment.run / SHARDS
        self._survey = read_survey(self._shards / SURVEY_FILE)
        path = Path(experiment.labels)
        with quietly():
            table = read_label_table(path, self._survey.fitted)
            pairs = match_names(self._survey.fitted, table.samples, path).pairs
        self.classes: dict[str, list[str]] = {}  # column -> each sample's label, or ""
        for column in experiment.tables.values():
            if column not in table.columns:
                raise InputError(
                    f"{path}: has no column {column!r}. Set the data set's classes and first_level."
                )
            label_of = table.columns[column]
            self.classes[column] = [
                label_of.get(pairs.get(name, ""), "") for name in self._survey.fitted
            ]

    @cached_property
    def _calls(self) -> Calls:
        return open_source(self._shards, self._survey).calls

    @cached_property
    def _tree(self) -> Tree:
        survey = self._survey
        spec = choose_spec("rp-baps", survey.kind, len(survey.fitted), None, 1)
        sums = project_shard(self._shards, survey, spec, 0, 1).sums
        return snp_tree(survey.fitted, genotypes_of(self._calls), sums.astype(float))[0]

    def sums(self, spec: Spec) -> np.ndarray:
        """The paper's methods project the k-mers themselves, and not the SNPs called from them."""
        survey = with_loci(self._survey, "kmers") if self._survey.k else self._survey
        return project_shard(self._shards, survey, spec, 0, 1).sums

    def projections(self, epsilons: list[float], seed: int) -> dict[float, np.ndarray]:
        """A narrower sign projection is the first columns of a wider one."""
        widths = {
            epsilon: sign_dimensions(len(self._survey.fitted), epsilon) for epsilon in epsilons
        }
        sums = self.sums(Spec("sign", max(widths.values()), seed))
        return {epsilon: sums[:, :r] * Spec("sign", r, seed).scale for epsilon, r in widths.items()}

    def baps_levels(self, seed: int) -> list[np.ndarray]:
        levels = nested_levels(self._calls.bits, self._tree, len(self.classes), seed, refits=0)
        return [level.labels for level in levels]

    def scored(self, labels: np.ndarray, only: str | None = None, **how: Any) -> Iterator[Trial]:
        for column in [only] if only else self.classes:
            known = [
                pair for pair in zip(labels.tolist(), self.classes[column], strict=True) if pair[1]
            ]
            agreement = compare(*zip(*known, strict=True))
            yield {
                "epsilon": None,
                "bandwidth": None,
                **how,
                "column": column,
                **agreement._asdict(),
            }


def run_trials(experiment: dict[str, Any], part: str, path: Path) -> None:
    """`part` is the first of a job's seeds, or "exact" for no projection."""
    bench = TrialRunner(Experiment(**experiment))
    if part == "exact":
        points = gram_coordinates(mirrored(bench.sums(Spec("none", 0, 0))))
        trials = bench.scored(depddp(points).labels, method="dePDDP", bandwidth=BANDWIDTH)
        scores = pca(points, 2).scores.tolist()
        write_json(path, {"trials": list(trials), "components": scores})
        return
    seeds = range(int(part), min(int(part) + SEEDS_A_JOB, bench.experiment.seeds + 1))
    write_json(path, {"trials": [trial for seed in seeds for trial in _trials(bench, seed)]})


def _trials(bench: TrialRunner, seed: int) -> Iterator[Trial]:
    plan = bench.experiment
    classes = len(set(bench.classes[plan.classes]) - {""})
    for epsilon, points in bench.projections([*plan.epsilons, *plan.sensitivity], seed).items():
        bandwidths = {BANDWIDTH, *(plan.bandwidths if epsilon == plan.epsilons[0] else [])}
        if plan.bandwidths and plan.route == "assemblies":
            bandwidths.update(REDUCED_BANDWIDTHS)
        for bandwidth in sorted(bandwidths):
            labels = depddp(points, bandwidth).labels
            yield from bench.scored(
                labels, method="rp-dePDDP", epsilon=epsilon, bandwidth=bandwidth
            )
        if (means := plain_kmeans(points, classes, seed)) is not None:
            yield from bench.scored(means, method="rp-kmeans", epsilon=epsilon)
    # The deepest level goes with the finest labels.
    for labels, column in zip(reversed(bench.baps_levels(seed)), bench.classes, strict=True):
        yield from bench.scored(labels, only=column, method="rp-baps")
