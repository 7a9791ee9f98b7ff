"""Genomes of several species, of which none has a majority."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.tables import write_table
from popsketch.core.wording import a_few, listed
from popsketch.sources.assemblies.kmer_sample import KmerSample

# Well under the 95% that usually bounds a species, so that no diverse species is refused.
_SAME_SPECIES_IDENTITY = 0.9
_MOST_GROUPS = 30


class NoMajorityError(InputError):
    """`others` are the genomes beyond the groups that were looked for."""

    def __init__(self, groups: list[list[str]], others: list[str]) -> None:
        self.sheets = {f"group_{at}.tsv": group for at, group in enumerate(groups, 1)}
        self.sheets |= {"others.tsv": others} if others else {}
        lines = [
            f"{name}: {len(its):,} genome(s), {a_few(its, 3)}" for name, its in self.sheets.items()
        ]
        super().__init__(
            "no species has a majority. The genomes form groups that are under "
            f"{_SAME_SPECIES_IDENTITY:.0%} identical to each other:\n  {listed(lines)}"
        )

    def write_sheets(self, files: Mapping[str, Sequence[str]], folder: Path) -> None:
        for name, group in self.sheets.items():
            rows = ((sample, path) for sample in group for path in files[sample])
            write_table(folder / name, ["sample", "path"], rows)


def check_one_species(sample: KmerSample, genomes: Collection[str], k: int) -> None:
    """Each group is the genomes like one of middling size, which is seldom a mixture."""
    left = sorted(genomes, key=lambda name: (sample.sizes[name], name))
    groups: list[list[str]] = []
    while left and len(groups) < _MOST_GROUPS:
        leader = left[len(left) // 2]
        shared = sample.held(sample.carriers({leader}) > 0)
        least = {name: min(sample.sizes[name], sample.sizes[leader]) for name in left}
        group = {name for name in left if shared[name] >= _SAME_SPECIES_IDENTITY**k * least[name]}
        if 2 * len(group) > len(genomes):
            return
        groups.append(sorted(group))
        left = [name for name in left if name not in group]
    raise NoMajorityError(sorted(groups, key=lambda group: (-len(group), group)), sorted(left))
