"""What the readers have in common when they refuse reads or proteins."""

NOT_READS = "popsketch needs assemblies or variant calls: assemble the reads, or call variants."
AMINO_ACIDS_ONLY = b"EFIJLOPQZ*"  # no nucleotide code is among them
