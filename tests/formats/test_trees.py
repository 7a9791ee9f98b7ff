import io
import random
from itertools import combinations

import pytest
from Bio import Phylo
from hypothesis import assume, given
from hypothesis import strategies as st
from random_trees import random_tree

from popsketch.core.errors import InputError
from popsketch.core.trees import Tree, midpoint_root, prune
from popsketch.formats.newick import format_newick, parse_newick, read_tree
from popsketch.formats.phylogeny import is_rooted, load_phylogeny, read_phylogeny

NAMES = st.lists(
    st.text("ab01 _#|.,:;()[]'\"=<é", min_size=1, max_size=6), min_size=2, max_size=9, unique=True
)


def ancestors(tree, node):
    """Each node on the way to the root, with its distance."""
    found, distance = {}, 0.0
    while node >= 0:
        found[node] = distance
        node, distance = tree.parent[node], distance + tree.length[node]
    return found


def tip_distances(tree):
    ways = {name: ancestors(tree, node) for node, name in enumerate(tree.tips)}
    return {
        (a, b): min(ways[a][node] + ways[b][node] for node in ways[a].keys() & ways[b].keys())
        for a, b in combinations(sorted(ways), 2)
    }


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "tree.nwk").write_bytes(text.encode())
        return tmp_path / "tree.nwk"

    return file


@given(NAMES, st.integers(0, 1000))
def test_we_and_biopython_read_back_what_we_write(names, seed):
    tree = random_tree(names, random.Random(seed))
    text, expected = format_newick(tree), pytest.approx(tip_distances(tree))
    assert tip_distances(parse_newick(text)) == expected
    assume(not any(name.startswith("'") for name in names))  # Biopython drops that character
    theirs = Phylo.read(io.StringIO(text), "newick")
    tips = {tip.name: tip for tip in theirs.get_terminals()}
    pairs = combinations(sorted(tips), 2)
    assert {(a, b): theirs.distance(tips[a], tips[b]) for a, b in pairs} == expected


@given(st.text("ab1(),:;'[] ", max_size=14))
def test_any_text_gives_a_sound_tree_or_a_clear_error(text):
    try:
        tree = parse_newick(f"(x,{text}")
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert sorted(tree.tip_order()) == list(range(len(tree.tips)))


@pytest.mark.parametrize(
    "text",
    [
        "((001:1,b#2:2):3,'c d':4);",
        "\ufeff(\r\n (001 : 1, b#2 : 2e0) 95/100 : 3,\r\n c d:4):0.0",
        "((001[a [nested] comment]:1,b#2:2):3,'c d':4);[end]",
        "#NEXUS\n[a [b; tree x = (y,z);] c]begin taxa; taxlabels 'c d' [2] b#2 001; end;\n"
        "begin trees; tree 'a=b' = ((3:1,2:2):3,1:4); end;",
        "[&R] ((001[&x={1,2}]:1,'b#2':[&rate=1]2)'node (1)':3[100],\"c d\":4)root;\n",
        "#NEXUS\nbegin taxa;\ntaxlabels 001 b#2 'c d';\nend;\nbegin trees;\n"
        "tree t = [&R] ((001:1,b#2:2):3,'c d':4);\nend;\nbegin figtree;\nset a=1;\nend;",
        "#nexus\n[it's from R]\nBEGIN TREES;\nTRANSLATE\n1 001,\n2 b#2,\n3 'c d'\n;\n"
        "TREE * t [&lnP=-1] = [&R] ((1:1,2:2):3,3:4);\nEND;",
    ],
)
def test_a_tree_as_programs_write_it(file, text):
    assert read_tree(file(text)) == Tree(["001", "b#2", "c d"], [3, 3, 4, 4, -1], [1, 2, 4, 3, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (">a\nACGT", "is no tree"),
        ("((a,b),c", "ends before its brackets close"),
        ("(a,b));", "out of place"),
        ("(a,,b);", "a tip has no name"),
        ("(a:x,b);", "'x' is no branch length"),
        ("(x.y(2),b);", "single quotes"),
        ("(a,b);(a,b);", "more than one tree"),
        ("(a,b,a);", "more than one tip, such as 'a'"),
        ("#NEXUS\nbegin data;\nend;", "holds 0 trees"),
    ],
)
def test_refusals_name_the_file_and_the_cause(file, text, message):
    with pytest.raises(InputError, match=f"tree.nwk.*{message}"):
        read_tree(file(text))


