"""Which experiments the settings ask for. Cheap to import: the Snakefile does."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from popsketch.core.errors import UsageError
from popsketch.core.files import digest_of, file_state
from popsketch.core.kinds import ASSEMBLIES
from popsketch.samples.kind import input_kind
from popsketch.samples.packs import COUNTING_VERSION
from popsketch.samples.sheet import list_assemblies
from popsketch.settings.recipes import recipe_of
from popsketch.settings.versions import ALGORITHMS

SEEDS_A_JOB = 5
DOWNLOADED_CLASSES = "baps_sc"

_COMPONENT_FIGURES = {("TB", "snps"): 3, ("MA", "snps"): 4, ("TB", "assemblies"): 6}
_TABLES = {"snps": (1, 2), "assemblies": (3, 4)}
_SIMULATED_INPUTS = {"snps": "snps.fa", "assemblies": "assemblies"}


@dataclass(frozen=True)
class Experiment:
    """One data set by one route. Paths start from the paper's folder."""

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
    stand_in: dict[str, Any] | None = None  # a recipe, if the data are simulated

    @property
    def name(self) -> str:
        kind = "snps" if self.route == "snps" else "kmers"
        return f"{self.dataset}_{kind}{'_simulated' * bool(self.stand_in)}"

    @property
    def title(self) -> str:
        kind = "SNPs" if self.route == "snps" else "k-mers"
        return (
            f"Simulated stand-in for {self.dataset} {kind}"
            if self.stand_in
            else f"{self.dataset} {kind}"
        )

    @property
    def run(self) -> Path:
        return Path("runs", self.name)

    @property
    def trial_files(self) -> list[str]:
        firsts = range(1, self.seeds + 1, SEEDS_A_JOB)
        return [f"trials/{self.name}/{part}.json" for part in ("exact", *firsts)]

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
        return {shown: f"figures/{name}_{self.name}" for shown, name in names.items()}

    def table_file(self, number: int) -> str:
        return f"tables/table_{number}{'_simulated' * bool(self.stand_in)}"

    @property
    def made_inputs(self) -> list[str]:
        """What other rules must make first."""
        if self.stand_in:
            return [f"data/{self.name}.done"]
        return [path for path in (self.input, self.labels) if not Path(path).is_absolute()]

    @property
    def run_arguments(self) -> list[str]:
        return [self.input, "-o", str(self.run), "--reference", self.labels]

    def stand_in_job(self) -> str:
        where = {"route": self.route, "folder": str(Path(self.labels).parent)}
        return job_argument("job.simulate_stand_in", recipe=self.stand_in, **where)

    def described(self) -> dict[str, Any]:
        return asdict(self)

    def input_state(self) -> str:
        """Changes with the user's files and with the algorithms."""
        paths = [path for path in map(Path, (self.input, self.labels)) if path.is_absolute()]
        if Path(self.input).is_absolute() and input_kind(Path(self.input)) == ASSEMBLIES:
            paths += list_assemblies(Path(self.input)).values()
        return digest_of([ALGORITHMS, COUNTING_VERSION, *map(file_state, paths)])


def job_argument(function: str, **arguments: Any) -> str:
    """What `scripts/paper.py` takes."""
    return json.dumps({"function": function, "arguments": arguments})


def table_job(number: int, chosen: list[Experiment]) -> str:
    described = [experiment.described() for experiment in chosen]
    return job_argument("tables.write_paper_table", experiments=described, number=number)


def experiments(paper: dict[str, Any]) -> dict[str, Experiment]:
    datasets, found = paper["datasets"], []
    if unknown := sorted(set(paper.get("only", [])) - set(datasets)):
        raise UsageError(f"paper.only lists {unknown[0]!r}, which is not one of paper.datasets.")
    for name in paper.get("only") or datasets:
        routes = datasets[name].get("routes") or [
            route for route in _TABLES if route in datasets[name]
        ]
        found += [_experiment(paper, name, route) for route in routes]
    return {experiment.name: experiment for experiment in found}


def _experiment(paper: dict[str, Any], name: str, route: str) -> Experiment:
    entry = paper["datasets"][name]
    studies, can_download = entry.get("studies", []), paper["download"] and "source" in entry
    plan = {
        "epsilons": paper["epsilons"],
        "sensitivity": paper["sensitivity"] if "sensitivity" in studies and route == "snps" else [],
        "bandwidths": paper["bandwidths"] if "bandwidth" in studies else [],
    }
    downloaded = f"downloads/{name}/assemblies" if can_download and route == "assemblies" else None
    if path := entry.get(route, downloaded):
        labels = entry.get("labels", f"downloads/{name}/labels.tsv" if can_download else None)
        if not labels or "classes" not in entry:
            raise UsageError(
                f"paper.datasets.{name} has {route}, so it needs labels and classes too."
            )
        columns = entry["classes"], entry.get("first_level")
        return Experiment(name, route, path, labels, *columns, paper["seeds"], **plan)
    if "stand_in" not in entry:
        raise UsageError(f"paper.datasets.{name} has no {route}, and no stand_in to simulate.")
    recipe = recipe_of(entry["stand_in"], f"paper.datasets.{name}.stand_in")
    folder = f"data/{name}_{route}_simulated"
    paths = f"{folder}/{_SIMULATED_INPUTS[route]}", f"{folder}/truth.tsv"
    columns = ("level_2", "level_1") if "first_level" in entry else ("level_1", None)
    plan |= {"seeds": paper["simulated_seeds"], "stand_in": asdict(recipe)}
    return Experiment(name, route, *paths, *columns, **plan)
