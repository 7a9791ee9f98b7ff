"""`provenance.json`: what was run, on what, and with which software."""

import os
import platform
from datetime import UTC, datetime
from importlib.metadata import version

from popsketch import __version__
from popsketch.core.files import read_json, write_json
from popsketch.pipeline.job import Job
from popsketch.settings.versions import ALGORITHMS

_PACKAGES = ("numpy", "scipy", "numba", "pyarrow")


def versions() -> dict[str, str]:
    own = {"popsketch": __version__, "Python": platform.python_version()}
    return own | {package: version(package) for package in _PACKAGES}


def provenance(job: Job) -> None:
    plan = job.plan
    paths = [plan.settings[name] for name in ("input", "reference", "tree") if plan.settings[name]]
    paths += [path for pack in plan.packs.values() for path in pack.values()]
    record = {
        "finished": _time(datetime.now(UTC).timestamp()),
        "command": plan.command,
        "settings": plan.given,
        "fit": read_json(plan.out / "fit.json"),
        "shards": plan.shards,
        "stages": {
            stage: {"algorithm": ALGORITHMS[stage], "digest": digest}
            for stage, digest in plan.digests.items()
        },
        "platform": platform.platform(),
        "versions": versions(),
        "inputs": [
            {"path": path, "bytes": status.st_size, "modified": _time(status.st_mtime)}
            for path, status in zip(paths, map(os.stat, paths), strict=True)
        ],
    }
    write_json(plan.out / "provenance.json", record)


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
