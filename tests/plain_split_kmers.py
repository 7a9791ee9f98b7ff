"""Split k-mers, by strings and dictionaries."""

from collections import defaultdict

from genomes import reverse_complement


def bases_by_site(contigs, k):
    """(left flank, right flank) -> the middle bases seen."""
    flank, found = (k - 1) // 2, defaultdict(set)
    for kmer in (contig[at : at + k] for contig in contigs for at in range(len(contig) - k + 1)):
        for word in {kmer[: 2 * flank + 1], kmer[-2 * flank - 1 :]}:
            strands = ((s[:flank], s[-flank:], s[flank]) for s in (word, reverse_complement(word)))
            left, right, base = min(strands, key=lambda s: ((s[0] + s[1])[::-1], s[2]))
            found[left, right].add(base)
    return found


def calls_of(contigs, k):
    return {
        site: min(bases) for site, bases in bases_by_site(contigs, k).items() if len(bases) == 1
    }


def compared(one, other):
    """The SNPs and the sites compared, from two genomes' calls."""
    shared = one.keys() & other.keys()
    return sum(one[site] != other[site] for site in shared), len(shared)
