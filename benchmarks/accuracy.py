"""Measure popsketch's clusters and their support, and print the figures of docs/accuracy.md."""

import argparse
import subprocess
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from cases import ma616_assemblies
from sklearn.datasets import make_blobs

from popsketch.core.trees import Tree
from popsketch.evaluate.metrics import compare
from popsketch.formats.matrix import Matrix
from popsketch.formats.newick import parse_newick
from popsketch.methods.baps.levels import Level, nested_levels
from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.methods.baps.score import baps_score
from popsketch.methods.baps.stability import survival
from popsketch.methods.trees.clades import compacted
from popsketch.methods.trees.snp_tree import snp_tree
from popsketch.model.assign import read_queries
from popsketch.model.contents import model_of
from popsketch.model.fit.names import Naming
from popsketch.model.fit.result import Fit, fit
from popsketch.model.placing import place_queries
from popsketch.samples.labels import read_labels
from popsketch.settings.values import merge_settings
from popsketch.sources.interface import QueryOptions
from popsketch.steps.clustering import clustering_input
from popsketch.steps.in_process import project_here
from popsketch.store.genotypes import Genotypes
from popsketch.store.layout import SHARDS, SURVEY_FILE

_BIN = "16"  # of baps_sc: unrelated rare lineages
_SNP_SETS = {
    "hierbaps515": "seqs.fa.gz",
    "cholera307": "snps.vcf.gz",
    "kleb413": "snps.fa.zst",
    "tb1139": "snps.vcf.gz",
    "ma616": "snps.fa.zst",
}
_TRIALS, _DROPPED, _SURE = 10, 0.05, 0.95


class TrialRunner:
    def __init__(self, data: Path, work: Path, cores: int) -> None:
        self.data, self.work, self.cores = data, work, cores
        self.snp_sets = {name: data / name / file for name, file in _SNP_SETS.items()}
        self.lineage = read_labels(data / "ma616" / "labels.tsv")["baps_sc"]

    def fit(self, source: Path | Matrix, **given: object) -> Fit:
        out = self.work / "accuracy" / (source.name if isinstance(source, Path) else "matrix")
        settings = project_here(source, merge_settings([given]), out, self.cores)
        files = out / SHARDS / SURVEY_FILE, out / "projection.parquet"
        return fit(*clustering_input(settings, *files, self.cores), Naming())

    def again(self, found: Fit, rows: np.ndarray, seed: int) -> list[Level]:
        """A new tree and a full search of these genomes, without reading the input again."""
        data = found.data
        genotypes = replace(data.genotypes, bits=data.genotypes.bits[rows])
        tree, _ = snp_tree([data.samples[row] for row in rows], genotypes, data.sums[rows])
        return nested_levels(data.calls.bits[rows], tree, 2, seed, self.cores, refits=0)


def scores(bench: TrialRunner) -> None:
    for name, path in bench.snp_sets.items():
        found = bench.fit(path)
        rows = np.arange(len(found.data.samples))
        fits = [found.clustering.levels]
        fits += [bench.again(found, rows, seed) for seed in range(2, _TRIALS + 1)]
        for number, levels in enumerate(zip(*fits, strict=True), 1):
            least = min(_ari(one.labels, other.labels) for one, other in combinations(levels, 2))
            print(
                f"{name}, level {number}: {_span(one.labels.max() + 1 for one in levels)} clusters,"
                f" score {_span((one.score for one in levels), 1)}, least ARI of seeds {least:.3f}"
            )
        if (peer := path.with_name("fastbaps.tsv")).exists():
            label_of = read_labels(peer)["level_1"]
            labels = np.unique([label_of[s] for s in found.data.samples], return_inverse=True)[1]
            print(f"  fastbaps scores {_rescored(found.data.calls.bits, labels):,.1f}")
        if name == "hierbaps515":
            label_of = read_labels(path.with_name("hierbaps.tsv"))["level_2"]
            print("  level 2 against hierBAPS:", _agreement(found, label_of, level=1))


def stability(bench: TrialRunner) -> None:
    for name, path in bench.snp_sets.items():
        found = bench.fit(path)
        levels, count = found.clustering.levels, len(found.data.samples)
        aris, shortfalls, moved = [], [], np.zeros((len(levels), 2, 2))
        for seed in range(101, 101 + _TRIALS):
            rows = np.sort(np.random.default_rng(seed).permutation(count)[int(_DROPPED * count) :])
            again, restricted = bench.again(found, rows, seed), compacted(levels[0].labels[rows])
            aris.append(_ari(restricted, again[0].labels))
            shortfalls.append(_rescored(found.data.calls.bits[rows], restricted) - again[0].score)
            for tally, level, other in zip(moved, levels, again, strict=True):
                sure = level.support[rows] >= _SURE
                left = ~survival(level.labels[rows], other.labels)[0]
                np.add.at(tally, (sure.astype(int), left.astype(int)), 1)
        print(
            f"{name}: mean ARI {fmean(aris):.3f}; "
            f"at worst {max(shortfalls):,.1f} below the full partition's score"
        )
        for number, (unsure, sure) in enumerate(moved, 1):
            print(
                f"  level {number}: {sure.sum() / moved[0].sum():.0%} have support {_SURE} or more;"
                f" {sure[1] / sure.sum():.1%} of those move, and {unsure[1] / unsure.sum():.1%} of"
                " the others"
            )


