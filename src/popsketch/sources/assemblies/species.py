"""Genomes of several species, of which none has a majority."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.tables import write_table
from popsketch.core.wording import a_few
from popsketch.sources.assemblies.kmer_sample import KmerSample

# Well under the 95% that usually bounds a species, so that no diverse species is refused.
_SAME_SPECIES_IDENTITY = 0.9
_MOST_GROUPS = 30
_LISTED_GROUPS = 10


class NoMajorityError(InputError):
    def __init__(self, groups: list[list[str]], others: list[str]) -> None:
        self.groups, self.others = groups, others
        super().__init__(self._message(lambda _: ""))

    def with_sheets(self, files: Mapping[str, Sequence[Path]], folder: Path) -> InputError:
        """Write a sample sheet for each group, and return the error that names them."""
        names = [f"group_{at}" for at in range(1, len(self.groups) + 1)]
        for name, group in zip([*names, "others"], [*self.groups, self.others], strict=True):
            if group:
                _write_sheet(folder / f"{name}.tsv", {sample: files[sample] for sample in group})
        return InputError(self._message(lambda name: f" Its sheet is {folder / name}.tsv."))

    def _message(self, sheet: Callable[[str], str]) -> str:
        lines = [
            f"  Group {at}: {len(group):,} genome(s), {a_few(group, 3)}.{sheet(f'group_{at}')}"
            for at, group in enumerate(self.groups[:_LISTED_GROUPS], 1)
        ]
        if unlisted := sum(map(len, self.groups[_LISTED_GROUPS:])) + len(self.others):
            lines.append(f"  {unlisted:,} more genome(s) are in further groups.")
        return "\n".join(
            [
                "No species has a majority: the genomes form groups that are under "
                f"{_SAME_SPECIES_IDENTITY:.0%} identical to each other.",
                *lines,
                "Run each group by itself, or set qc to false to cluster them together.",
            ]
        )


def _write_sheet(path: Path, files: Mapping[str, Sequence[Path]]) -> None:
    titles = ["path", *(f"path_{at + 1}" for at in range(1, max(map(len, files.values()))))]
    rows = ([name, *paths, *[None] * (len(titles) - len(paths))] for name, paths in files.items())
    write_table(path, ["sample", *titles], rows)


def check_one_species(sample: KmerSample, genomes: Collection[str], k: int) -> None:
    """Each group is the genomes like one of middling size, which is seldom a mixture."""
    left, groups = sorted(genomes, key=lambda name: (sample.sizes[name], name)), []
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
