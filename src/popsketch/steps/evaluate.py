"""The clusters against the user's phylogeny and reference labels."""

from collections import defaultdict

from popsketch.core.files import read_json
from popsketch.core.tables import read_own_table, write_table
from popsketch.evaluate.monophyly import monophyly
from popsketch.pipeline.job import Job
from popsketch.pipeline.outputs import DESCRIPTIONS

_ANSWERS = {True: "yes", False: "no", None: ""}


def summary(job: Job) -> None:
    out, clades = job.plan.out, {}
    if tree := job.plan.path_setting("tree"):
        members = defaultdict(list)
        for row in read_own_table(out / "clusters.csv"):
            for column, cluster in row.items():
                if column.startswith("level_") and cluster:
                    members[cluster].append(row["sample"])
        clades = monophyly(tree, members)
    described = read_json(out / DESCRIPTIONS)
    rows = ([*row.values(), _ANSWERS[clades.get(row["cluster"])]] for row in described)
    write_table(out / "summary.tsv", [*described[0], "monophyletic"], rows)


def evaluate(job: Job) -> None:
    from popsketch.evaluate.table import METRICS_HEADER, metrics_rows

    out, reference = job.plan.out, job.plan.path_setting("reference")
    rows = metrics_rows(out / "clusters.csv", reference) if reference else []
    write_table(out / "metrics.tsv", METRICS_HEADER, rows)
