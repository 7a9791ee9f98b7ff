"""Input past a limit is refused in good time, under a cap on memory."""

import gzip
import json
import subprocess
import sys

import openpyxl
import pytest
from genomes import saved

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.formats.matrix import read_matrix
from popsketch.formats.newick import read_tree
from popsketch.samples.labels import read_labels
from popsketch.samples.listing import list_input
from popsketch.sources.snps.build import build_snp_shards

VCF = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta"
# The reader, the file's start, and what follows without end.
ENDLESS = [
    ("matrix", "sample,a,b\nx,1,2\ny,", "1,"),
    ("labels", "sample,a\nx,", "y"),
    ("listing", "sample,path\nx,", "y"),
    ("tree", "", "("),
    ("tree", "#NEXUS\n", "["),
    ("snps", ">a\n", "A"),
    ("snps", "2 100\na ACGT\n", "ACGT\n"),
    ("snps", "#NEXUS\n", "a\n"),
    ("snps", VCF, "\tb"),
    ("assembly", ">", "a"),
    ("assembly", "##gff-version 3\n", "a"),
    ("assembly", "LOCUS       a\n", "a"),
]
READ_THEM = """
import json, resource, sys
from pathlib import Path
from popsketch.core.errors import InputError
from popsketch.formats.assembly import AssemblyReader
from popsketch.formats.matrix import read_matrix as matrix
from popsketch.formats.newick import read_tree as tree
from popsketch.samples.labels import read_labels as labels
from popsketch.samples.listing import list_input as listing
from popsketch.sources.snps.build import build_snp_shards
snps, assembly = lambda path: build_snp_shards(path, path.parent), AssemblyReader().read
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
for reader, path in json.loads(sys.argv[1]):
    try:
        globals()[reader](Path(path))
    except InputError as error:
        print(error)
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads its peak memory from /proc")
def test_endless_files(tmp_path):
    jobs = []
    for at, (reader, start, unit) in enumerate(ENDLESS):
        megabyte = gzip.compress((unit * (2**20 // len(unit))).encode())
        path = saved(tmp_path / f"{at}.gz", gzip.compress(start.encode()) + megabyte * 4000)
        jobs.append((reader, str(path)))
    done = subprocess.run(
        [sys.executable, "-c", READ_THEM, json.dumps(jobs)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *messages, kilobytes = done.stdout.splitlines()
    assert [("the limit" in message) for message in messages] == [True] * len(jobs), messages
    assert int(kilobytes) < 1_000_000


def snps(path):
    build_snp_shards(path, path.parent)


@pytest.mark.parametrize(
    ("limit", "read", "text"),
    [
        ("MAX_SAMPLES", list_input, "".join(f"{name}.fa\n" for name in "abcde")),
        ("MAX_SAMPLES", read_labels, "sample,x\n" + "".join(f"{n},1\n" for n in "abcde")),
        ("MAX_SAMPLES", read_matrix, "sample,x\n" + "".join(f"{n},1\n" for n in "abcde")),
        ("MAX_SAMPLES", read_tree, "(a,b,c,d,e);"),
        ("MAX_SAMPLES", read_tree, "(" * 9),
        ("MAX_SAMPLES", snps, VCF + "\tb\tc\td\te\n"),
        ("MAX_SAMPLES", snps, "5 1\na A\n"),
        ("MAX_TABLE_CELLS", read_labels, "sample,x,y\na,1,2\nb,1,2\n"),
        ("MAX_TABLE_COLUMNS", read_matrix, "sample,a,b,c,d\n"),
        ("MAX_CELL_LENGTH", read_labels, "id,x\na,12345\n"),
        ("MAX_TEXT_LINES", read_labels, "id,x\n\n\n\n\na,1\n"),
        ("MAX_TEXT_LINES", snps, VCF + "\n" * 9),
        ("MAX_NAME_LENGTH", snps, ">abcde\nA\n"),
        ("MAX_VCF_SITES", snps, VCF + "\nc\t1\t.\tAAAAA\tCCCCC\t.\t.\t.\tGT\t1\n"),
    ],
    ids=range(14),
)
def test_each_limit(limit, read, text, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match=r"over 4 .*the limit"):
        read(saved(tmp_path / "in", text))


@pytest.mark.parametrize("limit", ["MAX_SAMPLES", "MAX_FOLDER_ENTRIES"])
def test_a_folders_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 4)
    for name in "abcde":
        saved(tmp_path / f"{name}.fa", "")
    with pytest.raises(InputError, match=r"over 4 .*the limit"):
        list_input(tmp_path)


def test_a_workbook_with_a_cell_far_away(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AZ1000000"] = "sample", "x"
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match="cells, the limit"):
        read_labels(tmp_path / "in.xlsx")
