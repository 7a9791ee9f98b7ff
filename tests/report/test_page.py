"""The page as users meet it, in Chromium and in Firefox."""

import csv
import io
from xml.etree import ElementTree

import pytest
from browsers import Browser, programs
from lab import LINEAGES, NAMES, run_lab
from PIL import Image
from runs import rows_of, run_here
from selenium.webdriver import Keys

from popsketch.core.tables import original_text, read_own_table, write_table


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return run_lab(tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    if not all(programs(request.param)):
        pytest.skip(f"{request.param} and its driver are not on PATH")
    browser = Browser(request.param, tmp_path_factory.mktemp(request.param))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(browser, out):
    browser.open(out / "report.html")
    yield browser
    assert browser.run("return [window.errors, window.broken]") == [[], None]


def card_title(page):
    return page.wait_for(lambda: page.texts("#card:not([hidden]) h2"))[0]


def test_the_first_screen_answers(page):
    assert page.texts(".lead")[0].startswith("53 genomes in 3 populations")
    assert page.texts("#carried em") == ["<i>ward", "mlst", "mic", "date", "pen"]
    assert page.run("return document.querySelector('#sizes').offsetTop + 100 < innerHeight")
    name, verdict, why = page.rows("failed")[0]
    assert (name, verdict) == ("void", "mostly missing") and "no call: 1, where 0 is usual" in why
    assert page.rows("clusters")[0][3:7] == [
        "585 100%  ",
        "0.5\n0.06 to 16",
        "2018-03-01\n2016-03-01 to 2020-03-01",
        "S 60%  R 40%  ",
    ]
    page.choose("timeline-colour", "pen")
    assert page.tooltip_at("#timeline .bar")[1:] == ["S: 6"]
    assert page.run("return performance.getEntriesByType('resource')") == []


def test_a_search_has_one_meaning_at_a_time(page):
    assert page.search("P3") == sorted(LINEAGES["P3"])
    assert page.search("4") == sorted(NAMES[2::5])
    page.reach("#search-meanings a").click()
    page.wait_for(lambda: [row[0] for row in page.rows("samples")] == sorted(LINEAGES["P2"]))
    assert page.search("a01, c14, nobody, =1+1") == ["a01", "c14", "=1+1"]
    assert "Not found: nobody." in page.texts("#search-meanings")[0]
    assert page.search("failed") == ["void"]
    assert page.search("1#2") == ["5961_1#2"]
    page.search("P3")
    page.press("#samples thead", "mic")
    at = page.texts("#samples th").index("mic")
    assert [row[at] for row in page.rows("samples")] == ["0.125", "0.5", "2"]

    page.choose("agreement-column", "mlst")
    page.mouse_at("#agreement .cell:last-of-type").click().perform()
    page.wait_for(lambda: page.texts("#search-meanings b") == ["level_1=P3 & mlst=44 (3)"])


def test_the_map_rings_zooms_and_labels_truly(page):
    assert sorted(page.texts("#map .labels text")) == ["P1", "P2", "P3"]
    page.choose("map-colour", "<i>ward")
    assert page.texts("#map .labels text") == []
    assert "<u>x (11)" in page.texts("#map .key text")
    for name in ("a07", "<b>bold</b>"):
        page.drag_over("#map svg")
        assert page.each("#map .dots circle", "1") == []
        page.search(name)
        page.reach("#search-on-map").click()
        assert page.tooltip_at("#map .rings circle")[0] == name

    page.drag_over("#map .rings circle")
    assert len(page.each("#map .dots circle", "1")) < 30
    page.mouse_at("#map .rings circle").double_click().pause(0.5).perform()
    assert len(page.each("#map .dots circle", "1")) > 50
    assert not page.find("#card").is_displayed()


def test_cards_links_and_back(page, out):
    page.mouse_at("#sizes [data-cluster=P1]").click().perform()
    assert card_title(page) == "P1"
    assert page.each("#card textarea", "node.value") == ["\n".join(LINEAGES["P1"])]
    page.press("#card", "Copy names")
    page.driver.back()
    page.wait_for(lambda: not page.find("#card").is_displayed())
    page.reach("#search").send_keys(Keys.CONTROL, "v")
    page.wait_for(lambda: page.texts("#search-meanings b") == ["These names (30)"])

    for section in ("#samples-section", "#methods"):
        page.open(out / "report.html", section)
        assert 30 < page.each(section, "node.getBoundingClientRect().top")[0] < 60
    page.open(out / "report.html", "#sample=5961_1%232")
    assert card_title(page) == "5961_1#2"
    pairs = [row for row in read_own_table(out / "neighbours.tsv") if row["sample"] == "5961_1#2"]
    assert [row[:2] for row in page.rows("neighbours")] == [
        [p["neighbour"], p["snps"]] for p in pairs
    ]
    page.open(out / "report.html", "#network=T5-3")
    assert sorted(page.texts("#network .names text")) == sorted(LINEAGES["P3"])
    assert page.texts("#network .snps text") == ["4", "4"]


def test_saving(page):
    page.choose("map-colour", "pen")
    page.press("#map", "Save SVG")
    texts = {text.strip() for text in ElementTree.fromstring(page.saved("map.svg")).itertext()}
    assert {"Map", "pen", "R (12)", "S (41)"} <= texts
    page.press("#distances", "Save PNG")
    picture = Image.open(io.BytesIO(page.saved("distances.png"))).convert("RGB")
    assert picture.width == 3000 and sum(picture.getpixel((900, 900))) < 300  # within P1: dark
    page.press("#samples", "Save CSV")
    _, *rows = csv.reader(io.StringIO(page.saved("samples.csv").decode()))
    assert sorted(original_text(row[0]) for row in rows) == sorted([*NAMES, "void"])
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)


def test_print_keeps_every_row_and_column(page):
    on_screen = page.texts("#samples th")
    page.run("dispatchEvent(new Event('beforeprint'))")
    assert set(page.texts("#samples .printed th")) == set(on_screen)
    assert set(page.each("#samples .printed tbody", "node.rows.length")) == {54}


def test_a_phone_scrolls_and_shows_the_whole_menu(page):
    if page.name != "chromium":
        pytest.skip("only Chromium can be driven as a phone")
    send = page.driver.execute_cdp_cmd
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    send("Emulation.setDeviceMetricsOverride", phone)
    try:
        assert page.run("return document.documentElement.scrollWidth") == 390
        assert max(page.each("nav a", "node.getBoundingClientRect().right")) <= 390
        page.reach("#map")
        before = page.run("return scrollY")
        for kind, y in (("Start", 500), ("Move", 450), ("Move", 300), ("End", None)):
            points = [{"x": 200, "y": y}] if y else []
            send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        page.wait_for(lambda: page.run("return scrollY") > before + 100)
    finally:
        send("Emulation.clearDeviceMetricsOverride", {})


def test_a_matrix_gets_its_heatmap(browser, tmp_path):
    rows = ([f"s{at}", at % 2 * 9, at, None if at == 3 else 0.5] for at in range(11))
    write_table(tmp_path / "in.csv", ["sample", "x", "y", "z"], rows)
    run_here(tmp_path / "in.csv", tmp_path, report=True, method="average", clusters=2)
    browser.open(tmp_path / "report.html")
    sample, cell = browser.tooltip_at("#values .cells image")
    column, value = cell.split(": ")
    assert value == (rows_of(tmp_path, "in.csv")[sample.split()[0]][column] or "missing")
    assert "average-linkage" in browser.texts("#methods")[0]
