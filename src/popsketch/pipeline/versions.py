"""The version of each stage's algorithm.

Raise one whenever a change alters what that stage writes: every folder of results then runs that
stage, and those after it, again.
"""

ALGORITHMS = {
    "simulate": 1,
    "count": 1,
    "snps": 1,
    "matrix": 1,
    "survey": 1,
    "project": 1,
    "cluster": 1,
    "summary": 1,
    "evaluate": 1,
    "report": 1,
    "viewers": 1,
    "assign": 1,
    "provenance": 1,
}
