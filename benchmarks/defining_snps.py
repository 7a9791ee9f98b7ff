"""Type held-out genomes by `defining_snps.tsv` alone, and compare with what `assign` says.

    python benchmarks/defining_snps.py DATA/tb1139/snps.vcf.gz

Each fifth of the genomes is held out in turn. The VCF is read here by a plain parser.
"""

import argparse
import csv
import gzip
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from popsketch import PopSketch
from popsketch.model.assign import assign

FOLDS = 5


def read_vcf(path):
    """The header's lines, the samples, and each record's cells."""
    with gzip.open(path, "rt") as stream:
        lines = stream.read().splitlines()
    head = [line for line in lines if line.startswith("##")]
    titles, *records = (line.split("\t") for line in lines[len(head) :])
    return head, titles, records


def write_vcf(path, head, titles, records, samples):
    columns = [*range(9), *(9 + at for at in samples)]
    rows = ("\t".join([cells[at] for at in columns]) for cells in (titles, *records))
    path.write_text("\n".join([*head, *rows]) + "\n")
    return path


def base_of(records, sample):
    """From a site's records, of which a split multi-allelic one has several. None if unseen."""
    calls = {
        "." if "." in (genotype := cells[9 + sample].split(":")[0]) or len(set(genotype[::2])) > 1
        else [cells[3], *cells[4].split(",")][int(genotype[0])]
        for cells in records
    }  # fmt: skip
    variants = calls - {records[0][3], "."}
    return None if "." in calls else variants.pop() if variants else records[0][3]


def typed(snps_of, base_at):
    """By the rule of docs/outputs.md. Empty if no cluster matches."""
    matches = []
    for cluster, snps in snps_of.items():
        has = [base == snp["base"] for snp in snps if (base := base_at(snp["site"]))]
        alone = snps[0]["marks"] == "alone"
        if has and (np.mean(has) > 0.5 if alone else all(has)):
            matches.append((alone, np.mean(has), len(has), cluster))
    return max(matches)[-1] if matches else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vcf", type=Path)
    head, titles, records = read_vcf(parser.parse_args().vcf)
    at_site, tally = defaultdict(list), defaultdict(Counter)
    for cells in records:
        at_site[f"{cells[0]}:{cells[1]}"].append(cells)
    order = np.random.default_rng(1).permutation(len(titles) - 9)
    for held in np.array_split(order, FOLDS):
        with TemporaryDirectory() as name:
            folder, vcf = Path(name), (head, titles, records)
            fit = PopSketch().fit(write_vcf(folder / "fit.vcf", *vcf, np.setdiff1d(order, held)))
            assign(fit._folder.path, write_vcf(folder / "new.vcf", *vcf, held), folder / "new")
            with open(folder / "new" / "clusters.csv") as stream:
                placed = {row["sample"]: row for row in csv.DictReader(stream)}
        level_of = {row["cluster"]: f"level_{row['level']}" for row in fit.summary_}
        snps_at = defaultdict(lambda: defaultdict(list))
        for snp in fit.defining_snps_:
            snps_at[level_of[snp["cluster"]]][snp["cluster"]].append(snp)
        for level in ("level_1", "level_2"):
            for sample in held:
                if truth := placed[titles[9 + sample]][level]:
                    found = typed(
                        snps_at[level], lambda site, at=sample: base_of(at_site[site], at)
                    )
                    verdict = "right" if found == truth else "wrong" if found else "untyped"
                    marks = [snp["marks"] for snp in snps_at[level].get(truth, [])] or ["no SNPs"]
                    for kind in ("all", marks[0]):
                        tally[level, kind][verdict] += 1
    print("level", "cluster has", "genomes", "right", "wrong", "untyped", sep="\t")
    for key, own in sorted(tally.items()):
        print(*key, own.total(), own["right"], own["wrong"], own["untyped"], sep="\t")


if __name__ == "__main__":
    main()
