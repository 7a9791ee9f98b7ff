import argparse
import gzip
import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pysam
import pytest
import yaml
from Bio import SeqIO
from Bio.Seq import reverse_complement

from popsketch.cli import simulate as command
from popsketch.core.errors import UsageError
from popsketch.core.tables import read_own_table
from popsketch.settings.recipe import FORMATS, Recipe
from popsketch.simulate import vcf
from popsketch.simulate.population import MISSING, Population
from popsketch.simulate.write import simulate

SMALL = Recipe(40, lineages=3, sublineages=2, genome_length=30_000, missing_share=0.01, depth=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("simulated")
    simulate(SMALL, path, FORMATS)
    return path


def sequences(path):
    with open(path) as stream:
        return {record.id: str(record.seq) for record in SeqIO.parse(stream, "fasta")}


def digests(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(f.relative_to(folder)): hashlib.sha256(f.read_bytes()).digest() for f in files}


def distances(population, count):
    """SNP distances of the first samples, and whether each pair shares a lineage and sublineage."""
    calls = np.array([population.calls(index) for index in range(count)])
    called = calls != MISSING
    first, second = np.triu_indices(count, 1)
    pairs = zip(first, second, strict=True)
    snps = np.array([((calls[i] != calls[j]) & called[i] & called[j]).sum() for i, j in pairs])
    group = population.group_of
    lineage = np.array([lineage for lineage, _ in population.groups])[group]
    return snps, lineage[first] == lineage[second], group[first] == group[second]


def test_the_alignments_and_the_vcf_agree(folder):
    snps, genomes = sequences(folder / "snps.fa"), sequences(folder / "genomes.fa")
    with pysam.VariantFile(folder / "snps.vcf.gz") as records:
        assert list(records.header.samples) == list(snps) == list(genomes)
        sites = {
            r.pos - 1: [call.alleles[0] or "N" for call in r.samples.values()] for r in records
        }
    for at, name in enumerate(snps):
        assert snps[name] == "".join(calls[at] for calls in sites.values())
        assert snps[name] == "".join(genomes[name][position] for position in sites)
    alleles = [set(column) - {"N"} for column in zip(*genomes.values(), strict=True)]
    variable = {position for position, seen in enumerate(alleles) if len(seen) > 1}
    assert variable <= set(sites) and len(variable) > 0.98 * len(sites)
    assert len(alleles) == SMALL.genome_length and max(map(len, alleles)) == 3


def test_the_vcf_is_the_same_when_turned_in_many_tiles(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(vcf, "_TILE_CALLS", 2_500)
    simulate(SMALL, tmp_path, ["vcf"])
    texts = [gzip.decompress((path / "snps.vcf.gz").read_bytes()) for path in (folder, tmp_path)]
    assert texts[0] == texts[1]


def test_assemblies_are_the_core_genomes_with_accessory_genes_in_pieces(folder):
    def kmers(text):
        pieces = [*text.split("N"), *reverse_complement(text).split("N")]
        return {piece[at : at + 21] for piece in pieces for at in range(len(piece) - 20)}

    accessory = []
    for name, genome in list(sequences(folder / "genomes.fa").items())[:6]:
        contigs = sequences(folder / "assemblies" / f"{name}.fa")
        core, draft = kmers(genome), kmers("N".join(contigs.values()))
        assert len(contigs) > 1
        assert len(core & draft) > 0.96 * len(core)
        assert 0.08 < len(draft - core) / len(core) < 0.3
        accessory.append(draft - core)
    assert len(set.intersection(*accessory)) < 0.8 * len(accessory[0])


def test_missing_calls_come_in_runs(folder):
    text = "".join(sequences(folder / "genomes.fa").values())
    assert text.count("N") / len(text) == pytest.approx(SMALL.missing_share, rel=0.5)
    assert np.mean([len(run) for run in re.findall("N+", text)]) > 50


def test_the_truth_names_nested_groups_of_nearest_neighbours(folder):
    truth, snps = read_own_table(folder / "truth.tsv"), sequences(folder / "snps.fa")
    assert [row["sample"] for row in truth] == list(snps)
    assert all(row["level_2"].startswith(row["level_1"] + ".") for row in truth)
    assert len({row["level_2"] for row in truth}) == 6
    letters = np.array([list(text) for text in snps.values()])
    called = letters != "N"
    for at, row in enumerate(truth):
        differing = ((letters != letters[at]) & called & called[at]).sum(axis=1)
        differing[at] = letters.shape[1]
        assert truth[differing.argmin()]["level_2"] == row["level_2"]


def test_the_default_is_as_diverse_as_pneumococci():
    # The 616 of Croucher et al. have 143,775 sites, and a median of 14,800 SNPs between two.
    population = Population(Recipe())
    snps, same_lineage, same_group = distances(population, 40)
    assert population.sites == pytest.approx(143_775, rel=0.2)
    assert np.median(snps) == pytest.approx(14_800, rel=0.15)
    assert snps[same_group].mean() < snps[same_lineage & ~same_group].mean() / 2
    assert snps[same_lineage].max() < snps[~same_lineage].min()
    sizes = Counter(population.groups[group][0] for group in population.group_of)
    assert len(sizes) == 16 and max(sizes.values()) > 7 * min(sizes.values())


def test_the_clonal_preset_has_a_few_hundred_snps_and_no_recombination():
    recipe = Recipe(samples=60, lineages=5, genome_length=4_400_000, preset="clonal")
    population = Population(recipe)
    snps, same_lineage, _ = distances(population, 60)
    assert 250 < np.median(snps[~same_lineage]) < 500  # about 330 within TB's lineage 4.3
    assert incompatible_pairs(population) == 0
    assert incompatible_pairs(Population(replace(recipe, import_rate=0.05))) > 0


def incompatible_pairs(population):
    """The four-gamete test, which no two sites on one tree fail."""
    calls = np.array([population.calls(index) for index in range(population.recipe.samples)])
    has = np.unique(calls[:, calls.sum(axis=0) > 4], axis=1).astype(float)
    lacks = 1 - has
    return np.count_nonzero((has.T @ has) * (has.T @ lacks) * (lacks.T @ has) * (lacks.T @ lacks))


def test_a_population_with_no_structure_has_unlinked_sites():
    recipe = Recipe(200, lineages=1, sublineages=1, genome_length=50_000, missing_share=0)
    population = Population(recipe)
    calls = np.array([population.calls(index) for index in range(200)], float)
    common = calls[:, abs(calls.mean(axis=0) - 0.5) < 0.4]
    largest = np.linalg.eigvalsh(np.corrcoef(common.T))[-1]
    assert common.shape[1] > 100
    assert largest < 1.1 * (1 + (common.shape[1] / 200) ** 0.5) ** 2  # the Marchenko-Pastur edge


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(samples=1, lineages=1, genome_length=1_000),
        Recipe(samples=3, lineages=3, genome_length=1_000, sites=1),
        Recipe(samples=30, lineages=2, genome_length=1_000, sites=1_000, missing_share=0.9),
        Recipe(samples=12, lineages=1, genome_length=2_000, sites=77, preset="clonal"),
    ],
)
def test_extreme_recipes_give_the_size_asked_for(recipe, tmp_path):
    simulate(replace(recipe, depth=1), tmp_path, FORMATS)
    snps = sequences(tmp_path / "snps.fa")
    assert len(snps) == len(list((tmp_path / "assemblies").iterdir())) == recipe.samples
    assert {len(text) for text in snps.values()} == {recipe.sites or Population(recipe).sites}


