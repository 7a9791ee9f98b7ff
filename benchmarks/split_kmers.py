"""Measure the SNPs that popsketch calls from assemblies, and print the figures."""

import argparse
import re
import shutil
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
from cases import ma616_assemblies
from xopen import xopen

from popsketch.core.files import write_json
from popsketch.core.tables import read_own_table, write_table
from popsketch.evaluate.metrics import compare

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_FOREIGN_BASES = 100_000


class Workbench:
    def __init__(self, data: Path, work: Path, cores: int) -> None:
        self.data, self.work, self._cores = data, work / "split-kmers", cores
        folder = ma616_assemblies(data, work / "ma616-assemblies")[0]
        self.assemblies = {path.stem: path for path in sorted(folder.glob("*.fa"))}
        self.foreign = "".join(contigs_of(data / "reads" / "portiera_SRR2838702.fna.gz"))

    def run(self, name: str, source: Path | dict[str, Path], **settings: object) -> Path:
        if isinstance(source, dict):
            write_table(self.work / f"{name}.tsv", ["sample", "path"], source.items())
            source = self.work / f"{name}.tsv"
        out, config = self.work / name, self.work / f"{name}.yaml"
        write_json(config, settings)
        popsketch("run", source, "-o", out, "--cores", self._cores, "--configfile", config)
        return out

    def write(self, name: str, contigs: list[str]) -> Path:
        path = self.work / "made" / f"{name}.fa"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f">{at}\n{its}\n" for at, its in enumerate(contigs) if its))
        return path


def popsketch(*arguments: object) -> str:
    return output_of(sys.executable, "-m", "popsketch", *arguments)


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def contigs_of(path: Path) -> list[str]:
    with xopen(path) as stream:
        records = stream.read().split(">")[1:]
    return ["".join(record.split("\n")[1:]).upper() for record in records]


def column(table: Path, title: str) -> dict[str, str]:
    return {row["sample"]: row[title] for row in read_own_table(table)}


def distances(out: Path) -> dict[tuple[str, str], int]:
    names, *rows = (line.split("\t") for line in popsketch("distances", out).splitlines())
    return {
        (row[0], name): int(cell)
        for row in rows
        for name, cell in zip(names[1:], row[1:], strict=True)
    }


def levels(bench: Workbench) -> None:
    """Against the mapped SNPs, and against itself after every tenth genome is degraded."""

    def labels(out: Path) -> list[list[str]]:
        return [list(column(out / "clusters.csv", f"level_{at}").values()) for at in (1, 2)]

    def agreement(ones: list[list[str]], others: list[list[str]]) -> str:
        return ", ".join(f"{compare(a, b).ari:.3f}" for a, b in zip(ones, others, strict=True))

    random, degraded = np.random.default_rng(1), dict(bench.assemblies)
    for name in list(degraded)[::10]:
        pieces = _with_gaps(contigs_of(degraded[name]), random)
        degraded[name] = bench.write(name, [*pieces, bench.foreign[:_FOREIGN_BASES]])
    mapped = labels(bench.run("mapped", bench.data / "ma616" / "snps.fa.zst"))
    for loci in "snps", "kmers":
        clean = labels(bench.run("clean", bench.assemblies, loci=loci))
        worse = labels(bench.run("degraded", degraded, loci=loci))
        print(f"--loci {loci}, ARI at levels 1 and 2")
        print(f"  with the mapped SNPs: {agreement(clean, mapped)}")
        print(f"  degraded, with clean: {agreement(worse, clean)}")


