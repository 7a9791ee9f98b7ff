"""Points with known groups, for the tests of the clustering methods."""

import numpy as np


def blobs(sizes, columns, seed, apart=10):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = apart * random.standard_normal((len(sizes), columns))
    return centres[truth] + random.standard_normal((len(truth), columns)), truth


def members_of_nodes(merges):
    nodes = [frozenset([sample]) for sample in range(len(merges) + 1)]
    for left, right, _ in merges:
        nodes.append(nodes[int(left)] | nodes[int(right)])
    return nodes
