"""Every file that a stage may write, relative to the run's folder."""

from popsketch.core.limits import MAX_LEVELS
from popsketch.pipeline.plan import STATE
from popsketch.samples.packs import MANIFEST
from popsketch.store import layout

SIMULATED = "simulated"
DESCRIPTIONS = f"{STATE}/descriptions.json"
PREVIOUS_NAMES = f"{STATE}/previous.json"
REPORT_FOR_SNAKEMAKE = f"{STATE}/report.html"

_VIEWERS = [
    *("tree.nwk", "tree.tre", "microreact.csv", "phandango.csv", "grapetree.tsv", "renamed.tsv"),
    *(f"itol_level_{level + 1}.txt" for level in range(MAX_LEVELS)),
]
_MODEL = ["model.json", "genomes.parquet", "loci.parquet", layout.SITES_FILE, layout.CORE_FILE]


def _inside(folder: str, *names: str) -> list[str]:
    return [f"{folder}/{name}" for name in names]


STAGE_FILES = {
    "simulate": _inside(SIMULATED, "snps.fa", "truth.tsv"),
    "shards": _inside(layout.SHARDS, layout.SNPS_FILE, layout.SITES_FILE, layout.MATRIX_FILE),
    "survey": ["qc.tsv", *_inside(layout.SHARDS, layout.SURVEY_FILE, layout.CORE_FILE, MANIFEST)],
    "project": ["projection.parquet", *_inside(layout.SHARDS, layout.MARKERS_FILE)],
    "cluster": [
        *("clusters.csv", "dendrogram.nwk", "fit.json", "changes.tsv", DESCRIPTIONS),
        *("components.tsv", "explained_variance.tsv", *_inside("model", *_MODEL)),
    ],
    "summary": ["summary.tsv"],
    "evaluate": ["metrics.tsv"],
    "report": [
        "report.html",
        *_inside("viewers", "README.txt", *_VIEWERS, *_inside("plain_names", *_VIEWERS)),
    ],
    "provenance": ["provenance.json"],
}
_RULES = [*STAGE_FILES.keys() - {"shards", "project"}, "snps", "matrix", "project.0", "sum"]
LOGS = [f"logs/{name}.log" for name in ("snakemake", *_RULES)]
ASSIGN_FILES = ["clusters.csv", "qc.tsv"]
