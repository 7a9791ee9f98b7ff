"""Finding the close pairs of genomes, with exact SNP distances."""
