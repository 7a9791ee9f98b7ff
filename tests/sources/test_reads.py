from collections import Counter, defaultdict

import numpy as np
import pytest
from genomes import mutated, random_sequence, reverse_complement, saved, text_of
from read_sets import fastq, kmer_counts, reads_of, spelt
from scipy.stats import poisson

from popsketch.core.errors import InputError
from popsketch.formats import fastq as fastq_format
from popsketch.formats.fastq import FastqReader
from popsketch.sources.reads import counter
from popsketch.sources.reads.coverage import chance_of_at_least, coverage_of
from popsketch.sources.reads.reader import ReadSetReader

_BASES = np.random.default_rng(1).integers(4, size=20_000)
GENOME, OTHER_STRAIN = text_of(_BASES), text_of(mutated(_BASES, 150, np.random.default_rng(2)))
KMERS = set(kmer_counts([GENOME + GENOME[:20]]))
ADAPTER = "CTGTCTCTTATACACATCTCCGAGCCCACGAGAC"


@pytest.fixture
def read(tmp_path):
    def read_set(reads, k=21):
        order = np.random.default_rng(0).permutation(len(reads))
        path = saved(tmp_path / "x.fq", fastq(reads[at] for at in order))
        assembly, quality = ReadSetReader(k).read([path])
        return kmer_counts(spelt(assembly.bases, assembly.runs), k), quality

    return read_set


@pytest.fixture
def small_tables(monkeypatch):
    monkeypatch.setattr(counter, "FIRST_SLOTS", 1 << 10)
    monkeypatch.setattr(fastq_format, "CHUNK_BYTES", 1 << 12)


def counted(path, k):
    table = counter.KmerCounter(k)
    for chunk in FastqReader(k).chunks(path):
        table.add(chunk.bases, chunk.stretches)
    return table.finish()


@pytest.mark.parametrize("k, seed", [(21, 0), (21, 1), (25, 2), (31, 3)])
def test_counts_and_sites_are_those_of_a_plain_count(tmp_path, small_tables, k, seed):
    unit = random_sequence(700, seed)
    genome = unit + "A" * 60 + unit[100:300] + "AT" * 40 + reverse_complement(unit[500:]) + unit[:9]
    reads = reads_of(genome, 12, seed, length=60 + 40 * seed, errors=0.004)
    expected = kmer_counts((letters for letters, _ in reads), k)
    kmers, sites = counted(saved(tmp_path / "x.fq", fastq(reads)), k)

    by_flanks = defaultdict(list)
    for kmer, count in expected.items():
        flanks = f"{kmer[: k // 2]}.{kmer[k // 2 + 1 :]}"
        by_flanks[min(flanks, reverse_complement(flanks))].append(count)
    variable = Counter(tuple(sorted(site)) for site in by_flanks.values() if len(site) > 1)
    assert Counter(tuple(sorted(filter(None, s))) for s in kmers.counts[sites].tolist()) == variable

    paths, counts = kmers.take(1)
    assert len(counts) == len(expected)
    assert (
        dict(zip(kmer_counts(spelt(paths.bases, paths.runs), k), counts, strict=True)) == expected
    )


