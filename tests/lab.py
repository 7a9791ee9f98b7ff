"""A small collection with a lab's sheet, whose right answers are known."""

import csv

from genomes import HOSTILE_NAMES, KEPT_NAMES, lineages, write_fasta
from runs import run_here

ODD_NAMES = [*KEPT_NAMES, *HOSTILE_NAMES]
LINEAGES = {"P1": [f"a{at:02}" for at in range(30)], "P2": ODD_NAMES, "P3": ["c4", "c14", "c44"]}
NAMES = [name for members in LINEAGES.values() for name in members]
HEADER = ["sample", "<i>ward", "mlst", "mic", "date", "pen", "patient"]
MICS = ["0.125", "0.5", "2", "16", "0.06"]


def sheet_row(at, name):
    """In P1, resistance comes in 2019. Each ward is a fifth of every lineage."""
    year, lineage = 2016 + at % 5, (at >= 30) + (at >= 50)
    is_resistant = lineage == 0 and year >= 2019
    mlst, ward = ["585", "4", "44"][lineage], ["<u>x", "=2+2", "4", "B", "C"][at % 5]
    return [name, ward, mlst, MICS[at % 5], f"{year}-03-01", "SR"[is_resistant], f"Secret {at}"]


def run_lab(folder):
    genomes = lineages((30, 20, 3), apart=150).values()
    population = dict(zip(NAMES, genomes, strict=True)) | {"void": "N" * 1500}
    rows = [sheet_row(at, name) for at, name in enumerate(NAMES)]
    with open(folder / "sheet.csv", "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([HEADER, *rows])
    alignment, out = write_fasta(folder / "in.fa", population), folder / "out"
    run_here(alignment, out, report=True, metadata=folder / "sheet.csv", columns=HEADER[1:-1])
    return out
