from popsketch.core.trees import Tree


def random_tree(names, chance, widest=3):
    """Join two to `widest` clades at a time until one is left."""
    parent, clades = [-1] * len(names), list(range(len(names)))
    while len(clades) > 1:
        for child in chance.sample(clades, min(chance.randint(2, widest), len(clades))):
            parent[child] = len(parent)
            clades.remove(child)
        clades.append(len(parent))
        parent.append(-1)
    return Tree(names, parent, [*(chance.randint(0, 16) / 4 for _ in parent[1:]), 0.0])
