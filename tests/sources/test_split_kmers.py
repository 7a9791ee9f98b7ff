from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from genomes import lineages, random_sequence, reverse_complement, write_assemblies, write_fasta
from plain_split_kmers import bases_by_site, calls_of, compared
from runs import by_letter, groups, rows_of, run_here

from popsketch.core.files import write_json
from popsketch.model.folder import read_model
from popsketch.samples.listing import list_input
from popsketch.sources.assemblies import calling, overlap, site_table
from popsketch.sources.assemblies.calling import call_shard
from popsketch.sources.assemblies.count import count_pack
from popsketch.sources.assemblies.survey import survey_assemblies
from popsketch.sources.interface import QueryOptions, open_source
from popsketch.steps.aligning import write_core_snps
from popsketch.store.calls import HIGH, LOW, MISSING
from popsketch.store.packs import KmerShards
from popsketch.store.survey import read_survey


def drafts(sizes, seed=0, length=1200):
    """With gaps, either strand, a repeat whose copies differ, a hairpin and an accessory gene."""
    random, genomes, gene = np.random.default_rng(seed), {}, random_sequence(150, 7)
    for name, genome in lineages(sizes, length, apart=12, seed=seed).items():
        cut, base = random.integers(100, length - 100), random.choice(list("ACGT"))
        contigs = [genome[:cut], reverse_complement(genome[cut + random.integers(30) :])]
        contigs.append(gene[:20] + base + reverse_complement(gene[:20]))
        if random.random() < 0.3:
            contigs.append(gene[:75] + base + gene[76:])
        if random.random() < 0.2:
            contigs.append(genome[20:50] + base + genome[51:80])
        genomes[name] = contigs
    return genomes


def write_drafts(folder, genomes):
    for name, contigs in genomes.items():
        write_fasta(folder / f"{name}.fa", dict(enumerate(contigs)))
    return folder


def called(folder, genomes, k, packs, shards, without=()):
    """The source of a run with so many packs and shards."""
    files, listed = list_input(write_drafts(folder / "in", genomes)).samples, {}
    for pack in range(packs):
        own = {name: files[name] for name in sorted(files)[pack::packs]}
        count_pack(own, k, folder / "kmers" / f"{pack}.parquet")
        listed[f"{pack}.parquet"] = [name for name in own if name not in without]
    write_json(folder / "kmers.json", {"k": k, "packs": listed})
    for shard in range(shards):
        call_shard(KmerShards.of_folder(folder), shard, shards, folder)
    return open_source(folder, survey_assemblies(folder, qc=False))


def check_pairs(genotypes, contigs, k, ones, others):
    calls = {at: calls_of(its, k) for at, its in enumerate(contigs) if at in {*ones, *others}}
    pairs = np.array([(one, other) for one in ones for other in others]).T
    snps, sites = genotypes.between(ones, others).ravel(), genotypes.sites_compared(*pairs)
    assert list(zip(snps, sites, strict=True)) == [compared(calls[a], calls[b]) for a, b in pairs.T]


@pytest.mark.parametrize(
    ("k", "packs", "shards"),
    [(21, 1, 1), (21, 3, 4), (11, 2, 2), (12, 2, 1), (30, 1, 3), (31, 2, 1)],
)
def test_distances_and_core_snps_are_the_plain_ones(k, packs, shards, tmp_path, monkeypatch):
    monkeypatch.setattr(site_table, "_PROBES", 50)
    if shards == 4:  # as if the collection were huge
        monkeypatch.setattr(site_table, "_MOST_SITES", 500)
        monkeypatch.setattr(site_table, "_BLOCK_WORDS", 64)
        monkeypatch.setattr(calling, "_GROUP_WORDS", 16)
        monkeypatch.setattr(overlap, "_KEPT_BYTES", 0)
    genomes = drafts((40, 30), seed=k, length=600)
    source = called(tmp_path, genomes, k, packs, shards, without=["a03"])
    contigs = [genomes[name] for name in source.survey.fitted]
    assert len(contigs) == 69
    check_pairs(source.genotypes, contigs, k, np.arange(0, 69, 17), np.arange(69))

    check_pairs(source.genotypes, contigs, k, np.array([4]), np.array([1, 67]))

    seen, expected, constant = [bases_by_site(its, k) for its in contigs], {}, Counter()
    for site in set().union(*seen):
        column = [min(its[site]) if len(its.get(site, "")) == 1 else "N" for its in seen]
        ambiguous = sum(len(its.get(site, "")) > 1 for its in seen)
        if column.count("N") <= 69 / 2 and ambiguous < 0.02 * 69:
            if len(bases := set(column) - {"N"}) > 1:
                expected[site] = "".join(column)
            else:
                constant.update(bases)
    assert source.constant_bases() == [constant[base] for base in "ACGT"]
    calls, flanks = source.calls, source.site_columns(source.calls.site)
    planes = np.unpackbits(calls.bits.view(np.uint8), axis=2, bitorder="little")
    planes = planes[:, :, : len(calls.site)]
    bases = (planes[:, LOW] + 2 * planes[:, HIGH]) ^ calls.commonest
    columns = map("".join, np.array(list("ACGTN"))[np.where(planes[:, MISSING], 4, bases)].T)
    assert dict(zip(zip(*flanks.values(), strict=True), columns, strict=True)) == expected
    assert len(expected) > 50


