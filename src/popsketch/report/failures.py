"""Why a sample failed quality control, in words and with the measures that show it."""

from statistics import median

from popsketch.report.columns import read_columns
from popsketch.report.findings import PASSED
from popsketch.report.results import Results

# Status -> what it means, and the columns of qc.tsv that are its evidence.
_REASONS = {
    "mostly missing": (
        "It has too few calls to be compared with the others.",
        ("missing_share",),
    ),
    "another species": (
        "It shares too little sequence with the other genomes to be of their species.",
        ("shared_kmers",),
    ),
    "two strains": (
        "It holds more than one genome, as a mixed or contaminated culture does.",
        ("length", "ambiguous_share", "mixed_sites"),
    ),
    "incomplete": (
        "Much of the core genome is absent from it.",
        ("length", "core_found", "depth"),
    ),
    "too little depth": (
        "Its reads are too few, or too unevenly spread, to tell the genome from sequencing errors.",
        ("depth",),
    ),
}
_MEASURES = {
    "missing_share": "Share of sites with no call",
    "shared_kmers": "Share of its k-mers in the core",
    "core_found": "Share of the core found",
    "ambiguous_share": "Share of core sites with two bases",
    "mixed_sites": "Share of sites at which reads show a second base",
}


def failure_words(results: Results, rows: list[int]) -> list[str]:
    """For these rows of clusters.csv, which all failed."""
    if not rows:
        return []
    qc = read_columns(results.folder / "qc.tsv")
    passed = [status in PASSED for status in qc["status"]]
    row_of = {name: row for row, name in enumerate(qc["sample"])}
    usual = {}
    for measure in qc.keys() & {name for _, names in _REASONS.values() for name in names}:
        values = [float(cell) for cell, ok in zip(qc[measure], passed, strict=True) if ok and cell]
        usual[measure] = f", where {_number(median(values))} is usual" if values else ""
    words = []
    for row in rows:
        sentence, measures = _REASONS.get(results.columns["status"][row], ("See qc.tsv.", ()))
        for measure in measures:
            if measure in qc and (cell := qc[measure][row_of[results.names[row]]]):
                title = _MEASURES.get(measure, measure.replace("_", " ").capitalize())
                sentence += f" {title}: {_number(float(cell))}{usual[measure]}."
        words.append(sentence)
    return words


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
