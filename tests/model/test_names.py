import numpy as np

from popsketch.model.fit.changes import cluster_changes, moved_rows
from popsketch.model.fit.names import Naming, name_clusters, name_groups


def renamed(levels, earlier, retired=()):
    """Levels are strings with a label for each sample; earlier names are parted by spaces."""
    samples = [f"s{at:02}" for at in range(len(levels[0]))]
    labels = [np.array(list(map(int, level))) for level in levels]
    naming = Naming(
        [dict(zip(samples, names.split(), strict=False)) for names in earlier], list(retired)
    )
    names = name_clusters(samples, labels, naming)
    columns = {
        f"level_{at + 1}": [names[at][label] for label in its] for at, its in enumerate(labels)
    }
    return names, {row[1]: row[2] for row in cluster_changes(samples, columns, naming)}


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


def test_threshold_clusters_keep_their_names_and_a_merge_is_recorded():
    samples, labels = list("abcdefghijk"), np.array([0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 3])
    before = ["T5-2", "T5-2", "T5-2", "T5-1", "T5-1", "", "T5-3", "T5-3", "", ""]
    earlier = Naming([], ["T5-6", "T12-9"], {"snps_5": dict(zip(samples, before, strict=False))})
    names = name_groups("snps_5", samples, labels, earlier)
    assert names == ["T5-2", "T5-3", "", "T5-7"]
    columns = {"snps_5": [names[label] for label in labels]}
    assert list(cluster_changes(samples, columns, earlier)) == [
        ("snps_5", "T5-1", "retired", 0, 2, "", "T5-2", 0, 2),
        ("snps_5", "T5-2", "merged", 6, 3, "T5-2 T5-1", "T5-2", 3, 0),
        ("snps_5", "T5-3", "kept", 2, 2, "T5-3", "T5-3", 0, 0),
        ("snps_5", "T5-7", "new", 2, 0, "", "", 1, 0),
    ]
    moved = {row[0]: row[2:] for row in moved_rows(samples, samples, columns, earlier)}
    assert moved == dict.fromkeys("de", ("T5-1", "T5-2")) | {"f": ("", "T5-2"), "j": ("", "T5-7")}
