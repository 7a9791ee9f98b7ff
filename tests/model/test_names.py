import numpy as np

from popsketch.model.fit.changes import change_rows
from popsketch.model.fit.names import Naming, name_clusters


def renamed(levels, earlier, retired=()):
    """Levels are strings with a label for each sample; earlier names are parted by spaces."""
    samples = [f"s{at:02}" for at in range(len(levels[0]))]
    labels = [np.array(list(map(int, level))) for level in levels]
    naming = Naming(
        [dict(zip(samples, names.split(), strict=False)) for names in earlier], list(retired)
    )
    names = name_clusters(samples, labels, naming)
    return names, {row[1]: row[2] for row in change_rows(samples, labels, names, naming)}


def test_names_go_by_falling_size_then_first_sample():
    assert renamed(["0111122", "0122233"], [])[0] == [
        ["P3", "P1", "P2"],
        ["P3.1", "P1.2", "P1.1", "P2.1"],
    ]


def test_a_cluster_keeps_its_name_when_another_outgrows_it():
    names, changes = renamed(["00011111122"], ["P1 P1 P1 P2 P2"])
    assert names == [["P1", "P2", "P3"]]
    assert changes == {"P1": "kept", "P2": "kept", "P3": "new"}


def test_the_larger_part_of_a_split_keeps_the_name_and_no_retired_name_returns():
    names, changes = renamed(["0111"], ["P1 P1 P1 P1"], retired=["P2", "P7"])
    assert names == [["P8", "P1"]]
    assert changes == {"P1": "split", "P8": "split"}


def test_a_merge_retires_the_smaller_name_and_renames_its_children():
    names, changes = renamed(["00000", "00111"], ["P1 P1 P2 P2 P2", "P1.1 P1.1 P2.1 P2.1 P2.1"])
    assert names == [["P2"], ["P2.2", "P2.1"]]
    assert changes == {
        "P1": "retired",
        "P2": "merged",
        "P1.1": "retired",
        "P2.1": "kept",
        "P2.2": "renamed",
    }
