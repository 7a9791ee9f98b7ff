"""`changes.tsv` and `moved.tsv`: what became of an earlier run's clusters, and of its genomes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from popsketch.model.fit.names import Naming, Overlap, name_order

CHANGES_HEADER = (
    *("level", "cluster", "change", "size", "previous_size", "from", "into"),
    *("moved_in", "moved_out"),
)
MOVED_HEADER = ("sample", "column", "before", "after")

# For each column of clusters.csv that holds names, the name of each fitted sample, or "".
NameColumns = Mapping[str, Sequence[str]]


def cluster_changes(samples: list[str], columns: NameColumns, earlier: Naming) -> Iterator[tuple]:
    before = earlier.columns
    for column in sorted(dict.fromkeys([*columns, *before]), key=lambda c: "level" not in c):
        level = column.removeprefix("level_")
        now = dict(zip(samples, columns[column], strict=True)) if column in columns else {}
        for row in _changes(before.get(column, {}), now):
            yield level, *row


def moved_rows(
    everyone: list[str], samples: list[str], columns: NameColumns, earlier: Naming
) -> list[tuple]:
    """`everyone` includes those that have now failed quality control, and so lost their names."""
    before, row_of = earlier.columns, {sample: row for row, sample in enumerate(samples)}
    return [
        (sample, column, before[column][sample], after)
        for sample in everyone
        for column, names in columns.items()
        if sample in before.get(column, ())
        and before[column][sample] != (after := names[row_of[sample]] if sample in row_of else "")
    ]


def _changes(before: dict[str, str], now: dict[str, str]) -> Iterator[tuple]:
    previous_size, size = Counter(before.values()), Counter(now.values())
    named = sorted(size, key=lambda name: (not name, name_order(name) if name else ()))
    label_of = {name: label for label, name in enumerate(named)}
    overlap = Overlap(before, list(now), np.array([label_of[name] for name in now.values()]))
    moved = [sample for sample in now if before.get(sample, now[sample]) != now[sample]]
    moved_in, moved_out = (Counter(map(names.get, moved)) for names in (now, before))
    for name in sorted({*size, *previous_size} - {""}, key=name_order):
        into = " ".join(filter(None, (named[heir] for heir in overlap.heirs[name])))
        change, sources = "retired", ""
        if name in size:
            change = _change(overlap, label_of[name], name)
            sources = " ".join(overlap.sources[label_of[name]])
        sizes, moves = (size[name], previous_size[name]), (moved_in[name], moved_out[name])
        yield name, change, *sizes, sources, into, *moves


def _change(overlap: Overlap, label: int, name: str) -> str:
    sources = overlap.sources[label]
    if not sources:
        return "new"
    absorbed = [source for source in sources if overlap.heirs[source][0] == label]
    if len(absorbed) > 1:
        return "merged"
    if not absorbed:
        return "split"
    if any(overlap.carried_on(heir) is None for heir in overlap.heirs[absorbed[0]]):
        return "split"
    return "kept" if absorbed[0] == name else "renamed"
