"""The benchmarks' inputs. Each is made once, in the work folder."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Truth
from xopen import xopen

from popsketch.settings.recipe import Recipe
from popsketch.simulate.write import FILES, TRUTH, simulate


@dataclass(frozen=True)
class Case:
    make: Callable[[Path, Path], tuple[Path, Truth]]  # from the real data's folder, into its own
    peers: tuple[str, ...] = ()
    real: bool = False


def ma616_assemblies(data: Path, folder: Path) -> tuple[Path, Truth]:
    if not folder.exists():
        folder.mkdir(parents=True)
        archive = data / "ma616" / "assemblies.tar.zst"
        subprocess.run(["tar", "--zstd", "-xf", archive, "-C", folder], check=True)
    return folder / "assemblies", _baps_sc(data)


def _ma616_gzipped(data: Path, folder: Path) -> tuple[Path, Truth]:
    assemblies, truth = ma616_assemblies(data, folder)
    if plain := list(assemblies.glob("*.fa")):
        subprocess.run(["gzip", *plain], check=True)
    return assemblies, truth


def _ma616_snps(data: Path, folder: Path) -> tuple[Path, Truth]:
    folder.mkdir(parents=True, exist_ok=True)
    with (
        xopen(data / "ma616" / "snps.fa.zst", "rb") as packed,
        open(folder / "snps.fa", "wb") as plain,
    ):
        shutil.copyfileobj(packed, plain)
    return folder / "snps.fa", _baps_sc(data)


def _baps_sc(data: Path) -> Truth:
    return Truth(data / "ma616" / "labels.tsv", "baps_sc")


def _simulated(kind: str, level: str, *peers: str, **recipe: int | str) -> Case:
    def make(_: Path, folder: Path) -> tuple[Path, Truth]:
        if not (folder / TRUTH).exists():
            simulate(Recipe(**recipe), folder, [kind])
        return folder / FILES[kind], Truth(folder / TRUTH, level, level)

    return Case(make, peers)


CASES = {
    "ma616-assemblies": Case(ma616_assemblies, ("mash", "sketchlib"), real=True),
    "ma616-gzipped": Case(_ma616_gzipped, ("mash",), real=True),
    "ma616-snps": Case(_ma616_snps, ("fastbaps",), real=True),
    "ma616-vcf": Case(lambda data, _: (data / "ma616" / "snps.vcf.gz", _baps_sc(data)), real=True),
    "maela-size": _simulated(
        "alignment", "level_1", "fastbaps", samples=3085, sites=385_000, lineages=34
    ),
    "snps-3000": _simulated("alignment", "level_2", samples=3000, sites=30_000, lineages=30),
    "snps-30000": _simulated("alignment", "level_2", samples=30_000, sites=30_000, lineages=30),
    "snps-100000": _simulated("alignment", "level_2", samples=100_000, sites=20_000, lineages=40),
    "snps-1000000": _simulated("alignment", "level_1", samples=1_000_000, sites=5000, lineages=40),
    "assemblies-600": _simulated("assemblies", "level_2", samples=600),
    "assemblies-6000": _simulated("assemblies", "level_2", "mash", samples=6000),
    "assemblies-clonal": _simulated(
        "assemblies", "level_2", samples=1000, genome_length=4_400_000, lineages=8, preset="clonal"
    ),
    "genomes-250": _simulated("genome-alignment", "level_1", samples=250, genome_length=4_000_000),
    "genomes-1000": _simulated(
        "genome-alignment", "level_1", samples=1000, genome_length=4_000_000
    ),
}
