"""Clustering, and all that needs the calls while they are in memory."""

import logging
from dataclasses import fields
from pathlib import Path
from typing import Any

from popsketch.core.files import read_json, write_json, write_text
from popsketch.core.tables import write_table
from popsketch.formats.newick import format_newick
from popsketch.model.contents import model_of
from popsketch.model.fit.changes import CHANGES_HEADER, change_rows
from popsketch.model.fit.data import load_data
from popsketch.model.fit.methods import Options
from popsketch.model.fit.names import Naming
from popsketch.model.fit.result import Fit, fit
from popsketch.model.fit.tables import summary_rows, write_components, write_fit_clusters
from popsketch.model.folder import write_model
from popsketch.model.index import MODEL
from popsketch.pipeline.job import Job
from popsketch.pipeline.outputs import DESCRIPTIONS, PREVIOUS_NAMES
from popsketch.pipeline.plan import Plan
from popsketch.settings.methods import checked_spec, chosen_method
from popsketch.settings.projection import EPSILON
from popsketch.sources.interface import open_source
from popsketch.steps.provenance import versions
from popsketch.store.layout import SHARDS, SURVEY_FILE
from popsketch.store.survey import read_survey

log = logging.getLogger(__name__)


def fit_planned(job: Job, earlier: Naming) -> Fit:
    plan, out, settings = job.plan, job.plan.out, job.plan.settings
    survey = read_survey(out / SHARDS / SURVEY_FILE)
    spec = checked_spec(plan, survey)
    data = load_data(
        open_source(out / SHARDS, survey, job.threads), out / "projection.parquet", spec
    )
    chosen: dict[str, Any] = settings | {
        "method": chosen_method(settings, survey.kind),
        "tree_to_cut": plan.path_setting("tree") if settings["cut_tree"] else None,
    }
    options = Options(**{field.name: chosen[field.name] for field in fields(Options)})
    return fit(data, options, earlier)


def cluster(job: Job) -> None:
    plan, out, settings = job.plan, job.plan.out, job.plan.settings
    earlier = Naming(**read_json(out / PREVIOUS_NAMES)["naming"] if settings["previous"] else {})
    found = fit_planned(job, earlier)
    data, options = found.data, found.options
    if options.method == "rp-baps":
        write_model(model_of(found, earlier, settings["qc"]), out / MODEL)
    if settings["previous"]:
        rows = change_rows(data.samples, found.clustering.labels, found.names, earlier)
        write_table(out / "changes.tsv", CHANGES_HEADER, rows)
    if found.clustering.components:
        write_components(out, data.samples, found.clustering.components)
    write_text(out / "dendrogram.nwk", format_newick(found.clustering.dendrogram))
    write_json(out / DESCRIPTIONS, summary_rows(found))
    write_json(out / "fit.json", _about(plan, found))
    write_fit_clusters(out / "clusters.csv", found)
    for note in found.notes():
        log.info(note)
    counts = (f"{len(names):,} at level {at}" for at, names in enumerate(found.names, 1))
    log.info(f"Clusters by {options.method}: {', '.join(counts)}.")


def _about(plan: Plan, found: Fit) -> dict[str, object]:
    data, options, components = found.data, found.options, found.clustering.components
    levels = zip(found.names, found.clustering.levels, strict=True)
    return {
        "input": Path(plan.settings["input"]).name,
        "kind": data.survey.kind.name,
        "method": options.method,
        "seed": options.seed,
        "k": data.survey.k,
        "projection": data.spec.matrix,
        "dimensions": data.sums.shape[1],
        "epsilon": (plan.settings["epsilon"] or EPSILON) if data.spec.matrix == "sign" else None,
        "components": len(components.axes) if components else None,
        "markers": len(data.calls.site) if options.method == "rp-baps" else None,
        "levels": [
            {"level": at, "clusters": len(names), "baps_score": level.score}
            for at, (names, level) in enumerate(levels, 1)
        ],
        "notes": found.notes(),
        "versions": versions(),
    }
