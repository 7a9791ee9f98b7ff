"""Which genomes go in which pack of k-mers, so that none is counted twice.

A pack is named by a digest of what it holds: each genome's name, real path, size and dates, k
and the version of the counting. So a pack that exists is never stale, and the job that writes
it needs no other trigger than its absence. A pack outlives a genome that leaves the run, so a
plan may list fewer samples than the file holds.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from popsketch.core.errors import InputError, UsageError
from popsketch.core.files import PARTIAL_SUFFIX, digest_of, file_state, read_json, write_json
from popsketch.core.limits import MAX_K, MIN_K

COUNTING_VERSION = 1  # raise it when the same assembly would give another pack
PACK_FOLDER = "kmers"
MANIFEST = "kmers.json"
SAVED_PLAN = "kmers.plan.json"
BATCH_SAMPLES = 64  # samples in a batch: one for each bit of a word
MAX_PACK_SAMPLES = 8 * BATCH_SAMPLES

_PACK_NAME = r"pack-[0-9a-f]{32}\.parquet"
_OWN_FILE = re.compile(rf"{_PACK_NAME}|\.{_PACK_NAME}\.\d+{re.escape(PARTIAL_SUFFIX)}")


@dataclass(frozen=True)
class PackPlan:
    k: int
    packs: dict[str, list[str]]  # file name in PACK_FOLDER -> the run's samples in it
    contents: list[list[str]]  # for each pack, the fingerprint of every genome in it

    @property
    def digest(self) -> str:
        """Changes exactly when k, a genome or its pack does."""
        return digest_of(self.packs)


def check_k(k: int) -> None:
    if not MIN_K <= k <= MAX_K:
        raise UsageError(f"k is {k}, but must be from {MIN_K} to {MAX_K}.")


def plan_packs(assemblies: Mapping[str, Path], k: int, folder: Path, jobs: int) -> PackPlan:
    """Keep the saved plan's packs that still serve, and share the rest among `jobs` jobs."""
    check_k(k)
    names = _names_by_fingerprint(assemblies, k)
    contents = []
    for content in _saved_contents(folder):
        needed = [fingerprint for fingerprint in content if fingerprint in names]
        if needed:
            # A pack that is still to be counted can hold only genomes that are at hand.
            exists = (folder / PACK_FOLDER / _pack_name(content)).exists()
            contents.append(content if exists else needed)
    planned = {fingerprint for content in contents for fingerprint in content}
    contents += _share([fingerprint for fingerprint in names if fingerprint not in planned], jobs)
    packs = {_pack_name(content): [names[f] for f in content if f in names] for content in contents}
    return PackPlan(k, packs, contents)


def save_plan(plan: PackPlan, folder: Path) -> None:
    write_json(folder / SAVED_PLAN, plan.contents)


def write_manifest(plan: PackPlan, folder: Path) -> None:
    """Call when every pack of the plan is written."""
    save_plan(plan, folder)
    write_json(folder / MANIFEST, {"k": plan.k, "packs": plan.packs})
    for path in (folder / PACK_FOLDER).iterdir():
        if _OWN_FILE.fullmatch(path.name) and path.name not in plan.packs:
            path.unlink()


def _pack_name(content: list[str]) -> str:
    return f"pack-{digest_of(content)}.parquet"


def _names_by_fingerprint(assemblies: Mapping[str, Path], k: int) -> dict[str, str]:
    names, faults = {}, []
    for name, path in sorted(assemblies.items()):
        try:
            names[digest_of([COUNTING_VERSION, k, name, file_state(path)])] = name
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return names


def _saved_contents(folder: Path) -> list[list[str]]:
    try:
        return read_json(folder / SAVED_PLAN)
    except (OSError, ValueError):  # losing the plan costs only a new count
        return []


def _share(genomes: list[str], jobs: int) -> list[list[str]]:
    """Equal packs in whole rounds of `jobs`, but no more packs than batches."""
    rounds = -(-len(genomes) // (jobs * MAX_PACK_SAMPLES))
    packs = min(rounds * jobs, -(-len(genomes) // BATCH_SAMPLES))
    return [
        genomes[len(genomes) * pack // packs : len(genomes) * (pack + 1) // packs]
        for pack in range(packs)
    ]
