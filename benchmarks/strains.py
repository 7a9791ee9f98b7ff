"""Measure strains, threshold clusters and novelty, and print the figures of docs/strains.md."""

import argparse
import logging
import resource
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from cases import ma616_assemblies

from popsketch.core.files import read_json
from popsketch.core.tables import read_own_table
from popsketch.evaluate.metrics import compare
from popsketch.model.assign import assign
from popsketch.model.distances import distance_square, open_genotypes
from popsketch.model.fit.names import Naming
from popsketch.model.relatives import find_relatives
from popsketch.samples.labels import read_labels
from popsketch.settings.recipe import Recipe
from popsketch.settings.values import merge_settings
from popsketch.simulate.write import FILES, TRUTH, simulate
from popsketch.steps.clustering import cluster
from popsketch.steps.in_process import project_here

_SNP_SETS = {
    "ma616": "snps.fa.zst",
    "tb1139": "snps.vcf.gz",
    "cholera307": "snps.vcf.gz",
    "kleb413": "snps.fa.zst",
}
_SIMULATED = {
    "200 x 5": Recipe(samples=1000, lineages=200, sublineages=1, sites=100_000),
    "3,000 in 30": Recipe(samples=3000, lineages=30, sites=30_000),
    "30,000 in 30": Recipe(samples=30_000, lineages=30, sites=30_000),
}
_LARGE = {
    "100,000 diverse": Recipe(samples=100_000, lineages=40, sites=20_000),
    "100,000 clonal": Recipe(samples=100_000, lineages=1, preset="clonal", sites=2_000),
}
# A well-separated cluster has so many members, and its nearest outsider is so many times further
# away than they typically are from each other.
_FEWEST_MEMBERS, _SEPARATION = 4, 2

Rows = dict[str, dict[str, str]]


def fitted(path: Path, out: Path, cores: int, exclude: Iterable[str] = ()) -> Rows:
    given = merge_settings([{"exclude": sorted(exclude)}])
    settings = project_here(path, given, out, cores)
    cluster(settings, out / "shards/survey.json", out / "projection.parquet", out, cores)
    return rows_in(out)


def rows_in(folder: Path) -> Rows:
    return {row["sample"]: row for row in read_own_table(folder / "clusters.csv")}


def print_strains(title: str, out: Path, truth: dict[str, str] | None) -> None:
    rows, about = rows_in(out), read_json(out / "fit.json")
    line = f"{title}: {about['strains']['count']} strain(s), cut {about['strains']['cut']}"
    if truth:
        both = [name for name in truth if rows[name]["strain"]]
        scores = compare([rows[name]["strain"] for name in both], [truth[name] for name in both])
        line += f", ARI {scores.ari:.3f}"
    counts = (f"{t['genomes']} in {t['clusters']} at {t['snps']}" for t in about["thresholds"])
    print(f"{line}; {', '.join(counts)}", flush=True)


def print_cost(out: Path, whole: float, cores: int) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    samples, genotypes = open_genotypes(out, cores)
    started = time.process_time()
    find_relatives(genotypes, samples, [5, 12, 25], Naming())
    own = time.process_time() - started
    print(f"  reading to clusters: {whole:.0f} CPU s, {peak:.1f} GB; the pair search: {own:.0f} s")


def separated(rows: Rows, column: str, out: Path) -> list[list[str]]:
    """Rounds of genomes to hold out: whole clusters, never two of one parent at a time."""
    names, square = distance_square(out)
    labels, by_parent = np.array([rows[name][column] for name in names]), defaultdict(list)
    for label in np.unique(labels):
        inside = labels == label
        if _FEWEST_MEMBERS <= inside.sum() < len(names) / 2:
            within = square[np.ix_(inside, inside)][np.triu_indices(inside.sum(), 1)]
            if square[np.ix_(inside, ~inside)].min() > _SEPARATION * np.median(within):
                members = np.array(names)[inside].tolist()
                by_parent[rows[members[0]]["level_1"]].append(members)
    turns = [members for clusters in by_parent.values() for members in clusters]
    rounds = max(3, *map(len, by_parent.values())) if turns else 0
    return [list(chain(*turns[at::rounds])) for at in range(min(rounds, len(turns)))]


def print_novelty(path: Path, out: Path, cores: int) -> None:
    whole, trial = rows_in(out), out.with_name(f"{out.name}-held-out")

    def placed_without(held: list[str]) -> Rows:
        fitted(path, trial, cores, held)
        assign(trial, path, trial / "new", threads=cores)
        placed = rows_in(trial / "new")
        return {name: placed[name] for name in held}

    names = [name for name, row in whole.items() if row["status"] == "ok"]
    shares = []
    for fifth in np.array_split(np.random.default_rng(0).permutation(names), 5):
        kept = {whole[name]["strain"] for name in set(names).difference(fifth)}
        placed = placed_without(fifth.tolist())
        related = [row for name, row in placed.items() if whole[name]["strain"] in kept]
        shares.append(np.mean([bool(row["novel_at"]) for row in related]))
    print(
        f"  each fifth held out: {np.mean(shares):.1%} of those with a relative are new "
        f"({min(shares):.1%} to {max(shares):.1%})"
    )
    for column in ("level_2", "strain"):
        new, sizes, in_clones = Counter[str](), Counter[str](), 0
        for held in separated(whole, column, out):
            for name, row in placed_without(held).items():
                new[whole[name][column]] += bool(row["novel_at"])
                in_clones += bool(row["batch_clone"])
                sizes[whole[name][column]] += 1
        missed = [f"{c} {new[c]}/{size}" for c, size in sizes.items() if new[c] < 0.9 * size]
        print(
            f"  {column}: {new.total()} of {sizes.total()} genomes of {len(sizes)} held-out "
            f"clusters are new, {in_clones} in a batch_clone; "
            f"under 90% in: {', '.join(missed) or 'none'}",
            flush=True,
        )


def main() -> None:
    cases = [*_SNP_SETS, "ma616-assemblies", *_SIMULATED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument("work", type=Path, help="a folder for inputs and results")
    parser.add_argument("--cases", nargs="+", choices=[*cases, *_LARGE], default=cases)
    parser.add_argument("--novelty", action="store_true", help="also hold genomes out; slow")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    gpsc = read_labels(args.data / "ma616" / "labels.tsv")["gpsc"]
    for case in args.cases:
        out = args.work.absolute() / "strains" / "".join(filter(str.isalnum, case))
        shutil.rmtree(out, ignore_errors=True)
        truth = gpsc if case.startswith("ma616") else None
        if recipe := (_SIMULATED | _LARGE).get(case):
            simulate(recipe, out / "simulated", ["alignment"])
            path = out / "simulated" / FILES["alignment"]
            truth = (
                read_labels(out / "simulated" / TRUTH)["level_1"] if recipe.lineages > 1 else None
            )
        elif case in _SNP_SETS:
            path = args.data / case / _SNP_SETS[case]
        else:
            path = ma616_assemblies(args.data, args.work / case)[0]
        started = time.process_time()
        fitted(path, out, args.cores)
        print_strains(case, out, truth)
        if case in _LARGE:
            print_cost(out, time.process_time() - started, args.cores)
        if args.novelty and not recipe:
            print_novelty(path, out, args.cores)


if __name__ == "__main__":
    main()
