import logging

import pytest

from popsketch.core.errors import InputError
from popsketch.samples.sheet import is_sheet, list_assemblies


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(">contig\nACGT\n")


def sheet(folder, text):
    (folder / "sheet.csv").write_bytes(text.encode())
    return folder / "sheet.csv"


def test_a_folder_names_samples_after_their_files(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    files = {
        "001334": "001334.fa",
        "GCF_000026665.1_ASM2666v1": "GCF_000026665.1_ASM2666v1.fna.gz",
        "São {x} $1#2": "São {x} $1#2.FASTA",
        "b": "b.fas.zst",
        "c.fa": "c.fa.fsa",
        "d": "d.gbk",
        "e": "e.fna",
    }
    touch(tmp_path, *files.values(), "e.gff", "001334.fa.fai", "._b.fa", "notes.txt", "old.fa/x.fa")
    assert list_assemblies(tmp_path) == {name: tmp_path / file for name, file in files.items()}
    assert "ignored 5 other file(s)" in caplog.text


def test_a_link_gives_its_own_name_and_a_broken_one_is_named(tmp_path):
    touch(tmp_path, "store/contigs.fa")
    (tmp_path / "a.fa").symlink_to("store/contigs.fa")
    assert list_assemblies(tmp_path) == {"a": tmp_path / "a.fa"}
    (tmp_path / "b.fa").symlink_to("gone.fa")
    with pytest.raises(InputError, match=r"b.fa is a link to gone.fa"):
        list_assemblies(tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a.fa", "a.fasta.gz"], "a.fa and a.fasta.gz give one sample name"),
        (["a_R1.fastq.gz", "b.bam"], "needs assemblies or variant calls"),
        (["a/contigs.fa"], "Subfolders are not searched"),
        (["a\nb.fa"], "line break"),
    ],
)
def test_folders_that_are_refused(tmp_path, files, message):
    touch(tmp_path, *files)
    with pytest.raises(InputError, match=message):
        list_assemblies(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "sample,path\n007,g/007.fa\nx#2,g/x#2.fna.gz\n",
        "\ufeffSample ; PATH\r\n\r\n007 ; g/007.fa\r\n;\r\nx#2 ; g/x#2.fna.gz",
        'Batch 3, March\n\n"sample","path"\n"007","g/007.fa"\n"x#2","g/x#2.fna.gz"\n',
        "path\tsample\ng/007.fa\t007\ng/x#2.fna.gz\tx#2\n",
        "id,reads,assembly,year\n007,r.fq,g/007.fa,2001\nx#2,s.fq,g/x#2.fna.gz,2002\n",
        '"","sample","path"\n"1","007","g/007.fa"\n"2","x#2","g/x#2.fna.gz"\n',
        '"sample"\t"path"\n"1"\t"007"\t"g/007.fa"\n"2"\t"x#2"\t"g/x#2.fna.gz"\n',
        "007\tg/007.fa\nx#2\tg/x#2.fna.gz\n",
        "g/007.fa\t007\ng/x#2.fna.gz\tx#2\n",
        "g/x#2.fna.gz\ng/007.fa\n",
        "path\ng/007.fa\n{folder}/g/x#2.fna.gz\n",
    ],
)
def test_a_sheet_as_people_write_it(tmp_path, text):
    touch(tmp_path, "g/007.fa", "g/x#2.fna.gz")
    path = sheet(tmp_path, text.format(folder=tmp_path))
    assert is_sheet(path)
    assert list_assemblies(path) == {"007": tmp_path / "g/007.fa", "x#2": tmp_path / "g/x#2.fna.gz"}


def test_a_first_file_with_an_unusual_ending_is_no_title(tmp_path):
    touch(tmp_path, "a.contigs", "b.fa")
    assert list(list_assemblies(sheet(tmp_path, "a\ta.contigs\nb\tb.fa\n"))) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,path\nx,g/a.fa\nx,g/b.fa\n", r"line 2 \(g/a.fa\) and line 3 \(g/b.fa\)"),
        ("sample,path\nx,no.fa\ny,g/a.fa\nz,g\n", "(?s)line 2.*not exist.*line 4.*is a folder"),
        ("x\tg/a.f\ny\tg/b.fa\n", "line 1.*does not exist"),
        ("sample,path\nx,\n,g/a.fa\n", "(?s)line 2 has no path.*line 3 has no sample name"),
        ("x\tx_1.fq.gz\tx_2.fq.gz\n", "needs assemblies or variant calls"),
        ("sample,path\n", "lists no assemblies"),
    ],
)
def test_sheets_that_are_refused(tmp_path, text, message):
    touch(tmp_path, "g/a.fa", "g/b.fa")
    with pytest.raises(InputError, match=message):
        list_assemblies(sheet(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "sample,g1,g2\na,1,NA\n",
        "sample,g1,g2\na.fa,1,0\nb.fa,0,1\n",
        "Gene\ta.fa\tb.fa\ndnaA\t1\t1\n",
        "sample,length,contigs\na,2000,15\n",
    ],
)
def test_a_matrix_is_no_sheet(tmp_path, text):
    assert not is_sheet(sheet(tmp_path, text))
