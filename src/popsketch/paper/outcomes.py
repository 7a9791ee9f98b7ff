"""The means and standard deviations of an experiment's trials."""

import statistics
from pathlib import Path
from typing import NamedTuple

from popsketch.core.files import read_json
from popsketch.paper.experiments import Experiment

MEASURES = {"purity": "Purity", "v_measure": "V-measure", "clusters": "Clusters"}


class Spread(NamedTuple):
    mean: float
    sd: float | None  # None for a single run


class Outcomes:
    def __init__(self, experiment: Experiment) -> None:
        files = [read_json(Path(path)) for path in experiment.trial_files]
        self.exact_components: list[list[float]] = files[0]["components"]
        self._trials = [trial for file in files for trial in file["trials"]]

    def values(self, measure: str, **how: object) -> list[float]:
        return [trial[measure] for trial in self._trials if how.items() <= trial.items()]

    def spread(self, measure: str, **how: object) -> Spread | None:
        if not (values := self.values(measure, **how)):
            return None
        return Spread(statistics.fmean(values), statistics.stdev(values) if values[1:] else None)
