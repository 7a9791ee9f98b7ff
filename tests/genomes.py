"""Small populations with known lineages, and their files. A population is name -> sequence."""

from itertools import groupby

import numpy as np

KEPT_NAMES = ["001334", "1e5", "NA", "5961_1#2", "a|b", "x.y(2)", "São_Tomé"]
HOSTILE_NAMES = [
    *("</script><script>window.broken=1</script>", "<!--<script>", "<b>bold</b>", "%{x}"),
    *("{{7*7}}", "&amp;", '"hi",twice', "it's", "=1+1", "@home", "back\\", "__proto__", "$(id)"),
]
_LETTERS = np.frombuffer(b"ACGT", np.uint8)


def text_of(bases):
    return _LETTERS[bases].tobytes().decode()


def mutated(bases, count, random):
    bases, at = bases.copy(), random.choice(len(bases), count, replace=False)
    bases[at] = (bases[at] + random.integers(1, 4, count)) % 4
    return bases


def lineages(sizes=(12, 9, 6), length=1500, apart=60, private=2, seed=0):
    """Lineage a has the samples a00, a01, ..., and so on."""
    random = np.random.default_rng(seed)
    root, population = random.integers(4, size=length), {}
    for letter, size in zip("abcdefgh", sizes, strict=False):
        founder = mutated(root, apart, random)
        population |= {
            f"{letter}{n:02}": text_of(mutated(founder, private, random)) for n in range(size)
        }
    return population


def random_sequence(length, seed):
    return text_of(np.random.default_rng(seed).integers(4, size=length))


def reverse_complement(sequence):
    return sequence.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def fasta(population):
    return "".join(f">{name}\n{sequence}\n" for name, sequence in population.items())


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_fasta(path, population):
    return saved(path, fasta(population))


def write_assemblies(folder, population):
    for name, sequence in population.items():
        write_fasta(folder / f"{name}.fa", {"one": sequence[:700], "two": sequence[700:]})
    return folder


def vcf(samples, records):
    """A record is (CHROM, POS, REF, ALT, FILTER, FORMAT, genotypes parted by spaces[, INFO])."""
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]
    rows = [
        [contig, position, ".", ref, alt, ".", verdict, *(info or ["."]), keys, *calls.split()]
        for contig, position, ref, alt, verdict, keys, calls, *info in records
    ]
    return "##fileformat=VCFv4.2\n" + "".join(
        "\t".join(map(str, row)) + "\n" for row in [header, *rows]
    )


def write_vcf(path, population, reference, contig="chr"):
    """Variants only."""
    records = []
    for position, (base, *column) in enumerate(
        zip(reference, *population.values(), strict=True), 1
    ):
        alleles = [base, *sorted(set(column) - {base, "N"})]
        if alleles[1:] or "N" in column:
            calls = " ".join("." if call == "N" else str(alleles.index(call)) for call in column)
            records.append(
                (contig, position, base, ",".join(alleles[1:]) or ".", "PASS", "GT", calls)
            )
    return saved(path, vcf(population, records))


def one_sample_vcf(name, row, reference, blocks=False):
    """Its variants; and with `blocks`, a gVCF's, uncalled where the row has N."""
    records, position = [], 1
    pairs = zip(reference, row, strict=True)
    for call, run in groupby(pairs, lambda p: "0:0" if p[1] == "N" else f"{int(p[0] != p[1])}:9"):
        run = list(run)
        if call == "1:9":
            records += [
                ("chr", at, ref, base + ",<NON_REF>" * blocks, ".", "GT:DP", call)
                for at, (ref, base) in enumerate(run, position)
            ]
        elif blocks:
            end = f"END={position + len(run) - 1}"
            records.append(("chr", position, run[0][0], "<NON_REF>", ".", "GT:DP", call, end))
        position += len(run)
    return vcf([name], records)


def write_snippy(folder, population, reference):
    for name, row in population.items():
        seen = "".join(
            "-" if base == "N" else ref for ref, base in zip(reference, row, strict=True)
        )
        saved(folder / name / "snps.vcf", one_sample_vcf(name, row, reference))
        write_fasta(folder / name / "snps.aligned.fa", {"chr": seen})
    return folder
