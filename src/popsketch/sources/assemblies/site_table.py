"""Joining the batches' split k-mers by site, one range of sites at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from popsketch.kernels.bases import low_bits
from popsketch.kernels.bits import prefetch
from popsketch.kernels.jit import inline, kernel
from popsketch.kernels.spelling import TAG_BITS, home_slot, next_slot, slot_entry
from popsketch.sources.assemblies.carriers import CarrierTree
from popsketch.sources.assemblies.split_kmers import site_ids, split_kmers_of
from popsketch.store.indicators import Block
from popsketch.store.packs import Batch, GenomeStats

# A range with more sites or nodes than these is halved, which bounds a job's memory.
_MOST_SITES, _MOST_NODES = 12_000_000, 24_000_000
_PROBES = 2000  # in a typical genome
_BLOCK_WORDS = 1 << 24
_RECENT_NODES = 1 << 20
_AHEAD = 16
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class SiteTable:
    batches: Sequence[Batch]
    features: np.ndarray  # for each site, in no set order: 4 x its id + the first base seen
    nodes: np.ndarray  # each site's, in the tree
    codes: np.ndarray  # for each node, a bit for each code in it or its ancestors
    tree: CarrierTree
    probes: int  # see `probe_sites`

    @cached_property
    def _listed(self) -> np.ndarray:
        return (self.codes > 1)[self.nodes] | (self.features < 4 * self.probes)

    def patterns_of(self, batch: int) -> np.ndarray:
        return self.batches[batch].patterns()

    def other_sites(self) -> np.ndarray:
        """For each node, the number of its sites that `indicators` leaves out."""
        counts = np.zeros(len(self.codes), np.int32)
        np.add.at(counts, self.nodes[~self._listed], np.int32(1))
        return counts

    def indicators(self) -> Iterator[Block]:
        """The probes and the variable sites, ascending. A genome may have several bases at one."""
        sites = np.flatnonzero(self._listed)
        sites = sites[np.argsort(self.features[sites])]
        step = max(1, _BLOCK_WORDS // (sum(self.tree.genomes) // 64 + 1) // 2)
        for first in range(0, len(sites), step):
            some = sites[first : first + step]
            features, nodes = self.features[some], self.nodes[some]
            # Also the base of each code, since XOR undoes itself.
            code_of_base = (features & np.uint64(3)).astype(np.uint8)[:, None] ^ np.arange(4)
            seen = (self.codes[nodes, None] >> code_of_base) & 1
            rows = np.take_along_axis(seen.cumsum().reshape(-1, 4) - 1, code_of_base, axis=1)
            bits = self.tree.carriers(nodes, rows, self.patterns_of)
            site, base = np.nonzero(seen)
            yield Block((features[site] & ~np.uint64(3)) | base.astype(np.uint64), bits)


def probe_sites(k: int, genomes: Iterable[GenomeStats]) -> int:
    """Sites with ids below this are an even sample, of a size that suits these genomes."""
    usual = int(np.median([genome.kmers for genome in genomes]))
    return len(site_ids(k)) * _PROBES // max(usual, _PROBES)


def site_tables(
    batches: Sequence[Batch], sites: range, probes: int, leading: int | None = None
) -> Iterator[SiteTable]:
    """Tables that cover the range in order.

    With `leading`, they hold only the probes and the sites of the first so many batches.
    """
    if table := _join(batches, sites, probes, len(batches) if leading is None else leading):
        yield table
    else:
        for half in sites[: len(sites) // 2], sites[len(sites) // 2 :]:
            yield from site_tables(batches, half, probes, leading)


def _join(batches: Sequence[Batch], sites: range, probes: int, leading: int) -> SiteTable | None:
    """None if the range is too full."""
    ids, kmers = len(site_ids(batches[0].k)), [batch.kmers for batch in batches]
    expected = (len(sites) * sum(kmers[:leading]) + probes * sum(kmers[leading:])) / ids
    most_sites = min(int(1.1 * expected) + 1000, _MOST_SITES)
    slots = np.zeros(1 << (most_sites * 4 // 3).bit_length(), np.uint32)
    features, nodes = np.empty(most_sites + 1, np.uint64), np.empty(most_sites + 1, np.int32)
    tree, codes = np.zeros((_MOST_NODES, 2), np.int32), np.zeros(_MOST_NODES, np.uint8)
    recent = np.zeros(min(_RECENT_NODES, len(slots)), np.int32)
    sizes, first_nodes = np.ones(2, np.int64), []
    for number, batch in enumerate(batches):
        first_nodes.append(int(sizes[1]))
        new_below = 4 * (ids if number < leading else probes)
        for found, patterns in split_kmers_of(batch, sites):
            places = np.empty(len(found), np.int32)
            if sizes[1] + len(found) > _MOST_NODES or not _place(
                found, new_below, slots, features, nodes, sizes, places
            ):
                return None
            by_site = places, found, patterns, features, nodes
            _extend(*by_site, tree, codes, recent, first_nodes[-1], sizes)
    held, made = sizes.tolist()
    carriers = CarrierTree(tree[:made], first_nodes, [len(batch.samples) for batch in batches])
    return SiteTable(batches, features[1:held], nodes[1:held], codes[:made], carriers, probes)


@inline
def _hash(feature: np.uint64) -> np.uint64:
    return ((feature >> np.uint64(2)) * _SPREAD) >> np.uint64(32)


@kernel
def _place(
    asked: np.ndarray,
    new_below: int,
    slots: np.ndarray,
    features: np.ndarray,
    nodes: np.ndarray,
    sizes: np.ndarray,
    places: np.ndarray,
) -> bool:
    """Find or add each site, from place 1 on; 0 is for one that is not held. False if full."""
    held = np.uint64(sizes[0])
    for at in range(len(asked)):
        prefetch(slots, np.int64(home_slot(slots, _hash(asked[min(at + _AHEAD, len(asked) - 1)]))))
        hashed = _hash(asked[at])
        slot, tag = home_slot(slots, hashed), hashed & low_bits(TAG_BITS)
        while True:
            entry = np.uint64(slots[slot])
            place = entry >> np.uint64(TAG_BITS)
            if not place or (
                entry & low_bits(TAG_BITS) == tag and features[place] ^ asked[at] < np.uint64(4)
            ):
                break
            slot = next_slot(slots, slot)
        if not place and asked[at] < np.uint64(new_below):
            if held == np.uint64(len(features)):
                return False
            place, held = held, held + np.uint64(1)
            slots[slot] = slot_entry(place, hashed)
            features[place], nodes[place] = asked[at], 0
        places[at] = place
    sizes[0] = held
    return True


@kernel
def _extend(
    places: np.ndarray,
    found: np.ndarray,
    patterns: np.ndarray,
    features: np.ndarray,
    nodes: np.ndarray,
    tree: np.ndarray,
    codes: np.ndarray,
    recent: np.ndarray,
    first_node: int,
    sizes: np.ndarray,
) -> None:
    """Point each site to a child of its node. A child that `recent` forgot is made again."""
    node, last_parent, last_label = 0, -1, -1
    for at in range(len(places)):
        prefetch(nodes, places[min(at + _AHEAD, len(places) - 1)])
        place = np.uint64(places[at])
        if place:
            code = np.int64((found[at] ^ features[place]) & np.uint64(3))
            parent, label = int(np.int64(nodes[place])), 4 * patterns[at] + code
            if (parent != last_parent) | (label != last_label):
                last_parent, last_label = parent, label
                hashed = (np.uint64(parent << 32 | label) * _SPREAD) >> np.uint64(40)
                slot = hashed & np.uint64(len(recent) - 1)
                node = recent[slot]
                if node < first_node or tree[node, 0] != parent or tree[node, 1] != label:
                    node = recent[slot] = sizes[1]
                    sizes[1] += 1
                    tree[node, 0], tree[node, 1] = parent, label
                    codes[node] = codes[parent] | (1 << code)
            nodes[place] = node
