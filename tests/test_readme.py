import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from runs import ROOT, rows_of

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def test_the_readmes_commands_run(tmp_path):
    """`make` builds the environment that this test runs in, so its commands are only planned."""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    for line in lines:
        if line.startswith("popsketch"):
            subprocess.run(line, shell=True, check=True, cwd=tmp_path, env=env)
        elif line.startswith("make"):
            subprocess.run(line.replace("make", "make -n"), shell=True, check=True, cwd=ROOT)
        else:
            assert line.startswith("source .venv/")
    assert (
        rows_of(tmp_path / "placed")["S0001"]["level_1"]
        == rows_of(tmp_path / "out")["S0001"]["level_1"]
    )


def test_the_weekly_example_runs(tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    script = blocks("docs/examples.md", "sh")[-1]
    subprocess.run(["bash", "-ec", script], check=True, cwd=tmp_path, env=env)
    placed, fitted = rows_of(tmp_path / "placed_01"), rows_of(tmp_path / "fit")
    known = [name for name, row in placed.items() if row["level_1"]]
    assert (len(placed), len(fitted)) == (10, 60) and known
    assert all(placed[name]["level_1"] == fitted[name]["level_1"] for name in known)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert names["model"].labels_.tolist() == [0] * 30 + [1] * 20


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    def leads_somewhere(file, heading):
        target = page.parent / file if file else page
        if not heading or not target.exists():
            return target.exists()
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
        return heading in (re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles)

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not leads_somewhere(*link)] == []
