"""`version_1/` holds models as format 1 was released. They are never written again."""

import shutil
from pathlib import Path

import pytest
from genomes import lineages, write_fasta
from runs import rows_of, run_here

from popsketch.core.errors import InputError
from popsketch.model.assign import assign
from popsketch.model.folder import read_model, read_naming

STORED = Path(__file__).parent / "version_1"


@pytest.mark.parametrize("kind", ["alignment", "vcf", "assemblies", "presence"])
def test_a_released_model_opens_whole(kind, tmp_path):
    assign(STORED / kind, next((STORED / kind).glob("queries*")), tmp_path)
    rows = rows_of(tmp_path)
    for row in rows.values():
        assert row.pop("novel_at") == "level_1" * (row["status"] == "novel")
    assert rows == rows_of(STORED / kind, "expected.csv")
    assert read_naming(STORED / kind).levels[0]["b01"] == "P2"


@pytest.mark.parametrize("file", ["model.json", "genomes.parquet", "loci.parquet", "sites.parquet"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data.replace(b"1", b"0")])
def test_damage_is_an_error(file, damage, tmp_path):
    path = shutil.copytree(STORED / "vcf/model", tmp_path / "model") / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{file}: is damaged"):
        read_model(tmp_path)


def test_a_newer_or_absent_model_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no model"):
        read_model(tmp_path)
    (tmp_path / "model.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match=r"format 3, newer.*Upgrade"):
        read_model(tmp_path)


@pytest.mark.parametrize("kind", ["alignment", "vcf", "assemblies", "presence"])
def test_a_released_model_passes_its_names_on(kind, tmp_path):
    """Lineage b has outgrown a since."""
    path = write_fasta(tmp_path / "in.fa", lineages((6, 14, 6)))
    rows = run_here(path, tmp_path, previous=STORED / kind)
    assert (rows["b13"]["level_1"], rows["b13"]["strain"]) == ("P2", "S1")
