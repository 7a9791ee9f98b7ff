"""Who carries which base at a site, over many batches, without a bit for every genome.

Each site points to a node. A node names one pattern of one batch and the base that its genomes
have, and points to the node for the batches before. Neighbouring sites mostly have the same
carriers, and so share their nodes. A base is stored XOR the first base seen at its site: its code.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from popsketch.kernels.bases import overlay
from popsketch.kernels.bits import prefetch
from popsketch.kernels.jit import kernel, read_only

_AHEAD = 8


@dataclass(frozen=True)
class CarrierTree:
    nodes: np.ndarray  # int32 (parent, 4 x pattern + code). Node 0, the root, has no carriers
    first_nodes: list[int]  # of each batch; a node's parent is always an earlier node
    genomes: list[int]  # the number in each batch

    def carriers(
        self, nodes: np.ndarray, rows: np.ndarray, patterns_of: Callable[[int], np.ndarray]
    ) -> np.ndarray:
        """Rows with a bit for each genome. `rows[i, code]` is the one for `nodes[i]` and a code."""
        words = -(-sum(self.genomes) // 64)
        # One word more, which `overlay` touches.
        cells = np.zeros((int(rows.max(initial=-1)) + 1) * words + 1, np.uint64)
        nodes, first_bit = nodes.astype(np.int32), sum(self.genomes)
        for batch in reversed(range(len(self.genomes))):
            first_bit -= self.genomes[batch]
            tree = read_only(self.nodes), self.first_nodes[batch]
            _add_batch(*tree, nodes, rows, read_only(patterns_of(batch)), first_bit, words, cells)
        return cells[:-1].reshape(-1, words)

    def constant_carriers(
        self, nodes: np.ndarray, patterns_of: Callable[[int], np.ndarray]
    ) -> np.ndarray:
        """A row for each of some nodes whose only code is 0."""
        return self.carriers(nodes, np.arange(len(nodes))[:, None], patterns_of)


@kernel
def _add_batch(
    tree: np.ndarray,
    first_node: int,
    nodes: np.ndarray,
    rows: np.ndarray,
    patterns: np.ndarray,
    first_bit: int,
    words: int,
    cells: np.ndarray,
) -> None:
    """Add the batch's genomes to the rows, and move each of `nodes` on to the earlier batches."""
    for at in range(len(nodes)):
        prefetch(tree, 2 * nodes[min(at + 2 * _AHEAD, len(nodes) - 1)])
        coming = tree[nodes[min(at + _AHEAD, len(nodes) - 1)], 1] >> 2
        prefetch(patterns, min(coming, len(patterns) - 1) * patterns.shape[1])
        while nodes[at] >= first_node:
            label = tree[nodes[at], 1]
            bit = 64 * words * rows[at, label & 3] + first_bit
            for word in range(patterns.shape[1]):
                overlay(cells, bit + 64 * word, patterns[label >> 2, word])
            nodes[at] = tree[nodes[at], 0]
