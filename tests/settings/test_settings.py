import re

import pytest
from genomes import saved
from runs import ROOT

from popsketch.core import limits
from popsketch.core.errors import UsageError
from popsketch.core.kinds import KINDS
from popsketch.methods.flat.depddp import BANDWIDTH
from popsketch.settings.methods import check_size
from popsketch.settings.values import merge_settings, read_settings, schema


@pytest.mark.parametrize(
    "text",
    [
        "seed: 7\nqc: false\nexclude: ['001334', 'NO']\ninput: a.fa\n",
        "\ufeff---\r\nseed:\t007\r\nqc: No\r\nexclude:\r\n- 001334\r\n- NO\r\ninput: ./a.fa # mine",
        '{"seed": "7", "qc": "OFF", "exclude": [001334, NO], "input": "a.fa"}',
    ],
)
def test_values_mean_what_was_typed(text, tmp_path):
    expected = {
        "seed": 7,
        "qc": False,
        "exclude": ["001334", "NO"],
        "input": str(tmp_path / "a.fa"),
    }
    assert read_settings(saved(tmp_path / "c.yaml", text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epsilom: 0.1", "Did you mean 'epsilon'"),
        ("k: 32", "at most 31"),
        ("epsilon: 0,1", "must be a number"),
        ("seed: [1]", "must be a whole number"),
        ("seed: 1\nseed: 2", "lines 1 and 2"),
        ("seed: 1\n  k: 2", "line 2"),
        ("paper: {seads: 2}", "'seads' was unexpected"),
        ("paper: {datasets: {MA: {routes: [reads]}}}", "paper.datasets.MA.routes.0"),
    ],
)
def test_mistakes_are_named(text, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        read_settings(saved(tmp_path / "c.yaml", text))


def test_groups_of_settings_merge():
    merged = merge_settings([{"paper": {"seeds": 1, "download": True}}, {"paper": {"seeds": 2}}])
    assert merged["paper"] == {"seeds": 2, "download": True}


def test_square_methods_refuse_many_samples():
    check_size(merge_settings([{"method": "single"}]), KINDS["alignment"], 20_001)
    for method in ("ward", "depddp"):
        with pytest.raises(UsageError, match="limited to 20,000 samples"):
            check_size(merge_settings([{"method": method}]), KINDS["alignment"], 20_001)


def test_the_schema_agrees_with_the_library_and_the_reference():
    assert (schema()["k"]["minimum"], schema()["k"]["maximum"]) == (limits.MIN_K, limits.MAX_K)
    assert (schema()["levels"]["maximum"], schema()["bandwidth"]["default"]) == (
        limits.MAX_LEVELS,
        BANDWIDTH,
    )
    assert set(re.findall(r"^\| `(\w+)`", (ROOT / "config/README.md").read_text(), re.M)) == set(
        schema()
    )
