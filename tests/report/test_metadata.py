import pytest
from genomes import lineages, saved
from runs import run_here

from popsketch.core.errors import UsageError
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
