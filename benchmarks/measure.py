"""Running one tool on one input, and what it cost."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from popsketch.evaluate.table import METRICS_HEADER, metrics_rows

_BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Truth:
    labels: Path
    column: str
    level: str = "level_1"


@dataclass
class Cost:
    seconds: float
    peak_mb: float  # of the largest single process
    disk_mb: float
    v_measure: float | None = None
    jobs: dict[str, tuple[float, float]] = field(default_factory=dict)  # rule -> seconds, MB


def popsketch(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    cost = _timed([_BIN / "popsketch", "run", path, "-o", out, "--cores", cores], out)
    cost.v_measure = _v_measure(out / "clusters.csv", truth.level, truth)
    jobs = defaultdict(list)
    for log in sorted((out / "logs").iterdir(), key=os.path.getmtime):
        if found := re.search(r"Took ([\d.]+) s, .* and (\d+) MB", log.read_text()):
            jobs[log.name.partition(".")[0]].append((float(found[1]), float(found[2])))
    cost.jobs = {
        rule: (sum(s for s, _ in all_), max(m for _, m in all_)) for rule, all_ in jobs.items()
    }
    return cost


def assign_one(run: Path, assemblies: Path, cores: int) -> Cost:
    out = run / "placed"
    command = [_BIN / "popsketch", "assign", run, min(assemblies.iterdir()), "-o", out]
    return _timed([*command, "--cores", cores], out)


def mash(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    """It gives distances and no clusters, so it has no accuracy."""
    options = ["-p", cores, "-k", 21, "-s", 10_000]
    return _timed(["mash", "triangle", *options, *sorted(path.iterdir())], out)


def fastbaps(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    clusters = out / "clusters.csv"
    cost = _timed([_BIN / "fastbaps", "-i", path, "-o", clusters, "--threads", cores], out)
    cost.v_measure = _v_measure(clusters, "Clusters", truth)
    return cost


def is_installed(tool: str) -> bool:
    return bool(shutil.which(tool) or (_BIN / tool).exists())


def _timed(command: list[object], out: Path) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    with open(out / "output.txt", "wb") as stream:
        began = time.monotonic()
        child = subprocess.Popen(list(map(str, command)), stdout=stream, stderr=stream)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - began
    if status:
        sys.exit(f"{command[0]} failed: see {out / 'output.txt'}")
    size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, size / 1e6)


def _v_measure(clusters: Path, level: str, truth: Truth) -> float:
    rows = {row[:2]: row for row in metrics_rows(clusters, truth.labels)}
    return rows[level, truth.column][METRICS_HEADER.index("v_measure")]
