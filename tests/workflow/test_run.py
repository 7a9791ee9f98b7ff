import os
import re
import shutil
import subprocess
import sys

import pytest
from Bio import Phylo
from genomes import HOSTILE_NAMES, KEPT_NAMES, lineages, saved, write_assemblies, write_fasta
from runs import ROOT, by_letter, call, groups, jobs_run, popsketch, results, rows_of

from popsketch.cli.main import main
from popsketch.core.files import read_json
from popsketch.core.tables import write_table


def test_odd_paths_and_names_come_through(tmp_path):
    folder = tmp_path / "it's a {b} #c $HOME é"
    names = [*KEPT_NAMES, *HOSTILE_NAMES]
    population = dict(zip(names, lineages((12, 8)).values(), strict=True))
    (folder / "link {x}.fa").parent.mkdir()
    (folder / "link {x}.fa").symlink_to(write_fasta(tmp_path / "real.fa", population))
    write_table(
        folder / "{labels}.csv", ["id", "kind"], zip(names, "a" * 12 + "b" * 8, strict=True)
    )
    popsketch("run", "link {x}.fa", "-o", "out {y}", "--reference", "{labels}.csv", cwd=folder)
    out = folder / "out {y}"
    assert groups(rows_of(out)) == sorted([sorted(names[:12]), sorted(names[12:])])
    assert "\n'=1+1,P" in (out / "clusters.csv").read_text()
    assert {
        tip.name for tip in Phylo.read(out / "dendrogram.nwk", "newick").get_terminals()
    } == set(names)
    assert rows_of(out, "metrics.tsv")["level_1"]["v_measure"] == "1"
    printed = popsketch("evaluate", out / "clusters.csv", folder / "{labels}.csv").stdout
    assert printed == (out / "metrics.tsv").read_text()
    assert (
        read_json(out / "provenance.json")["inputs"][0]["bytes"]
        == (tmp_path / "real.fa").stat().st_size
    )


@pytest.mark.parametrize(
    ("write", "method"), [(write_fasta, "rp-depddp"), (write_assemblies, "rp-baps")]
)
def test_results_ignore_order_shards_batches_and_cores(write, method, tmp_path):
    population = lineages((70, 50, 20), private=6)
    one, other = (
        write(tmp_path / "one", population),
        write(tmp_path / "other", dict(reversed(population.items()))),
    )
    popsketch("run", one, "-o", tmp_path / "a", "--method", method, "--cores", 1, "--shards", 1)
    popsketch("run", other, "-o", tmp_path / "b", "--method", method, "--cores", 2, "--shards", 3)
    assert results(tmp_path / "a") == results(tmp_path / "b")


def test_a_change_reruns_what_depends_on_it_and_no_more(assemblies, tmp_path):
    out, ends = tmp_path / "out", ["evaluate", "provenance", "report"]
    clustered = ["cluster", "publish", *ends, "summary"]
    projected = [*clustered, "project", "sum"]

    def rerun(*options):
        popsketch("run", assemblies, "-o", out, *options)
        return jobs_run(out)

    assert set(rerun()) >= {*projected, "count", "call", "survey"}
    for path in assemblies.iterdir():
        path.chmod(0o600)
    assert rerun() == []
    assert rerun("--seed", 2) == sorted(projected)
    mine = saved(out / "model/notes.txt", "mine")
    options = ["--seed", 2, "--method", "ward", "--clusters", 3]
    assert set(clustered) <= set(rerun(*options)) <= {*projected, "survey"}
    assert list(mine.parent.iterdir()) == [mine]
    labels = saved(tmp_path / "labels.csv", "id,kind\na00,x\nb00,y\n")
    assert rerun(*options, "--reference", labels) == sorted(
        [*ends, "match_names", "publish", "summary"]
    )

    write_assemblies(assemblies, {"new": lineages()["a00"]})
    rerun(*options)
    assert "of 1 genomes" in max(out.glob("logs/count*"), key=os.path.getmtime).read_text()
    before = (assemblies / "new.fa").stat()
    write_assemblies(assemblies, {"new": lineages()["c00"]})
    os.utime(assemblies / "new.fa", ns=(before.st_atime_ns, before.st_mtime_ns))
    rerun(*options)
    assert rows_of(out)["new"]["level_1"] == rows_of(out)["c00"]["level_1"]


