"""What a file's name says of it: whether it holds a sample, in what form, and from which tool."""

import os
import re
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from popsketch.samples import names

COVERAGE_ENDING = ".aligned.fa"  # snippy's: the reference, with N or - where a sample has no call

# Files that end like a genome's and hold none, less that ending.
_NOT_A_GENOME = re.compile(
    r".*(cds|rna)_from_genomic|rna|gene|before_rr|snps\.aligned|.*\.aln|core\.ref|core_snps|core_alignment"
    r"|pangenome_alignment|pan_genome_reference|accessory_binary_genes|combined_\w+_CDS"
    r"|.*SNPs_\w*matrix|.*\.(filtered_polymorphic_sites|recombination_predictions"
    r"|branch_base_reconstruction|summary_of_snp_distribution)"
)
# The results of snippy, Panaroo, Roary, PIRATE, Gubbins, Parsnp and kSNP, the best to give first.
_RESULTS = (
    *(r"core\.aln", r".*core\.full\.aln", r"core_gene_alignment_filtered\.aln"),
    *(r"core_gene_alignment\.aln", r"core_alignment\.fasta", r".*polymorphic_sites\.fasta"),
    *(r".*\.snps\.mblocks", r"core_SNPs_matrix\.fasta", r"gene_presence_absence\.Rtab"),
    r".*\.(aln|aln\.fa|aln\.fasta|afa|msa|phy|phylip|nex|nexus|xmfa)",
)
# Of one genome's formats, the first is the surest to hold its sequence.
_FORMATS = (
    *((".fa", ".fasta", ".fna", ".fas"), (".fsa",), (".gb", ".gbk", ".gbff"), (".embl",)),
    *((".gff", ".gff3"), (".gvcf",), (".vcf", ".bcf")),
)
_FORMAT_EVIDENCE = {ending: -at for at, endings in enumerate(_FORMATS) for ending in endings}


class Content(IntEnum):
    """Where a sample has several, the greatest is taken."""

    MAPPED_READS = 0
    READS = 1
    CALLS = 2
    ASSEMBLY = 3


CONTENT_OF_ENDING = {
    **dict.fromkeys(names.MAPPED_ENDINGS, Content.MAPPED_READS),
    **dict.fromkeys(names.FASTQ_ENDINGS, Content.READS),
    **dict.fromkeys(names.VCF_ENDINGS, Content.CALLS),
    **dict.fromkeys(names.ASSEMBLY_ENDINGS, Content.ASSEMBLY),
}


class SampleFile(NamedTuple):
    name: str
    stem: str
    format: int  # its evidence
    content: Content


def content_of(file: Path) -> Content:
    return CONTENT_OF_ENDING.get(names.file_ending(file.name), Content.ASSEMBLY)


def with_coverage(vcf: Path) -> tuple[Path, ...]:
    stem = names.file_stem(vcf.name)
    stem = re.sub(r"\.(filt|subs)$", "", stem) + COVERAGE_ENDING
    beside = [vcf.with_name(stem + packed) for packed in ("", ".gz")]
    return (vcf, *[file for file in beside if os.path.isfile(file)][:1])


def upstream_result(folder: Path) -> Path | None:
    """The file that holds all the samples, if this is the output of a tool that writes one."""
    entries = "\n".join(sorted(os.listdir(folder)))
    for pattern in _RESULTS:
        if found := re.search(rf"(?m)^{pattern}(\.(gz|bz2|xz|zst))?$", entries):
            return folder / found[0]
    return None


def sample_file(name: str) -> SampleFile | None:
    stem, ending = names.split_ending(name)
    if ending not in CONTENT_OF_ENDING or _NOT_A_GENOME.fullmatch(stem):
        return None
    if ending in names.VCF_ENDINGS and stem.endswith(".g"):
        stem, ending = stem.removesuffix(".g"), ".gvcf"
    return SampleFile(name, stem, _FORMAT_EVIDENCE.get(ending, 0), CONTENT_OF_ENDING[ending])


def tool_evidence(stem: str) -> int:
    """Most for the name that an assembler gives its final contigs, alone or after the sample's."""
    last = re.split("[._]", stem)[-1]
    return len(names.TOOL_STEMS) - names.TOOL_STEMS.index(last) if last in names.TOOL_STEMS else 0


def less_snippys_copies(files: list[SampleFile]) -> list[SampleFile]:
    """Beside X.vcf snippy writes X.vcf.gz, X.raw.vcf, X.consensus.fa, X.gff and more."""
    calls = {file.stem: file for file in sorted(files)[::-1] if file.content == Content.CALLS}
    if not calls:
        return files
    stems = {file.stem for file in files}
    marks = (".aligned", ".raw", ".filt")
    snippy = {stem for stem in calls if stem == "snps" or any(stem + m in stems for m in marks)}
    copy = re.compile(r"(\.(aligned|raw|filt|subs|consensus|annotated))+$")
    return [
        file
        for file in files
        if (stem := copy.sub("", file.stem)) not in snippy or file == calls[stem]
    ]
