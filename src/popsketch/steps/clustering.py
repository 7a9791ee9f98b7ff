"""Clustering, and all that needs the calls while they are in memory."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from popsketch.core.errors import InputError
from popsketch.core.files import write_json
from popsketch.core.model_index import MODEL
from popsketch.core.threads import in_background, side_by_side
from popsketch.core.versions import versions
from popsketch.methods.flat.points import members_of
from popsketch.model.contents import model_of
from popsketch.model.findings import about_relatives, run_notes
from popsketch.model.fit.data import ClusteringInput, load_data
from popsketch.model.fit.methods import Options
from popsketch.model.fit.names import STRAIN, Naming
from popsketch.model.fit.result import Fit, fit
from popsketch.model.fit.tables import cluster_rows, summary_rows
from popsketch.model.folder import read_naming, write_model
from popsketch.model.relatives import Relatives, relatives_of
from popsketch.model.writing import write_changes, write_results
from popsketch.settings.methods import checked_spec, chosen_method
from popsketch.settings.projection import EPSILON
from popsketch.settings.run import models_with_names
from popsketch.sources.interface import open_source
from popsketch.steps.evaluate import DESCRIPTIONS
from popsketch.store.survey import read_survey, write_qc

log = logging.getLogger(__name__)

_SLOW_SAMPLES = 50_000  # from which the parts of this step are worth announcing


def clustering_input(
    settings: dict[str, Any], verdicts: Path, projection: Path, threads: int
) -> tuple[ClusteringInput, Options]:
    survey = read_survey(verdicts)
    spec = checked_spec(settings, survey.kind, len(survey.fitted), survey.standard.get("sites"))
    data = load_data(open_source(verdicts.parent, survey, threads), projection, spec)
    chosen: dict[str, Any] = settings | {
        "method": chosen_method(settings, survey.kind),
        "tree_to_cut": Path(settings["tree"]) if settings["cut_tree"] else None,
    }
    return data, Options(**{field.name: chosen[field.name] for field in fields(Options)})


def cluster(
    settings: dict[str, Any], verdicts: Path, projection: Path, staged: Path, threads: int
) -> None:
    """Write into `staged`, laid out as the run's folder is."""
    earlier = (
        _earlier_names(Path(settings["previous"]), verdicts.parents[1])
        if settings["previous"]
        else Naming()
    )
    data, options = clustering_input(settings, verdicts, projection, threads)
    if len(data.samples) >= _SLOW_SAMPLES and not data.survey.kind.is_table:
        log.info("Finding populations, neighbours, strains and outbreak clusters...")
    # The tree keeps every thread busy. The fit does not, so the search goes beside that.
    data.tree  # noqa: B018
    searched = in_background(partial(_beside_the_fit, data, settings["snps"], earlier), threads)
    found = fit(data, options, earlier)
    relatives, strain_rows = searched()

    def save_model() -> None:
        if options.method == "rp-baps":
            model = model_of(found, earlier, settings["qc"], relatives)
            write_model(model, staged / MODEL, threads)

    tasks: list[Callable[[], None]] = [
        save_model,
        partial(write_results, staged, found, relatives),
        partial(write_json, staged / DESCRIPTIONS, summary_rows(found) + strain_rows),
        partial(write_qc, data.survey, staged / "qc.tsv"),
    ]
    side_by_side(tasks, threads)
    moved = write_changes(staged, found, relatives, earlier) if settings["previous"] else None
    write_json(staged / "fit.json", _about(settings, found, relatives, moved))


def _beside_the_fit(
    data: ClusteringInput, thresholds: list[int], earlier: Naming
) -> tuple[Relatives | None, list[dict[str, object]]]:
    """All that needs no levels: the relatives, the strains' rows of the summary, and look-ups."""
    relatives = relatives_of(data.source, thresholds, earlier)
    data.descent  # noqa: B018  (made here, and kept)
    if not relatives:
        return None, []
    labels, names = relatives.labels[STRAIN], relatives.names[STRAIN]
    if search := data.marker_search:
        for members in members_of(labels):
            search.markers(members)
    return relatives, cluster_rows(data, labels, names, STRAIN)


def _earlier_names(previous: Path, out: Path) -> Naming:
    *preferred, last = models_with_names(previous, out)
    for model in preferred:
        with suppress(InputError):
            return read_naming(model)
    return read_naming(last)


def _about(
    settings: dict[str, Any], found: Fit, relatives: Relatives | None, moved: int | None
) -> dict[str, object]:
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
        **(about_relatives(relatives) if relatives else {}),
        "tree": data.tree[1] if relatives else None,
        "moved": moved,
        "notes": run_notes(found, relatives),
        "versions": versions(),
    }
