"""Tables I to IV, as TSV and as Markdown. Simulated data get tables of their own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from popsketch.core.files import write_text
from popsketch.core.tables import read_own_table, write_table
from popsketch.methods.flat.depddp import BANDWIDTH
from popsketch.paper.experiments import Experiment
from popsketch.paper.outcomes import MEASURES, Outcomes, Spread
from popsketch.paper.trials import REDUCED_BANDWIDTHS
from popsketch.settings import bundle

_TITLES = {
    1: "Table I: SNPs",
    2: "Table II: SNPs, against the first level",
    3: "Table III: k-mers",
    4: "Table IV: k-mers, against the first level",
}
_KEYS = ("data", "classes", "method", "epsilon", "bandwidth", "runs")

Row = dict[str, Any]


def write_paper_table(experiments: list[dict[str, Any]], number: int) -> None:
    chosen = [Experiment(**experiment) for experiment in experiments]
    rows = [row for experiment in chosen for row in _rows(experiment, number)]
    simulated, stem = bool(chosen[0].stand_in), chosen[0].table_file(number)
    sources = [""] if simulated else ["", "published_"]
    columns = [source + measure for measure in MEASURES for source in sources]
    header = [*_KEYS, *(column + part for column in columns for part in ("", "_sd"))]
    cells = (
        [*(row[k] for k in _KEYS), *(x for c in columns for x in row[c] or (None, None))]
        for row in rows
    )
    write_table(Path(f"{stem}.tsv"), header, cells)

    titles = [*map(str.capitalize, _KEYS), *(MEASURES.get(column, "Paper") for column in columns)]
    lines = [titles, ["---"] * len(titles)]
    lines += [
        [*(str(row[k] or "") for k in _KEYS), *(_shown(c, row[c]) for c in columns)] for row in rows
    ]
    note = " (simulated stand-ins: not a reproduction)" if simulated else ""
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    write_text(Path(f"{stem}.md"), f"**{_TITLES[number]}{note}**\n\n{body}")


def _rows(experiment: Experiment, number: int) -> Iterator[Row]:
    outcomes, column = Outcomes(experiment), experiment.tables[number]
    published = {
        (row["method"], float(row["epsilon"] or 0)): row
        for row in read_own_table(bundle.PUBLISHED)
        if (row["table"], row["dataset"]) == (str(number), experiment.dataset)
    }
    reduced = REDUCED_BANDWIDTHS if experiment.bandwidths and number == 3 else ()
    ways: list[tuple[str, float | None, float | None]] = [("dePDDP", None, BANDWIDTH)]
    for error in experiment.epsilons:
        ways += [("rp-dePDDP", error, multiple) for multiple in (BANDWIDTH, *reduced)]
        ways.append(("rp-kmeans", error, None))
    for method, epsilon, bandwidth in [*ways, ("rp-baps", None, None)]:
        how = {"method": method, "epsilon": epsilon, "bandwidth": bandwidth, "column": column}
        row: Row = how | {"data": experiment.title, "runs": len(outcomes.values("n", **how))}
        row["classes"] = outcomes.values("classes", column=column)[0]
        theirs = published.get((method, epsilon or 0), {})
        for measure in MEASURES:
            mean, sd = theirs.get(measure), theirs.get(f"{measure}_sd")
            row[measure] = outcomes.spread(measure, **how)
            row[f"published_{measure}"] = (
                Spread(float(mean), float(sd) if sd else None) if mean else None
            )
        yield row


def _shown(column: str, spread: Spread | None) -> str:
    if spread is None:
        return ""
    digits, sd_digits = (1, 1) if column.endswith("clusters") else (3, 2)
    return f"{spread.mean:.{digits}f}" + (
        "" if spread.sd is None else f" ({spread.sd:.{sd_digits}f})"
    )
