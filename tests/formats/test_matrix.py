import gzip

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from popsketch.core.errors import InputError
from popsketch.formats.matrix import read_matrix

CLEAN = "sample,g1,g2\nb,-1.5,NA\n007,0.25,1200\n"
RTAB = "Gene\tb\t007\ndnaA\t1\t1\ngroup_7\t0\t1\ngroup_9\t1\t0\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="matrix.csv"):
        if isinstance(content, dict):
            pq.write_table(pa.table(content), tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode())
        return read_matrix(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("NA", ""),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , ").replace("NA", "#N/A"),
        CLEAN.replace("NA", "NaN").replace("1200", "1.2E+03").replace("-", "\N{MINUS SIGN}"),
        "\ufeffExpression,,\r\n,,\r\n" + CLEAN.replace("\n", ",\r\n"),
        CLEAN.replace("sample", ""),
        CLEAN.replace("sample,", ""),
        CLEAN.replace("sample", "patient"),
        '"","sample","g1","g2"\n"1","b",-1.5,NA\n"2","007",0.25,1200\n',
        "g1,g2,sample\n-1.5,NA,b\n0.25,1200,007\n",
        {"sample": ["b", "007"], "g1": [-1.5, 0.25], "g2": [None, 1200]},
        {"g1": [-1.5, 0.25], "g2": [np.nan, 1200], "__index_level_0__": ["b", "007"]},
        {"id": ["b", "007"], "g1": [-1.5, 0.25], "g2": [None, 1200], "__index_level_0__": [4, 9]},
    ],
)
def test_a_matrix_as_people_save_it(read, content):
    matrix = read(content)
    assert (matrix.samples, matrix.columns) == (["007", "b"], ["g1", "g2"])
    np.testing.assert_array_equal(matrix.values, [[0.25, 1200], [-1.5, np.nan]])


@pytest.mark.parametrize("corner", ["sample,", "gene,", ",", ""])
def test_columns_may_be_named_by_numbers(read, corner):
    matrix = read(corner + "0,10\na,1.5,TRUE\nb,2.5,FALSE\n")
    assert (matrix.columns, matrix.values.tolist()) == (["0", "10"], [[1.5, 1], [2.5, 0]])


@pytest.mark.parametrize("header", ["patient,2019,2020", "patient,2020,2019", "Lane,0,24"])
def test_a_header_of_years_or_hours(read, header):
    matrix = read(f"{header}\np1,1.5,2\n#p2,0,0\np3,2.5,3\n")
    assert (matrix.samples, matrix.columns) == (["p1", "p3"], header.split(",")[1:])


@pytest.mark.parametrize("mean", [0.2, 2, 50, 5000])
def test_counts_are_no_allele_profiles(read, mean):
    counts = np.random.default_rng(0).poisson(mean, (12, 40))
    rows = [["sample", *(f"g{at}" for at in range(40))]]
    rows += [[f"s{at:02}", *map(str, row)] for at, row in enumerate(counts)]
    np.testing.assert_array_equal(read("\n".join(map(",".join, rows))).values, counts)


def test_an_rtab_has_its_samples_in_columns(read):
    matrix = read(RTAB, "gene_presence_absence.Rtab")
    assert (matrix.samples, matrix.columns) == (["007", "b"], ["dnaA", "group_7", "group_9"])
    assert matrix.values.tolist() == [[1, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RTAB, "end the file's name in .Rtab"),
        ("Gene,Non-unique Gene name,Annotation,a\ndnaA,,x,a_1\n", "gene_presence_absence.Rtab"),
        ("a,1.5,2\nb,2.5,3\n", "line 1: holds numbers where a header should be"),
        ("g1,g2,g3\n1.5,2,3\n2.5,3,4\n", "line 2: column 'g1' starts with 1.5"),
        ("snp-dists,a,b,c\na,0,5,7\nb,5,0,2\nc,7,2,0\n", "matrix of distances"),
        (",a,b,c\na,100,,\nb,98.5,100,\nc,97,99,100\n", "matrix of distances"),
        ("id,V1,V2,V3\na,0,5,7\nb,5,0,2\nc,7,2,0\n", "matrix of distances"),
        ("a,a,0\na,b,5\nb,a,5\nb,b,0\n", "list of distances"),
        ("FILE,a,b,c,d,e\nx,1,2,3,1,1\ny,1,1,2,1,4\n", "allele profiles"),
        ("sample,a,b,c,d,e\nx,1,INF-2,3,1,1\ny,1,1,LNF,1,4\n", "allele profiles"),
        ("Name,ST,a,b,c,d,e\nx,7,1,2,3,1,1\ny,9,1,1,2,-,4\n", "allele profiles"),
        ("n,a,b,c,d,e\nx,17,92,3,41,8\ny,17,92,3,41,60\nz,55,7,29,13,60\n", "allele profiles"),
        ("sample,g1\n", "holds no numbers"),
        (CLEAN + "Total,-1.25,1200\n", "line 4: 'Total' seems to sum up"),
        (CLEAN + "b,1,2\n", "'b' is on line 2 and on line 4"),
        (CLEAN + ",1,2\n", "line 4: has no sample name"),
        (CLEAN + "c,1\n", "line 4: has 2 cell"),
        (CLEAN + "c,1,high\n", "line 4, column 'g2': 'high' is not a number"),
        (CLEAN + "c,1,1_0\n", "'1_0' is not a number"),
        (CLEAN + "c,1,-Inf\n", "line 4, column 'g2': the value is infinite"),
        (CLEAN + 'c,1,"1,200"\n', "both points and commas"),
        ("sample\tg1\na\t1,200\nb\t7\n", "'1,200' is ambiguous"),
        ("sample;g1\na;1.200\nb;7\n", "'1.200' is ambiguous"),
        ({"g1": [1.0], "g2": [2.0]}, "no column of sample names"),
        ({"sample": ["a"], "class": ["ALL"]}, "column 'class' holds string"),
        ({"sample": ["a", None], "g1": [1, 2]}, "row 2: has no sample name"),
        ("PAR1 and no more", "damaged Parquet"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"matrix.csv.*{message}"):
        read(content)


@given(
    values=arrays(
        float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(allow_infinity=False)
    ),
    form=st.sampled_from([",.", "\t.", ";,"]),
)
def test_every_number_is_read_back_exactly(tmp_path_factory, values, form):
    delimiter, mark = form
    rows = [["sample", *(f"g{at}" for at in range(values.shape[1]))]]
    for at, row in enumerate(values.tolist()):
        rows.append([f"s{at}", *(repr(value).replace(".", mark) for value in row)])
    path = tmp_path_factory.mktemp("matrix") / "matrix.txt"
    path.write_text("\n".join(map(delimiter.join, rows)))
    np.testing.assert_array_equal(read_matrix(path).values, values)


@pytest.mark.parametrize(("name", "shape"), [("golub", (38, 3051)), ("yeast", (800, 77))])
def test_the_real_matrices(real_data, name, shape):
    path = real_data / "expression" / f"{name}.tsv.gz"
    lines = sorted(gzip.decompress(path.read_bytes()).decode().splitlines()[1:])
    matrix = read_matrix(path)
    assert matrix.values.shape == shape
    assert matrix.samples == [line.split("\t")[0] for line in lines]
    np.testing.assert_array_equal(matrix.values, np.genfromtxt(lines, delimiter="\t")[:, 1:])
