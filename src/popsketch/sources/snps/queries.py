"""New rows of an alignment or a VCF, and the checks that they are of the model's sites."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.kinds import ALIGNMENT, InputKind
from popsketch.sources.interface import QueryOptions
from popsketch.sources.snps.build import build_snp_shards
from popsketch.store.calls import MISSING, Calls
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import SNPS_FILE
from popsketch.store.sites import Sites, read_sites

# Other sites show a base that the model has never seen about half of the time, and a new
# lineage at a few sites in a hundred. Windows catch sites that slip out of step midway.
_MOST_UNSEEN, _WINDOWS, _WINDOW_TILES, _FEWEST_UNSEEN = 0.25, 16, 2, 4
_MOST_CONSULTED = 4096  # fitted genomes
_GENOMES_AT_ONCE = 64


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


def _check_length(path: Path, known: Sites, sites: Sites) -> None:
    if len(sites.site) != len(known.site):
        raise InputError(
            f"{path}: has {len(sites.site):,} columns, and the model's alignment has "
            f"{len(known.site):,}. Give the new genomes' bases at the model's own sites."
        )


def _codes(bits: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each of the four codes, (samples, tiles) of the loci that have it."""
    missing, low, high = bits.transpose(1, 0, 2)
    return ~(missing | low | high), low & ~high, high & ~low, low & high


def check_alleles(path: Path, fitted: Calls, bits: np.ndarray) -> None:
    known = fitted.bits[:: -(-len(fitted.bits) // _MOST_CONSULTED)]
    unseen = np.full((4, bits.shape[2]), ~np.uint64(0))
    for first in range(0, len(known), _GENOMES_AT_ONCE):
        for never, has in zip(unseen, _codes(known[first : first + _GENOMES_AT_ONCE]), strict=True):
            never &= ~np.bitwise_or.reduce(has)
    tiles = bits.shape[2]
    for window in np.array_split(np.arange(tiles), max(1, min(_WINDOWS, tiles // _WINDOW_TILES))):
        missing, codes = bits[:, MISSING, window], _codes(bits[:, :, window])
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
