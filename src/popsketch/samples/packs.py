"""Which genomes go in which pack of k-mers, so that none is counted twice.

A counted pack's record lists its genomes and the state of their files. The pack outlives a genome
that changes or leaves the run, and then serves the others. The rest are cut into new packs.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from popsketch.core.errors import UsageError
from popsketch.core.files import digest_of
from popsketch.core.limits import MAX_K, MIN_K
from popsketch.core.records import read_records
from popsketch.samples.names import FASTQ_ENDINGS, file_ending

COUNTING_VERSION = 2  # raise it when the same genome would give another pack
PACK_FOLDER = "kmers"
MANIFEST = "kmers.json"
MAX_PACK_SAMPLES = 512

_READ_SET_WORK = 64  # in assemblies
# A pack's first genome costs as much as twenty later ones, so a small one gains nothing.
_LEAST_PACK_WORK, _MAX_PACK_WORK = 64, 64 * _READ_SET_WORK

SampleFiles = Mapping[str, list[str]]


@dataclass(frozen=True)
class Pack:
    name: str
    samples: SampleFiles  # those of the run
    counted: bool = False
    whole: bool = True  # it holds no other genome, so a job could write it again

    @property
    def file(self) -> str:
        return f"shards/{PACK_FOLDER}/pack-{self.name}.parquet"


def check_k(k: int) -> None:
    if not MIN_K <= k <= MAX_K:
        raise UsageError(f"k is {k}, but must be from {MIN_K} to {MAX_K}.")


def plan_packs(samples: SampleFiles, k: int, out: Path, jobs: int) -> dict[str, Pack]:
    """A cluster's node plans again while the run goes on, and must come to the same packs."""
    left, packs = dict(samples), []
    for job, record in read_records(out, "count.*").items():
        held = record.details.get("samples", {})
        if (record.details.get("k"), record.details.get("version")) != (k, COUNTING_VERSION):
            continue
        serving = {
            name: files
            for name, files in held.items()
            if left.get(name) == files and not record.changed_inputs(files)
        }
        pack = Pack(job.removeprefix("count."), serving, True, len(serving) == len(held))
        if serving and (pack.whole or (out / pack.file).exists()):
            packs.append(pack)
            for name in serving:
                del left[name]
    for some in _cut(left, _pack_work(samples, jobs)):
        packs.append(Pack(digest_of([COUNTING_VERSION, k, some]), some))
    return {pack.name: pack for pack in sorted(packs, key=lambda pack: min(pack.samples))}


def _work(files: list[str]) -> int:
    return _READ_SET_WORK if file_ending(files[0]) in FASTQ_ENDINGS else 1


def _pack_work(samples: SampleFiles, jobs: int) -> float:
    """What fills a pack, for equal packs in whole rounds of `jobs`."""
    work = sum(map(_work, samples.values()))
    fewest = max(-(-len(samples) // MAX_PACK_SAMPLES), -(-work // _MAX_PACK_WORK))
    packs = min(-(-fewest // jobs) * jobs, -(-work // _LEAST_PACK_WORK))
    return work / max(packs, 1)


def _cut(samples: SampleFiles, most_work: float) -> Iterator[SampleFiles]:
    """In name order, so that taking a whole pack away leaves the others as they were."""
    some: dict[str, list[str]] = {}
    work = 0
    for name, files in sorted(samples.items()):
        some[name] = files
        work += _work(files)
        if work >= most_work or len(some) == MAX_PACK_SAMPLES:
            yield some
            some, work = {}, 0
    if some:
        yield some