def test_reads_are_pairs_from_the_genome_with_errors_as_their_qualities_say(tmp_path):
    recipe = Recipe(1, 1, 1, genome_length=20_000, preset="clonal", depth=60)
    simulate(recipe, tmp_path, ["genome-alignment", "reads"])
    circle = 2 * sequences(tmp_path / "genomes.fa")["S0001"]
    strands, starts = (circle, reverse_complement(circle)), defaultdict(list)
    bases, wrong = Counter(), Counter()
    for mate in (1, 2):
        for read in pysam.FastxFile(str(tmp_path / f"reads/S0001_R{mate}.fastq.gz")):
            found = [strand.find(read.sequence[:15], 0, 20_014) for strand in strands]
            if max(found) >= 0:
                side = found.index(max(found))
                starts[read.name[:-2]].append((side, found[side]))
                true = strands[side][found[side] :][15:150]
                bases.update(read.quality[15:])
                columns = zip(true, read.sequence[15:], read.quality[15:], strict=True)
                wrong.update(quality for a, b, quality in columns if a != b)
    assert bases.total() / 135 == pytest.approx(60 * 20_000 / 150, rel=0.05)
    for quality, count in bases.items():
        assert wrong[quality] / count == pytest.approx(10 ** ((33 - ord(quality)) / 10), rel=0.25)
    pairs = [mates for mates in starts.values() if len(mates) == 2]
    assert all(a[0] != b[0] for a, b in pairs)
    assert np.median([-(a[1] + b[1]) % 20_000 for a, b in pairs]) == pytest.approx(400, abs=5)


