"""New rows of an alignment or a VCF, and the checks that they are of the model's sites."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.kinds import ALIGNMENT, InputKind
from popsketch.methods.baps.loci import code_counts
from popsketch.sources.interface import QueryOptions
from popsketch.sources.snps.build import build_snp_shards
from popsketch.store.alleles import count_sites
from popsketch.store.calls import HIGH, LOW, MISSING, Calls, by_sample, locus_planes
from popsketch.store.indicators import Block, IndicatorFile
from popsketch.store.layout import SNPS_FILE
from popsketch.store.sample_bits import pack_flags, sample_bits_of, sample_counts, sample_mask
from popsketch.store.sites import UNKNOWN_BASE, VARIABLE, Sites, read_sites
from popsketch.store.sorted_ids import find

# Other sites show a base that the model has never seen about half of the time, and a new
# lineage at a few sites in a hundred. Windows catch sites that slip out of step midway.
_MOST_UNSEEN, _WINDOWS, _WINDOW_TILES, _FEWEST_UNSEEN = 0.25, 16, 2, 4
_RUN_LOCI = 4096


@contextmanager
def query_shard(
    path: Path, kind: InputKind, known: Sites, options: QueryOptions
) -> Iterator[tuple[IndicatorFile, Sites]]:
    """A row for every base that a query has, and the queries' sites, which include the `known`."""
    with TemporaryDirectory(prefix=".popsketch-queries", dir=options.scratch) as folder:
        build_snp_shards(
            path,
            Path(folder),
            missing_as_reference=options.missing_as_reference,
            known=known,
            threads=options.threads,
        )
        sites = read_sites(Path(folder))
        if kind == ALIGNMENT:
            _check_length(path, known, sites)
        yield IndicatorFile(Path(folder) / SNPS_FILE), sites


def read_snp_queries(
    path: Path, kind: InputKind, known: Sites, fitted: Calls, options: QueryOptions
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The queries' names, their calls at the fitted loci, and their private differences."""
    with query_shard(path, kind, known, options) as (file, sites):
        held = file.metadata["samples"]
        planes, private = _absent_as_reference(fitted, known, sites, file.words)
        everyone = sample_mask(held, set(held))
        for block in map(file.read, range(file.groups)):
            counts = count_sites(block, everyone)
            found, at = find(fitted.site, counts.site)
            planes[at] = locus_planes(block, counts.where(found), fitted.commonest[at])
            private += sample_counts(block.bits, _is_private(block, known, sites))
    samples = sorted(held)
    lanes = sample_bits_of(held, samples)
    bits = by_sample(
        (planes[at : at + _RUN_LOCI] for at in range(0, len(planes), _RUN_LOCI)), lanes
    )
    if kind == ALIGNMENT:
        check_alleles(path, fitted, bits)
    return samples, bits, private[lanes]


def _check_length(path: Path, known: Sites, sites: Sites) -> None:
    if len(sites.site) != len(known.site):
        raise InputError(
            f"{path}: has {len(sites.site):,} columns, and the model's alignment has "
            f"{len(known.site):,}. Give the new genomes' bases at the model's own sites."
        )


def _absent_as_reference(
    fitted: Calls, known: Sites, sites: Sites, words: int
) -> tuple[np.ndarray, np.ndarray]:
    """Planes and private differences, for all but the calls that the file does make."""
    absent = ~find(sites.site, known.site)[0] & (known.reference != UNKNOWN_BASE)
    at = known.site.searchsorted(fitted.site)
    code = np.where(absent[at], known.reference[at] ^ fitted.commonest, 0)
    planes = np.zeros((len(at), 3, words), np.uint64)
    for plane, chosen in ((MISSING, ~absent[at]), (LOW, code & 1 > 0), (HIGH, code & 2 > 0)):
        planes[chosen, plane] = ~np.uint64(0)
    fixed = absent & (known.constant < VARIABLE) & (known.constant != known.reference)
    return planes, np.full(64 * words, fixed.sum())


def _is_private(block: Block, known: Sites, sites: Sites) -> np.ndarray:
    """Which rows differ from a base that all the fitted genomes share."""
    site = block.features >> np.uint64(2)
    shared = sites.reference[sites.site.searchsorted(site)]
    found, at = find(known.site, site)
    shared[found] = known.constant[at]
    return (shared < VARIABLE) & (shared != block.features & np.uint64(3))


def check_alleles(path: Path, fitted: Calls, bits: np.ndarray) -> None:
    unseen = pack_flags(code_counts(fitted.bits, np.arange(len(fitted.bits))) == 0)
    tiles = bits.shape[2]
    for window in np.array_split(np.arange(tiles), max(1, min(_WINDOWS, tiles // _WINDOW_TILES))):
        missing, low, high = bits[:, :, window].transpose(1, 0, 2)
        codes = ~(missing | low | high), low & ~high, high & ~low, low & high
        strange = sum(
            np.bitwise_count(has & never[window]).sum(axis=1)
            for has, never in zip(codes, unseen, strict=True)
        )
        loci = min(64 * (window[-1] + 1), len(fitted.site)) - 64 * window[0]
        called = loci - np.bitwise_count(missing).sum(axis=1, dtype=np.int64)
        misfits = (strange > _MOST_UNSEEN * called) & (strange >= _FEWEST_UNSEEN)
        if 2 * misfits.sum() > (called > 0).sum():
            raise InputError(
                f"{path}: has the model's length but not its sites: from about column "
                f"{int(fitted.site[64 * window[0]]) + 1:,}, over {_MOST_UNSEEN:.0%} of the "
                "bases are ones that no fitted genome has there. Give the new genomes' bases at "
                "the model's own sites, or use whole-genome alignments or VCFs."
            )
