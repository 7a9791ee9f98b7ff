"""The last lines, the figures and the page's data, without a browser."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from genomes import lineages, write_fasta
from lab import LINEAGES, run_lab
from PIL import Image
from runs import rows_of, run_here

from popsketch.core.records import STATE
from popsketch.report import page_data
from popsketch.report.findings import last_lines
from popsketch.settings.values import merge_settings
from popsketch.steps.assigning import assign


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return run_lab(tmp_path_factory.mktemp("lab"))


def data_of(out):
    text = (out / "report.html").read_text()
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


def assigned(model, population, folder):
    (folder / STATE).mkdir(parents=True)
    queries = write_fasta(folder.with_suffix(".fa"), population)
    given = {"model": str(model), "queries": str(queries), "output": str(folder)}
    assign(merge_settings([given]), folder, 1)
    return last_lines(folder)


def test_the_summary_and_the_viewers_carry_the_chosen_columns_alone(out):
    row = rows_of(out, "summary.tsv")["S1"]
    assert row["pen_commonest"] == "S (18/30); R (12/30)"
    assert [row[f"mic_{part}"] for part in ("median", "min", "max")] == ["0.5", "0.06", "16"]
    assert [row["date_min"], row["date_max"]] == ["2016-03-01", "2020-03-01"]
    viewed = rows_of(out, "viewers/microreact.csv")["a01"]
    assert [viewed[title] for title in ("strain", "mic", "_i_ward")] == ["S1", "0.5", "=2+2"]
    assert "\t'=2+2\t" in (out / "viewers/grapetree.tsv").read_text()
    assert "a03\t#d42f3b\tR\n" in (out / "viewers/itol_pen.txt").read_text()
    assert not any(b"Secret" in path.read_bytes() for path in out.rglob("*.*") if path.is_file())


def test_figures_have_their_titles_and_keys_in_both_forms(out):
    for name in ("sizes", "tree", "map", "distances", "outbreaks_5"):
        svg = ElementTree.parse(out / f"figures/{name}.svg").getroot()
        picture = Image.open(out / f"figures/{name}.png")
        assert picture.size == (2000, 2 * int(svg.get("height")))
        for swatch in svg.iterfind(".//{*}g[@class='key']/{*}rect"):
            middle = [round(2 * float(swatch.get(axis))) + 10 for axis in "xy"]
            assert "#" + bytes(picture.getpixel(middle)).hex() == swatch.get("fill")
    texts = set(ElementTree.parse(out / "figures/tree.svg").getroot().itertext())
    assert {"Neighbour-joining tree", "P3", "<i>ward", "0.125", "<b>bold</b>"} <= texts


def test_each_outbreak_cluster_has_its_minimum_spanning_tree(out):
    from scipy.sparse.csgraph import minimum_spanning_tree

    data, rows = data_of(out), rows_of(out)
    lines = (out.parent / "in.fa").read_text().split()
    bases = {name[1:]: np.array([*row]) for name, row in zip(lines[::2], lines[1::2], strict=True)}
    networks = {network["cluster"]: network for network in data["networks"]}
    assert networks.keys() == {row[f"snps_{n}"] for row in rows.values() for n in (5, 12, 25)} - {
        ""
    }
    network = networks["T5-2"]
    names = [data["names"][genome] for genome in network["genomes"]]
    assert sorted(names) == sorted(LINEAGES["P2"])
    snps = np.array([[(bases[a] != bases[b]).sum() for b in names] for a in names])
    assert network["snps"][1:] == [snps[at, to] for at, to in enumerate(network["linked"])][1:]
    assert sum(network["snps"]) == minimum_spanning_tree(snps + 1).sum() - (len(names) - 1)


def test_a_large_run_keeps_its_page_bounded_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(page_data, "MOST_SAMPLES", 20)
    monkeypatch.setattr("popsketch.report.figures.drawn.MOST_TIPS", 5)
    monkeypatch.setattr("popsketch.report.figures.drawn.MOST_ROWS", 5)
    out = run_lab(tmp_path)
    data = data_of(out)
    assert data["own"] <= 25 and "void" in data["names"][: data["own"]]
    assert [cluster["size"] for cluster in data["groupings"][0]["clusters"]] == [30, 20, 3]
    assert f"have {data['own']} of them" in (out / "report.html").read_text()
    assert "5 of 53 genomes" in (out / "figures/tree.svg").read_text()


def test_the_last_lines_of_a_run(out):
    lines = last_lines(out)
    assert lines[0] == "53 genomes in 3 populations and 3 strains."
    assert lines[1].startswith("Outbreak clusters: 3 within 5 SNPs (53 genomes), 3 within 12")
    assert lines[-1] == "1 genome failed quality control (1 mostly missing): see qc.tsv."


@pytest.mark.parametrize(
    ("population", "first"),
    [
        (lineages((1,) * 5, length=20000, apart=1200), "5 genomes, each of a different strain."),
        (lineages((1,)), "1 genome in 1 population and 1 strain."),
        (lineages((4,), private=0), "4 genomes in 1 population and 1 strain."),
    ],
)
def test_runs_with_one_population(tmp_path, population, first):
    run_here(write_fasta(tmp_path / "in.fa", population), tmp_path, report=True)
    lines = last_lines(tmp_path)
    assert lines[0] == first and "No structure" not in " ".join(lines)


def test_a_batch_says_what_is_new(tmp_path):
    population = lineages((12, 9, 7), apart=150)
    new = {name: population.pop(name) for name in [*population] if name[0] == "c" or name == "a00"}
    run_here(write_fasta(tmp_path / "in.fa", population), tmp_path / "out")
    lines = assigned(tmp_path / "out", new, tmp_path / "new")
    assert lines[:2] == [
        "8 genomes against 20 fitted: 1 in known clusters, 7 new at level 1.",
        "1 new strain: new-S1 (7 genomes).",
    ]
    assert rows_of(tmp_path / "new", "viewers/microreact.csv").keys() == new.keys()
    data = data_of(tmp_path / "new")
    assert data["fitted"][str(data["neighbours"][0][0])] == "P1.1 S1"
    lines = assigned(tmp_path / "out", {"void": "N" * 1500}, tmp_path / "void")
    assert lines[-1].startswith("1 genome failed") and data_of(tmp_path / "void")["failed"] == [0]
