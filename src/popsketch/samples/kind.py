"""What an input is, judged by its content and never by its name."""

import codecs
import re
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.core.kinds import ALIGNMENT, ASSEMBLIES, MATRIX, VCF, InputKind
from popsketch.samples.mistakes import NOT_READS
from popsketch.samples.sheet import is_sheet

_HEAD_BYTES = 4096
_FORMATS = {
    "fasta": rb">",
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
    rb"@.*[\r\n]+[A-Za-z.]+([\r\n]+\+|\Z)": f"holds sequencing reads (FASTQ). {NOT_READS}",
    rb"BAM\x01|CRAM[\x01-\x04]|@(HD|SQ|RG|PG)\t": f"holds reads (SAM, BAM or CRAM). {NOT_READS}",
    rb"LOCUS  |ID   .*;|##gff-version": (
        "is one annotated assembly. Give a folder of assemblies, or a sample sheet that lists them."
    ),
    rb"#FormatVersion": f"is an XMFA alignment in blocks. {_AS_FASTA}",
    rb"##maf": f"is a MAF alignment in blocks. {_AS_FASTA}",
    rb"(?i)#mega\s": f"is a MEGA alignment. {_AS_FASTA}",
    rb"[^\t\r\n]+\t\d+\t[^\t]+\t[ACGTN]+\t[ACGTN,*.]+\t[^\t]+\t[^\t]+\t[^\t]+\tGT": (
        "holds VCF records without their header, which names the samples. Give the whole VCF."
    ),
    rb"PK\x03\x04": "is a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV.",
    rb"(?s).{257}ustar[\x00 ]": "is a tar archive. Unpack it and give the folder.",
    rb"\xff\xfe|\xfe\xff": "is UTF-16 text. Save it as UTF-8.",
    rb"(?s).*\x00": (
        "is in no format that popsketch reads. Give an alignment, a VCF or BCF, a folder of "
        "assemblies, a sample sheet or a numeric matrix."
    ),
}


def file_format(path: Path) -> str:
    """A key of `_FORMATS`, or "table" for any other text."""
    with open_input(path) as stream:
        head = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    for name, pattern in _FORMATS.items():
        if re.match(pattern, head):
            return name
    for pattern, refusal in _REFUSALS.items():
        if re.match(pattern, head):
            raise InputError(f"{path}: {refusal}")
    return "table"


def input_kind(path: Path) -> InputKind:
    if path.is_dir():
        return ASSEMBLIES
    if path.exists() and not path.is_file():
        raise InputError(
            f"{path}: is a pipe or a device, which can be read only once. Give a file."
        )
    match file_format(path):
        case "vcf" | "bcf":
            return VCF
        case "table" | "parquet":
            return ASSEMBLIES if is_sheet(path) else MATRIX
        case _:
            return ALIGNMENT


def check_kind(path: Path, fitted: InputKind) -> None:
    if (kind := input_kind(path)) != fitted:
        raise InputError(
            f"{path}: is {kind.described}, and the model was fitted on {fitted.described}. "
            "Give the new genomes in the same form."
        )
