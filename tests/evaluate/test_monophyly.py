import random
from itertools import combinations

import pytest
from random_trees import random_tree

from popsketch.evaluate.monophyly import Clades, monophyly


def plain_monophyly(tree, rooted, members):
    """No branch of the tree contradicts the set."""
    below = [{tip} for tip in tree.tips] + [set() for _ in tree.parent[len(tree.tips) :]]
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    return not any(
        clade & members
        and clade - members
        and members - clade
        and (rooted or set(tree.tips) - clade - members)
        for clade in below
    )


@pytest.mark.parametrize("rooted", [True, False])
@pytest.mark.parametrize("widest", [2, 4])
def test_every_set_of_tips_agrees_with_the_plain_test(rooted, widest):
    for seed in range(25):
        tree = random_tree(list("abcdefg"), random.Random(seed), widest)
        clades = Clades(tree, rooted)
        for members in (m for size in range(1, 8) for m in combinations(tree.tips, size)):
            assert clades.holds(members) == plain_monophyly(tree, rooted, set(members)), members


@pytest.mark.parametrize(
    ("text", "across_the_root"),
    [
        ("(a,(b,((c,d),(e,(f,x)))));", False),
        ("(a,x,(b,((c,d),(e,f))));", True),
        ("(a,(c,d),(b,(e,(f,x))));", False),
    ],
)
def test_a_users_tree(tmp_path, text, across_the_root):
    (tmp_path / "tree.nwk").write_text(text)
    clusters = {"P1": ["a", "b"], "P2": ["c", "d"], "P3": ["e", "f", "absent"], "P4": ["lost"]}
    expected = {"P1": across_the_root, "P2": True, "P3": True, "P4": None}
    assert monophyly(tmp_path / "tree.nwk", clusters) == expected