def test_previous_names_carry_on_even_in_the_same_folder(tmp_path):
    everyone, out = lineages((8, 20, 12)), tmp_path / "out"
    first = {name: row for name, row in everyone.items() if name < "b06"}
    popsketch("run", write_fasta(tmp_path / "first.fa", first), "-o", out)
    again = ["run", write_fasta(tmp_path / "all.fa", everyone), "-o", out, "--previous", out]
    for _ in range(2):
        popsketch(*again)
        assert [rows_of(out)[name]["level_2"] for name in ("a00", "b00", "c00")] == [
            "P1.1",
            "P2.1",
            "P3.1",
        ]
        assert "1\tP3\tnew\t12\t0" in (out / "changes.tsv").read_text()
    assert jobs_run(out) == []


def test_a_dry_run_writes_no_result(alignment, tmp_path):
    assert "cluster" in popsketch("run", alignment, "-o", tmp_path / "out", "--", "-nc1").stdout
    assert [path.name for path in (tmp_path / "out").iterdir()] == [".snakemake"]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--method", "baps"], 2, "method must be one of"),
        (["--method", "rp-kmeans"], 2, "needs the number of clusters"),
        (["--clusters", "3"], 2, "rp-baps does not use clusters"),
        (["--levels", "11"], 2, "at most 10"),
        (["--cores", "0"], 2, "--cores must be"),
        (["--epsilon", "0.0001"], 2, "limit is 200,000"),
        (["--reference", "absent.csv"], 1, "absent.csv: cannot be read"),
        (["--previous", "."], 1, "holds no model"),
        (["--", "--config", "seed=2"], 2, "--configfile"),
    ],
)
def test_bad_arguments_stop_before_anything_is_written(
    options, code, message, alignment, tmp_path, capsys
):
    assert main(["run", str(alignment), "-o", str(tmp_path / "out"), *options]) == code
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_file_is_no_folder_for_results(alignment, tmp_path, capsys):
    theirs = saved(tmp_path / "clusters.csv", "mine")
    assert main(["run", str(alignment), "-o", str(theirs)]) == 2
    assert "is a file. Give a folder" in capsys.readouterr().err


def test_a_batchs_folder_is_no_folder_for_a_run(alignment, tmp_path, capsys):
    saved(tmp_path / "out/batch.json", "{}")
    assert main(["run", str(alignment), "-o", str(tmp_path / "out")]) == 2
    assert "results of popsketch assign" in capsys.readouterr().err


def test_many_inputs_are_pointed_to_a_folder(assemblies, tmp_path):
    failed = popsketch("run", *assemblies.iterdir(), "-o", tmp_path / "out", code=2)
    assert "give their folder or a sample sheet" in failed.stderr


def test_slurm_without_its_plugin_says_what_to_install(alignment, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "snakemake_executor_plugin_slurm", None)
    assert main(["run", str(alignment), "-o", str(tmp_path / "out"), "--profile", "slurm"]) == 2
    assert "pip install snakemake-executor-plugin-slurm" in capsys.readouterr().err


@pytest.mark.parametrize("mode", [[], ["--dry-run"]])
def test_an_option_that_snakemake_refuses_is_bad_usage(mode, alignment, tmp_path):
    options = ["-o", tmp_path / "out", "--", "--no-such-option", *mode]
    assert "refuses its options" in popsketch("run", alignment, *options, code=2).stderr


def test_a_wheel_runs_read_only_on_a_cold_cache_and_sees_a_new_algorithm(alignment, tmp_path):
    call("build", "--outdir", tmp_path, ROOT)
    site, out = tmp_path / "site", tmp_path / "out"
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    env = {
        "PYTHONPATH": str(site),
        "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    installed = sorted(site.rglob("*"))
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    popsketch("run", alignment, "-o", out, "--shards", 4, "--cores", 4, env=env, cwd=tmp_path)
    subprocess.run(["chmod", "-R", "u+w", site], check=True)
    assert list((tmp_path / "cache").rglob("*-*"))
    assert groups(rows_of(out)) == by_letter(lineages())
    assert sorted(site.rglob("*")) == installed

    cached = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*-*")}
    rule = site / "popsketch/bundle/workflow/rules/cluster.smk"
    rule.write_text(re.sub(r"version=\d+", "version=0", rule.read_text()))
    popsketch("run", alignment, "-o", out, "--shards", 4, env=env, cwd=tmp_path)
    assert jobs_run(out) == ["cluster", "evaluate", "provenance", "publish", "report", "summary"]
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*-*")} == cached
