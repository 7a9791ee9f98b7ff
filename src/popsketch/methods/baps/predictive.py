"""How well each genome fits each cluster: the log probability of its calls, given the cluster's.

A member is judged against its own cluster without itself. So the difference between two of a
genome's fits is what the BAPS likelihood gains if it moves.
"""

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import trailing_zeros
from popsketch.kernels.jit import kernel
from popsketch.kernels.sums import COUNTED_AT_ONCE, ROW_LANES, add_rows, count_columns
from popsketch.methods.baps.loci import BASES, FIRST_PLANE, WIDTH, Loci
from popsketch.methods.flat.points import grouped

OUTSIDER = -1

_UNIT = 2.0**16
_BATCH_PLANES = 8  # their rows are summed in 32 bits: 512 of them, each under 2^21


class PredictiveLikelihood:
    def __init__(self, loci: Loci, labels: np.ndarray) -> None:
        self._loci = loci
        self._order, self._bounds = grouped(labels)
        counts = np.arange(loci.members + 1)
        # Row q holds ln(1/q + count), after a 0 that stands for a count of -1.
        logs = np.log(1 / np.array([1, 1, 2, 3, 4])[:, None] + counts)
        self._logs = np.rint(_UNIT * np.pad(logs, ((0, 0), (1, 0)))).astype(np.int32)

    def of(
        self, planes: np.ndarray, own: np.ndarray, tiles: np.ndarray, threads: int = 1
    ) -> np.ndarray:
        """(genomes, clusters), over these tiles. `own` is each genome's cluster, or OUTSIDER."""
        clusters = len(self._bounds) - 1
        columns = -(-clusters // ROW_LANES) * ROW_LANES
        given = self._loci.planes, self._order, self._bounds, self._logs, planes, own

        def sums_of(start: int, stop: int) -> np.ndarray:
            sums, own_sums = np.zeros((len(own), columns), np.int64), np.zeros(len(own), np.int64)
            usual, own_usual = np.zeros((2, columns), np.int64)
            table = np.zeros((64 * _BATCH_PLANES, columns), np.int32)
            scratch = np.empty(_BATCH_PLANES, np.int64), np.empty(len(table), np.int64)
            totals = sums, own_sums, usual, own_usual
            tables = table, np.zeros(table.shape[::-1], np.int32), np.empty((4, 64), np.int32)
            _fits(tiles[start:stop], *given, *totals, *tables, *scratch)
            return sums

        parts = parallel_ranges(sums_of, len(tiles), threads)
        return sum(parts[1:], parts[0])[:, :clusters] / _UNIT


@kernel
def _fits(
    tiles: np.ndarray,
    planes: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
    logs: np.ndarray,
    asked: np.ndarray,
    own: np.ndarray,
    sums: np.ndarray,
    own_sums: np.ndarray,
    usual: np.ndarray,
    own_usual: np.ndarray,
    table: np.ndarray,
    own_table: np.ndarray,
    counts: np.ndarray,
    batch: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Every genome starts with the commonest bases' fit; a row of a table corrects one call."""
    clusters, columns, held = len(bounds) - 1, len(usual), 0
    for tile in range(len(tiles)):
        first, q = tiles[tile, FIRST_PLANE], tiles[tile, BASES]
        for cluster in range(clusters):
            end = bounds[cluster + 1]
            for plane in range(q):
                for locus in range(64):
                    counts[plane, locus] = 0
                origin = (first + plane) * planes.shape[1]
                for start in range(bounds[cluster], end, COUNTED_AT_ONCE):
                    stop = min(start + COUNTED_AT_ONCE, end)
                    count_columns(planes, origin, order, start, stop, counts, 64 * plane)
            for locus in range(tiles[tile, WIDTH]):
                commonest = called = end - bounds[cluster] - counts[0, locus]
                for plane in range(1, q):
                    commonest -= counts[plane, locus]
                with_all, without_one = logs[q, commonest + 1], logs[q, commonest]
                fit, own_fit = with_all - logs[1, called + 1], without_one - logs[1, called]
                usual[cluster] += fit
                own_usual[cluster] += own_fit
                row = 64 * held + locus
                table[row, cluster], own_table[cluster, row] = -fit, -own_fit
                for plane in range(1, q):
                    count = counts[plane, locus]
                    table[row + 64 * plane, cluster] = logs[q, count + 1] - with_all
                    own_table[cluster, row + 64 * plane] = logs[q, count] - without_one
        for plane in range(q):
            batch[held + plane] = first + plane
        held += q
        if tile + 1 < len(tiles) and held + tiles[tile + 1, BASES] <= _BATCH_PLANES:
            continue
        for genome in range(len(own)):
            found, own_sum, cluster = 0, 0, max(own[genome], 0)
            for plane in range(held):
                word = asked[batch[plane], genome]
                while word:
                    row = 64 * plane + trailing_zeros(word)
                    word &= word - np.uint64(1)
                    rows[found] = row * columns
                    own_sum += own_table[cluster, row]
                    found += 1
            own_sums[genome] += own_sum
            for column in range(0, columns, ROW_LANES):
                add_rows(table, column, rows, found, sums, genome * columns + column)
        held = 0
    for genome in range(len(own)):
        for cluster in range(clusters):
            sums[genome, cluster] += usual[cluster]
        if own[genome] != OUTSIDER:
            sums[genome, own[genome]] = own_sums[genome] + own_usual[own[genome]]