@pytest.mark.parametrize("in_genome_order", [False, True])
def test_the_table_follows_the_genome_and_not_the_depth(tmp_path, small_tables, in_genome_order):
    genome, slots = GENOME[:2000], []
    for depth in (100, 500):
        reads = reads_of(genome, depth, errors=0.005)
        if in_genome_order:
            reads.sort(
                key=lambda r: max(map(genome.find, (r[0][:15], reverse_complement(r[0])[:15])))
            )
        kmers, _ = counted(saved(tmp_path / "x.fq", fastq(reads)), 21)
        slots.append(len(kmers.slots))
        solid, _ = kmers.take(depth // 5)
        assert set(kmer_counts(spelt(solid.bases, solid.runs))) == set(
            kmer_counts([genome + genome[:20]])
        )
    assert slots[1] <= 2 * slots[0] < len(kmer_counts(letters for letters, _ in reads))


def test_more_genome_than_the_largest_table_holds_is_refused(read, small_tables, monkeypatch):
    monkeypatch.setattr(counter, "MOST_SLOTS", 1 << 14)
    with pytest.raises(InputError, match=r"x\.fq: these reads cover more than"):
        read(
            [
                (GENOME[at : at + 100] + "N" + GENOME[at : at + 100], "I" * 201)
                for at in range(0, 19_900, 50)
            ]
        )


@pytest.mark.parametrize(
    "depth, options",
    [
        (30, {}),
        (30, {"errors": 0.003}),
        (120, {"errors": 0.003}),
        (50, {"errors": 0.02, "length": 3000, "quality": "2"}),
    ],
)
def test_solid_kmers_are_the_genomes(read, depth, options):
    kmers, quality = read(reads_of(GENOME, depth, **options))
    assert set(kmers.values()) == {1}
    assert len(KMERS.symmetric_difference(kmers)) < len(KMERS) / 200
    assert quality.verdict == "ok"
    assert quality.genome_size == pytest.approx(len(GENOME), rel=0.01)
    assert quality.depth == pytest.approx(depth * (1 - options.get("errors", 0)) ** 21, rel=0.1)


@pytest.mark.parametrize("k", [11, 20, 22, 31])
def test_any_k_is_spelt(read, k):
    kmers, _ = read(reads_of(GENOME[:3000], 50), k)
    assert set(kmers) == set(kmer_counts([GENOME[:3000] + GENOME[: k - 1]], k))


@pytest.mark.parametrize("depth", [0.5, 2, 4])
def test_a_shallow_sample_fails_even_beside_a_deep_plasmid(read, depth):
    reads = reads_of(GENOME, depth, errors=0.002) + reads_of(random_sequence(200, 3), 10 * depth)
    _, quality = read(reads)
    assert quality.verdict == "too little depth"
    assert quality.depth == pytest.approx(depth, abs=1)


def test_reads_too_short_for_a_kmer_are_too_little_depth(read):
    assert read(reads_of(GENOME, 1, length=20)) == ({}, (0, 0, 0, "too little depth"))


@pytest.mark.parametrize("depth", [30, 70])
@pytest.mark.parametrize(
    "share, verdict",
    [(0.03, "ok"), (0.1, "two strains"), (0.3, "two strains"), (0.5, "two strains")],
)
def test_a_second_strain_fails_from_a_tenth(read, depth, share, verdict):
    reads = reads_of(GENOME, depth * (1 - share), errors=0.001)
    _, quality = read(reads + reads_of(OTHER_STRAIN, depth * share, seed=1, errors=0.001))
    assert quality.verdict == verdict
    if share >= 0.3:
        assert quality.mixed_sites == pytest.approx(150 / 20_000 * (1 - 0.0075) ** 20, rel=0.3)


def test_two_copies_of_a_repeat_are_not_two_strains(read):
    _, quality = read(reads_of(GENOME + OTHER_STRAIN[:4000], 30, errors=0.001))
    assert quality.verdict == "ok"


def test_bases_of_low_quality_are_not_counted(read):
    doubted = "".join("I" if a == b else "#" for a, b in zip(GENOME, OTHER_STRAIN, strict=True))
    wrong = [(OTHER_STRAIN[at : at + 100], doubted[at : at + 100]) for at in range(0, 19_900, 3)]
    kmers, quality = read(reads_of(GENOME, 30) + wrong)
    assert set(kmers) <= KMERS
    assert (quality.verdict, quality.mixed_sites) == ("ok", 0)


def test_adapters_foreign_reads_and_a_control_phage_do_no_harm(read):
    reads = reads_of(GENOME, 200, errors=0.002)
    reads[::10] = [(letters[: 100 - len(ADAPTER)] + ADAPTER, q) for letters, q in reads[::10]]
    foreign, phage = random_sequence(20_000, 4), random_sequence(300, 5)
    kmers, quality = read(reads + reads_of(foreign, 8) + reads_of(phage, 1000))
    assert quality.verdict == "ok"
    assert set(kmers) >= KMERS
    assert set(kmers).isdisjoint(kmer_counts([foreign]))


def test_a_rival_base_under_the_cutoff_keeps_its_site_in_doubt(read):
    rare = random_sequence(21, 6)
    rival = rare[:10] + "ACGT".replace(rare[10], "")[0] + rare[11:]
    kmers, _ = read(reads_of(GENOME, 60) + [(rare, "I" * 21)] * 12 + [(rival, "I" * 21)] * 3)
    assert set(kmers) - KMERS == set(kmer_counts([rare, rival]))


@pytest.mark.parametrize(
    "names, header",
    [
        (("x_R1.fq", "x_R2.fq"), "@r0"),
        (("forward.fq", "reverse.fq"), "@r0/{}"),
        (("forward.fq", "reverse.fq"), "@r0 {}:N:0:ACGT"),
    ],
)
def test_mates_of_unequal_length_are_refused(tmp_path, names, header):
    reads = reads_of(GENOME, 0.05)
    files = [
        saved(tmp_path / name, fastq(reads[: 11 - mate]).replace("@r0", header.format(mate)))
        for mate, name in enumerate(names, 1)
    ]
    with pytest.raises(InputError, match=f"{names[0]} has 10 reads and .*{names[1]} has 9"):
        ReadSetReader(21).read(files)


def test_lanes_of_any_length_add_up(tmp_path):
    reads, reader = reads_of(GENOME, 20), ReadSetReader(21)
    lanes = [
        saved(tmp_path / "a.fq", fastq(reads[:999])),
        saved(tmp_path / "b.fq", fastq(reads[999:])),
    ]
    assert (
        reader.read(lanes).quality == reader.read([saved(tmp_path / "c.fq", fastq(reads))]).quality
    )


def test_every_bad_file_of_a_sample_is_named(tmp_path):
    files = [saved(tmp_path / "x_R1.fq", b""), saved(tmp_path / "x_R2.fq", b"@r\nAC")]
    with pytest.raises(InputError, match=r"(?s)x_R1.fq: is empty.*x_R2.fq: read 1 is cut short"):
        ReadSetReader(21).read(files)


@pytest.mark.parametrize("depth", [1, 3, 6, 20, 400])
def test_depth_and_size_come_back_from_a_poisson_histogram(depth):
    histogram = np.round(3e6 * poisson.pmf(np.arange(1000), depth)).astype(int)
    histogram[:2] = 0, histogram[1] + 1_000_000
    coverage = coverage_of(histogram)
    assert (coverage.depth, coverage.genome_size) == pytest.approx((depth, 3e6), rel=0.01)
    assert chance_of_at_least(3, depth) == pytest.approx(poisson.sf(2, depth))


def test_real_reads_that_are_too_few(real_data):
    """Portiera's cover their assembly 14 times on average, but two fifths of it less than twice."""
    reader, folder = ReadSetReader(21), real_data / "reads"
    for name, size in (("pneumo", 2_100_000), ("portiera", 159_000)):
        quality = reader.read(list(folder.glob(f"{name}*.fastq.gz"))).quality
        assert quality.verdict == "too little depth"
        assert quality.genome_size == pytest.approx(size, rel=0.2)
