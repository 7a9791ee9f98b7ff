"""The steps that look after a run's folder: before results are replaced, and after."""

import os
import platform
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from popsketch.core.files import PARTIAL_SUFFIX, read_json, write_json, write_text
from popsketch.core.model_index import MODEL
from popsketch.core.records import read_records, record_path
from popsketch.core.results import altered, install, is_result, remove_unaltered, set_aside
from popsketch.samples.packs import PACK_FOLDER
from popsketch.settings.run import SPARE_MODEL

_CONFIG_HEADER = (
    "# The settings of this popsketch run. Give this file to --configfile to repeat it."
)


def keep_edits(out: Path, spoilt: list[str], listing: Path) -> None:
    set_aside(out, altered(out, spoilt))
    write_text(listing, "".join(f"{name}\n" for name in spoilt))


def publish(out: Path, staged: Path) -> list[Path]:
    results = install(staged, out)
    # Only now, so that at every moment one of the two is whole.
    shutil.rmtree(out / SPARE_MODEL, ignore_errors=True)
    if (staged / MODEL).exists():
        shutil.copytree(staged / MODEL, out / SPARE_MODEL)
    return results


def provenance(
    out: Path,
    given: dict[str, Any],
    command: list[str],
    read_by: dict[str, list[str]],
    declared: list[str],
    shards: int,
    fit: Path,
    record: Path,
    config: Path,
) -> None:
    """Say what was run, on what, and with which software. Only a finished run does."""
    _clear_away(out, set(declared))
    paths = [given[name] for name in ("input", "reference", "metadata", "tree") if given[name]]
    paths = list(dict.fromkeys(paths + [path for files in read_by.values() for path in files]))
    about = read_json(fit)
    inputs = [
        {"path": path, "bytes": status.st_size, "modified": _time(status.st_mtime)}
        for path, status in zip(paths, map(os.stat, paths), strict=True)
    ]
    content = {
        "finished": _time(datetime.now(UTC).timestamp()),
        "command": command,
        "settings": given,
        "fit": about,
        "shards": shards,
        "platform": platform.platform(),
        "versions": about["versions"],
        "inputs": inputs,
    }
    write_json(record, content)
    settings = {name: value for name, value in given.items() if value is not None}
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    write_text(config, f"{_CONFIG_HEADER}\n{text}")


def _clear_away(out: Path, declared: set[str]) -> None:
    """Remove the files of jobs that this run no longer has, and what killed jobs were writing."""
    records = read_records(out)
    gone = {job: record for job, record in records.items() if declared.isdisjoint(record.outputs)}
    kept = declared.union(*(records[job].results for job in records.keys() - gone.keys()))
    for job, record in gone.items():
        remove_unaltered(out, record.results.keys() - kept)
        for name in record.outputs:
            if not is_result(name) and (out / name).is_file():
                (out / name).unlink()
        record_path(out, job).unlink()
    for pack in out.glob(f"shards/{PACK_FOLDER}/pack-*.parquet"):
        if pack.relative_to(out).as_posix() not in declared:
            pack.unlink()
    for folder in {(out / name).parent for name in kept} | {record_path(out, "").parent}:
        for partial in folder.glob(f".*{PARTIAL_SUFFIX}*"):
            partial.unlink()


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
