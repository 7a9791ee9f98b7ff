"""A rooted tree over named samples, held in flat lists so that depth is never a limit."""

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
