import os
import resource
import signal
import subprocess
import time

import pytest
from genomes import lineages, saved, write_fasta
from runs import command, popsketch, results, rows_of, run_here

from popsketch.cli.main import main
from popsketch.core.errors import PopsketchError
from popsketch.core.locks import RunLock


def errors(done):
    return done.stderr[done.stderr.index("Error:") :]


def heed_interrupts():
    """A shell's background job, as CI may be, passes on that they are to be ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_run_stopped_at_any_stage_resumes(assemblies, tmp_path):
    out, stops = tmp_path / "out", [signal.SIGKILL, signal.SIGINT]
    for at, rule in enumerate(["count", "survey", "project", "cluster", "report"]):
        child = subprocess.Popen(
            command("popsketch", "run", assemblies, "-o", out),
            stderr=subprocess.PIPE,
            preexec_fn=heed_interrupts,
        )
        while not list(out.glob(f".popsketch/events/{rule}*")):
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.01)
        child.send_signal(stops[at % 2])
        assert b"Traceback" not in child.communicate(timeout=60)[1]
        assert child.returncode in (-signal.SIGKILL, 130)
    popsketch("run", assemblies, "-o", out)
    run_here(assemblies, tmp_path / "calm")
    assert results(out) == results(tmp_path / "calm")
    assert not list(out.rglob("*partial*"))


def test_a_second_live_run_is_refused(alignment, tmp_path):
    lock = RunLock(tmp_path / "out")
    assert (
        "another popsketch run"
        in popsketch("run", alignment, "-o", tmp_path / "out", code=1).stderr
    )
    lock.release()


def test_a_live_run_on_another_host_is_refused_where_locks_do_not_reach(tmp_path):
    claim = saved(tmp_path / ".popsketch/run.lock", "elsewhere")
    with pytest.raises(PopsketchError, match="using this folder, on elsewhere"):
        RunLock(tmp_path)
    os.utime(claim, (time.time() - 61,) * 2)
    RunLock(tmp_path).release()


def test_bad_input_gets_one_message_and_spares_earlier_results(alignment, tmp_path):
    out = tmp_path / "out"
    popsketch("run", alignment, "-o", out)
    before = results(out)
    bad = saved(tmp_path / "bad.fa", alignment.read_text()[:-9])
    (message,) = errors(popsketch("run", bad, "-o", out, code=1)).splitlines()
    assert "bad.fa: record 27 (c05)" in message
    strangers = saved(tmp_path / "labels.csv", "id,kind\nx,1\ny,2\n")
    failed = popsketch("run", alignment, "-o", out, "--seed", 2, "--reference", strangers, code=1)
    assert "labels.csv" in errors(failed) and "a00" in errors(failed)
    assert results(out) == before
    assert "seed: 1" in (out / "config.yaml").read_text()


@pytest.mark.parametrize("kind", ["alignment", "assemblies"])
def test_excluding_a_stranger_is_bad_usage(kind, request, tmp_path):
    config = saved(tmp_path / "mine.yaml", "exclude: [a00, z99]")
    options = ["-o", tmp_path / "out", "--configfile", config]
    failed = popsketch("run", request.getfixturevalue(kind), *options, code=2)
    assert "no sample named z99," in errors(failed)


def test_a_damaged_shard_is_an_error_and_is_then_rebuilt(assemblies, tmp_path):
    out = tmp_path / "out"
    popsketch("run", assemblies, "-o", out)
    (pack,) = out.glob("shards/kmers/*")
    content = bytearray(pack.read_bytes())
    content[200] ^= 1
    pack.write_bytes(content)
    assert "is damaged" in errors(popsketch("run", assemblies, "-o", out, "--seed", 2, code=1))
    popsketch("run", assemblies, "-o", out, "--seed", 2)
    run_here(assemblies, tmp_path / "calm", seed=2)
    assert results(out) == results(tmp_path / "calm")


def test_no_room_is_an_error_and_leaves_no_part_of_a_file(alignment, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    failed = popsketch("run", alignment, "-o", tmp_path / "out", code=1, preexec_fn=limit)
    assert "disk is full" in errors(failed)
    assert not [*tmp_path.rglob("*partial*"), *tmp_path.rglob("clusters.csv")]


@pytest.mark.parametrize("name", ["config.yaml", "model/model.json", "logs/cluster.log"])
def test_someone_elses_file_is_never_replaced(name, alignment, tmp_path):
    theirs = saved(tmp_path / "out" / name, "mine")
    assert name in errors(popsketch("run", alignment, "-o", tmp_path / "out", code=2))
    assert theirs.read_text() == "mine"


def test_an_input_that_changes_after_it_is_read_stops_the_run(tmp_path):
    path, out = write_fasta(tmp_path / "in.fa", lineages()), tmp_path / "out"
    popsketch("run", path, "-o", out)
    before = (out / "clusters.csv").read_bytes()
    child = subprocess.Popen(
        command("popsketch", "run", path, "-o", out, "--seed", 2), stderr=subprocess.PIPE, text=True
    )
    while "Projecting" not in child.stderr.readline():
        assert child.poll() is None
    write_fasta(path, lineages((9, 9)))
    assert "in.fa: changed during the run" in child.communicate(timeout=120)[1]
    assert child.returncode == 1 and (out / "clusters.csv").read_bytes() == before
    popsketch("run", path, "-o", out, "--seed", 2)
    assert len(rows_of(out)) == 18


def test_an_input_is_never_written_to(assemblies):
    before = sorted(assemblies.iterdir())
    assert main(["run", str(assemblies), "-o", str(assemblies)]) == 2
    assert sorted(assemblies.iterdir()) == before
