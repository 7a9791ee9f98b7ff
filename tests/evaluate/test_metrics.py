import argparse
import csv
import io
import logging

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn import metrics

from popsketch.cli import evaluate as command
from popsketch.core.errors import InputError
from popsketch.core.tables import write_table
from popsketch.evaluate.metrics import compare
from popsketch.evaluate.table import metrics_rows


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("abcd")), min_size=1, max_size=60))
@example([(0, "a")] * 3)
@example([(0, "a"), (1, "b"), (2, "c")])
@example([(0, "a"), (0, "b"), (1, "a"), (1, "b")])
def test_the_scores_are_scikit_learns_in_any_order(pairs):
    clusters, classes = zip(*pairs, strict=True)
    scores = compare(clusters, classes)
    table = metrics.cluster.contingency_matrix(classes, clusters)
    assert scores == pytest.approx(
        (
            len(pairs),
            *table.shape[::-1],
            table.max(axis=0).sum() / len(pairs),
            *metrics.homogeneity_completeness_v_measure(classes, clusters),
            metrics.adjusted_rand_score(classes, clusters),
        ),
        abs=1e-9,
    )
    assert compare(clusters[::-1], classes[::-1]) == scores


def test_a_runs_levels_are_scored_on_the_overlap(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    rows = [
        ("=a", "P1", "P1.1", "ok", 1.0),
        ("b#1", "P1", "P1.2", "ok", 0.9),
        ("c", "P2", "P2.1", "ok", 1.0),
        ("failed", None, None, "mostly missing", None),
        ("unlabelled", "P2", "P2.1", "ok", 1.0),
    ]
    header = ["sample", "level_1", "level_2", "status", "support_1"]
    write_table(tmp_path / "clusters.csv", header, rows)
    (tmp_path / "labels.tsv").write_text("id\tst\nc\t2\nextra\t2\nfailed\t1\nb_1\t1\n=a\t1\n")
    first, second = metrics_rows(tmp_path / "clusters.csv", tmp_path / "labels.tsv")
    assert first == pytest.approx(("level_1", "st", 3, 2, 2, 1, 1, 1, 1, 1))
    assert second[:6] == ("level_2", "st", 3, 3, 2, 1)
    assert "has 4 of 5 samples" in caplog.text and "left out 1 of 4 samples" in caplog.text


def test_labels_for_unclustered_samples_only_are_an_error(tmp_path):
    (tmp_path / "clusters.csv").write_text("sample,level_1,status\na,P1,ok\nb,,failed\n")
    (tmp_path / "labels.csv").write_text("sample,st\na,NA\nb,1\n")
    with pytest.raises(InputError, match="gives no label to any sample that has a cluster"):
        metrics_rows(tmp_path / "clusters.csv", tmp_path / "labels.csv")


def evaluate(capsys, *paths):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.execute(parser.parse_args(map(str, paths)))
    return list(csv.reader(io.StringIO(capsys.readouterr().out), delimiter="\t"))


def test_the_command_scores_a_peers_file(tmp_path, capsys):
    members = [(n, label) for n, row in enumerate(["xxxxxo", "xoooov", "xxvvv"]) for label in row]
    write_table(tmp_path / "peer.csv", ["Isolates", "Clusters"], enumerate(n for n, _ in members))
    write_table(tmp_path / "labels.tsv", ["sample", "shape"], enumerate(c for _, c in members))
    header, row = evaluate(capsys, tmp_path / "peer.csv", tmp_path / "labels.tsv")
    assert " ".join(header) == (
        "level reference n clusters classes purity homogeneity completeness v_measure ari"
    )
    assert row[:5] == ["Clusters", "shape", "17", "3", "3"]
    assert float(row[5]) == pytest.approx(12 / 17, abs=1e-6)


def test_fastbaps_against_the_published_labels(real_data, capsys):
    _, *rows = evaluate(capsys, real_data / "ma616/fastbaps.tsv", real_data / "ma616/labels.tsv")
    assert len(rows) == 2 * 5
    assert rows[0][:6] == ["level_1", "baps_sc", "616", "20", "16", "1"]
    assert float(rows[0][8]) == pytest.approx(0.959, abs=0.001)
