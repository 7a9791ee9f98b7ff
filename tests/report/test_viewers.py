import csv
import re

from Bio import Phylo
from genomes import HOSTILE_NAMES, KEPT_NAMES, lineages, saved, write_fasta
from runs import rows_of, run_here


def table(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="," if path.suffix == ".csv" else "\t"))


def tips(path):
    return sorted(tip.name for tip in Phylo.read(path, "newick").get_terminals())


def test_ids_are_the_tips_and_colours_match(tmp_path):
    population = dict(zip([*KEPT_NAMES, *HOSTILE_NAMES], lineages((12, 8)).values(), strict=True))
    rows, folder = (
        run_here(write_fasta(tmp_path / "in.fa", population), tmp_path, report=True),
        tmp_path / "viewers",
    )
    id_of = {name: name for name in population} | {
        name: row["viewer_id"] for name, row in rows_of(folder, "renamed.tsv").items()
    }
    assert all(id_of[name] == name for name in KEPT_NAMES)
    assert not any(name[0] in "=@" for name in id_of.values())
    assert tips(folder / "tree.nwk") == tips(folder / "tree.tre") == sorted(id_of.values())
    microreact = {
        row["id"]: (row["level_1"], row["level_1__colour"])
        for row in table(folder / "microreact.csv")
    }
    assert {name: microreact[id_of[name]][0] for name in rows} == {
        name: rows[name]["level_1"] for name in rows
    }
    assert {
        row["id"]: (row["level_1"], row["level_1:colour"])
        for row in table(folder / "phandango.csv")
    } == microreact
    assert {row["ID"] for row in table(folder / "grapetree.tsv")} == set(microreact)
    head, data = (folder / "itol_level_1.txt").read_text().split("\nDATA\n")
    assert head.startswith("DATASET_COLORSTRIP\nSEPARATOR TAB\n")
    assert {
        tip: (c, colour) for tip, colour, c in (line.split("\t") for line in data.splitlines())
    } == microreact
    # GrapeTree cuts a tree at this punctuation, whatever the quotes.
    plain = re.findall(r"[(,]([^(),:;]+):", (folder / "plain_names/tree.nwk").read_text())
    assert sorted(plain) == sorted(row["ID"] for row in table(folder / "plain_names/grapetree.tsv"))
    assert len(set(plain)) == len(population)
    assert "neighbour joining on exact SNP distances" in " ".join(
        (folder / "README.txt").read_text().split()
    )


def test_the_users_phylogeny_is_used_and_its_gaps_are_reported(alignment, tmp_path, caplog):
    caplog.set_level("INFO")
    tree = saved(tmp_path / "t.nwk", "((a00:1,a01:1):5,(b00:1,b01:1):5,(c00:1,stranger:1):5);")
    run_here(alignment, tmp_path, report=True, tree=tree)
    assert tips(tmp_path / "viewers/tree.nwk") == ["a00", "a01", "b00", "b01", "c00"]
    assert "stranger" in caplog.text and "a02" in caplog.text
