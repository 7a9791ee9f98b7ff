"""Which genomes go in which pack of k-mers, so that none is counted twice.

A pack is named by a digest of what it holds: each genome's name, real path, size and dates, k
and the version of the counting. So a pack that exists is never stale, and the job that writes
it needs no other trigger than its absence. A workflow proceeds in four steps:

1. Every process calls `plan_packs`, which writes nothing.
2. The one process that owns the run calls `save_plan` before it starts a job. From then on
   `plan_packs` gives that plan to anyone, for any `jobs`, whichever packs exist so far.
3. One job for each pack in `Plan.packs` that is missing calls `count.count_pack`.
4. `write_manifest` says that the packs are complete, and deletes those no longer needed. It
   must run again whenever `Plan.digest` changes.

A pack outlives a genome that leaves the run, so `Plan.packs` may list fewer samples than the
file holds. A pack's list must therefore not trigger its job either.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from popsketch.errors import InputError, UsageError
from popsketch.files import PARTIAL_SUFFIX, read_json, write_json
from popsketch.limits import MAX_K, MIN_K

COUNTING_VERSION = 1  # raise it when the same assembly would give another pack
PACK_FOLDER = "kmers"
MANIFEST = "kmers.json"
LANES = 64  # samples in a batch: one for each bit of a word
MAX_PACK_SAMPLES = 8 * LANES

_SAVED_PLAN = "kmers.plan.json"
_PACK_NAME = r"pack-[0-9a-f]{32}\.parquet"
_OWN_FILE = re.compile(rf"{_PACK_NAME}|\.{_PACK_NAME}\.\d+{re.escape(PARTIAL_SUFFIX)}")


@dataclass(frozen=True)
class Plan:
    k: int
    packs: dict[str, list[str]]  # file name in PACK_FOLDER -> the run's samples in it
    contents: list[list[str]]  # for each pack, the fingerprint of every genome in it

    @property
    def digest(self) -> str:
        """Changes exactly when k, a genome or its pack does."""
        return _digest(self.packs)


def check_k(k: int) -> None:
    if not MIN_K <= k <= MAX_K:
        raise UsageError(f"k is {k}, but must be from {MIN_K} to {MAX_K}.")


def plan_packs(assemblies: Mapping[str, Path], k: int, folder: Path, jobs: int) -> Plan:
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
    return Plan(k, packs, contents)


def save_plan(plan: Plan, folder: Path) -> None:
    write_json(folder / _SAVED_PLAN, plan.contents)


def write_manifest(plan: Plan, folder: Path) -> None:
    """Call when every pack of the plan is written."""
    save_plan(plan, folder)
    write_json(folder / MANIFEST, {"k": plan.k, "packs": plan.packs})
    for path in (folder / PACK_FOLDER).iterdir():
        if _OWN_FILE.fullmatch(path.name) and path.name not in plan.packs:
            path.unlink()


def _digest(content: Any) -> str:
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=16).hexdigest()


def _pack_name(content: list[str]) -> str:
    return f"pack-{_digest(content)}.parquet"


def _names_by_fingerprint(assemblies: Mapping[str, Path], k: int) -> dict[str, str]:
    names, faults = {}, []
    for name, path in sorted(assemblies.items()):
        try:
            status = os.stat(path)
        except OSError as error:
            faults.append(f"{path}: cannot be read ({error.strerror}). Check the path.")
            continue
        # The change time moves even when a replacement keeps the old size and date.
        state = [os.path.realpath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        names[_digest([COUNTING_VERSION, k, name, state])] = name
    if faults:
        raise InputError("\n".join(faults))
    return names


def _saved_contents(folder: Path) -> list[list[str]]:
    try:
        return read_json(folder / _SAVED_PLAN)
    except (FileNotFoundError, ValueError):  # losing the plan costs only a new count
        return []


def _share(genomes: list[str], jobs: int) -> list[list[str]]:
    """Equal packs in whole rounds of `jobs`, but no more packs than batches."""
    rounds = -(-len(genomes) // (jobs * MAX_PACK_SAMPLES))
    packs = min(rounds * jobs, -(-len(genomes) // LANES))
    return [
        genomes[len(genomes) * pack // packs : len(genomes) * (pack + 1) // packs]
        for pack in range(packs)
    ]
