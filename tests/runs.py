"""Running popsketch: in this process for speed, or as users do."""

import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from popsketch.core.records import STATE
from popsketch.core.tables import read_own_table
from popsketch.settings.values import merge_settings
from popsketch.steps import clustering, evaluate, reporting
from popsketch.steps.in_process import project_here

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ("clusters.csv", "summary.tsv", "metrics.tsv", "projection.parquet")


def run_here(path, out, threads=1, report=False, **settings):
    """The jobs' own functions, without Snakemake. Returns the rows of clusters.csv by sample."""
    given = {
        name: str(value) if isinstance(value, Path) else value for name, value in settings.items()
    }
    settings = project_here(path, merge_settings([given]), out, threads)
    clustering.cluster(
        settings, out / "shards/survey.json", out / "projection.parquet", out, threads
    )
    evaluate.summary(settings, out / "clusters.csv", out, out / "summary.tsv")
    evaluate.evaluate(settings, out / "clusters.csv", out / "metrics.tsv")
    if report:
        (out / STATE).mkdir(exist_ok=True)
        reporting.report(settings, out)
    return rows_of(out)


def rows_of(out, table="clusters.csv"):
    return {next(iter(row.values())): row for row in read_own_table(out / table)}


def groups(rows, level="level_1"):
    members = defaultdict(set)
    for sample, row in rows.items():
        if row[level]:
            members[row[level]].add(sample)
    return sorted(map(sorted, members.values()))


def by_letter(samples):
    return groups({sample: {"level_1": sample[0]} for sample in samples})


def results(out):
    return {name: (out / name).read_bytes() for name in RESULTS}


def command(program, *arguments):
    return [sys.executable, "-m", program, *map(str, arguments)]


def call(program, *arguments, code=0, env=None, **options):
    done = subprocess.run(
        command(program, *arguments),
        capture_output=True,
        text=True,
        timeout=600,
        env=os.environ | (env or {}),
        **options,
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def popsketch(*arguments, **options):
    return call("popsketch", *arguments, **options)


def jobs_run(out):
    """The rules of the last run's jobs."""
    log = (out / "logs/snakemake.log").read_text()
    return sorted(set(re.findall(r"^(?:local)?rule (\w+):", log, re.M)) - {"all"})
