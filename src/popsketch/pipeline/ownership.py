"""Which files in a run's folder are popsketch's. No other is ever replaced or removed.

Each stage keeps a ledger of the files it wrote.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from popsketch.core.errors import UsageError
from popsketch.core.files import PARTIAL_SUFFIX, read_json, write_json
from popsketch.pipeline.plan import STATE

CONFIG_HEADER = "# The settings of this popsketch run. Give this file to --configfile to repeat it."
_WORK_FOLDERS = ("shards/kmers", STATE, ".snakemake")


def check_folder(out: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Refuse to write `names` over a file that is someone else's, or that the run reads."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out}: is a file. Give a folder for the results.")
    names, owned = set(names), owned_files(out)
    replaced = {(out / name).resolve() for name in names | owned}
    work = [(out / name).resolve() for name in _WORK_FOLDERS]
    for path in inputs:
        real = path.resolve()
        if real == out.resolve():
            raise UsageError(f"{out}: is the input. Give another folder for the results.")
        if real in replaced or any(map(real.is_relative_to, work)):
            raise UsageError(
                f"{path}: is read by this run, which would also replace it. "
                "Copy it out of the results' folder, or choose another folder."
            )
    foreign = [name for name in sorted(names - owned) if _is_foreign(out, name)]
    if foreign:
        raise UsageError(
            f"{out}: holds files that popsketch did not write, under names that it uses: "
            f"{', '.join(foreign)}. Move them, or choose another folder."
        )


def _is_foreign(out: Path, name: str) -> bool:
    path = out / name
    if name.startswith("logs/") and (out / STATE).is_dir():
        return False
    if name == "config.yaml" and path.is_file():
        return not path.read_bytes().startswith(CONFIG_HEADER.encode())
    return os.path.lexists(path)


def owned_files(out: Path) -> set[str]:
    return {name for ledger in (out / STATE / "files").glob("*.json") for name in read_json(ledger)}


def is_whole(out: Path, stage: str) -> bool:
    """Whether every file that the stage wrote is still there."""
    ledger = _ledger(out, stage)
    return ledger.exists() and all((out / name).exists() for name in read_json(ledger))


def writer_of(out: Path, name: str) -> str | None:
    ledgers = (out / STATE / "files").glob("*.json")
    return next((ledger.stem for ledger in ledgers if name in read_json(ledger)), None)


@contextmanager
def writing(out: Path, stage: str, names: list[str]) -> Iterator[None]:
    """Record what the block writes, then remove what the stage wrote before and not this time."""
    ledger = _ledger(out, stage)
    earlier = set(read_json(ledger)) if ledger.exists() else set()
    before = _identities(out, names)
    write_json(ledger, sorted(earlier | set(names)))
    yield
    written = {name for name, now in _identities(out, names).items() if now != before.get(name)}
    remove_files(out, earlier - written)
    write_json(ledger, sorted(written))


def disown(out: Path, stage: str) -> None:
    """Remove the files of a stage that the run no longer has, but for those another now owns."""
    ledger = _ledger(out, stage)
    if ledger.exists():
        others = (read_json(other) for other in ledger.parent.glob("*.json") if other != ledger)
        remove_files(out, set(read_json(ledger)).difference(*others))
        ledger.unlink()


def remove_files(out: Path, names: Iterable[str]) -> None:
    for path in (out / name for name in names):
        path.unlink(missing_ok=True)
        if path.parent != out:
            with suppress(OSError):
                path.parent.rmdir()


def remove_partial_files(out: Path, names: Iterable[str]) -> None:
    """Clear away what killed jobs were writing."""
    for folder in {(out / name).parent for name in names}:
        for partial in folder.glob(f".*{PARTIAL_SUFFIX}*"):
            partial.unlink()


def _ledger(out: Path, stage: str) -> Path:
    return out / STATE / "files" / f"{stage}.json"


def _identities(out: Path, names: list[str]) -> dict[str, tuple[int, int]]:
    stats = {name: (out / name).stat() for name in names if (out / name).is_file()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}
