from statistics import median, multimode

import numpy as np
import pytest
from genomes import lineages, saved
from runs import run_here

from popsketch.core.errors import UsageError
from popsketch.report.briefs import summary_columns
from popsketch.report.labelling import cluster_labelling, metadata_labelling
from popsketch.report.metadata import UserTables, check_columns, shown_columns

NAMES = list(lineages())


def sheet(path, **columns):
    rows = (",".join([name, *(make(name) for make in columns.values())]) for name in NAMES)
    return saved(path, "\n".join([",".join(["sample", *columns]), *rows]))


def lineage(name):
    return f"clone-{name[0]}"


def patient(name):
    return f"Secret {name.upper()}"


def test_a_reference_sheet_is_scored_but_none_of_it_goes_out(alignment, tmp_path):
    labels = sheet(tmp_path / "lab.csv", lineage=lineage, patient=patient)
    out = tmp_path / "out"
    run_here(alignment, out, report=True, reference=labels)
    assert "lineage" in (out / "metrics.tsv").read_text()
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        assert b"Secret" not in path.read_bytes() and b"clone-" not in path.read_bytes(), path


@pytest.mark.parametrize(
    ("reference", "metadata", "columns", "shown"),
    [
        ({"lineage": lineage}, None, None, ["lineage"]),
        ({"patient": patient}, None, None, []),
        ({"lineage": lineage, "patient": patient}, None, None, []),
        ({"lineage": lineage, "patient": patient}, None, ["Lineage"], ["lineage"]),
        (None, {"ward": lineage, "patient": patient}, None, ["ward", "patient"]),
        (None, {"ward": lineage, "patient": patient}, ["ward"], ["ward"]),
        ({"lineage": lineage, "patient": patient}, {"ward": lineage}, None, ["ward"]),
        ({"ward": patient, "x": patient}, {"ward": lineage}, ["ward"], ["ward"]),
    ],
)
def test_which_columns_are_shown(tmp_path, reference, metadata, columns, shown):
    tables = UserTables(
        reference and sheet(tmp_path / "r.csv", **reference),
        metadata and sheet(tmp_path / "m.csv", **metadata),
        columns,
    )
    found = shown_columns(tables, NAMES)
    assert [column.title for column in found] == shown
    assert all(column.cells[0] == "clone-a" for column in found if column.title != "patient")


def test_a_mistyped_column_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"'wart'.*Choose from ward"):
        check_columns(None, sheet(tmp_path / "m.csv", ward=lineage), ["wart"])
    with pytest.raises(UsageError, match="Give --metadata"):
        check_columns(None, None, ["ward"])


@pytest.mark.parametrize(
    ("title", "texts", "kind"),
    [
        ("MIC", "<=0.03 0.125 0.5 2 16 >16", "numbers"),
        ("weight", "-3 0,125 0,5 12", "numbers"),
        ("age", "9 10 100 unknown", "numbers"),
        ("year", "1999 2014", "dates"),
        ("when", "2013 2014-02 2014-02-11 2014-10-01T10:00:00", "dates"),
        ("when", "13/01/2014 02/03/2014 01/01/2015", "dates"),
        ("when", "01/13/2014 03/02/2014 1/1/15", "dates"),
        ("when", "20-Dec-2013 Apr-2014 03-Aug-2014", "dates"),
        ("penicillin", "S I R ND", "grades"),
        ("patient_bmi", "9 22.5", "numbers"),
        ("MLST", "9 199 1936", "classes"),
        ("serotype", "3 6A 19F", "classes"),
        ("sublineage", "4.2 4.3 4.3.1 4.10", "classes"),
        ("freezer", "007 012 120", "classes"),
    ],
)
def test_values_are_told_from_classes_and_put_in_order(title, texts, kind):
    column = metadata_labelling(title, [*reversed(texts.split()), ""], are_labels=False)
    assert (column.kind, column.labels) == (kind, texts.split())
    if kind in ("numbers", "dates"):
        lightness = [
            sum(bytes.fromhex(shade[1:])) for shade in column.colours[: len(column.values)]
        ]
        assert lightness == sorted(set(lightness), reverse=True)


def test_in_a_reference_only_whole_numbers_are_labels():
    assert metadata_labelling("truth", ["1", "2"], are_labels=True).kind == "classes"
    assert metadata_labelling("pen", ["0.5", "0.125"], are_labels=True).labels == ["0.125", "0.5"]


def test_dates_that_read_both_ways_are_not_guessed(caplog):
    assert metadata_labelling("date", ["01/02/2014", "02/01/2014"], False).kind == "classes"
    assert "day or the month first" in caplog.text


def test_briefs_agree_with_plain_statistics():
    random = np.random.default_rng(0)
    clusters = [f"P{number}" for number in random.integers(1, 30, 200)]
    cells = [str(number) if number < 9 else "" for number in random.integers(0, 12, 200)]
    names, column = sorted(set(clusters)), metadata_labelling("age", cells, False)
    found = summary_columns([cluster_labelling("level_1", "", clusters)], [column], names)
    for at, name in enumerate(names):
        own = [int(cell) for c, cell in zip(clusters, cells, strict=True) if cell and c == name]
        brief = [found[f"age_{part}"][at] for part in ("median", "min", "max")]
        assert [*map(float, filter(None, brief))] == (own and [median(own), min(own), max(own)])
        if own:
            best = min(multimode(own))
            assert found["age_commonest"][at].startswith(f"{best} ({own.count(best)}/{len(own)})")
