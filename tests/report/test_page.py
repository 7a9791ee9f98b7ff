import pytest
from chromium import Browser, programs
from genomes import HOSTILE_NAMES, KEPT_NAMES, lineages, write_fasta
from runs import run_here

from popsketch.core.tables import write_table

NAMES = [*KEPT_NAMES, *HOSTILE_NAMES]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not all(programs()):
        pytest.skip("chromium and chromedriver are not on PATH")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.driver.quit()


def test_the_report_answers_and_keeps_names_as_text(browser, tmp_path):
    population = dict(zip(NAMES, lineages((12, 8)).values(), strict=True)) | {"void": "N" * 1500}
    write_table(
        tmp_path / "labels.csv",
        ["id", "<i>kind"],
        zip(NAMES, ["<u>x"] * 12 + ["y"] * 8, strict=True),
    )
    run_here(
        write_fasta(tmp_path / "in.fa", population),
        tmp_path,
        report=True,
        reference=tmp_path / "labels.csv",
    )
    browser.open(tmp_path / "report.html")
    assert browser.texts(".cards b") == ["20", "2", "2", "1"]
    assert browser.rows("failed")[0][:2] == ["void", "mostly missing"]
    assert browser.rows("metrics")[0][1:] == ["<i>kind", "20", "2", "2", *["1.000"] * 5]
    assert sorted(row[0] for row in browser.rows("samples")) == sorted(population)[:20]
    assert browser.driver.execute_script("return window.broken") is None
    assert browser.driver.execute_script("return performance.getEntriesByType('resource')") == []

    browser.choose("map-colour", "<i>kind")
    browser.wait_for(lambda: "<u>x" in browser.texts("#map-legend")[0])
    browser.search("1#2")
    browser.wait_for(lambda: [row[:2] for row in browser.rows("samples")] == [["5961_1#2", "P1"]])


def test_a_point_is_named_on_hover(browser, tmp_path):
    population = dict(zip(["<b>one</b>", "%{x}"], lineages((1, 1)).values(), strict=True))
    run_here(write_fasta(tmp_path / "in.fa", population), tmp_path, report=True)
    browser.open(tmp_path / "report.html")
    assert browser.tooltip_at("#map .point")[0] in population


def test_a_matrix_gets_its_heatmap(browser, tmp_path):
    rows = ([f"s{at}", at % 2 * 9, at, None if at == 3 else 0.5] for at in range(12))
    write_table(tmp_path / "in.csv", ["sample", "x", "y", "z"], rows)
    run_here(tmp_path / "in.csv", tmp_path, report=True, method="average", clusters=2)
    browser.open(tmp_path / "report.html")
    assert browser.each("#matrix .hm image", "node.getBoundingClientRect().width > 100")[0]
    assert "average-linkage" in browser.texts("#methods")[0]
