import bz2
import csv
import datetime
import gzip
import io
import lzma

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popsketch.core.errors import InputError
from popsketch.samples.delimited import is_missing
from popsketch.samples.labels import read_labels

CLEAN = "sample,lineage,mlst\n001334,L1,585\n1e5,L1,NA\nNA,L2,\n5961_1#2,L2,62\nSão_Tomé,3.10,62\n"
EXPECTED = {
    "lineage": {"001334": "L1", "1e5": "L1", "NA": "L2", "5961_1#2": "L2", "São_Tomé": "3.10"},
    "mlst": {"001334": "585", "5961_1#2": "62", "São_Tomé": "62"},
}
LINES = CLEAN.splitlines()
SAVED = {
    "clean": CLEAN,
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "r's write.table": "".join('"' + line.replace(",", '" "') + '"\n' for line in LINES),
    "a comment": CLEAN + "# checked, twice, by hand, in May\n",
    "other marks for no label": CLEAN.replace("L1,NA", "L1,-").replace("L2,\n", "L2,#REF!\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf and bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in LINES),
    "spaces": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "title": "Table S1\n\n" + CLEAN,
    "padded title": "Table S1,,\n,,\n" + CLEAN,
    "title with commas": "Isolates from Boston, Chelsea, and Lynn\n" + CLEAN,
    "header case": CLEAN.replace("sample", "Sample ID"),
    "unknown heading": CLEAN.replace("sample", "accession"),
    "no heading": CLEAN.replace("sample", ""),
    "r's short header": CLEAN.replace("sample,", ""),
    "another order": "\n".join([LINES[0], *reversed(LINES[1:])]),
    "names last": "\n".join(",".join(line.split(",", 1)[::-1]) for line in LINES),
    "joined files": "\n".join([*LINES[:3], LINES[0], *LINES[3:]]),
}


@pytest.fixture
def read(tmp_path):
    def read(content, samples=()):
        path = tmp_path / "labels.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(path, samples)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(read, form):
    assert read(SAVED[form]) == read(SAVED[form], EXPECTED["lineage"]) == EXPECTED


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_under_a_plain_name(read, module):
    assert read(module.compress(CLEAN.encode())) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Isolates,Level 1,Level 2\n7,1,1\n8,1,23_38\n",
        '"Isolate","level 1","level 2"\n"7",1,1\n"8",1,"23_38"\n',
        '"","Isolate","level 1","level 2"\n"1","7",1,1\n"2","8",1,"23_38"\n',
        '"Isolate"\t"level 1"\t"level 2"\n"1"\t"7"\t1\t1\n"2"\t"8"\t1\t"23_38"\n',
        "Taxon,Cluster,Subcluster\n7,1,1\n8,1,23_38\n",
        ",accession,one,two\n0,7,1,1\n1,8,1,23_38\n",
    ],
    ids=["fastbaps", "rhierbaps", "write.csv", "write.table", "poppunk", "pandas"],
)
def test_the_peers_files(read, text):
    assert list(read(text).values()) == [{"7": "1", "8": "1"}, {"7": "1", "8": "23_38"}]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_workbook_gives_its_cells_as_they_are_shown(read):
    rows = [["Table S1"], ["id", 2019, "day"], ["007", 5, datetime.date(2020, 1, 2)], [8, 0.5]]
    notes = [["column", "meaning"], ["id", "the isolate"]]
    expected = {"2019": {"007": "5", "8": "0.5"}, "day": {"007": "2020-01-02"}}
    assert read(workbook(notes=notes, data=rows), ["007", "8"]) == expected
    with pytest.raises(InputError, match="worksheet could be any of 'one', 'two'"):
        read(workbook(one=rows, two=rows), ["007", "8"])


