"""The folder of a simulation, in which only a simulation's own unchanged files are replaced."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from popsketch.core.errors import UsageError
from popsketch.core.files import PARTIAL_SUFFIX, atomic_path, checksum

RECORD = ".popsketch-simulated"  # a line for each file written: checksum, size and name


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def clear(self, known: Collection[str], wanted: Collection[str]) -> None:
        """Remove an earlier simulation, whose files would not match the new truth.

        Both arguments name files or subfolders. Anything else in the place of a wanted one
        stops the simulation before it has changed a thing.
        """
        record = self.path / RECORD
        lines = set(record.read_bytes().splitlines(keepends=True)) if record.exists() else set()
        own = []
        for name in known:
            for file in _files(self.path / name):
                if (
                    lines
                    and not file.is_symlink()
                    and file.is_file()
                    and _line(file, file) in lines
                ):
                    own.append(file)
                elif name in wanted:
                    raise UsageError(
                        f"{file}: is in the way, and is not an unchanged file of an earlier "
                        "simulation. Move it or choose another folder."
                    )
        for file in [*own, record]:
            file.unlink(missing_ok=True)

    @contextmanager
    def new_file(self, name: str) -> Iterator[Path]:
        """Yield a temporary path, which is recorded before it takes its name."""
        with atomic_path(self.path / name) as partial:
            yield partial
            with open(self.path / RECORD, "ab") as record:
                record.write(_line(partial, self.path / name))


def _files(path: Path) -> list[Path]:
    if path.is_dir() and not path.suffix:
        return sorted(file for file in path.iterdir() if file.suffix != PARTIAL_SUFFIX)
    return [path] if os.path.lexists(path) else []


def _line(content: Path, name: Path) -> bytes:
    return b"%08x %d %s\n" % (checksum(content), content.stat().st_size, os.fsencode(name.name))