def trees(bench: TrialRunner) -> None:
    """Needs quicktree."""
    for name in ("kleb413", "tb1139", "ma616"):
        found = bench.fit(bench.snp_sets[name], levels=1)
        data, matrix = found.data, bench.work / "accuracy" / "distances.phy"
        names = [f"{row:07}" for row in range(len(data.samples))]
        rows = zip(names, data.genotypes.square.tolist(), strict=True)
        lines = (" ".join([sample, *map(str, row)]) for sample, row in rows)
        matrix.write_text("\n".join([str(len(names)), *lines, ""]))
        text = subprocess.check_output(["quicktree", "-in", "m", matrix], text=True)
        ours = replace(found.data.tree[0], tips=names)
        print(f"{name}: {_share_kept(parse_newick(text), 0.5, ours):.1%} of QuickTree's branches")
        for most in (len(names), 0):
            with (
                patch.object(Genotypes, "square_is_cheap", False),
                patch("popsketch.methods.trees.snp_tree._MOST_JOINED", most),
            ):
                tree, how = snp_tree(names, data.genotypes, data.sums)
            print(f"  {how}: {_share_kept(ours, 2, tree):.1%}")


def _share_kept(tree: Tree, shortest: float, other: Tree) -> float:
    wanted = [split for split, length in _splits(tree).items() if length >= shortest]
    return len(_splits(other).keys() & wanted) / len(wanted)


def _splits(tree: Tree) -> Counter:
    """The length of each inner branch, by the bits of the tips on one side of it."""
    below = [1 << int(tip) for tip in tree.tips] + [0] * (len(tree.parent) - len(tree.tips))
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    lengths: Counter = Counter()
    for node in range(len(tree.tips), len(below) - 1):
        lengths[min(below[node], below[node] ^ below[-1])] += tree.length[node]
    return lengths


def lineages(bench: TrialRunner) -> None:
    assemblies = ma616_assemblies(bench.data, bench.work / "ma616-assemblies")[0]
    for route, path in {"SNPs": bench.snp_sets["ma616"], "assemblies": assemblies}.items():
        for settings in ({}, {"method": "rp-depddp"}, {"method": "rp-kmeans", "clusters": 16}):
            print(
                f"ma616 {route} {settings}:", _agreement(bench.fit(path, **settings), bench.lineage)
            )


def placing(bench: TrialRunner) -> None:
    path, outcomes = bench.snp_sets["ma616"], []
    for fifth in np.array_split(np.random.default_rng(1).permutation(sorted(bench.lineage)), 5):
        found = bench.fit(path, exclude=fifth.tolist(), levels=1)
        clusters = zip(found.data.samples, found.named_labels()[0], strict=True)
        homes = {(bench.lineage[name], cluster) for name, cluster in clusters}
        model = model_of(found, Naming(), qc=True)
        queries = read_queries(model, path, QueryOptions(threads=bench.cores))
        placed = place_queries(model, queries, bench.cores)
        for name, cluster in zip(placed.placed, placed.levels[0], strict=True):
            if name in fifth and bench.lineage[name] != _BIN:
                outcomes.append(((bench.lineage[name], cluster) in homes, not cluster))
    right, novel = np.sum(outcomes, axis=0)
    print(f"Of {len(outcomes)} held out by fifths, {right} join their lineage; {novel} are novel.")


def matrices(bench: TrialRunner) -> None:
    for rows in (300, 3000, 30_000):
        values, truth = make_blobs(rows, 50, centers=20, random_state=1)
        names = [f"{row:05}" for row in range(rows)]
        found = bench.fit(Matrix(names, [f"c{column}" for column in range(50)], values))
        label_of = dict(zip(names, map(str, truth), strict=True))
        print(f"20 Gaussian blobs, {rows:,} rows:", _agreement(found, label_of))
    for name, classes, components in (("golub", 2, 2), ("yeast", 5, 3)):
        folder = bench.data / "expression"
        label_of = next(iter(read_labels(folder / f"{name}_labels.tsv").values()))
        for settings in (
            {},
            {"method": "ward", "clusters": classes},
            {"method": "kmeans", "clusters": classes, "components": components},
        ):
            found = bench.fit(folder / f"{name}.tsv.gz", **settings)
            print(f"{name} {settings}:", _agreement(found, label_of))


def _rescored(bits: np.ndarray, labels: np.ndarray) -> float:
    return baps_score(loci_of(bits, np.arange(len(labels)), shared_codes(bits)), labels)


def _ari(one: np.ndarray, other: np.ndarray) -> float:
    return compare(one.tolist(), other.tolist()).ari


def _agreement(found: Fit, label_of: dict[str, str], level: int = 0) -> str:
    known = [label_of[name] for name in found.data.samples]
    its = compare(found.named_labels()[level], known)
    return f"{its.clusters} clusters, purity {its.purity:.3f}, V {its.v_measure:.3f}"


def _span(values: Iterable[float], digits: int = 0) -> str:
    ordered = [f"{value:,.{digits}f}" for value in sorted(values)]
    return ordered[0] if ordered[0] == ordered[-1] else f"{ordered[0]} to {ordered[-1]}"


def main() -> None:
    parts = {p.__name__: p for p in (scores, stability, trees, lineages, placing, matrices)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds ma616/")
    parser.add_argument("--work", type=Path, default=Path("results/benchmarks"))
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    bench = TrialRunner(args.data.absolute(), args.work.absolute(), args.cores)
    for name in args.parts or parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
