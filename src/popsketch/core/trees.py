"""A rooted tree over named samples, held in flat lists so that depth is never a limit."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Tree:
    """Nodes 0 .. len(tips) - 1 are the tips. Every node precedes its parent; the root is last."""

    tips: list[str]
    parent: list[int]  # -1 for the root
    length: list[float]  # of the branch above each node

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parent]
        for node, parent in enumerate(self.parent[:-1]):
            children[parent].append(node)
        return children

    def tip_order(self) -> list[int]:
        """The tips from left to right."""
        children, order, stack = self.children(), [], [len(self.parent) - 1]
        while stack:
            node = stack.pop()
            if node < len(self.tips):
                order.append(node)
            stack.extend(reversed(children[node]))
        return order


def prune(tree: Tree, new_name: Mapping[str, str]) -> Tree:
    """Keep the tips in `new_name`, renamed and sorted. Nodes left with one child are dissolved."""
    kept = sorted((new_name[tip], node) for node, tip in enumerate(tree.tips) if tip in new_name)
    parent = [-1] * len(kept)
    length = [tree.length[node] for _, node in kept]
    stands_for = {node: new for new, (_, node) in enumerate(kept)}
    for node, children in enumerate(tree.children()):
        left = [stands_for[child] for child in children if child in stands_for]
        if len(left) == 1:
            stands_for[node] = left[0]
            length[left[0]] += tree.length[node]
        elif left:
            stands_for[node] = len(parent)
            for child in left:
                parent[child] = len(parent)
            parent.append(-1)
            length.append(tree.length[node])
    length[-1] = 0.0
    return Tree([name for name, _ in kept], parent, length)


def midpoint_root(tree: Tree) -> Tree:
    """Root the tree halfway along its longest path from tip to tip."""
    if len(tree.tips) < 2:
        return tree
    # Neighbour joining can give negative lengths, which count as none here.
    length = [max(0.0, value) for value in tree.length]
    if not any(length[:-1]):
        length = [1.0] * len(length)
    height = [0.0] * len(length)  # the longest way down from each node
    tallest = [-1] * len(length)  # the child on that way
    longest, top = -1.0, -1
    for node, parent in enumerate(tree.parent[:-1]):
        reach = height[node] + length[node]
        if tallest[parent] >= 0 and height[parent] + reach > longest:
            longest, top = height[parent] + reach, parent
        if tallest[parent] < 0 or reach > height[parent]:
            height[parent], tallest[parent] = reach, node
    node = tallest[top]
    while height[node] > longest / 2:
        node = tallest[node]
    share = (longest / 2 - height[node]) / length[node] if length[node] else 0.0
    return root_above(tree, node, min(1.0, share) * tree.length[node])


def root_above(tree: Tree, node: int, distance: float) -> Tree:
    """Put the root on the branch above `node`, and turn round the path to the old root."""
    path = [tree.parent[node]]
    while tree.parent[path[-1]] >= 0:
        path.append(tree.parent[path[-1]])
    root = len(tree.parent)
    parent, length = [*tree.parent, -1], [*tree.length, 0.0]
    parent[node], length[node] = root, distance
    above, branch = root, tree.length[node] - distance
    for turned in path:
        parent[turned], length[turned] = above, branch
        above, branch = turned, tree.length[turned]
    on_path = set(path)
    order = [*(old for old in range(root) if old not in on_path), *reversed(path), root]
    number = {old: new for new, old in enumerate(order)} | {-1: -1}
    turned_tree = Tree(
        tree.tips, [number[parent[old]] for old in order], [length[old] for old in order]
    )
    return prune(turned_tree, {tip: tip for tip in tree.tips})
