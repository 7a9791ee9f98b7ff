"""Measure popsketch's clusters and placements on the real data sets, and print the figures."""

import argparse
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from cases import ma616_assemblies

from popsketch.evaluate.metrics import compare
from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.methods.baps.score import baps_score
from popsketch.model.assign import read_queries
from popsketch.model.contents import model_of
from popsketch.model.fit.names import Naming
from popsketch.model.fit.result import Fit
from popsketch.model.placing import place_queries
from popsketch.samples.labels import read_labels
from popsketch.samples.sheet import list_assemblies
from popsketch.settings.values import merge_settings
from popsketch.sources.assemblies.queries import read_assembly_queries
from popsketch.sources.interface import QueryOptions
from popsketch.steps.clustering import fit_planned
from popsketch.steps.in_process import project_here
from popsketch.store.calls import Calls

_BIN = "16"  # of baps_sc: unrelated rare lineages
_SNP_SETS = {
    "hierbaps515": "seqs.fa.gz",
    "cholera307": "snps.vcf.gz",
    "tb1139": "snps.vcf.gz",
    "ma616": "snps.fa.zst",
}


class TrialRunner:
    def __init__(self, data: Path, work: Path, cores: int) -> None:
        self.data, self._work, self._cores = data, work, cores
        self.lineage = read_labels(data / "ma616" / "labels.tsv")["baps_sc"]
        self.routes = {
            "SNPs": data / "ma616" / "snps.fa.zst",
            "k-mers": ma616_assemblies(data, work / "ma616-assemblies")[0],
        }

    def fit(self, path: Path, **settings: object) -> Fit:
        out = self._work / "accuracy" / ("kmers" if path.is_dir() else "snps")
        job = project_here(path, merge_settings([settings]), out, self._cores)
        found = fit_planned(job, Naming())
        self.model = model_of(found, Naming(), qc=True) if "method" not in settings else None
        return found

    def place(self, path: Path, samples: list[str]) -> list[str]:
        """In the last fit's clusters of level 1; "" for a novel genome."""
        if path.is_dir():
            chosen = {name: file for name, file in list_assemblies(path).items() if name in samples}
            queries = read_assembly_queries(self.model, chosen, self._cores)
        else:
            queries = read_queries(self.model, path, QueryOptions(threads=self._cores))
        found = place_queries(self.model, queries, self._cores)
        cluster_of = dict(zip(found.placed, found.levels[0], strict=True))
        return [cluster_of[name] for name in samples]


def scores(bench: TrialRunner) -> None:
    for name, file in _SNP_SETS.items():
        fits = [bench.fit(bench.data / name / file, seed=seed) for seed in range(1, 6)]
        ours = [found.clustering.levels[0].score for found in fits]
        peer = read_labels(bench.data / name / "fastbaps.tsv")["level_1"]
        theirs = _rescored(fits[0].data.calls, [peer[sample] for sample in fits[0].data.samples])
        counts = _span(len(found.names[0]) for found in fits)
        print(f"{name}: {counts} clusters, score {_span(ours, 1)}; fastbaps {theirs:,.1f}")
        if name == "hierbaps515":
            level_2 = read_labels(bench.data / name / "hierbaps.tsv")["level_2"]
            print("  level 2 against hierBAPS:", _agreement(fits, level_2, level=1))


def lineages(bench: TrialRunner) -> None:
    routes, first = bench.routes | {"VCF": bench.data / "ma616" / "snps.vcf.gz"}, {}
    for route, path in routes.items():
        fits = [bench.fit(path, seed=seed) for seed in range(1, 6)]
        labels = [found.named_labels()[0] for found in fits]
        first[route] = labels[0]
        seeds = min(compare(one, other).ari for one, other in combinations(labels, 2))
        print(
            f"ma616 {route}: {_agreement(fits, bench.lineage)}; least ARI of two seeds {seeds:.3f}"
        )
    print(f"ma616 SNPs against VCF: ARI {compare(first['SNPs'], first['VCF']).ari:.3f}")


def paper_methods(bench: TrialRunner) -> None:
    for route, path in bench.routes.items():
        for settings in ({"method": "rp-depddp"}, {"method": "rp-kmeans", "clusters": 16}):
            fits = (bench.fit(path, seed=seed, **settings) for seed in range(1, 11))
            found = [_compare(fit, bench.lineage, 0) for fit in fits]
            purity, v = fmean(a.purity for a in found), fmean(a.v_measure for a in found)
            print(f"ma616 {route}, {settings['method']}: mean purity {purity:.3f}, V {v:.3f}")


def placing(bench: TrialRunner) -> None:
    samples = sorted(bench.lineage)
    counted = [name for name in samples if bench.lineage[name] != _BIN]
    for route, path in bench.routes.items():
        own = bench.fit(path).named_labels()[0]
        same = sum(a == b for a, b in zip(own, bench.place(path, samples), strict=True))
        right = novel = 0
        for fifth in np.array_split(np.random.default_rng(1).permutation(samples), 5):
            found = bench.fit(path, exclude=fifth.tolist())
            clusters = zip(found.data.samples, found.named_labels()[0], strict=True)
            homes = {(bench.lineage[name], cluster) for name, cluster in clusters}
            asked = [name for name in counted if name in fifth]
            for name, cluster in zip(asked, bench.place(path, asked), strict=True):
                right, novel = (
                    right + ((bench.lineage[name], cluster) in homes),
                    novel + (not cluster),
                )
        print(
            f"{route}: {same} of {len(samples)} fitted genomes return to their cluster. Of "
            f"{len(counted)} held out by fifths, {right} join their lineage and {novel} are novel."
        )
        shares = {}
        for lineage in sorted(set(bench.lineage.values()) - {_BIN}, key=int):
            members = [name for name in samples if bench.lineage[name] == lineage]
            bench.fit(path, exclude=members, levels=1)
            shares[lineage] = f"{bench.place(path, members).count('')}/{len(members)}"
        print(f"{route}: novel, of each lineage held out whole: {shares}")


def _rescored(calls: Calls, labels: list[str]) -> float:
    loci = loci_of(calls.bits, np.arange(len(labels)), shared_codes(calls.bits))
    return baps_score(loci, np.unique(labels, return_inverse=True)[1])


def _compare(found: Fit, label_of: dict[str, str], level: int):
    return compare(found.named_labels()[level], [label_of[name] for name in found.data.samples])


def _agreement(fits: list[Fit], label_of: dict[str, str], level: int = 0) -> str:
    found = [_compare(fit, label_of, level) for fit in fits]
    purity, v = _span((a.purity for a in found), 3), _span((a.v_measure for a in found), 3)
    return f"{_span(a.clusters for a in found)} clusters, purity {purity}, V {v}"


def _span(values, digits: int = 0) -> str:
    ordered = [f"{value:,.{digits}f}" for value in sorted(values)]
    return ordered[0] if ordered[0] == ordered[-1] else f"{ordered[0]} to {ordered[-1]}"


def main() -> None:
    parts = {part.__name__: part for part in (scores, lineages, paper_methods, placing)}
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
