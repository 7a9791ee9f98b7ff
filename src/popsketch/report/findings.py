"""What a run or a batch found, in a few sentences: for the terminal and the top of the report."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from popsketch.core.files import read_json
from popsketch.core.kinds import KINDS
from popsketch.core.wording import a_few
from popsketch.report.columns import (
    Columns,
    level_columns,
    read_columns,
    read_records,
    strain_column,
    threshold_columns,
)

UNSTABLE_BELOW = 0.75  # a cluster's stability
UNSURE_BELOW = 0.95  # a sample's support
PASSED = ("ok", "novel")
NEW = "new-"  # starts the name of a batch's group that has no fitted genome's name


@dataclass(frozen=True)
class Findings:
    answers: list[str]  # the one that says most comes first
    cautions: list[str]


def last_lines(folder: Path) -> list[str]:
    """For a finished `run` or `assign`."""
    found = findings(folder, read_about(folder), read_columns(folder / "clusters.csv"))
    return found.answers + found.cautions


def read_about(folder: Path) -> dict[str, Any]:
    is_batch = (folder / "batch.json").exists()
    return read_json(folder / ("batch.json" if is_batch else "fit.json")) | {"is_batch": is_batch}


def findings(folder: Path, about: dict[str, Any], columns: Columns) -> Findings:
    noun = sample_noun(about)
    if about["is_batch"]:
        answers, cautions = [*_batch_answers(about, columns, noun), *about["notes"]], []
    else:
        answers = [_groups(about, columns, noun), *_outbreaks(folder, columns), *about["notes"]]
        answers += _agreement(folder)
        cautions = [*_doubts(folder, columns, noun), *_moves(about, noun)]
    return Findings(answers, [*cautions, *_failures(columns, noun)])


def sample_noun(about: dict[str, Any]) -> str:
    return "sample" if KINDS[about["kind"]].is_table else "genome"


def cluster_noun(about: dict[str, Any]) -> str:
    return "cluster" if KINDS[about["kind"]].is_table else "population"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def doubts_of(row: dict[str, str]) -> list[str]:
    """Why a row of summary.tsv should be read with care."""
    is_unstable = float(row.get("stability") or 1) < UNSTABLE_BELOW
    return ["unstable"] * is_unstable + ["diffuse"] * (row.get("diffuse") == "yes")


def _sizes(cells: Iterable[str]) -> Counter[str]:
    return Counter(filter(None, cells))


def _groups(about: dict[str, Any], columns: Columns, noun: str) -> str:
    first, *deeper = (_sizes(columns[level]) for level in level_columns(columns))
    strains, samples = _sizes(columns.get("strain", ())), counted(first.total(), noun)
    finer = [f"{len(sizes):,} at level {level}" for level, sizes in enumerate(deeper, 2)]
    populations = counted(len(first), cluster_noun(about))
    if deeper and len(deeper[-1]) > len(first):
        populations += f" ({', '.join(finer)})"
    if len(first) == 1 and len(strains) > 1:
        if len(strains) == first.total():
            return f"{samples}, each of a different strain."
        largest = max(strains.values())
        return f"{samples} in {len(strains):,} strains; the largest has {largest:,}."
    also = f" and {counted(len(strains), 'strain')}" if strains else ""
    return f"{samples} in {populations}{also}."


def _outbreaks(folder: Path, columns: Columns) -> Iterator[str]:
    sizes = {snps: _sizes(columns[title]) for snps, title in threshold_columns(columns).items()}
    if any(sizes.values()):
        parts = (
            f"{len(own):,} within {counted(snps, 'SNP')} ({own.total():,} genomes)"
            if own
            else f"none within {counted(snps, 'SNP')}"
            for snps, own in sizes.items()
        )
        yield f"Outbreak clusters: {', '.join(parts)}."
    elif sizes:
        pairs = read_records(folder / "neighbours.tsv")
        closest = min((int(pair["snps"]) for pair in pairs), default=0)
        apart = f": the closest two are {closest:,} SNPs apart" * (closest > max(sizes))
        yield f"No outbreak cluster within {counted(max(sizes), 'SNP')}{apart}."


def _agreement(folder: Path) -> Iterator[str]:
    best: dict[str, dict[str, str]] = {}
    for row in sorted(read_records(folder / "metrics.tsv"), key=lambda row: -float(row["ari"])):
        best.setdefault(row["reference"], row)
    if best:
        scores = [
            f"{title} {float(row['ari']):.2f} ({row['level'].replace('_', ' ')})"
            for title, row in best.items()
        ]
        yield f"Best agreement with the reference, as ARI: {a_few(scores, 3)}."


def _doubts(folder: Path, columns: Columns, noun: str) -> Iterator[str]:
    marked: dict[str, list[str]] = {"unstable": [], "diffuse": []}
    for row in read_records(folder / "summary.tsv"):
        for doubt in doubts_of(row):
            marked[doubt].append(row["cluster"])
    if marked["unstable"]:
        yield f"Unstable when the data are resampled: {a_few(marked['unstable'], 8)}."
    if marked["diffuse"]:
        yield f"Diffuse, so not to be read as lineages: {a_few(marked['diffuse'], 8)}."
    supports = _sizes(columns.get("support_1", ()))
    unsure = sum(count for support, count in supports.items() if float(support) < UNSURE_BELOW)
    mosaics = _sizes(columns.get("mosaic", ())).total()
    parts = [f"{counted(unsure, noun)} with support under {UNSURE_BELOW} at level 1"] * bool(unsure)
    if parts := parts + [counted(mosaics, "mosaic")] * bool(mosaics):
        yield f"Unsure: {' and '.join(parts)}."


def _moves(about: dict[str, Any], noun: str) -> Iterator[str]:
    if (moved := about["moved"]) is not None:
        where = ": see moved.tsv" * bool(moved)
        yield f"{counted(moved, noun)} changed name since the previous run{where}."


def _failures(columns: Columns, noun: str) -> Iterator[str]:
    reasons = Counter(status for status in columns["status"] if status not in PASSED)
    if reasons:
        parts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        yield f"{counted(reasons.total(), noun)} failed quality control ({parts}): see qc.tsv."


def _batch_answers(about: dict[str, Any], columns: Columns, noun: str) -> Iterator[str]:
    passed = sum(status in PASSED for status in columns["status"])
    novel = _sizes(columns["novel_at"])
    parts = [f"{passed - novel.total():,} in known clusters"]
    parts += [f"{novel[level]:,} new at {level.replace('_', ' ')}" for level in sorted(novel)]
    yield f"{counted(passed, noun)} against {about['fitted']:,} fitted: {', '.join(parts)}."
    strains = _sizes(columns.get(strain_column(columns) or "", ()))
    if new := _new(strains):
        yield f"{counted(len(new), 'new strain')}: {_with_sizes(new, noun)}."
    clones = _sizes(columns.get("batch_clone", ()))
    if clones and sorted(clones.values()) != sorted(new.values()):
        yield f"{counted(len(clones), 'new clone')}: {_with_sizes(clones, noun)}."
    for snps, title in threshold_columns(columns).items():
        if clusters := _sizes(columns[title]):
            new, known = _new(clusters), clusters - _new(clusters)
            parts = [
                f"{counted(own.total(), noun)} in {counted(len(own), f'{word} outbreak cluster')}"
                for word, own in (("known", known), ("new", new))
                if own
            ]
            yield f"Within {counted(snps, 'SNP')}: {', '.join(parts)}."
    pairs = zip(columns["sample"], columns.get("bridges", ()), strict=False)
    if bridges := [sample for sample, joined in pairs if joined]:
        yield f"Bridging clusters that were apart: {a_few(bridges)}."


def _new(sizes: Counter[str]) -> Counter[str]:
    return Counter({name: size for name, size in sizes.items() if name.startswith(NEW)})


def _with_sizes(sizes: Counter[str], noun: str) -> str:
    return a_few([f"{name} ({counted(size, noun)})" for name, size in sizes.most_common()], 3)