def _with_gaps(contigs: list[str], random: np.random.Generator) -> list[str]:
    """Less 5% of the genome, in pieces of 5 kb."""
    genome = np.frombuffer("N".join(contigs).encode(), np.uint8).copy()
    pieces = len(genome) // 5000
    for piece in random.choice(pieces, pieces // 20, replace=False):
        genome[5000 * piece : 5000 * piece + 5000] = ord("N")
    return re.split("N+", genome.tobytes().decode())


def planted(bench: Workbench) -> None:
    """Copies of one assembly, each with its own SNPs, contig ends and foreign DNA."""
    random, genome = np.random.default_rng(1), "N".join(contigs_of(bench.assemblies["001334"]))
    unchanged, changed, sites = {}, {}, {}
    for at, count in enumerate([0, 0, 1, 2, 5, 10, 20, 50, 100, 100]):
        name, bases = f"copy{at}", list(genome)
        sites[name] = _single_copy_positions(genome, count, random)
        for site in sorted(sites[name]):
            bases[site] = random.choice([base for base in "ACGT" if base != genome[site]])
        cuts = [0, *sorted(random.choice(len(genome), 100, replace=False)), len(genome)]
        foreign = bench.foreign[at * len(bench.foreign) // 20 :][:50_000]
        for files, copy in (unchanged, genome), (changed, "".join(bases)):
            contigs = [copy[start:stop] for start, stop in pairwise(cuts)]
            contigs[::2] = [contig.translate(_COMPLEMENT)[::-1] for contig in contigs[::2]]
            files[name] = bench.write(f"{name}-{files is changed}", [*contigs, foreign])
    pairs = list(combinations(sites, 2))
    true = np.array([len(sites[a] ^ sites[b]) for a, b in pairs])
    for k in 21, 31:
        # What the copies differ by with nothing planted is false.
        runs = (distances(bench.run("planted", files, k=k)) for files in (unchanged, changed))
        false, seen = (np.array([found[pair] for pair in pairs]) for found in runs)
        wrong, found = np.count_nonzero(false + (seen > true)), (seen - false).sum() / true.sum()
        print(f"k = {k}: {found:.1%} of the planted SNPs are found")
        print(f"  {wrong} of {len(pairs)} pairs have false SNPs, at most {false.max()}")


def _single_copy_positions(genome: str, count: int, random: np.random.Generator) -> set[int]:
    chosen: set[int] = set()
    while len(chosen) < count:
        at = int(random.integers(10, len(genome) - 10))
        kmer = genome[at - 10 : at + 11]
        copies = genome.count(kmer) + genome.count(kmer.translate(_COMPLEMENT)[::-1])
        if "N" not in kmer and copies == 1:
            chosen.add(at)
    return chosen


def mixtures(bench: Workbench) -> None:
    """Genomes with a share of another strain's contigs added, judged against the clean fit."""
    random, names = np.random.default_rng(1), list(bench.assemblies)
    strain, files = column(bench.data / "ma616" / "labels.tsv", "gpsc"), {}
    shares = (0.05, 0.1, 0.2, 0.5)
    for at in range(20):
        own = random.choice(names)
        other = random.choice([name for name in names if strain[name] != strain[own]])
        contigs = contigs_of(bench.assemblies[other])
        added = "N".join(contigs[at] for at in random.permutation(len(contigs)))
        for share in shares:
            mixed = [*contigs_of(bench.assemblies[own]), added[: int(share * len(added))]]
            files[f"{share}-{at}"] = bench.write(f"mixed-{share}-{at}", mixed)
    write_table(bench.work / "mixed.tsv", ["sample", "path"], files.items())
    clean, out = bench.run("clean", bench.assemblies), bench.work / "mixed"
    shutil.rmtree(out, ignore_errors=True)
    popsketch("assign", clean, bench.work / "mixed.tsv", "-o", out)
    status, passed = column(out / "qc.tsv", "status"), column(clean / "qc.tsv", "status")
    print(f"Clean genomes that pass: {list(passed.values()).count('ok')} of {len(passed)}")
    for share in shares:
        caught = sum(status[f"{share}-{at}"] == "two strains" for at in range(20))
        print(f"  with {share:.0%} of a second strain: {caught} of 20 caught")


def peers(bench: Workbench) -> None:
    """Close pairs, by popsketch at two k, by ska (whose k is 31) and by dnadiff."""
    ours = distances(bench.run("clean", bench.assemblies))
    close = sorted((snps, a, b) for (a, b), snps in ours.items() if a < b and snps <= 200)
    pairs = [close[at][1:] for at in np.geomspace(1, len(close), 10).astype(int) - 1]
    files = {name: bench.assemblies[name] for pair in pairs for name in pair}
    longer, prefix = distances(bench.run("k31", files, k=31)), bench.work / "peer"
    print("pair\tk=21\tk=31\tska\tdnadiff")
    for a, b in dict.fromkeys(pairs):
        for name in a, b:
            output_of("ska", "fasta", "-o", f"{prefix}-{name}", files[name])
        output_of("ska", "distance", "-o", prefix, f"{prefix}-{a}.skf", f"{prefix}-{b}.skf")
        ska = read_own_table(Path(f"{prefix}.distances.tsv"))[0]["SNPs"]
        output_of("dnadiff", "-p", prefix, files[a], files[b])
        report = Path(f"{prefix}.report").read_text()
        dnadiff = re.findall(r"TotalSNPs\s+(\d+)", report)
        print(f"{a} {b}", ours[a, b], longer[a, b], ska, *dnadiff, sep="\t")


def main() -> None:
    parts = {part.__name__: part for part in (levels, planted, mixtures, peers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds ma616/")
    parser.add_argument("--work", type=Path, default=Path("results/benchmarks"))
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    bench = Workbench(args.data.absolute(), args.work.absolute(), args.cores)
    for name in args.parts or parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
