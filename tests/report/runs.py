"""Run folders with known content, written without the clustering stages."""

import json
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.files import write_json
from popsketch.tables import write_table

HOSTILE_NAMES = [
    "</script><script>window.broken=1</script>",
    "<!--<script>",
    "<b>bold</b>",
    "%{x}",
    "{{ 7*7 }}",
    "&amp;",
    'say "hi", twice',
    "it's",
    "=1+1",
    "@home",
    "#first",
    "back\\",
    "tab\there",
    "__proto__",
]
KEPT_NAMES = ["001334", "1e5", "NA", "5961_1#2", "a|b", "x.y(2)", "São_Tomé", "two words"]
SUMMARY_HEADER = (
    *("cluster", "level", "parent", "size", "within_distance", "nearest_cluster"),
    *("nearest_distance", "unit", "within_identity", "nearest_identity", "representative"),
    *("diffuse", "monophyletic"),
)
METRICS_HEADER = (
    *("level", "reference", "n", "clusters", "classes", "purity", "homogeneity"),
    *("completeness", "v_measure", "ari"),
)


def numbered(count):
    return [f"s{number:06}" for number in range(count)]


def write_vectors(path, names, vectors, metadata=None):
    path.parent.mkdir(exist_ok=True)
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    pq.write_table(pa.table({"sample": names, "vector": column}, metadata=metadata), path)


def write_matrix(run, names, values, columns):
    write_vectors(run / "shards/matrix.parquet", names, values, {"columns": json.dumps(columns)})


def make_run(run, names, *, clusters=3, children=2, failed=(), width=12, scale=1, **fit):
    """Deal the samples in turn to the clusters, and to their children if any. Returns the vectors."""
    names, random = sorted(names), np.random.default_rng(1)
    levels = range(1, 3 if children else 2)
    top = np.arange(len(names)) % clusters
    child = np.arange(len(names)) // clusters % max(children, 1)
    paths = [
        [f"P{a + 1}", f"P{a + 1}.{b + 1}"][: len(levels)] for a, b in zip(top, child, strict=True)
    ]
    vectors = random.normal(size=(len(names), width))
    vectors += 10 * random.normal(size=(clusters, width))[top]
    vectors += 3 * random.normal(size=(clusters, max(children, 1), width))[top, child]
    vectors *= scale
    members = defaultdict(list)
    for name, path in zip(names, paths, strict=True):
        for cluster in path:
            members[cluster].append(name)

    run.mkdir(parents=True, exist_ok=True)
    write_vectors(run / "projection.parquet", names, vectors)
    _write_clusters(run, dict(zip(names, paths, strict=True)), failed, levels)
    _write_summary(run, members)
    _write_dendrogram(run, members)
    write_table(run / "metrics.tsv", METRICS_HEADER, [])
    facts = {
        "input": "genomes.fa",
        "kind": "alignment",
        "seed": 1,
        "k": 21,
        "epsilon": 0.1,
        "method": "rp-baps" if children else "kmeans",
        "projection": "sparse",
        "dimensions": width,
        "components": None,
        "markers": 500,
        "notes": [],
        "levels": [
            {"level": level, "baps_score": -1234.5 if children else None} for level in levels
        ],
        "versions": {"popsketch": "9.8.7"},
    }
    write_json(run / "fit.json", facts | fit)
    return vectors


def _write_clusters(run, path_of, failed, levels):
    extra = ["support_1", "support_2", "second_1", "second_2", "mosaic"] if len(levels) > 1 else []
    rows = [
        [name, *path, "ok", *[0.98, 0.5, "", "", ""][: len(extra)]]
        for name, path in path_of.items()
    ]
    rows += [[name, *[""] * len(levels), "mostly missing", *[""] * len(extra)] for name in failed]
    header = ["sample", *(f"level_{level}" for level in levels), "status", *extra]
    write_table(run / "clusters.csv", header, sorted(rows))
    qc = [(name, "ok", 0.01) for name in path_of] + [
        (name, "mostly missing", 0.93) for name in failed
    ]
    write_table(run / "qc.tsv", ("sample", "status", "missing_share"), sorted(qc))


def _write_summary(run, members):
    rows = []
    for cluster, names in members.items():
        parent = cluster.rpartition(".")[0]
        nearest = ("P1", 900.0) if cluster != "P1" else (None, None)
        diffuse = "yes" if cluster == "P2" else "no"
        row = (cluster, 1 + bool(parent), parent, len(names), 12.0, *nearest, "SNPs", None, None)
        rows.append((*row, names[0], diffuse, None))
    write_table(run / "summary.tsv", SUMMARY_HEADER, rows)


def _write_dendrogram(run, members):
    children = defaultdict(list)
    for cluster in members:
        children[cluster.rpartition(".")[0]].append(cluster)

    def clade(cluster):
        tips = ("'" + name.replace("'", "''") + "'" for name in members.get(cluster, []))
        parts = [*map(clade, children[cluster])] or [*tips]
        return parts[0] if len(parts) == 1 else "(" + ":1,".join(parts) + ":1)"

    (run / "dendrogram.nwk").write_text(clade("") + ";\n", encoding="utf-8")