@pytest.mark.parametrize(
    ("text", "rooted"),
    [
        ("(a,b,c);", False),
        ("((a,b),c);", True),
        ("[&R] (a,b,c);", True),
        ("#NEXUS\nbegin trees; tree t = [&u] ((a,b),c); end;", False),
        ("#NEXUS\nbegin trees; utree t = ((a,b),c); end;", False),
        ("#NEXUS\nbegin trees; tree t [&lnP=1] = [&W 1] [&R] (a,b,c); end;", True),
    ],
)
def test_a_rooting_flag_outranks_the_trees_shape(file, text, rooted):
    assert read_phylogeny(file(text), "abc")[1] == rooted


@given(st.integers(0, 1000), st.sampled_from(["newick", "nexus"]))
def test_we_read_what_biopython_writes(tmp_path_factory, seed, form):
    names = [f"s{at}" for at in range(2 + seed % 12)]
    text = format_newick(random_tree(names, random.Random(seed)))
    path = tmp_path_factory.mktemp("tree") / "tree"
    Phylo.write(Phylo.read(io.StringIO(text), "newick"), path, form)
    theirs = Phylo.read(path, form)
    expected = {(a, b): theirs.distance(a, b) for a, b in combinations(sorted(names), 2)}
    assert tip_distances(read_tree(path)) == pytest.approx(expected)


def test_depth_is_no_limit():
    text = "(" * 5000 + "t0:1" + "".join(f",t{at}:1):1" for at in range(1, 5001))[:-2] + ";\n"
    assert sorted(format_newick(parse_newick(text))) == sorted(text)
    assert len(midpoint_root(parse_newick(text)).tips) == 5001


@pytest.mark.parametrize("seed", range(30))
def test_pruning_and_midpoint_rooting_keep_the_distances(seed):
    chance = random.Random(seed)
    whole = random_tree(list("abcdefghijkl"), chance)
    kept = chance.sample(whole.tips, chance.randint(2, 12))
    expected = {pair: d for pair, d in tip_distances(whole).items() if set(pair) <= set(kept)}
    rooted = midpoint_root(prune(whole, {tip: tip for tip in kept}))
    assert tip_distances(rooted) == pytest.approx(expected)
    assert all(node < parent for node, parent in enumerate(rooted.parent[:-1]))
    deepest = max(max(ancestors(rooted, tip).values()) for tip in range(len(kept)))
    assert deepest == pytest.approx(max(expected.values()) / 2)


def test_a_phylogeny_takes_the_samples_names_and_reports_the_rest(file, caplog):
    tree = load_phylogeny(file("((a_1:1,other:1):1,b.fa:5);"), ["a#1", "b", "lost"])
    assert tree == Tree(["a#1", "b"], [2, 2, -1], [2, 5, 0])
    assert "lacks 1 sample(s): lost" in caplog.text


@pytest.mark.parametrize(
    ("name", "tips", "rooted"),
    [("hierbaps515", 515, False), ("ma616", 616, False), ("tb1139", 1139, True)],
)
def test_the_real_trees_are_read_as_biopython_reads_them(real_data, name, tips, rooted):
    path = real_data / name / "tree.nwk"
    tree, theirs = read_tree(path), Phylo.read(path, "newick")
    depths = {clade.name: d for clade, d in theirs.depths().items() if clade.is_terminal()}
    ours = {tip: max(ancestors(tree, node).values()) for node, tip in enumerate(tree.tips)}
    assert ours == pytest.approx(depths)
    assert (len(tree.tips), is_rooted(tree)) == (tips, rooted)
