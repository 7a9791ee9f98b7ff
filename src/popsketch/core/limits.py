"""The stated limits. Input past one is refused before any long work starts."""

MIN_K = 11
MAX_K = 31  # two bits a base, and two more for an allele, in 64
MAX_GENOME_BASES = 50_000_000
MAX_ANNOTATED_BYTES = 200_000_000  # of a GenBank, EMBL or GFF3 file
MAX_SAMPLES = 2_000_000
MAX_ALIGNMENT_COLUMNS = 50_000_000
MAX_LEVELS = 10
MAX_DIMENSIONS = 200_000  # of the sign projection; epsilon 0.01 stays under it at any sample count
MAX_SQUARE_SAMPLES = 20_000  # for methods that hold a value for every pair of samples
MAX_LINE_BYTES = 100_000_000  # of an alignment or a VCF
MAX_HELD_ALIGNMENT_BYTES = 1_000_000_000  # of the formats that cannot be streamed
MAX_VCF_SITES = 50_000_000
MAX_VCF_ALLELES = 1_000  # of one record
MAX_SUBSTITUTION_BASES = 10_000  # of a VCF allele that is split into SNPs
MAX_READ_BASES = 20_000_000  # of one read
MAX_NAME_LENGTH = 1_000
MAX_FOLDER_ENTRIES = 5_000_000  # with those of its subfolders
MAX_TEXT_LINES = 5_000_000  # of a table, a tree or a VCF's header
MAX_TEXT_LINE = 100_000_000  # characters
MAX_TEXT_CHARACTERS = 200_000_000  # of a tree
MAX_TABLE_CHARACTERS = 500_000_000  # of a sheet or a label table
MAX_TABLE_CELLS = 50_000_000  # of a sheet or a label table
MAX_WORKBOOK_CELLS = 10_000_000
MAX_CELL_LENGTH = 131_072  # the csv module's own
MAX_TABLE_COLUMNS = 1_000_000
MAX_COMMENT_DEPTH = 10  # of comments inside comments, in a tree
MAX_WORKBOOK_BYTES = 200_000_000  # unpacked
MAX_MATRIX_BYTES = 2_000_000_000  # as text
MAX_MATRIX_VALUES = 1_000_000_000  # in Parquet
# Samples times loci, which the clustering holds at 5 bits each. Past it, loci are sampled.
MOST_CALLS = 4_000_000_000
