"""Assemblies as GenBank files, annotated about as densely as a bacterial genome is."""

from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser
from xopen import xopen

from popsketch.samples.names import file_stem

_GENE_SPACING = 1000
_PROTEIN = f"\n{' ' * 21}".join(["M" * 44, *["K" * 58] * 4])


def write_genbank(assemblies: list[Path], folder: Path) -> None:
    folder.mkdir()
    for path in assemblies:
        with xopen(path) as fasta, open(folder / f"{file_stem(path.name)}.gbk", "w") as genbank:
            for number, (_, bases) in enumerate(SimpleFastaParser(fasta), 1):
                genbank.write(_record(f"contig_{number}", bases.lower()))


def _record(name: str, bases: str) -> str:
    lines = [f"LOCUS       {name:<16} {len(bases):>11} bp    DNA     linear   BCT 01-JAN-2020"]
    lines.append("FEATURES             Location/Qualifiers")
    for start in range(1, len(bases) - _GENE_SPACING, _GENE_SPACING):
        lines += [f"     CDS{'':13}{start}..{start + 830}", f'{"":21}/translation="{_PROTEIN}"']
    lines.append("ORIGIN")
    tens = [bases[start : start + 10] for start in range(0, len(bases), 10)]
    lines += [f"{10 * at + 1:>9} {' '.join(tens[at : at + 6])}" for at in range(0, len(tens), 6)]
    return "\n".join([*lines, "//\n"])
