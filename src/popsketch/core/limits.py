"""The stated limits. Input past one is refused before any long work starts."""

MIN_K = 11
MAX_K = 31  # two bits a base, and two more for an allele, in 64
MAX_GENOME_BASES = 50_000_000
MAX_SAMPLES = 500_000
MAX_ALIGNMENT_COLUMNS = 50_000_000
MAX_LEVELS = 10
MAX_DIMENSIONS = 200_000  # of the sign projection; epsilon 0.01 stays under it at any sample count
MAX_SQUARE_SAMPLES = 20_000  # for methods that hold a value for every pair of samples
MAX_LINE_BYTES = 500_000_000  # of an alignment or a VCF
MAX_VCF_SITES = 50_000_000
# Samples times loci, which the clustering holds at 5 bits each. Past it, loci are sampled.
MOST_CALLS = 4_000_000_000
