"""The workflow as a Snakemake user drives it."""

import re
import shutil

from genomes import lineages, saved, write_assemblies, write_fasta
from runs import ROOT, by_letter, call, groups, popsketch, rows_of

SNAKEFILE = ROOT / "workflow/Snakefile"
NOTHING = "Nothing to be done"


def snakemake(folder, *arguments, **options):
    done = call("snakemake", "--cores", 2, *arguments, cwd=folder, **options)
    return done.stdout + done.stderr


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "logs" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in found}


def test_targets_summary_touch_report_and_deletion(alignment, tmp_path):
    def bare(*arguments):
        return snakemake(
            tmp_path, "-s", SNAKEFILE, *arguments, "--config", "input=in.fa", "output=o"
        )

    out = tmp_path / "o"
    bare("o/clusters.csv")
    assert groups(rows_of(out)) == by_letter(lineages())
    assert not (out / "report.html").exists()
    bare()
    assert re.search(r"^o/clusters.csv\t.*\tok\tno update", bare("--summary"), re.M)
    bare("--report", "all.html")
    assert "report.html" in (tmp_path / "all.html").read_text()

    alignment.write_text(alignment.read_text() + "\n")
    before = files_in(out)
    assert "rule snps" in bare("-nc1")
    assert files_in(out) == before
    bare("--touch")
    assert NOTHING in bare("-n")

    mine = saved(out / "viewers/notes.txt", "mine")
    bare("--delete-all-output")
    assert not [*out.glob("*.[ct]sv"), *out.glob("*.html"), *out.glob("model/*")]
    assert list(mine.parent.iterdir()) == [mine]


def test_the_command_and_bare_snakemake_share_a_folder(alignment, tmp_path):
    def bare(*more):
        return snakemake(tmp_path, "-s", SNAKEFILE, "--config", "input=in.fa", "output=o", *more)

    popsketch("run", "in.fa", "-o", "o", cwd=tmp_path)
    assert NOTHING in bare()
    bare("levels=1")
    assert "level_2" not in rows_of(tmp_path / "o")["a00"]
    popsketch("run", "in.fa", "-o", "o", cwd=tmp_path)
    assert "level_2" in rows_of(tmp_path / "o")["a00"]

    assign = ["assign", "--config", "model=o", "queries=in.fa", "output=new"]
    snakemake(tmp_path, "-s", SNAKEFILE, *assign)
    assert groups(rows_of(tmp_path / "new")) == by_letter(lineages())

    before = files_in(tmp_path / "o")
    for options in (["--config", "output=o"], ["-d", "o"]):
        assert "No input is set" in snakemake(tmp_path, "-s", SNAKEFILE, *options, code=2)
    assert (tmp_path / "o/clusters.csv").stat().st_mtime_ns == before[tmp_path / "o/clusters.csv"]


def test_the_example_runs_in_its_own_folder(tmp_path):
    snakemake(tmp_path, "-s", ROOT / "Snakefile")
    assert rows_of(tmp_path / "results/example", "metrics.tsv")["level_2"]["v_measure"] == "1"
    assert "Did you mean 'seed'" in snakemake(
        tmp_path, "-s", SNAKEFILE, "--config", "sead=2", code=2
    )


def test_the_manuals_two_species(tmp_path):
    page = (ROOT / "docs/clusters.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    saved(tmp_path / "Snakefile", example.replace("path/to/popsketch", str(ROOT)))
    pneumococci, tuberculosis = lineages(), lineages((10, 8))
    write_assemblies(tmp_path / "pneumo/assemblies", pneumococci)
    write_fasta(tmp_path / "tb/full.aln", tuberculosis)
    snakemake(tmp_path)
    assert groups(rows_of(tmp_path / "results/pneumo")) == by_letter(pneumococci)
    assert groups(rows_of(tmp_path / "results/tb")) == by_letter(tuberculosis)
    assert NOTHING in snakemake(tmp_path)


def test_edited_and_damaged_results_are_set_aside_and_rebuilt(tmp_path):
    everyone, out = lineages((8, 20, 12)), tmp_path / "out"
    first = write_fasta(tmp_path / "first.fa", {n: row for n, row in everyone.items() if n < "b06"})
    stray = saved(tmp_path / "profiles/default/config.yaml", "dry-run: true").parents[2]
    popsketch("run", first, "-o", out, cwd=stray)
    names = ["viewers/microreact.csv", "clusters.csv", "model/genomes.parquet"]
    written = {name: (out / name).read_bytes() for name in names}

    def spoil():
        for name, content in written.items():
            (out / name).write_bytes(content[:-20])

    spoil()
    assert "Set aside" in popsketch("run", first, "-o", out).stderr
    for name, content in written.items():
        (kept,) = out.glob(f"set_aside/*/{name}")
        assert (kept.read_bytes(), (out / name).read_bytes()) == (content[:-20], content)

    # Names carry on from a damaged model, and through a failed run.
    spoil()
    again = ["run", write_fasta(tmp_path / "all.fa", everyone), "-o", out, "--previous", out]
    lacking = saved(tmp_path / "few.nwk", "((a00,a01),(b00,b01));")
    assert "lacks" in popsketch(*again, "--tree", lacking, "--cut-tree", code=1).stderr
    assert (out / "model/model.json").exists()
    popsketch(*again)
    assert [rows_of(out)[name]["level_1"] for name in ("a00", "b00", "c00")] == ["P1", "P2", "P3"]


def test_a_folder_of_the_first_release_runs_again_in_place(alignment, tmp_path):
    out = tmp_path / "out"
    shutil.copytree(ROOT / "tests/model/version_1/alignment/model", out / "model")
    saved(out / ".popsketch/files/cluster.json", '["clusters.csv", "model/model.json"]')
    for name in ("clusters.csv", "shards/snps.parquet", "shards/survey.json"):
        saved(out / name, "old")
    popsketch("run", alignment, "-o", out, "--previous", out)
    assert groups(rows_of(out)) == by_letter(lineages())
    assert [path.read_text() for path in out.glob("set_aside/*/clusters.csv")] == ["old"]
