"""Time popsketch beside its peers, on the same inputs and cores, and print a Markdown table."""

import argparse
import shutil
import sys
from pathlib import Path

import measure
from cases import CASES

from popsketch.settings.recipe import Recipe
from popsketch.simulate.write import FILES, TRUTH, simulate

_HEADER = (
    "Case",
    "Tool",
    "Seconds",
    "Peer ÷ ours",
    "Largest job, MB",
    "Disk, MB (shards)",
    "V-measure",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--data", type=Path, help="the folder that holds ma616/")
    parser.add_argument("--work", type=Path, default=Path("results/benchmarks"))
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="of popsketch; the median is shown")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--jobs", action="store_true", help="also show each rule's time and memory")
    args = parser.parse_args()
    _warm_kernel_cache(args.work, args.cores)
    _print_row(*_HEADER)
    _print_row(*["---"] * len(_HEADER))
    for name in args.cases or CASES:
        if CASES[name].real and not args.data:
            print(f"Skipped {name}: it needs --data.", file=sys.stderr)
        else:
            _run_case(name, args)


def _run_case(name: str, args: argparse.Namespace) -> None:
    case, out = CASES[name], args.work / "out"
    path, truth = case.make(args.data, args.work / name)
    costs = [measure.popsketch(path, truth, out, args.cores) for _ in range(args.repeats)]
    ours = sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]
    _print_cost(name, "popsketch", ours, "")
    if args.jobs:
        print(", ".join(f"{rule} {s:.1f} s {mb:.0f} MB" for rule, (s, mb) in ours.jobs.items()))
    for peer in () if args.no_peers else case.peers:
        if measure.is_installed(peer):
            theirs = getattr(measure, peer)(path, truth, out, args.cores)
            _print_cost(name, peer, theirs, f"{theirs.seconds / ours.seconds:.1f}")
        else:
            print(f"Skipped {peer}: it is not installed.", file=sys.stderr)
    shutil.rmtree(out)


def _warm_kernel_cache(work: Path, cores: int) -> None:
    kinds, folder = ("alignment", "vcf", "assemblies"), work / "warm-up"
    simulate(Recipe(samples=2100, genome_length=2000, lineages=4), folder, kinds)
    for kind in kinds:
        truth = measure.Truth(folder / TRUTH, "level_1")
        measure.popsketch(folder / FILES[kind], truth, work / "out", cores)


def _print_cost(case: str, tool: str, cost: measure.Cost, ratio: str) -> None:
    accuracy = "" if cost.v_measure is None else f"{cost.v_measure:.3f}"
    shards = "" if cost.shards_mb is None else f" ({cost.shards_mb:,.0f})"
    sizes = f"{cost.peak_mb:,.0f}", f"{cost.disk_mb:,.0f}{shards}"
    _print_row(case, tool, f"{cost.seconds:.1f}", ratio, *sizes, accuracy)


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
