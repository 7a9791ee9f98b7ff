"""The kinds of input, and what code outside `sources/` may know of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InputKind:
    name: str  # as fit.json and model.json store it
    described: str
    rule: str  # the one that reads it into shards
    unit: str  # of a distance between two samples
    has_alleles: bool = True  # so rp-baps can model it
    is_table: bool = False  # its columns are the user's, not sites of a genome
    settings: tuple[str, ...] = ()  # that no other kind uses


ASSEMBLIES = InputKind("assemblies", "assemblies", "count", "SNPs", settings=("k",))
ALIGNMENT = InputKind("alignment", "an alignment", "snps", "SNPs")
VCF = InputKind("vcf", "a VCF or BCF", "snps", "SNPs", settings=("missing_as_reference",))
MATRIX = InputKind("matrix", "a matrix", "matrix", "Euclidean", has_alleles=False, is_table=True)
# A matrix of 0 and 1 alone, which is known only once it has been read.
PRESENCE = InputKind("presence", "a matrix", "matrix", "columns", is_table=True)

KINDS = {kind.name: kind for kind in (ASSEMBLIES, ALIGNMENT, VCF, MATRIX, PRESENCE)}
