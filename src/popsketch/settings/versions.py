"""The version of each stage's algorithm.

Raise one whenever a change alters what that stage writes: every folder of results then runs that
stage, and those after it, again.
"""

ALGORITHMS = {
    "simulate": 1,
    "shards": 1,  # of SNPs and matrices; k-mers have `popsketch.samples.packs.COUNTING_VERSION`
    "survey": 1,
    "project": 1,
    "cluster": 1,
    "summary": 1,
    "evaluate": 1,
    "report": 1,
    "provenance": 1,
}
