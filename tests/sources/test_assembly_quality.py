import pytest
from genomes import lineages, random_sequence, write_assemblies
from runs import rows_of, run_here

from popsketch.core.errors import InputError
from popsketch.samples.listing import list_input

GENOMES = lineages((8, 6, 4), length=20_000, apart=60, private=5)


def test_a_tenth_of_a_second_strain_fails_but_a_duplication_or_a_paralogue_passes(tmp_path):
    own, other = GENOMES["a00"], GENOMES["b00"]
    paralogue = "".join("A" if at % 25 == 0 else base for at, base in enumerate(own[3000:3200]))
    # The same tenth three times, so that these mixtures could hide each other.
    added = {f"mixed{at}": GENOMES[f"a0{at}"] + "N" + other[5000:7000] for at in range(3)}
    added |= {"twice": own + "N" + own[5000:7000], "paralogue": own + "N" + paralogue}
    run_here(write_assemblies(tmp_path / "in", GENOMES | added), tmp_path / "out")
    qc = rows_of(tmp_path / "out", "qc.tsv")
    assert {name: row["status"] for name, row in qc.items() if row["status"] != "ok"} == {
        f"mixed{at}": "two strains" for at in range(3)
    }
    assert float(qc["paralogue"]["ambiguous_share"]) > 0 == float(qc["twice"]["ambiguous_share"])
    assert float(qc["twice"]["repeated_share"]) == pytest.approx(0.1, rel=0.02)


def two_species(first, second):
    species = [
        lineages((size,), length=2000, seed=seed) for seed, size in enumerate([first, second])
    ]
    return {f"{name}#{at}": its[name] for at, its in enumerate(species) for name in its}


def test_with_no_majority_each_species_gets_a_sheet(tmp_path):
    genomes = two_species(6, 6) | {"odd": random_sequence(2000, 9)}
    folder = write_assemblies(tmp_path / "in", genomes)
    with pytest.raises(InputError, match=r"(?s)no species has a majority.*group_2.tsv: 6 genome"):
        run_here(folder, tmp_path / "out")
    sheets = [list_input(path).samples for path in sorted((tmp_path / "out/groups").iterdir())]
    assert [list(sheet) for sheet in sheets] == [
        [name for name in genomes if name.endswith(end)] for end in ("#0", "#1", "odd")
    ]
    assert sheets[0]["a00#0"] == (folder / "a00#0.fa",)
    assert {row["status"] for row in run_here(folder, tmp_path / "out", qc=False).values()} == {
        "ok"
    }


def test_a_narrow_majority_is_fitted(tmp_path):
    rows = run_here(write_assemblies(tmp_path / "in", two_species(6, 7)), tmp_path / "out")
    assert {(name[-1], row["status"]) for name, row in rows.items()} == {
        ("0", "another species"),
        ("1", "ok"),
    }


def test_chance_matches_of_a_short_k_are_no_mixture(tmp_path, caplog):
    genomes = GENOMES | {"plasmid": GENOMES["a00"] + random_sequence(3000, 5)}
    rows = run_here(write_assemblies(tmp_path / "in", genomes), tmp_path / "out", k=11)
    assert {row["status"] for row in rows.values()} == {"ok"}
    assert "k = 11 is short" in caplog.text