@pytest.mark.parametrize(
    "text",
    [
        "Assembly Accession,Strain,x\nS1,k,A\nS2,l,B\n",
        "Run,Sample Name,x\nS1,k,A\nS2,l,B\n",
        "Country,Lane,x\nUK,S1,A\nUK,S2,B\n",
        "Lane,file,x\nS1,S1.fa,A\nS2,S2.fa,B\n",
        "Lane,2019,2020,x\nS1,1,2,A\nS2,3,4,B\n",
        "Lane,MDR,x\nS1,MDR,A\nS2,no,B\n",
        'sample,note,x\nS1,"two\nlines",A\nS2,,B\n',
    ],
)
def test_the_names_are_in_the_column_that_matches_the_samples(read, text):
    assert read(text, ["S1", "S2"])["x"] == {"S1": "A", "S2": "B"}


def test_two_columns_that_match_are_named(read):
    with pytest.raises(InputError, match="any of column 'donor', column 'recipient'"):
        read("donor,recipient,x\nS1,S2,A\nS2,S1,B\n", ["S1", "S2"])


def test_accents_are_composed_and_a_minus_beside_a_plus_is_a_label(read):
    found = read("sample,city,pvl\na,S\u00e3o,+\nb,Sa\u0303o,-\n")
    assert found == {"city": {"a": "S\u00e3o", "b": "S\u00e3o"}, "pvl": {"a": "+", "b": "-"}}


def test_a_column_headed_strain_may_hold_labels(read):
    assert read("run,strain\na,K12\nb,K12\n") == {"strain": {"a": "K12", "b": "K12"}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("sample,lineage\n", "no rows below"),
        ("<!DOCTYPE html>\n<p>a, b</p>", "web page"),
        ("sample\na\n", "only one column"),
        ('sample,x\na,"\nb,1\nc,"\nd,2\n', "line 2: a quote is never closed"),
        ('sample,x,y\na,1,"5 inch\nb,"2,3\nd,2,3\n', "line 2: a quote is never closed"),
        ("a,1\nb,1\n", "line 1: holds labels where a header should be"),
        ("sample,x\na,1\nb,1\na,2\n", "'a' is on lines 2 and 4"),
        ("sample,x,x\na,1,2\n", "2 columns are named 'x'"),
        ("sample,x\na,1\nb,1,2\nc,1\n", "line 3: has 3 cells"),
        ('sample,x\na,1\nb,"1\nc,2\n', "line 3: a quote is never closed"),
        ("sample,x\na,NA\n", "holds no labels"),
        (CLEAN.encode("utf-16-le"), "not text"),
        (b"PK\x03\x04\x14\x00\x06\x00", "Excel workbook"),
        (gzip.compress(CLEAN.encode())[:-20], "truncated"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"labels.csv.*{message}"):
        read(content)


CELLS = st.text("ab01 ,;\t\"'|=é", min_size=1, max_size=6).filter(lambda c: c == c.strip())


@given(
    rows=st.dictionaries(CELLS, st.tuples(CELLS, CELLS), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter, quoting):
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    with open(path, "w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter, quoting=quoting)
        writer.writerows([("sample", "x", "y"), *((name, *row) for name, row in rows.items())])
    columns = {"x": 0, "y": 1}
    assert read_labels(path) == {
        c: {n: row[at] for n, row in rows.items()} for c, at in columns.items()
    }


@given(st.lists(st.sampled_from([*'ab1,;\t\n" ', "sample", "NA"]), max_size=30).map("".join))
def test_any_text_gives_labels_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    path.write_text(text)
    try:
        columns = read_labels(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        labels = [label for column in columns.values() for label in column.values()]
        assert labels and not any(map(is_missing, labels))


def test_the_real_tables(real_data):
    paths = sorted(real_data.glob("*/*.tsv"))
    assert paths
    for path in paths:
        with open(path) as stream:
            rows = list(csv.DictReader(stream, delimiter="\t"))
        assert read_labels(path) == {
            column: {row["sample"]: row[column] for row in rows if row[column] not in ("", "NA")}
            for column in rows[0]
            if column != "sample"
        }


def test_a_column_that_names_some_of_the_same_samples_is_no_rival(tmp_path):
    path = tmp_path / "isolates.csv"
    path.write_text("Strain Name,Taxon ID,year\na,a,2001\nb,b,2004\nCH9,c,2007\n")
    assert read_labels(path, "abc")["year"] == {"a": "2001", "b": "2004", "c": "2007"}
