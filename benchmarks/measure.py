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

BIN = Path(sys.executable).parent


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
    shards_mb: float | None = None
    jobs: dict[str, tuple[float, float]] = field(default_factory=dict)  # rule -> seconds, MB


def popsketch(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    cost = _timed([BIN / "popsketch", "run", path, "-o", out, "--cores", cores], out)
    cost.shards_mb = _megabytes(out / "shards")
    cost.v_measure = _v_measure(out / "clusters.csv", truth.level, truth)
    jobs = defaultdict(list)
    for log in sorted((out / "logs").iterdir(), key=os.path.getmtime):
        if found := re.search(r"Took ([\d.]+) s, .* and (\d+) MB", log.read_text()):
            jobs[log.name.partition(".")[0]].append((float(found[1]), float(found[2])))
    cost.jobs = {
        rule: (sum(s for s, _ in all_), max(m for _, m in all_)) for rule, all_ in jobs.items()
    }
    # Forked jobs are not the command's own children, so the system does not count them with it.
    cost.peak_mb = max(cost.peak_mb, *(megabytes for _, megabytes in cost.jobs.values()))
    return cost


def mash(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    """With its default sketch. It gives distances and no clusters, so it has no accuracy."""
    return _timed(["mash", "triangle", "-p", cores, *sorted(path.iterdir())], out)


def sketchlib(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    """PopPUNK's first step alone."""
    listing = out.with_name("sketchlib.tsv")
    listing.write_text("".join(f"{file.name}\t{file}\n" for file in sorted(path.iterdir())))
    options = ["-s", 10_000, "-k", "15,29,2", "--cpus", cores]
    return _timed(["sketchlib", "sketch", "-l", listing, "-o", out / "sketches", *options], out)


def fastbaps(path: Path, truth: Truth, out: Path, cores: int) -> Cost:
    clusters = out / "clusters.csv"
    cost = _timed([BIN / "fastbaps", "-i", path, "-o", clusters, "--threads", cores], out)
    cost.v_measure = _v_measure(clusters, "Clusters", truth)
    return cost


def is_installed(tool: str) -> bool:
    return bool(shutil.which(tool) or (BIN / tool).exists())


def timed(command: list[object], log: Path, **variables: str) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process that it waited for."""
    with open(log, "wb") as stream:
        began, env = time.monotonic(), os.environ | variables
        child = subprocess.Popen(list(map(str, command)), stdout=stream, stderr=stream, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - began
    if status:
        sys.exit(f"{command[0]} failed: see {log}")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def _timed(command: list[object], out: Path) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    return Cost(*timed(command, out / "output.txt"), _megabytes(out))


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def _v_measure(clusters: Path, level: str, truth: Truth) -> float:
    rows = {row[:2]: row for row in metrics_rows(clusters, truth.labels)}
    return rows[level, truth.column][METRICS_HEADER.index("v_measure")]
