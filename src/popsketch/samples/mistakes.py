"""What the readers have in common when they refuse a file."""

TO_FASTQ = "Turn the reads into FASTQ with 'samtools fastq', or give assemblies or variant calls."
AMINO_ACIDS_ONLY = b"EFIJLOPQZ"  # no nucleotide code is among them
XMFA = (
    "is an XMFA alignment, in blocks. Give a FASTA alignment: from Parsnp its parsnp.snps.mblocks, "
    "from BIGSdb the concatenated FASTA."
)
FROM_A_SPREADSHEET = (
    "has lines or cells that were quoted by a spreadsheet. Give the VCF as the caller wrote it."
)
