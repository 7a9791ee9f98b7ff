"""The figures of one experiment, as PDF and PNG."""

from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from popsketch.core.files import atomic_path
from popsketch.methods.flat.density import kernel_density
from popsketch.methods.flat.depddp import BANDWIDTH, Split, depddp
from popsketch.methods.flat.pca import pca
from popsketch.paper.experiments import Experiment
from popsketch.paper.outcomes import MEASURES, Outcomes
from popsketch.paper.trials import TrialRunner
from popsketch.report.colours import class_colour

_BLUE, _ORANGE, _RED = "#2a6fbb", "#ee7d1b", "#d42f3b"
_SHOWN_SPLITS = 6
_MOST_IN_LEGEND = 20


def write_figures(experiment: dict[str, Any]) -> None:
    drawer = _Drawer(Experiment(**experiment))
    for shown, stem in drawer.experiment.figures.items():
        figure = Figure(layout="constrained")
        caption = getattr(drawer, shown)(figure)
        figure.suptitle(f"{drawer.experiment.title}: {caption}")
        for ending, metadata in (("pdf", {"CreationDate": None}), ("png", {})):
            with atomic_path(Path(f"{stem}.{ending}")) as partial:
                figure.savefig(partial, format=ending, dpi=110, metadata=metadata)


class _Drawer:
    """A method for each figure draws it and returns its caption."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self._outcomes, bench = (
            experiment,
            Outcomes(experiment),
            TrialRunner(experiment),
        )
        self._epsilon, self._classes = experiment.epsilons[0], bench.classes[experiment.classes]
        self._points = bench.projections([self._epsilon], seed=1)[self._epsilon]
        self._tree = depddp(self._points)
        self._spread = f"mean and standard deviation of {experiment.seeds} seeds"

    def components(self, figure: Figure) -> str:
        figure.set_size_inches(12, 4.2)
        exact, projected = np.array(self._outcomes.exact_components), pca(self._points, 2).scores
        # An axis has no sign of its own: turn the two maps the same way.
        projected *= np.where((exact * projected).sum(axis=0) < 0, -1, 1)
        panels = (
            ("No projection, by label", exact, self._classes),
            (f"Projected (ε = {self._epsilon}), by label", projected, self._classes),
            (
                f"Projected, by rp-dePDDP's {self._tree.labels.max() + 1} clusters",
                projected,
                self._tree.labels,
            ),
        )
        axes = figure.subplots(1, 3, sharex=True, sharey=True)
        for ax, (title, scores, labels) in zip(axes, panels, strict=True):
            names = np.array(labels, str)
            in_order = sorted(set(names), key=lambda name: (len(name), name))
            for rank, (name, marker) in enumerate(zip(in_order, cycle("os^Dv"), strict=False)):
                ax.scatter(
                    *scores[names == name].T,
                    s=14,
                    c=class_colour(rank),
                    marker=marker,
                    label=name,
                    linewidths=0,
                )
            ax.set(title=title, xlabel="PC 1")
        axes[0].set_ylabel("PC 2")
        if len(set(self._classes)) <= _MOST_IN_LEGEND:
            figure.legend(
                *axes[0].get_legend_handles_labels(),
                loc="outside left center",
                title="Label",
                fontsize=8,
            )
        return "the first two principal components"

    def split_rule(self, figure: Figure) -> str:
        figure.set_size_inches(7, 5.5)
        above, below = figure.subplots(2, 1, sharex=True, height_ratios=[2, 1])
        for split in self._tree.splits[:1]:
            self._sides(above, split)
            self._density(below, split)
        above.set(ylabel="PC 2")
        below.set(xlabel="PC 1", ylabel="Density")
        return "a split at the density's lowest local minimum"

    def recursion(self, figure: Figure) -> str:
        figure.set_size_inches(11, 7.5)
        axes = figure.subplots(4, 3, height_ratios=[2, 1, 2, 1])
        largest = sorted(self._tree.splits, key=lambda split: -len(split.members))[:_SHOWN_SPLITS]
        for at, split in enumerate(largest):
            above, below = axes[at // 3 * 2 :, at % 3][:2]
            below.sharex(above)
            self._sides(above, split)
            self._density(below, split)
            low, high = map(len, split.sides)
            above.set(title=f"{low + high} samples → {low} + {high}", ylabel="PC 2")
            below.set(ylabel="Density", yticks=[])
        for ax in figure.axes:
            ax.set_visible(ax.has_data())
        return "the largest splits, each along its own first principal component"

    def sensitivity(self, figure: Figure) -> str:
        epsilons = sorted(self.experiment.sensitivity)
        for ax, measure in zip(self._measure_axes(figure, "ε"), MEASURES, strict=True):
            ways = [{"method": "rp-dePDDP", "bandwidth": BANDWIDTH, "epsilon": e} for e in epsilons]
            self._curve(ax, measure, epsilons, ways, _BLUE)
            ways = [{"method": "rp-kmeans", "epsilon": epsilon} for epsilon in epsilons]
            self._curve(ax, measure, epsilons, ways, _ORANGE)
        figure.axes[0].legend()
        return f"sensitivity to ε ({self._spread})"

    def bandwidth(self, figure: Figure) -> str:
        multiples = sorted(self.experiment.bandwidths)
        ways = [
            {"method": "rp-dePDDP", "bandwidth": b, "epsilon": self._epsilon} for b in multiples
        ]
        for ax, measure in zip(
            self._measure_axes(figure, "Bandwidth multiple"), MEASURES, strict=True
        ):
            self._curve(ax, measure, multiples, ways, _BLUE)
            ax.axvline(BANDWIDTH, color=_RED, linestyle="--", label="Default")
        figure.axes[0].legend()
        return f"the bandwidth at ε = {self._epsilon} ({self._spread})"

    def _measure_axes(self, figure: Figure, across: str) -> list[Axes]:
        figure.set_size_inches(11, 3.4)
        for ax, (measure, title) in zip(figure.subplots(1, 3), MEASURES.items(), strict=True):
            ax.set(xlabel=across, ylabel=title)
            if measure != "clusters":
                ax.set_ylim(0, 1.02)
        return figure.axes

    def _curve(
        self, ax: Axes, measure: str, across: list[float], ways: list[dict[str, Any]], colour: str
    ) -> None:
        spreads = [
            self._outcomes.spread(measure, column=self.experiment.classes, **way) for way in ways
        ]
        means = [spread.mean if spread else np.nan for spread in spreads]
        sds = [spread.sd or 0 if spread else 0 for spread in spreads]
        ax.errorbar(
            across, means, sds, color=colour, marker="o", capsize=2, label=ways[0]["method"]
        )

    def _sides(self, ax: Axes, split: Split) -> None:
        second = pca(self._points[split.members], 2).scores[:, -1]
        ax.scatter(
            split.scores, second, s=10, c=np.where(split.scores <= split.threshold, _BLUE, _ORANGE)
        )
        ax.axvline(split.threshold, color=_RED, linestyle="--")

    def _density(self, ax: Axes, split: Split) -> None:
        density = kernel_density(split.scores, split.width, margin=2)
        ax.plot(density.grid, density.values, color="black")
        ax.axvline(split.threshold, color=_RED, linestyle="--")
