"""Imports point one way, as docs/architecture.md says."""

import ast
import re

import pytest
from runs import ROOT, call

PACKAGE = ROOT / "src/popsketch"
PROFILED = {"PYTHONPROFILEIMPORTTIME": "1"}


def allowed_imports():
    rows = re.findall(
        r"^\| `(\w+)(?:/|\.py)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.M
    )
    direct = {name: set(re.findall(r"`(\w+)`", cell)) for name, cell in rows}
    allowed = {}
    # A row may name only rows above it, and may import all that those may.
    for name, some in direct.items():
        allowed[name] = some.union(*(allowed[other] for other in some))
    return allowed


@pytest.mark.parametrize("part", sorted(p.stem for p in PACKAGE.glob("[a-z]*")))
def test_a_package_imports_only_what_the_manual_allows(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    names = [f"{n.module}.{a.name}" for n in nodes if type(n) is ast.ImportFrom for a in n.names]
    names += [alias.name for node in nodes if type(node) is ast.Import for alias in node.names]
    imported = {name.split(".")[1] for name in names if name.startswith("popsketch.")}
    assert imported - {part, "__version__"} <= allowed_imports()[part]
    if part != "cli":
        assert not [name for name in names if name.startswith("snakemake")]


def test_the_snakefile_loads_no_numerical_library(tmp_path):
    loaded = call("snakemake", "-s", ROOT / "Snakefile", "-n", cwd=tmp_path, env=PROFILED).stderr
    assert "popsketch.settings.run" in loaded
    assert not re.findall(r"\| +(numba|pyarrow|scipy)$", loaded, re.M)
