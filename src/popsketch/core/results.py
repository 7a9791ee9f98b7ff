"""Writing into a folder of results without losing a file that the user made or edited."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from popsketch.core.errors import UsageError
from popsketch.core.files import atomic_path
from popsketch.core.records import (
    RECORDS,
    STATE,
    Record,
    changed_during_run,
    content_state,
    file_state,
    read_record,
    read_records,
    write_record,
)
from popsketch.core.threads import in_background
from popsketch.core.wording import a_few

log = logging.getLogger(__name__)

SET_ASIDE = "set_aside"
_WORKING_FOLDERS = (STATE, ".snakemake", "shards", "logs", "simulated")


def is_result(name: str) -> bool:
    """Whether a file, named from the run's folder, is there for the user and not for a job."""
    return name.partition("/")[0] not in _WORKING_FOLDERS


def check_folder(out: Path, names: Iterable[str], inputs: Iterable[str | Path]) -> None:
    """Refuse to write `names` over what the run reads, or in a folder that is someone else's."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out}: is a file. Give a folder for the results.")
    names, folder = sorted(set(names)), os.path.realpath(out)
    replaced = {*names, *(name for name, _ in _written(out))}
    for path in inputs:
        real = os.path.realpath(path)
        if real == folder:
            raise UsageError(f"{out}: is the input. Give another folder for the results.")
        name = real.removeprefix(f"{folder}/")
        if name in replaced or name.startswith((f"{STATE}/", "shards/kmers/")):
            raise UsageError(
                f"{path}: is read by this run, which would also replace it. "
                "Copy it out of the results' folder, or choose another folder."
            )
    # The first release kept its record of files under another name.
    is_ours = (out / RECORDS).is_dir() or (out / STATE / "files").is_dir()
    if not is_ours and (theirs := [name for name in names if os.path.lexists(out / name)]):
        raise UsageError(
            f"{out}: holds files that popsketch did not write, under names that it uses: "
            f"{a_few(theirs)}. Move them, or choose another folder."
        )


def altered(out: Path, names: Iterable[str]) -> list[str]:
    """Those of the files that exist, and are not as a job wrote them."""
    written, present = _written(out), (name for name in names if (out / name).is_file())
    return [name for name in present if (name, content_state(out / name)) not in written]


def spoilt_results(out: Path, job: str, declared: Iterable[str]) -> list[str]:
    """A job's results that are not as it wrote them, or are gone though no rule declares them."""
    declared, written = set(declared), read_record(out, job).results.keys()
    gone = [name for name in written - declared if not (out / name).exists()]
    return sorted(gone + altered(out, filter(is_result, written | declared)))


def doubtful_files(
    out: Path, declared: Iterable[str], run: str, is_noted: Callable[[str], bool]
) -> set[str]:
    """The files that Snakemake cannot judge, and that must therefore be made again.

    It notes a job's params in the folder that it was started from, and knows nothing of a run from
    elsewhere. What such a run wrote stands only if its settings and inputs were this run's.
    """
    unrecorded, doubtful = {name for name in declared if not name.startswith("logs/")}, set[str]()
    for record in read_records(out).values():
        if not unrecorded.isdisjoint(record.outputs):
            unrecorded -= set(record.outputs)
            # A pack's record says all about it.
            if not (record.details or record.run == run or is_noted(record.outputs[0])):
                doubtful.update(record.outputs)
    return doubtful.union(name for name in unrecorded if (out / name).exists())


def set_aside(out: Path, names: list[str]) -> None:
    """Keep copies, in a folder named by the time of the last edit, so that a retry adds none."""
    if not names:
        return
    edited = datetime.fromtimestamp(max((out / name).stat().st_mtime for name in names))
    folder = out / SET_ASIDE / f"{edited:%Y-%m-%d_%H-%M-%S}"
    while any(content_state(folder / n) not in (None, content_state(out / n)) for n in names):
        folder = folder.with_name(f"{folder.name}+")
    if fresh := [name for name in names if not (folder / name).exists()]:
        for name in fresh:
            _copy(out / name, folder / name)
        log.warning(
            f"Set aside in {folder.absolute()}, as not what this popsketch wrote: {a_few(fresh)}."
        )


def install(staged: Path, out: Path, inside: str = "") -> list[Path]:
    """Copy a job's finished files, but for hidden ones, into the results. Returns the copies."""
    files = (path for path in (staged / inside).rglob("[!.]*") if path.is_file())
    names = sorted(path.relative_to(staged).as_posix() for path in files)
    differing = [n for n in names if content_state(out / n) != content_state(staged / n)]
    set_aside(out, altered(out, differing))
    for name in differing:
        _copy(staged / name, out / name)
    return [out / name for name in names]


def remove_unaltered(out: Path, names: Iterable[str]) -> None:
    """Clear away results that a run no longer has. An edited one is the user's, and stays."""
    names = set(names)
    for path in (out / name for name in names.difference(altered(out, names))):
        path.unlink(missing_ok=True)
        if path.parent != out:
            with suppress(OSError):
                path.parent.rmdir()


@contextmanager
def recording(
    out: Path,
    job: str,
    run: str = "",
    outputs: Iterable[Path] = (),
    reads: Iterable[str] = (),
    details: dict | None = None,
    threads: int = 1,
) -> Iterator[list[Path]]:
    """Record a job that ends well. It adds to the yielded list what it wrote beside `outputs`."""
    earlier, written = read_record(out, job), list(outputs)
    declared = [os.path.relpath(path, out) for path in written]
    before = {path: (file_state(path), earlier.state_of(path)) for path in reads}
    checksums = in_background(lambda: {path: content_state(path) or 0 for path in before}, threads)
    try:
        yield written
        inputs = {path: (before[path][1], content) for path, content in checksums().items()}
    finally:
        # Also the true cause of any error from reading such a file.
        if changed := [path for path, (state, _) in before.items() if file_state(path) != state]:
            raise changed_during_run(changed)
    names = filter(is_result, (os.path.relpath(path, out) for path in written))
    results = {name: state for name in names if (state := content_state(out / name)) is not None}
    remove_unaltered(out, earlier.results.keys() - results.keys())
    write_record(out, job, Record(run, declared, results, inputs, details or {}))


def _written(out: Path) -> set[tuple[str, int]]:
    # Counts have the largest records, and no results.
    jobs = (path.stem for path in (out / RECORDS).glob("*.json") if path.stem[:6] != "count.")
    return {pair for job in jobs for pair in read_record(out, job).results.items()}


def _copy(source: Path, target: Path) -> None:
    with atomic_path(target) as partial:
        shutil.copyfile(source, partial)
