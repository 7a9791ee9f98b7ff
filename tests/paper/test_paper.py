import re
import statistics
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from genomes import lineages, saved, write_assemblies
from runs import ROOT, call, run_here

from popsketch.core.errors import InputError
from popsketch.core.tables import read_own_table
from popsketch.methods.flat.depddp import depddp
from popsketch.paper import download
from popsketch.store.vector_file import VectorFile

POPULATION = lineages((30, 20, 10), private=5)


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The public repository's layout, on loopback."""
    folder = tmp_path / "served"
    write_assemblies(folder / "isolates", POPULATION)
    rows = "".join(f"ERR1\tx\t{name}\t{name[0]}\r\n" for name in POPULATION)
    saved(
        folder / "published/isolates.2013.tsv",
        f"Accession\tStrain Name\tTaxon ID\tStrain Cluster (SC)\r\n{rows}",
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "url": f"http://127.0.0.1:{server.server_port}",
            "labels_sha256": download.labels_checksum({name: name[0] for name in POPULATION}),
            "assemblies_sha256": download.assemblies_checksum(
                list((folder / "isolates").iterdir())
            ),
        }
        server.shutdown()


def test_the_quick_paper(source, tmp_path):
    entry = {"routes": ["snps", "assemblies"], "source": source}
    mine = {
        "paper": {"seeds": 2, "download": True, "only": ["TB", "MA"], "datasets": {"MA": entry}}
    }
    files, out = (
        ["config/paper_quick.yaml", saved(tmp_path / "c.yaml", yaml.dump(mine))],
        tmp_path / "out",
    )
    arguments = ["snakemake", "paper", "--cores", 2, "-d", out, "--configfile", *files]
    call(*arguments, cwd=ROOT)
    numbers = {path.name.split("_")[1] for path in out.glob("figures/figure_*.pdf")}
    assert numbers == set("123456")
    assert {path.stem for path in out.glob("tables/*.md")} == {
        "table_1",
        "table_3",
        *(f"table_{n}_simulated" for n in "1234"),
    }
    assert all(
        re.search("MA_kmers|MA_snps_derived|TB_.*_simulated", path.name)
        for path in out.glob("figures/*")
    )
    assert "published_purity" not in read_own_table(out / "tables/table_1_simulated.tsv")[0]

    assert "derived" in read_own_table(out / "tables/table_1.tsv")[0]["data"]

    rows = read_own_table(out / "tables/table_3.tsv")
    row = next(
        row
        for row in rows
        if (row["method"], row["epsilon"], row["bandwidth"]) == ("rp-dePDDP", "0.1", "1.4")
    )
    assert (row["runs"], row["published_v_measure"]) == ("2", "0.452")
    counts = []
    for seed in (1, 2):
        run_here(tmp_path / "served/isolates", tmp_path / "run", method="rp-depddp", seed=seed)
        points = VectorFile(tmp_path / "run/projection.parquet").read(sorted(POPULATION))
        counts.append(len(set(depddp(points).labels)))
    assert float(row["clusters"]) == statistics.mean(counts)

    before, packs = (
        (out / "tables/table_3.tsv").read_bytes(),
        list(out.glob("runs/MA_kmers/shards/kmers/*")),
    )
    counted = [pack.stat().st_mtime_ns for pack in packs]
    for path in (out / "tables/table_3.md", out / "trials/MA_kmers/1.json"):
        path.unlink()
    assert "paper_trials" in call(*arguments, cwd=ROOT).stderr
    assert (out / "tables/table_3.tsv").read_bytes() == before
    assert [pack.stat().st_mtime_ns for pack in packs] == counted


def test_a_download_that_differs_is_refused(source, tmp_path):
    url, labels, folder = source["url"], tmp_path / "labels.tsv", tmp_path / "assemblies"
    with pytest.raises(InputError, match="does not match its checksum"):
        download.download_labels(url, source["assemblies_sha256"], labels)
    download.download_labels(url, source["labels_sha256"], labels)
    write_assemblies(tmp_path / "served/isolates", {"a00": POPULATION["a01"]})
    with pytest.raises(InputError, match="do not match their checksum"):
        download.download_assemblies(url, source["assemblies_sha256"], labels, folder)
    (tmp_path / "served/isolates/a00.fa").unlink()
    with pytest.raises(InputError, match=r"a00.fa: cannot be downloaded.*404"):
        download.download_assemblies(url, source["assemblies_sha256"], labels, folder)
    assert not folder.exists()


def test_a_busy_server_is_asked_again_after_longer_and_longer(source, tmp_path, monkeypatch):
    refusals, pauses, answer = [503, 429], [], SimpleHTTPRequestHandler.do_GET

    def busy_at_first(self):
        return self.send_error(refusals.pop()) if refusals else answer(self)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", busy_at_first)
    monkeypatch.setattr(download.time, "sleep", pauses.append)
    download.download_labels(source["url"], source["labels_sha256"], tmp_path / "labels.tsv")
    assert len(read_own_table(tmp_path / "labels.tsv")) == len(POPULATION)
    assert pauses == [1, 4]
