"""How well and how fast popsketch takes reads, made from ma616's assemblies.

The inputs are made once, in about six minutes, and kept in the work folder (4 GB).
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from reads_inputs import DEPTHS, ReadSets

from popsketch.core.files import open_input
from popsketch.core.tables import read_own_table
from popsketch.evaluate.metrics import compare

_POPSKETCH = Path(sys.executable).parent / "popsketch"
_COLUMNS = ("level_1", "level_2", "strain")
_NEAR = 200  # SNPs
_SLOW_SAMPLES = 8  # for the cases whose reads are dear to make or count


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest single process


def placing(sets: ReadSets, cores: int) -> None:
    """Each read set beside its own assembly, in a model of all 616 assemblies."""
    fit = _popsketch("run", sets.assemblies, out=sets.work / "all", cores=cores)
    fitted = _rows(fit / "clusters.csv")
    cases = {f"Illumina {d}x": {n: sets.illumina(n, d) for n in sets.names} for d in DEPTHS}
    for depth in (15, 30):
        names = sets.names[:: len(sets.names) // _SLOW_SAMPLES]
        cases[f"2% errors {depth}x"] = {name: sets.nanopore(name, depth) for name in names}
    for case, samples in cases.items():
        sheet = _sheet(sets.work, {f"{name} reads": files for name, files in samples.items()})
        out = _popsketch("assign", fit, sheet, out=sets.work / "placed", cores=cores)
        placed = _rows(out / "clusters.csv")
        same = {c: sum(placed[f"{n} reads"][c] == fitted[n][c] for n in samples) for c in _COLUMNS}
        print(f"{case}, of {len(samples)}: same {same}; {_from_own_assembly(out, list(samples))}")


def halves(sets: ReadSets, cores: int) -> None:
    """64 assemblies, against the same genomes with every second one given as reads."""
    genomes = {name: [sets.assembly(name)] for name in sets.genomes}
    out = _popsketch("run", _sheet(sets.work, genomes), out=sets.work / "whole", cores=cores)
    whole, snps = _rows(out / "clusters.csv"), _distances(out)
    near = np.triu((snps <= _NEAR) & (snps > 0))
    for depth in DEPTHS:
        sheet = _sheet(sets.work, genomes | {n: sets.illumina(n, depth) for n in sets.names})
        out = _popsketch("run", sheet, out=sets.work / "half", cores=cores)
        half, found_snps = _rows(out / "clusters.csv"), _distances(out)
        changes = Counter(np.sort((found_snps - snps)[near]).tolist())
        print(f"{depth}x: pairs within {_NEAR} SNPs, by their change in distance: {dict(changes)}")
        for column in _COLUMNS:
            found = compare([half[n][column] for n in whole], [whole[n][column] for n in whole])
            print(f"{depth}x, {column}: ARI {found.ari:.3f} on {found.classes} clusters")


def mixtures(sets: ReadSets, cores: int) -> None:
    """Verdicts on read sets at 30x to which reads of another lineage are added."""
    names = sets.names[:: len(sets.names) // _SLOW_SAMPLES]
    fit = _popsketch("run", sets.assemblies, out=sets.work / "all", cores=cores)
    for share in (0.03, 0.05, 0.1):
        samples = {
            f"{name} reads": [
                *sets.illumina(name, 30),
                sets.some_reads(other, 30 * share / (1 - share)),
            ]
            for name, other in zip(names, names[3:] + names[:3], strict=True)
        }
        sheet = _sheet(sets.work, samples)
        out = _popsketch("assign", fit, sheet, out=sets.work / "placed", cores=cores)
        verdicts = Counter(row["status"] for row in read_own_table(out / "qc.tsv"))
        print(f"Second strain at {share:.0%}: {dict(verdicts)}; {_from_own_assembly(out, names)}")


def speed(sets: ReadSets, cores: int) -> None:
    """A whole run on the 32 read sets at 50x, beside inflating them and beside two peers."""
    samples, out = {name: sets.illumina(name, 50) for name in sets.names}, sets.work / "timed"
    warm_up = _sheet(sets.work, {name: sets.illumina(name, 15) for name in sets.names[::8]})
    _timed_run(warm_up, out, cores)
    costs = {"popsketch run": _timed_run(sets.work / "illumina", out, cores)}
    began, cpu = time.monotonic(), time.process_time()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(_inflate, [file for files in samples.values() for file in files]))
    costs["inflating alone"] = Cost(time.monotonic() - began, time.process_time() - cpu, 0)
    mash = ["mash", "sketch", "-r", "-m", 5, "-o"]  # it reads on one thread
    costs["mash sketch"] = _timed([[*mash, out / n, *files] for n, files in samples.items()], cores)
    for name, files in samples.items():
        (out / f"{name}.list").write_text("".join(f"{file}\n" for file in files))
    kmc = ["kmc", "-k21", "-ci5", f"-t{cores}", "-r", "-hp"]
    costs["kmc"] = _timed([[*kmc, f"@{out / n}.list", out / "kmc", out] for n in samples], 1)
    print("| Tool | Seconds | CPU seconds | ÷ popsketch | Largest job, MB |\n|---|---|---|---|---|")
    for tool, (seconds, cpu, peak) in costs.items():
        ratio = seconds / costs["popsketch run"].seconds
        print(f"| {tool} | {seconds:.1f} | {cpu:.1f} | {ratio:.2f} | {peak:,.0f} |")


def depths(sets: ReadSets, cores: int) -> None:
    """The cost of one deep sample: from `popsketch simulate`, and with nanopore-like errors."""
    cases = {f"2% errors {depth}x": sets.nanopore(sets.names[0], depth)[0] for depth in (30, 100)}
    for depth in (100, 500):
        folder = sets.work / f"depth-{depth}"
        if not (folder / "truth.tsv").exists():
            recipe = f"--samples 1 --lineages 1 --formats reads --depth {depth}".split()
            _timed([[_POPSKETCH, "simulate", "-o", folder, *recipe]], 1)
        cases[f"Simulated pairs {depth}x"] = folder / "reads"
    for case, reads in cases.items():
        cost = _timed_run(reads, sets.work / "deep", cores)
        print(f"{case}: {cost.cpu_seconds:.1f} CPU seconds, largest job {cost.peak_mb:,.0f} MB")


def _from_own_assembly(placed: Path, names: list[str]) -> str:
    rows = read_own_table(placed / "neighbours.tsv")
    snps = {(row["sample"], row["neighbour"]): row["snps"] for row in rows}
    samples = Counter(snps.get((f"{name} reads", name), "not listed") for name in names)
    return f"by SNPs from their own assembly: {dict(samples)}"


def _popsketch(*arguments: object, out: Path, cores: int) -> Path:
    """A run takes up what its folder holds; a batch is placed afresh."""
    if arguments[0] == "assign":
        shutil.rmtree(out, ignore_errors=True)
    _timed([[_POPSKETCH, *arguments, "-o", out, "--cores", cores]], 1)
    return out


def _timed_run(reads: Path, out: Path, cores: int) -> Cost:
    """Its jobs are not its child processes, so their costs come from their logs."""
    shutil.rmtree(out, ignore_errors=True)
    own = _timed([[_POPSKETCH, "run", reads, "-o", out, "--cores", cores]], 1)
    logs = "".join(log.read_text() for log in (out / "logs").glob("*.log"))
    cpu, peaks = zip(*re.findall(r"([\d.]+) s of CPU and (\d+) MB", logs), strict=True)
    return Cost(own.seconds, own.cpu_seconds + sum(map(float, cpu)), max(map(float, peaks)))


def _timed(commands: Iterable[list[object]], at_once: int) -> Cost:
    def run(command: list[object]) -> tuple[float, float]:
        words = list(map(str, command))
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            assert child.stdout
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{words[0]} failed:\n{output.decode()}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6

    began = time.monotonic()
    with ThreadPoolExecutor(at_once) as pool:
        cpu, peaks = zip(*pool.map(run, commands), strict=True)
    return Cost(time.monotonic() - began, sum(cpu), max(peaks))


def _inflate(file: Path) -> None:
    with open_input(file) as stream:
        while stream.read(1 << 19):
            pass


def _sheet(folder: Path, samples: Mapping[str, list[Path]]) -> Path:
    rows = [f"{name}\t{file}\n" for name, files in samples.items() for file in files]
    (folder / "sheet.tsv").write_text("".join(["sample\tpath\n", *rows]))
    return folder / "sheet.tsv"


def _distances(run: Path) -> np.ndarray:
    square = subprocess.run([_POPSKETCH, "distances", run], check=True, capture_output=True).stdout
    return np.array([line.split(b"\t")[1:] for line in square.splitlines()[1:]]).astype(int)


def _rows(path: Path) -> dict[str, dict[str, str]]:
    return {row["sample"]: row for row in read_own_table(path)}


def main() -> None:
    parts = {part.__name__: part for part in (placing, halves, mixtures, speed, depths)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--assemblies", type=Path, required=True, help="ma616's, unpacked")
    parser.add_argument("--labels", type=Path, required=True, help="ma616's labels.tsv")
    parser.add_argument("--work", type=Path, default=Path("results/benchmarks/reads"))
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    sets = ReadSets(args.assemblies.absolute(), args.labels, args.work.absolute())
    for name in args.parts:
        parts[name](sets, args.cores)


if __name__ == "__main__":
    main()