@pytest.mark.parametrize("threads", [1, 2])
def test_a_model_gives_the_same_distances_for_old_and_new_genomes(threads, tmp_path, monkeypatch):
    monkeypatch.setattr(site_table, "_PROBES", 50)
    genomes = drafts((8, 7, 3))
    fitted = {name: genomes[name] for name in genomes if name[0] != "c" and name[2] != "0"}
    new = {name: genomes[name] for name in ["a00", "a01", "c00", "c01"]}
    alien = {"a02x": [random_sequence(1200, 3)]}
    run_here(write_drafts(tmp_path / "in", fitted | alien), tmp_path / "out")
    model = read_model(tmp_path / "out")
    rows = np.arange(len(fitted))
    check_pairs(model.reference.genotypes(model.calls, threads), fitted.values(), 21, rows, rows)

    path, options = write_drafts(tmp_path / "new", new), QueryOptions(threads=threads)
    queries = model.reference.read_queries(path, model.calls, model.qc, options)
    both, everyone = [*fitted.values(), *new.values()], np.arange(len(fitted) + len(new))
    check_pairs(queries.with_fitted, both, 21, everyone[len(fitted) :], everyone)
    assert (queries.bits[1] == model.calls.bits[0]).all()  # a01 is in both
    in_run = rows_of(tmp_path / "out", "qc.tsv")["a01"]
    for title, cells in queries.measures.items():
        assert cells[1] == pytest.approx(float(in_run[title]), rel=1e-5)


def test_identity_is_one_less_the_kmer_distance(tmp_path):
    genomes = {name: [genome] for name, genome in lineages((2, 2), apart=10).items()}
    metric = called(tmp_path, genomes, 21, 1, 1).metric(None, None)
    kmers = [{g[at : at + 21] for at in range(len(g) - 20)} for (g,) in genomes.values()]
    expected = [
        1 + np.log(2 * len(kmers[a] & kmers[b]) / (len(kmers[a]) + len(kmers[b]))) / 21
        for a, b in [(0, 1), (0, 3), (2, 2)]
    ]
    assert metric.identity(np.array([0, 0, 2]), np.array([1, 3, 2])) == pytest.approx(expected)


def test_contig_ends_and_foreign_dna_make_no_cluster(tmp_path):
    random, genomes = np.random.default_rng(1), {}
    for at, (name, genome) in enumerate(lineages((24,), length=6000, private=1).items()):
        cuts = [0, *sorted(random.choice(np.arange(500, 6000, 500), 4, replace=False)), 6000]
        genomes[name] = [genome[a:b] for a, b in pairwise(cuts)]
        genomes[name] += [random_sequence(500, 5)] * (at % 3 == 0)
    rows = run_here(write_drafts(tmp_path / "in", genomes), tmp_path / "out")
    assert groups(rows, "level_1") == groups(rows, "level_2") == [sorted(genomes)]


@pytest.mark.parametrize(
    ("settings", "by_gene"),
    [({}, False), ({"loci": "kmers"}, True), ({"method": "rp-kmeans", "clusters": 2}, True),
     ({"method": "rp-kmeans", "clusters": 2, "loci": "snps"}, False)],
)  # fmt: skip
def test_kmer_loci_follow_gene_content_and_snp_loci_descent(settings, by_gene, tmp_path):
    genomes = {
        name: [genome, random_sequence(1500, at % 2)]
        for at, (name, genome) in enumerate(lineages((8, 8), 4000, apart=8, private=0).items())
    }
    rows = run_here(write_drafts(tmp_path / "in", genomes), tmp_path / "out", **settings)
    assert (rows["a00"]["level_1"] == rows["a01"]["level_1"]) != by_gene
    assert by_gene or groups(rows) == by_letter(genomes)
    units = {
        row["unit"]
        for row in rows_of(tmp_path / "out", "summary.tsv").values()
        if row["level"] == "1"
    }
    assert units == {"k-mer distance" if by_gene else "SNPs"}


@pytest.mark.parametrize("write", [write_assemblies, write_fasta])
def test_the_alignment_holds_the_snps_and_the_constant_sites_are_counted(write, tmp_path):
    one = random_sequence(650, 1) + "A" + random_sequence(149, 2)
    genomes = {"a": one, "b": one[:650] + "C" + one[651:], "c": one[:650] + "N" + one[651:]}
    run_here(write(tmp_path / "in.fa", genomes), tmp_path, qc=False)
    write_core_snps(tmp_path / "shards/survey.json", tmp_path / "core.fa", tmp_path / "counts")
    expected = ">a\nA\n>b\nC\n>c\nN\n"
    assert (tmp_path / "core.fa").read_text() in (
        expected,
        expected.replace("A", "T").replace("C", "G"),
    )
    counts = list(map(int, (tmp_path / "counts").read_text().split(",")))
    # Split k-mers cannot see 10 bases at each end of two contigs, or on each side of the SNP.
    assert sum(counts) == (799 if write is write_fasta else 799 - 60)


def test_genomes_with_no_snp_and_one_with_no_kmer(tmp_path):
    genomes = {name: [random_sequence(300, 1)] for name in "abc"} | {"d": ["ACGT"]}
    rows = run_here(write_drafts(tmp_path / "in", genomes), tmp_path / "out")
    assert Counter((row["status"], row["level_1"]) for row in rows.values()) == {
        ("ok", "P1"): 3,
        ("incomplete", ""): 1,
    }
    assert read_survey(tmp_path / "out/shards/survey.json").standard["sites"] == 0
