"""A file's format, judged by its content and never by its name."""

import codecs
import re
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.samples.foreign_tables import DISTANCES
from popsketch.samples.mistakes import FROM_A_SPREADSHEET, TO_FASTQ, XMFA

_HEAD_BYTES = 4096
_FORMATS = {
    "fasta": rb">(?! ?\d+:\d+-\d+ [+-])",
    "fastq": rb"@(?!(HD|SQ|RG|PG)\t).*[\r\n]+[A-Za-z.]+([\r\n]+\+|\Z)",
    "phylip": rb"\d+[ \t]+\d+([ \t]+[A-Za-z])*[ \t]*[\r\n]",
    "nexus": rb"(?i)#NEXUS",
    "clustal": rb"CLUSTAL|(MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython) .*alignment",
    "stockholm": rb"# STOCKHOLM",
    "vcf": rb"##fileformat=VCF|(##.*\n)*#CHROM\s+POS|##(contig|FILTER|FORMAT|INFO)=<",
    "bcf": rb"BCF[\x02\x04]",
    "parquet": rb"PAR1",
}
_AS_FASTA = "Convert it to a FASTA alignment."
_REFUSALS = {
    rb"\Z": "is empty. Check the step that made it.",
    rb"(?i)<(!doctype|html|head|body|\?xml|!--)": "is a web page. Download the file itself.",
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run 'git lfs pull'.",
    rb"BAM\x01|CRAM[\x01-\x04]|@(HD|SQ|RG|PG)\t": f"holds reads (SAM, BAM or CRAM). {TO_FASTQ}",
    rb"LOCUS  |ID   .*;|##gff-version": (
        "is one annotated assembly. Give a folder of assemblies, or a sample sheet that lists them."
    ),
    rb"#FormatVersion|>": XMFA,
    rb'"##': FROM_A_SPREADSHEET,
    rb"(?i)CHR[\t,]POS[\t,]REF[\t,]": "is snippy's core.tab. Give the core.aln beside it.",
    rb"CHROM[\t,]POS[\t,]TYPE": "is snippy's table for one sample. Give snippy's folders.",
    rb"\d+[ \t]*\r?\n[^\s,;]+(\r?\n\S+)?[ \t]+(0|\d*\.\d+|\d+)\s": DISTANCES,
    rb"##maf": f"is a MAF alignment in blocks. {_AS_FASTA}",
    rb"(?i)#mega\s": f"is a MEGA alignment. {_AS_FASTA}",
    rb"[^\t\r\n]+\t\d+\t[^\t]+\t[ACGTN]+\t[ACGTN,*.]+\t[^\t]+\t[^\t]+\t[^\t]+\tGT": (
        "holds VCF records without their header, which names the samples. Give the whole VCF."
    ),
    rb"\xd0\xcf\x11\xe0": "is an old Excel workbook. Save it as .xlsx or CSV.",
    rb"(?s).{257}ustar[\x00 ]": "is a tar archive. Unpack it and give the folder.",
    rb"(\xff\xfe|\xfe\xff\x00)(>|#\x00[#N])": "is UTF-16 text. Save it as UTF-8.",
    rb"(?s)(?!PK\x03\x04|\xff\xfe|\xfe\xff).*\x00": (
        "is in no format that popsketch reads. Give an alignment, a VCF or BCF, a folder of "
        "assemblies, a sample sheet or a numeric matrix."
    ),
}


def file_format(path: Path) -> str:
    """A key of `_FORMATS`, or "table" for a workbook or any other text."""
    with open_input(path) as stream:
        head = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    for name, pattern in _FORMATS.items():
        if re.match(pattern, head):
            return name
    for pattern, refusal in _REFUSALS.items():
        if re.match(pattern, head):
            raise InputError(f"{path}: {refusal}")
    return "table"
