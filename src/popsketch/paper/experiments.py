"""Which experiments the settings ask for. Cheap to import: the Snakefile does."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from popsketch.core.errors import UsageError
from popsketch.settings.recipes import recipe_of

SEEDS_A_JOB = 5
DOWNLOADED_CLASSES = "baps_sc"

_COMPONENT_FIGURES = {("TB", "snps"): 3, ("MA", "snps"): 4, ("TB", "assemblies"): 6}
_TABLES = {"snps": (1, 2), "assemblies": (3, 4)}
_SIMULATED_INPUTS = {"snps": "snps.fa", "assemblies": "assemblies"}


@dataclass(frozen=True)
class Experiment:
    """One data set by one route."""

    folder: str  # the paper's
    dataset: str
    route: str
    input: str
    labels: str
    classes: str  # columns of the labels
    first_level: str | None
    seeds: int
    epsilons: list[float]
    sensitivity: list[float]  # more of them, for figure 5
    bandwidths: list[float]
    is_made: bool = True  # by the paper's rules, and not given by the user
    is_derived: bool = False  # its SNPs are those that popsketch calls from the assemblies
    stand_in: dict[str, Any] | None = None  # a recipe, if the data are simulated

    @property
    def name(self) -> str:
        kind = "snps" if self.route == "snps" else "kmers"
        mark = "_simulated" if self.stand_in else "_derived" * self.is_derived
        return f"{self.dataset}_{kind}{mark}"

    @property
    def title(self) -> str:
        kind = "SNPs" if self.route == "snps" else "k-mers"
        if self.stand_in:
            return f"Simulated stand-in for {self.dataset} {kind}"
        return f"{self.dataset} {kind}{' (derived from the assemblies)' * self.is_derived}"

    @property
    def run(self) -> Path:
        return Path(self.folder, "runs", self.name)

    @property
    def trial_files(self) -> list[str]:
        firsts = range(1, self.seeds + 1, SEEDS_A_JOB)
        return [
            str(Path(self.folder, f"trials/{self.name}/{part}.json")) for part in ("exact", *firsts)
        ]

    @property
    def tables(self) -> dict[int, str]:
        """The number of each table that it is in, and the column of labels there."""
        columns = zip(_TABLES[self.route], (self.classes, self.first_level), strict=True)
        return {number: column for number, column in columns if column}

    @property
    def figures(self) -> dict[str, str]:
        """What each shows, and its file less the ending."""
        number = _COMPONENT_FIGURES.get((self.dataset, self.route))
        names = {"components": f"figure_{number}" if number else "components"}
        if (self.dataset, self.route) == ("MA", "snps"):
            names |= {"split_rule": "figure_1", "recursion": "figure_2"}
        names |= {"sensitivity": "figure_5"} if self.sensitivity else {}
        names |= {"bandwidth": "bandwidth"} if self.bandwidths else {}
        return {
            shown: str(Path(self.folder, f"figures/{name}_{self.name}"))
            for shown, name in names.items()
        }

    def table_file(self, number: int) -> str:
        return str(Path(self.folder, f"tables/table_{number}{'_simulated' * bool(self.stand_in)}"))

    @property
    def run_config(self) -> dict[str, str]:
        """The settings of the ordinary run whose shards serve every seed."""
        kind = "alignment" if self.route == "snps" else "assemblies"
        made = {"format": kind} if self.is_made else {}
        made |= {"write_alignment": "true"} if kind == "assemblies" and not self.stand_in else {}
        return {"input": self.input, "output": str(self.run), "reference": self.labels, **made}

    def described(self) -> dict[str, Any]:
        return asdict(self)


def experiments(paper: dict[str, Any], root: str) -> dict[str, Experiment]:
    datasets, found = paper["datasets"], []
    if unknown := sorted(set(paper.get("only", [])) - set(datasets)):
        raise UsageError(f"paper.only lists {unknown[0]!r}, which is not one of paper.datasets.")
    for name in paper.get("only") or datasets:
        found += [_experiment(paper, root, name, route) for route in _routes(datasets[name])]
    return {experiment.name: experiment for experiment in found}


def _routes(entry: dict[str, Any]) -> list[str]:
    return entry.get("routes") or [route for route in _TABLES if route in entry]


def _experiment(paper: dict[str, Any], root: str, name: str, route: str) -> Experiment:
    entry = paper["datasets"][name]
    studies, can_download = entry.get("studies", []), paper["download"] and "source" in entry
    plan = {
        "epsilons": paper["epsilons"],
        "sensitivity": paper["sensitivity"] if "sensitivity" in studies and route == "snps" else [],
        "bandwidths": paper["bandwidths"] if "bandwidth" in studies else [],
    }
    downloaded = (
        str(Path(root, "downloads", name, "assemblies"))
        if can_download and route == "assemblies"
        else None
    )
    if path := entry.get(route, downloaded):
        labels = entry.get(
            "labels", str(Path(root, "downloads", name, "labels.tsv")) if can_download else None
        )
        if not labels or "classes" not in entry:
            raise UsageError(
                f"paper.datasets.{name} has {route}, so it needs labels and classes too."
            )
        columns = entry["classes"], entry.get("first_level")
        return Experiment(
            root,
            name,
            route,
            path,
            labels,
            *columns,
            paper["seeds"],
            is_made=route not in entry,
            **plan,
        )
    if route == "snps" and "assemblies" in _routes(entry):
        kmers = _experiment(paper, root, name, "assemblies")
        if not kmers.stand_in:
            snps = str(kmers.run / "core_snps.fa")
            return replace(kmers, route=route, input=snps, is_made=True, is_derived=True, **plan)
    if "stand_in" not in entry:
        raise UsageError(f"paper.datasets.{name} has no {route}, and no stand_in to simulate.")
    recipe = recipe_of(entry["stand_in"], f"paper.datasets.{name}.stand_in")
    folder = Path(root, f"data/{name}_{route}_simulated")
    paths = f"{folder}/{_SIMULATED_INPUTS[route]}", f"{folder}/truth.tsv"
    columns = ("level_2", "level_1") if "first_level" in entry else ("level_1", None)
    plan |= {"seeds": paper["simulated_seeds"], "stand_in": asdict(recipe)}
    return Experiment(root, name, route, *paths, *columns, **plan)
