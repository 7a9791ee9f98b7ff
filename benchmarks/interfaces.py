"""Time the other ways of calling popsketch, each beside a plain run, and print a Markdown table."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from cases import CASES
from genbank import write_genbank
from measure import BIN, timed

from popsketch.settings.bundle import SNAKEFILE

_ADDED = 5
_ESTIMATOR = "import sys, popsketch; popsketch.PopSketch(threads=int(sys.argv[2])).fit(sys.argv[1])"
_ON_AN_ARRAY = """
import numpy, popsketch
random = numpy.random.default_rng(0)
rows = random.normal(size=(30_000, 250))
rows += random.normal(size=(10, 250))[random.integers(10, size=len(rows))]
popsketch.PopSketch().fit(rows)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=CASES, metavar="CASE", help="as of speed.py")
    parser.add_argument("--data", type=Path, help="the folder that holds ma616/")
    parser.add_argument("--work", type=Path, default=Path("results/benchmarks"))
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    print("| Case | Work | Seconds | Share of a plain run |\n| --- | --- | --- | --- |")
    for name in args.cases:
        path, truth = CASES[name].make(args.data, args.work.absolute() / name)
        folder, plain = args.work.absolute() / "interfaces", 0.0
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for work, seconds in _timings(path.absolute(), truth.labels, folder, args.cores):
            plain = plain or seconds
            print(f"| {name} | {work} | {seconds:.1f} | {seconds / plain:.2f} |", flush=True)
        shutil.rmtree(folder)
    seconds, megabytes = timed([sys.executable, "-c", _ON_AN_ARRAY], args.work / "array.txt")
    print(f"\n`PopSketch().fit` of a 60 MB array takes {seconds:.1f} s and {megabytes:.0f} MB.")


def _timings(path: Path, labels: Path, folder: Path, cores: int) -> Iterator[tuple[str, float]]:
    def seconds(*command: object, **variables: str) -> float:
        return timed(list(command), folder / "output.txt", **variables)[0]

    def popsketch(*arguments: object, **variables: str) -> float:
        return seconds(BIN / "popsketch", *arguments, "--cores", cores, **variables)

    out = folder / "out"
    popsketch("run", path, "-o", folder / "warm-up")
    yield "`run`", popsketch("run", path, "-o", out)
    yield "`run`, with nothing to do", popsketch("run", path, "-o", out)
    cold = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    yield "`run`, with an empty kernel cache", popsketch("run", path, "-o", folder / "cold", **cold)
    bare = [BIN / "snakemake", "-s", SNAKEFILE, "--cores", cores, "-d", folder / "bare"]
    yield "Bare Snakemake", seconds(*bare, "--config", f"input={path}")
    yield "`PopSketch().fit`", seconds(sys.executable, "-c", _ESTIMATOR, path, cores)
    cutting = ["--tree", out / "tree.nwk", "--cut-tree"]
    yield "`run --cut-tree`", popsketch("run", path, "-o", folder / "cut", *cutting)
    yield "`evaluate`", seconds(BIN / "popsketch", "evaluate", out / "clusters.csv", labels)
    one = min(path.iterdir()) if path.is_dir() else _first_record(path, folder / "one.fa")
    popsketch("assign", out, one, "-o", folder / "warm-up-one")
    yield "`assign`, one genome", popsketch("assign", out, one, "-o", folder / "one")
    yield "`assign`, every genome", popsketch("assign", out, path, "-o", folder / "all")
    if path.is_dir():
        sheet, files = folder / "sheet.txt", [f"{file}\n" for file in sorted(path.iterdir())]
        sheet.write_text("".join(files[:-_ADDED]))
        popsketch("run", sheet, "-o", folder / "growing")
        sheet.write_text("".join(files))
        yield f"`run`, adding {_ADDED} genomes", popsketch("run", sheet, "-o", folder / "growing")
        write_genbank(sorted(path.iterdir()), folder / "genbank")
        yield "`run` on GenBank files", popsketch("run", folder / "genbank", "-o", folder / "gbk")


def _first_record(alignment: Path, path: Path) -> Path:
    with open(alignment) as lines, open(path, "w") as record:
        record.write(next(lines))
        for line in lines:
            if line.startswith(">"):
                break
            record.write(line)
    return path


if __name__ == "__main__":
    main()
