"""Neighbour joining (Saitou and Nei 1987), with no approximation.

Each step joins the pair with the least d(i, j) - u(i) - u(j), where u is a node's summed distance
to the others over their number less two. Each row keeps a lower bound of that, so few rows are
read in a step. Distances are scaled to 28-bit integers, whose minimum the compiler vectorises.
"""

from typing import NamedTuple

import numpy as np

from popsketch.kernels.jit import kernel

_UNKNOWN = -(2**40)  # a bound that makes its row be read


class Branches(NamedTuple):
    """A binary tree, numbered as a `Tree` is."""

    parent: np.ndarray
    length: np.ndarray

    def rooted_on_last_tip(self) -> "Branches":
        """That tip is the outgroup, and goes."""
        parent, length, path = self.parent.copy(), self.length.copy(), [len(self.parent) // 2]
        while parent[path[-1]] >= 0:
            path.append(parent[path[-1]])
        off_path = np.delete(np.arange(len(parent)), path)
        beside = off_path[parent[off_path] == path[-1]]
        parent[beside], length[beside] = path[-2], length[beside] + length[path[-2]]
        parent[path[1:]], length[path[1:]] = path[:-1], length[path[:-1]]
        order, number = np.append(off_path, path[-2:0:-1]).astype(int), np.full(len(parent), -1)
        number[order] = np.arange(len(order))
        return Branches(number[parent[order]], length[order])


def neighbour_joining(distances: np.ndarray) -> Branches:
    """Rooted at the last join. The int32 `distances` are overwritten. No length is negative."""
    count = len(distances)
    shift = max(0, 28 - int(distances.max()).bit_length())
    distances <<= shift
    parent, length = np.full(2 * count - 1, -1), np.zeros(2 * count - 1)
    sums, bounds = distances.sum(axis=1, dtype=np.int64), np.full(count, _UNKNOWN)
    _join(distances, sums, np.zeros(count, np.int32), bounds, np.arange(count), parent, length)
    return Branches(parent, np.maximum(length, 0) / 2**shift)


@kernel
def _join(
    distances: np.ndarray,
    sums: np.ndarray,
    u: np.ndarray,
    bounds: np.ndarray,
    node: np.ndarray,
    parent: np.ndarray,
    length: np.ndarray,
) -> None:
    """Only the lower triangle is used. `bounds[i]` is at most d(i, j) - u(j), for all j < i."""
    b = -1
    for left in range(len(sums), 1, -1):
        share, rise = 1 / max(left - 2, 1), _UNKNOWN
        for i in range(left):
            now = np.int32(sums[i] * share)
            if i != b:
                rise = max(rise, now - u[i])
            u[i] = now
        a = 1
        for i in range(1, left):
            bounds[i] -= rise
            if 0 <= b < i:
                bounds[i] = min(bounds[i], distances[i, b] - u[b])
            if bounds[i] - u[i] < bounds[a] - u[a]:
                a = i
        best, likeliest = -_UNKNOWN, a
        for turn in range(left):
            i = turn if turn else likeliest
            if bounds[i] - u[i] < best:
                row, least = distances[i], np.int32(2**31 - 1)
                for j in range(i):
                    least = min(least, np.int32(row[j] - u[j]))
                bounds[i] = least
                if least - u[i] < best:
                    best, a = least - u[i], i
        b = 0
        while distances[a, b] - u[b] != bounds[a]:
            b += 1

        joined, apart, last = 2 * len(sums) - left, distances[a, b], left - 1
        parent[node[a]] = parent[node[b]] = joined
        length[node[a]] = (apart + (sums[a] - sums[b]) * share) / 2
        length[node[b]] = apart - length[node[a]]
        # The new node takes row b, and the last row moves to a.
        total = 0
        for i in range(left):
            if i != a and i != b:
                both = distances[max(i, a), min(i, a)] + distances[max(i, b), min(i, b)]
                distances[max(i, b), min(i, b)] = new = (both - apart) >> 1
                sums[i] += new - both
                total += new
        for i in range(last):
            if i != a:
                distances[max(i, a), min(i, a)] = distances[last, i]
            if i > a:
                bounds[i] = min(bounds[i], distances[last, i] - u[last])
        node[b], sums[b], bounds[b] = joined, total, _UNKNOWN
        node[a], sums[a], u[a], bounds[a] = node[last], sums[last], u[last], _UNKNOWN
