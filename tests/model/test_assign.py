import shutil

import pytest
from genomes import lineages, random_sequence, saved, write_assemblies, write_fasta, write_vcf
from runs import rows_of, run_here
from shard_text import variable_columns

from popsketch.cli.main import main
from popsketch.core.errors import InputError
from popsketch.core.tables import write_table
from popsketch.model.assign import assign

EVERYONE = lineages((16, 13, 10, 3), length=12_000, apart=90, private=4)
FITTED = {name: row for name, row in EVERYONE.items() if name[0] != "d" and name[1:] != "00"}
HELD_OUT = {name: row for name, row in EVERYONE.items() if name not in FITTED}
REFERENCE = EVERYONE["b01"]
MOSAIC = {"mosaic": EVERYONE["a00"][:6000] + EVERYONE["c00"][6000:]}
WRITERS = {
    "alignment": write_fasta,
    "vcf": lambda path, population: write_vcf(path, population, REFERENCE),
    "assemblies": write_assemblies,
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for kind, write in WRITERS.items():
        run_here(write(folder / f"{kind}.in", FITTED), folder / kind)
    return folder


@pytest.fixture(params=WRITERS)
def kind(request):
    return request.param


@pytest.fixture
def place(runs, kind, tmp_path_factory):
    def place(population):
        folder = tmp_path_factory.mktemp("new")
        assign(runs / kind, WRITERS[kind](folder / "in", population), folder)
        return rows_of(folder)

    return place


def test_fitted_genomes_get_their_own_rows_back(place, runs, kind):
    own, again = rows_of(runs / kind), place(FITTED)
    assert {name: {column: again[name][column] for column in own[name]} for name in own} == own
    assert all(
        (row["nearest_genome"], row["distance"]) == (name, "0") for name, row in again.items()
    )


def test_new_genomes_join_their_lineage_or_are_novel(place):
    rows = place(HELD_OUT)
    assert [rows[name]["level_2"] for name in ("a00", "b00", "c00")] == ["P1.1", "P2.1", "P3.1"]
    assert {(rows[name]["status"], rows[name]["level_1"]) for name in rows if name[0] == "d"} == {
        ("novel", "")
    }
    assert rows["d00"]["nearest_cluster"] in rows["d00"]["reason"]
    assert (rows["a00"]["support_1"], rows["a00"]["mosaic"]) == ("1", "")


def test_each_query_is_judged_alone(place):
    def placement(row):
        """Without what it says of the batch."""
        return {
            column: "" if cell.startswith(("new-", "via-")) else cell
            for column, cell in row.items()
            if not column.startswith("batch_")
        }

    together = place(HELD_OUT | MOSAIC)
    for name, row in (HELD_OUT | MOSAIC).items():
        assert placement(place({name: row})[name]) == placement(together[name])


@pytest.mark.parametrize("kind", ["alignment", "vcf"])
def test_distances_are_snps_even_at_sites_that_the_fit_never_saw_vary(place):
    for name, row in place(HELD_OUT).items():
        nearest = min(sum(map(str.__ne__, HELD_OUT[name], known)) for known in FITTED.values())
        assert row["distance"] == str(nearest)


def test_a_mosaic_is_marked_and_its_parents_are_not(place, kind, tmp_path):
    assert place(MOSAIC)["mosaic"]["mosaic"] == "P1+P3"
    rows = run_here(WRITERS[kind](tmp_path / "in", FITTED | MOSAIC), tmp_path)
    assert {name: row["mosaic"] for name, row in rows.items() if row["mosaic"]} == {
        "mosaic": "P1+P3"
    }


@pytest.mark.parametrize("kind", ["alignment", "vcf"])
def test_support_falls_when_the_evidence_is_divided(place):
    """Parts of a00 and c00 in turn, in ever more of c00's favour."""
    cuts = range(3000, 9000, 200)
    rows = place({f"m{cut}": EVERYONE["c00"][:cut] + EVERYONE["a00"][cut:] for cut in cuts})
    placed = [row for row in rows.values() if row["level_1"]]
    assert all({row["level_1"], row["second_1"]} == {"P1", "P3"} for row in placed)
    assert min(float(row["support_1"]) for row in placed) < 0.9 < float(placed[0]["support_1"])


def test_a_bad_query_fails_quality_control(place, kind):
    half = EVERYONE["a00"][:3000] + ("" if kind == "assemblies" else "N" * 9000)
    row = place({"half": half})["half"]
    assert (row["status"], row["level_1"]) == (
        "incomplete" if kind == "assemblies" else "mostly missing",
        "",
    )


def test_another_kind_of_input_is_refused(runs, kind, tmp_path):
    for other in WRITERS.keys() - {kind}:
        path = WRITERS[other](tmp_path / f"{other}.fa", HELD_OUT)
        with pytest.raises(InputError, match=r"the model was fitted on|not an assembly"):
            assign(runs / kind, path, tmp_path)


def test_other_sites_are_refused(runs, tmp_path):
    columns = variable_columns(FITTED)
    run_here(write_fasta(tmp_path / "snps.fa", columns), tmp_path / "out")
    row = columns["a01"]
    slipped = row[:250] + row[251:] + "A"
    for query, message in (
        (row[1:], "columns"),
        (row[::-1], "not its sites"),
        (slipped, "not its sites"),
    ):
        with pytest.raises(InputError, match=message):
            assign(tmp_path / "out", write_fasta(tmp_path / "new.fa", {"q": query}), tmp_path)
    other = random_sequence(12_000, 5)
    for reference, contig, message in (
        (REFERENCE, "other", "contigs"),
        (other, "chr", "REF at chr:"),
    ):
        with pytest.raises(InputError, match=message):
            assign(
                runs / "vcf", write_vcf(tmp_path / "new.vcf", HELD_OUT, reference, contig), tmp_path
            )


def test_the_command_takes_one_assembly_and_a_moved_model(runs, tmp_path):
    model = shutil.copytree(runs / "assemblies/model", tmp_path / "shared")
    before = {path: path.read_bytes() for path in model.iterdir()}
    genome = write_assemblies(tmp_path, {"new.1": HELD_OUT["c00"]}) / "new.1.fa"
    for _ in range(2):
        assert main(["assign", str(model), str(genome), "-o", str(tmp_path / "new")]) == 0
    assert rows_of(tmp_path / "new")["new.1"]["level_1"] == "P3"
    assert {path: path.read_bytes() for path in model.iterdir()} == before
    assert not any(str(runs).encode() in content for content in before.values())
    theirs = saved(tmp_path / "theirs/clusters.csv", "mine")
    assert main(["assign", str(model), str(genome), "-o", str(theirs.parent)]) == 2
    assert theirs.read_text() == "mine"


def test_a_presence_matrix_is_matched_by_column_name(tmp_path):
    header, a, b = ["id", *(f"g{at}" for at in range(30))], [1] * 15 + [0] * 15, [0] * 15 + [1] * 15
    write_table(
        tmp_path / "in.csv", header, ([f"s{at:02}", *(a if at < 9 else b)] for at in range(15))
    )
    run_here(tmp_path / "in.csv", tmp_path / "out")
    write_table(tmp_path / "new.csv", ["id", *header[:0:-1]], [["q", *a]])
    assign(tmp_path / "out", tmp_path / "new.csv", tmp_path)
    assert rows_of(tmp_path)["q"]["level_1"] == "P2"
    write_table(tmp_path / "new.csv", [*header, "g3"], [["q", *a, 0]])
    with pytest.raises(InputError, match=r"recurs \(g3\)"):
        assign(tmp_path / "out", tmp_path / "new.csv", tmp_path)


@pytest.mark.parametrize("kind", ["alignment"])
def test_a_large_fit_places_by_a_few_of_each_cluster(place, monkeypatch):
    monkeypatch.setattr("popsketch.model.descending._MOST_CONSULTED", 6)
    monkeypatch.setattr("popsketch.model.descending._FEWEST_OF_A_CLUSTER", 4)
    rows = place(HELD_OUT)
    assert [rows[name]["level_2"] for name in ("a00", "b00", "c00")] == ["P1.1", "P2.1", "P3.1"]
