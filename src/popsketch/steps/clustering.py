"""Clustering, and all that needs the calls while they are in memory."""

import logging
import platform
from contextlib import suppress
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

from popsketch import __version__
from popsketch.core.errors import InputError
from popsketch.core.files import write_json, write_text
from popsketch.core.tables import write_table
from popsketch.formats.newick import format_newick
from popsketch.model.contents import model_of
from popsketch.model.fit.changes import CHANGES_HEADER, change_rows
from popsketch.model.fit.data import load_data
from popsketch.model.fit.methods import Options
from popsketch.model.fit.names import Naming
from popsketch.model.fit.result import Fit, fit
from popsketch.model.fit.tables import summary_rows, write_components, write_fit_clusters
from popsketch.model.folder import read_naming, write_model
from popsketch.model.index import MODEL
from popsketch.settings.methods import checked_spec, chosen_method
from popsketch.settings.projection import EPSILON
from popsketch.settings.run import models_with_names
from popsketch.sources.interface import open_source
from popsketch.steps.evaluate import DESCRIPTIONS
from popsketch.store.survey import read_survey, write_qc

log = logging.getLogger(__name__)


_PACKAGES = ("numpy", "scipy", "numba", "pyarrow")


def fit_projected(
    settings: dict[str, Any], verdicts: Path, projection: Path, earlier: Naming, threads: int
) -> Fit:
    survey = read_survey(verdicts)
    spec = checked_spec(settings, survey.kind, len(survey.fitted))
    data = load_data(open_source(verdicts.parent, survey, threads), projection, spec)
    chosen: dict[str, Any] = settings | {
        "method": chosen_method(settings, survey.kind),
        "tree_to_cut": Path(settings["tree"]) if settings["cut_tree"] else None,
    }
    options = Options(**{field.name: chosen[field.name] for field in fields(Options)})
    return fit(data, options, earlier)


def cluster(
    settings: dict[str, Any], verdicts: Path, projection: Path, staged: Path, threads: int
) -> None:
    """Write into `staged`, laid out as the run's folder is."""
    earlier = (
        _earlier_names(Path(settings["previous"]), verdicts.parents[1])
        if settings["previous"]
        else Naming()
    )
    found = fit_projected(settings, verdicts, projection, earlier, threads)
    write_qc(found.data.survey, staged / "qc.tsv")
    data, options = found.data, found.options
    if options.method == "rp-baps":
        write_model(model_of(found, earlier, settings["qc"]), staged / MODEL)
    if settings["previous"]:
        rows = change_rows(data.samples, found.clustering.labels, found.names, earlier)
        write_table(staged / "changes.tsv", CHANGES_HEADER, rows)
    if found.clustering.components:
        write_components(staged, data.samples, found.clustering.components)
    write_text(staged / "dendrogram.nwk", format_newick(found.clustering.dendrogram))
    write_json(staged / DESCRIPTIONS, summary_rows(found))
    write_json(staged / "fit.json", _about(settings, found))
    write_fit_clusters(staged / "clusters.csv", found)
    for note in found.notes():
        log.info(note)
    counts = (f"{len(names):,} at level {at}" for at, names in enumerate(found.names, 1))
    log.info(f"Clusters by {options.method}: {', '.join(counts)}.")


def _earlier_names(previous: Path, out: Path) -> Naming:
    *preferred, last = models_with_names(previous, out)
    for model in preferred:
        with suppress(InputError):
            return read_naming(model)
    return read_naming(last)


def _about(settings: dict[str, Any], found: Fit) -> dict[str, object]:
    data, options, components = found.data, found.options, found.clustering.components
    levels = zip(found.names, found.clustering.levels, strict=True)
    return {
        "input": Path(settings["input"]).name,
        "kind": data.survey.kind.name,
        "method": options.method,
        "seed": options.seed,
        "k": data.survey.k,
        "projection": data.spec.matrix,
        "dimensions": data.sums.shape[1],
        "epsilon": (settings["epsilon"] or EPSILON) if data.spec.matrix == "sign" else None,
        "components": len(components.axes) if components else None,
        "markers": len(data.calls.site) if options.method == "rp-baps" else None,
        "levels": [
            {"level": at, "clusters": len(names), "baps_score": level.score}
            for at, (names, level) in enumerate(levels, 1)
        ],
        "notes": found.notes(),
        "versions": {"popsketch": __version__, "Python": platform.python_version()}
        | {package: version(package) for package in _PACKAGES},
    }
