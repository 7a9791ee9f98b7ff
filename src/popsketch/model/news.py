"""Sentences on what is new in a batch."""

from collections import Counter

from popsketch.core.wording import a_few
from popsketch.model.batch import NEW
from popsketch.model.contents import Model
from popsketch.model.fit.names import STRAIN, level_column, name_order, threshold_column
from popsketch.model.placing import Assignment

_NAMED = 5


def batch_notes(model: Model, found: Assignment) -> list[str]:
    notes, new_at = [], Counter(found.more["novel_at"])
    for level in range(1, len(model.levels) + 1):
        if count := new_at[level_column(level)]:
            notes.append(f"{count:,} of {len(found.status):,} genome(s) are new at level {level}.")
    if found.batch is None:
        if not model.supports and not model.kind.is_table:
            notes.append(
                "This model is of format 1, and has no strains or SNP clusters. To get them, "
                "run its genomes again with --previous."
            )
        return notes
    titles = {STRAIN: "strain"}
    titles |= {threshold_column(snps): f"{snps}-SNP cluster" for snps in model.thresholds}
    for column, title in titles.items():
        together = found.batch.together[column]
        sizes, added = Counter(together), Counter(together[len(model.samples) :])
        if new := sorted((name for name in added if name.startswith(NEW)), key=_number):
            told = a_few([f"{name}: {sizes[name]:,}" for name in new], _NAMED)
            notes.append(f"{len(new):,} new {title}(s), with these numbers of genomes: {told}.")
        if merged := sorted(name for name in added if "+" in name):
            notes.append(f"The batch joins {title}s that were apart: {a_few(merged, _NAMED)}.")
    return notes


def _number(name: str) -> int:
    return name_order(name.removeprefix(NEW))[-1]