def test_the_seed_alone_decides(folder, tmp_path):
    simulate(SMALL, tmp_path, FORMATS)
    assert digests(tmp_path) == digests(folder)
    simulate(SMALL, tmp_path, ["alignment"])
    assert digests(tmp_path)["snps.fa"] == digests(folder)["snps.fa"]
    simulate(replace(SMALL, seed=2), tmp_path, ["alignment"])
    assert digests(tmp_path)["snps.fa"] != digests(folder)["snps.fa"]


def test_a_new_simulation_replaces_the_old_one_and_nothing_else(tmp_path):
    simulate(SMALL, tmp_path, FORMATS)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "genomes.fa").write_text("mine")
    simulate(replace(SMALL, samples=10), tmp_path, ["assemblies"], gzip_assemblies=True)
    left = {name for name in digests(tmp_path) if not name.startswith(".")}
    drafts = {f"assemblies/S{number:04}.fa.gz" for number in range(1, 11)}
    assert left == {"notes.txt", "genomes.fa", "truth.tsv", *drafts}


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("name", ["snps.fa", "truth.tsv", "assemblies/S0002.fa", "assemblies/x.fa"])
def test_a_users_file_in_the_way_stops_everything(name, earlier, tmp_path):
    if earlier:
        simulate(SMALL, tmp_path, FORMATS)
    (tmp_path / "assemblies").mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = digests(tmp_path)
    with pytest.raises(UsageError, match=f"{name}: is in the way"):
        simulate(SMALL, tmp_path, FORMATS)
    assert digests(tmp_path) == before


def test_a_file_is_no_folder_to_write_in(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(UsageError, match="cannot be written"):
        simulate(SMALL, tmp_path / "file", ["alignment"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"samples": 0}, "samples must be"),
        ({"samples": 5}, "cannot fill 16 lineages"),
        ({"sites": 3_000_000}, "raise genome_length"),
        ({"missing_share": float("nan")}, "missing_share must be"),
        ({"preset": "tb"}, "diverse or clonal"),
    ],
)
def test_impossible_recipes_are_refused(fields, message):
    with pytest.raises(UsageError, match=message):
        Recipe(**fields)


def test_the_command_gives_what_the_examples_recipe_gives(tmp_path):
    fields = yaml.safe_load((Path(__file__).parents[2] / "resources/example.yaml").read_bytes())
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]
    command.execute(parser.parse_args(["-o", str(tmp_path / "command"), *options]))
    simulate(Recipe(**fields), tmp_path / "library", ["alignment"])
    assert digests(tmp_path / "command") == digests(tmp_path / "library")
    assert len(sequences(tmp_path / "command/snps.fa")) == fields["samples"]
