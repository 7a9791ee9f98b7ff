"""What each finished job read and wrote, by checksum: Snakemake itself goes by dates alone."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.files import checksum, read_json, write_json

STATE = ".popsketch"  # the folder, inside a run's, for what makes running again work
RECORDS = f"{STATE}/jobs"


@dataclass(frozen=True)
class Record:
    run: str = ""  # a digest of the run's settings and inputs
    outputs: list[str] = field(default_factory=list)  # as declared, from the run's folder
    results: dict[str, int] = field(default_factory=dict)  # file for the user -> checksum
    inputs: dict[str, tuple[str, int]] = field(default_factory=dict)  # path -> state, checksum
    details: dict = field(default_factory=dict)  # of a count: k, version and samples

    def state_of(self, path: str) -> str:
        """A file keeps the state that it was read in while its content is the same."""
        now = file_state(path)
        then, content = self.inputs.get(path, (now, 0))
        same_size = now.partition(" ")[0] == then.partition(" ")[0]
        return then if now != then and same_size and _checksum(path, now) == content else now

    def changed_inputs(self, paths: Iterable[str]) -> list[str]:
        """Those of the files that are not as the job read them."""
        return [path for path in paths if self.state_of(path) != self.inputs.get(path, [None])[0]]


def file_state(path: str | Path) -> str:
    """Changes whenever the content may have: the change time moves even if the date is kept."""
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def content_state(path: str | Path | None) -> int | None:
    """For a small input, whose content is quicker to check than to keep a record of."""
    return _checksum(str(path), file_state(path)) if path and os.path.isfile(path) else None


@cache
def _checksum(path: str, state: str) -> int:
    try:
        return checksum(Path(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error


def changed_during_run(paths: list[str]) -> InputError:
    more = f" (as did {len(paths) - 1:,} more)" * (len(paths) > 1)
    return InputError(
        f"{paths[0]}: changed during the run{more}. Run the same command again once it is complete."
    )


def check_inputs(out: Path, read_by: dict[str, list[str]]) -> None:
    """Raise an error if any file is not as its job read it."""
    changed = []
    for job, paths in read_by.items():
        record = read_record(out, job)
        if record.inputs and (some := record.changed_inputs(paths)):
            changed += some
            # A pack's record still serves its other genomes.
            if not record.details:
                record_path(out, job).unlink()
    if changed:
        raise changed_during_run(changed)


def record_path(out: Path, job: str) -> Path:
    return out / RECORDS / f"{job}.json"


def read_record(out: Path, job: str) -> Record:
    """An empty one if it is lost, which costs only the job's work."""
    try:
        return Record(**read_json(record_path(out, job)))
    except (OSError, ValueError, TypeError):
        return Record()


def read_records(out: Path, jobs: str = "*") -> dict[str, Record]:
    paths = sorted((out / RECORDS).glob(f"{jobs}.json"))
    return {path.stem: read_record(out, path.stem) for path in paths}


def write_record(out: Path, job: str, record: Record) -> None:
    write_json(record_path(out, job), asdict(record))
