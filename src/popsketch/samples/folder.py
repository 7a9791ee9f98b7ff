"""The samples in a folder, as people and upstream tools lay them out."""

import logging
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.quiet import quietly
from popsketch.core.wording import a_few
from popsketch.samples import names
from popsketch.samples.choice import choose
from popsketch.samples.file_names import (
    Content,
    SampleFile,
    content_of,
    less_snippys_copies,
    sample_file,
    tool_evidence,
    upstream_result,
    with_coverage,
)
from popsketch.samples.mistakes import TO_FASTQ
from popsketch.samples.reads import group_reads
from popsketch.samples.text import past_limit

log = logging.getLogger(__name__)

Samples = dict[str, tuple[Path, ...]]

_DEPTH = 4  # of the subfolders that are searched
_OUTNUMBERED = 3  # files beside so many times as many samples' folders are references
_GIVE_A_SHEET = "Remove the others, or give a sample sheet."


@dataclass
class _Folder:
    path: Path
    entries: list[str]
    files: list[SampleFile] = field(default_factory=list)  # that may hold a sample
    subfolders: list[str] = field(default_factory=list)


class FolderSearch:
    def __init__(self, source: Path) -> None:
        self._source = source
        self._entries = 0
        self.ignored: list[str] = []
        self.broken: set[str] = set()  # the names of links to nothing, and the like
        self.passed_over: list[Path] = []  # the folder's own files that might be a sample's

    def samples(self) -> Samples:
        """Either the folder's own files are the samples, or its subfolders are."""
        folder, inner = self._unwrapped()
        own = self._of_files(folder)
        for path in [path for path in inner if path.name in own]:  # one sample in two forms
            if content_of(own[path.name][0]) == Content.READS:
                del own[path.name]
            else:
                del inner[path]
        shown = a_few([path.name for path in inner])
        if len(inner) > _OUTNUMBERED * len(own) or len(inner) > len(own) == 1:
            return self._of_subfolders(folder, inner)
        if len(inner) >= len(own) > 1:
            raise InputError(
                f"{self._source}: the samples could be its {len(own):,} files "
                f"({a_few(list(own))}) or its {len(inner):,} folders ({shown}). {_GIVE_A_SHEET}"
            )
        mapped = [file.name for file in folder.files if file.content == Content.MAPPED_READS]
        if len(own) < min(2, len(mapped)):
            raise InputError(f"{self._source}: holds mapped reads ({a_few(mapped)}). {TO_FASTQ}")
        if inner:
            log.warning(f"{self._source}: left out the genomes in its subfolders ({shown}).")
        taken = {file.name for files in own.values() for file in files}
        self.ignored += [name for name in folder.entries if name not in taken]
        self.passed_over = [folder.path / f.name for f in folder.files if f.name not in taken]
        return own

    def _unwrapped(self) -> tuple[_Folder, dict[Path, list[_Folder]]]:
        """Below any folders that only lead to the samples, such as NCBI's ncbi_dataset/data."""
        folder = self._scan(self._source.absolute())
        inner = self._inner(folder)
        if inner and upstream_result(folder.path):  # the others hold the tool's working files
            return folder, {path: found for path, found in inner.items() if _is_one(path, found)}
        for _ in range(_DEPTH):
            if folder.files or len(inner) != 1 or _has_tool_stem(*inner.values()):
                break
            folder = self._scan(*inner)
            inner = self._inner(folder)
        return folder, inner

    def one_sample(self, path: Path) -> tuple[Path, ...]:
        """The files of the sample whose folder this is; none if it holds no genome."""
        return self._choose_files(path, found) if (found := self._shallowest(path)) else ()

    def _scan(self, path: Path) -> _Folder:
        folder = _Folder(path, [])
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    self._entries += 1
                    if self._entries > limits.MAX_FOLDER_ENTRIES:
                        raise past_limit(
                            self._source, limits.MAX_FOLDER_ENTRIES, "files", "Give a sheet."
                        )
                    folder.entries.append(entry.name)
                    if entry.name.startswith("."):
                        continue
                    if entry.is_dir():
                        folder.subfolders.append(entry.name)
                    elif file := sample_file(entry.name):
                        folder.files.append(file)
                        if not entry.is_file():
                            self.broken.add(entry.name)
        except OSError as error:
            if path == self._source.absolute():
                raise InputError(f"{path}: cannot be read ({error.strerror}). Check it.") from error
            log.warning(f"{path}: cannot be read ({error.strerror}), and is left out.")
        folder.entries.sort()
        folder.subfolders.sort()
        folder.files = sorted(less_snippys_copies(folder.files))
        return folder

    def _inner(self, folder: _Folder) -> dict[Path, list[_Folder]]:
        found = ((path := folder.path / name, self._shallowest(path)) for name in folder.subfolders)
        return {path: folders for path, folders in found if folders}

    def _shallowest(self, path: Path) -> list[_Folder]:
        """The first folders, going down from this one, that hold a sample's files."""
        paths = [path]
        for _ in range(_DEPTH):
            # A run's own results are never its input.
            level = [f for f in map(self._scan, paths) if ".popsketch" not in f.entries]
            for folder in level:
                folder.files = [f for f in folder.files if f.stem not in ("ref", "reference")]
            if found := [folder for folder in level if folder.files]:
                return found
            paths = [folder.path / name for folder in level for name in folder.subfolders]
        return []

    def _of_files(self, folder: _Folder) -> Samples:
        forms: dict[bool, dict[str, list[SampleFile]]] = {
            True: defaultdict(list),
            False: defaultdict(list),
        }
        for file in folder.files:
            if file.content >= Content.CALLS:
                forms[file.content == Content.CALLS][file.stem].append(file)
        reads = [folder.path / f.name for f in folder.files if f.content == Content.READS]
        if reads and forms[False]:
            # An assembly is taken over the reads of the same name.
            with quietly():
                read_sets = group_reads(reads)
            reads = [path for name in read_sets.keys() - forms[False] for path in read_sets[name]]
        samples = group_reads(sorted(reads)) if reads else {}
        calls = len(forms[True]) > len(forms[False]) and 2 * len(forms[True]) > len(samples)
        if calls:
            samples = {}
        for name, files in forms[calls].items():
            best = files[0]
            if len(files) > 1:
                evidence = {file: file.format for file in files}
                what = f"the file of sample {name!r}"
                best = choose(self._source, what, evidence, _GIVE_A_SHEET, _name, aloud=False)
            path = folder.path / best.name
            samples[name] = with_coverage(path) if calls else (path,)
        return samples

    def _of_subfolders(self, folder: _Folder, inner: dict[Path, list[_Folder]]) -> Samples:
        samples: Samples = {}
        for path, found in inner.items():
            files = self._choose_files(path, found)
            groups = _grouped_quietly(files) if content_of(files[0]) == Content.READS else {}
            for name, own in (groups if len(groups) > 1 else {path.name: files}).items():
                if samples.setdefault(name, own) != own:
                    raise InputError(
                        f"{self._source}: {samples[name][0]} and {own[0]} give one sample name, "
                        f"{name!r}. Rename one, or give a sample sheet."
                    )
            taken = {file.name for file in files}
            self.ignored += [
                f"{path.name}/{name}" for f in found for name in f.entries if name not in taken
            ]
        are_calls = {name: content_of(files[0]) == Content.CALLS for name, files in samples.items()}
        calls = Counter(are_calls.values()).most_common()[0][0]
        samples = {name: files for name, files in samples.items() if are_calls[name] == calls}
        self.ignored += [name for name in folder.entries if name not in folder.subfolders]
        example = next(iter(samples.values()))[0].relative_to(self._source.absolute())
        log.info(f"{self._source}: took a sample from each subfolder, such as {example}.")
        kept = {files[0].relative_to(folder.path).parts[0] for files in samples.values()}
        if empty := [name for name in folder.subfolders if name not in kept]:
            log.warning(f"{self._source}: {len(empty)} folder(s) give no sample: {a_few(empty)}.")
        return samples

    def _choose_files(self, path: Path, found: list[_Folder]) -> tuple[Path, ...]:
        files = {folder.path / file.name: file for folder in found for file in folder.files}
        content = max(file.content for file in files.values())
        if content == Content.MAPPED_READS:
            raise InputError(f"{next(iter(files))}: holds mapped reads. {TO_FASTQ}")
        if content == Content.READS:
            return tuple(where for where, file in files.items() if file.content == content)
        evidence = {
            where: (file.content, tool_evidence(file.stem), file.stem == path.name, file.format)
            for where, file in files.items()
        }
        best = choose(path, "the sample's genome", evidence, _GIVE_A_SHEET, _name, aloud=False)
        return with_coverage(best) if content == Content.CALLS else (best,)


def _has_tool_stem(found: list[_Folder]) -> bool:
    return len(found) == 1 and any(names.is_tool_stem(file.stem) for file in found[0].files)


def _is_one(path: Path, found: list[_Folder]) -> bool:
    """Whether the files in a subfolder are named as one sample's."""
    return _has_tool_stem(found) or any(file.stem.startswith(path.name) for file in found[0].files)


def _grouped_quietly(files: tuple[Path, ...]) -> Samples:
    with quietly():
        return group_reads(files)


def _name(file: SampleFile | Path) -> str:
    return file.name
