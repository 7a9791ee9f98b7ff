import logging

import pytest

from popsketch.core.errors import InputError
from popsketch.core.kinds import ASSEMBLIES, MATRIX, VCF
from popsketch.samples.kind import input_kind
from popsketch.samples.listing import list_input


def list_assemblies(path):
    return {name: file for name, (file,) in list_input(path, to_fit=True).samples.items()}


def file_names(path, **options):
    samples = list_input(path, **options).samples
    return {name: " ".join(file.name for file in files) for name, files in samples.items()}


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(">contig\nACGT\n")


def sheet(folder, text):
    (folder / "sheet.csv").write_bytes(text.encode())
    return folder / "sheet.csv"


def test_a_folder_names_samples_after_their_files(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    files = {
        "001334": "001334.fa",
        "GCF_000026665.1_ASM2666v1": "GCF_000026665.1_ASM2666v1.fna.gz",
        "São {x} $1#2": "São {x} $1#2.FASTA",
        "b": "b.fas.zst",
        "c.fa": "c.fa.fsa",
        "d": "d.gbk",
        "e": "e.fna",
    }
    touch(tmp_path, *files.values(), "e.gff", "001334.fa.fai", "._b.fa", "notes.txt", "old.fa/x.fa")
    assert list_assemblies(tmp_path) == {name: tmp_path / file for name, file in files.items()}
    assert "ignored 5 other file(s)" in caplog.text


def test_a_link_gives_its_own_name_and_a_broken_one_is_named(tmp_path):
    touch(tmp_path, "store/contigs.fa")
    (tmp_path / "a.fa").symlink_to("store/contigs.fa")
    assert list_assemblies(tmp_path) == {"a": tmp_path / "a.fa"}
    (tmp_path / "b.fa").symlink_to("gone.fa")
    with pytest.raises(InputError, match=r"b.fa is a link to gone.fa"):
        list_assemblies(tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a.fa", "a.fasta.gz"], "sample 'a' could be any of a.fa, a.fasta.gz"),
        (["a.bam", "b.cram"], "samtools fastq"),
        (["a/x.bam", "b/x.bam"], "samtools fastq"),
        (["notes.txt"], "holds no assembly"),
        (["a/x.fa", "a/y.fa", "b/z.fa"], "could be any of x.fa, y.fa"),
        (["a.fa", "b.fa", "c/contigs.fa", "d/contigs.fa"], "2 files .* or its 2 folders"),
        (["contigs.fasta", "scaffolds.fasta", "before_rr.fasta"], "files of one genome"),
        (["x.fna", "x.fsa", "x.gff"], "files of one genome"),
        (["core.aln", "core.full.aln", "core.ref.fa", "core.vcf"], "Give .*core.aln as"),
        (["core_gene_alignment.aln", "pan_genome_reference.fa"], "Give .*alignment.aln as"),
        (["core_gene_alignment.aln", "genes/a.fa", "genes/b.fa"], "Give .*alignment.aln as"),
        (["cohort.vcf.gz", "NC_000962.fa"], "Give .*cohort.vcf.gz as"),
        (["gene_presence_absence.Rtab", "pan_genome_reference.fa"], "Give .*Rtab as"),
        (["x.filtered_polymorphic_sites.fasta", "x.recombination_predictions.gff"], "sites.fasta"),
        (["a\nb.fa"], "line break"),
    ],
)
def test_folders_that_are_refused(tmp_path, files, message):
    touch(tmp_path, *files)
    with pytest.raises(InputError, match=message):
        list_assemblies(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "sample,path\n007,g/007.fa\nx#2,g/x#2.fna.gz\n",
        "\ufeffSample ; PATH\r\n\r\n007 ; g/007.fa\r\n;\r\nx#2 ; g/x#2.fna.gz",
        'Batch 3, March\n\n"sample","path"\n"007","g/007.fa"\n"x#2","g/x#2.fna.gz"\n',
        "path\tsample\ng/007.fa\t007\ng/x#2.fna.gz\tx#2\n",
        "id,reads,assembly,year\n007,r.fq,g/007.fa,2001\nx#2,s.fq,g/x#2.fna.gz,2002\n",
        '"","sample","path"\n"1","007","g/007.fa"\n"2","x#2","g/x#2.fna.gz"\n',
        '"sample"\t"path"\n"1"\t"007"\t"g/007.fa"\n"2"\t"x#2"\t"g/x#2.fna.gz"\n',
        "007\tg/007.fa\nx#2\tg/x#2.fna.gz\n",
        "g/007.fa\t007\ng/x#2.fna.gz\tx#2\n",
        "g/x#2.fna.gz\ng/007.fa\n",
        "id,path,ST,a,b,c,d,e\n007,g/007.fa,1,2,3,4,5,6\nx#2,g/x#2.fna.gz,9,8,7,6,5,4\n",
        '"sample" "path" "year"\n"1" "007" "g/007.fa" 2001\n"2" "x#2" "g/x#2.fna.gz" 2002\n',
        "Mapped to ref.fa\nsample,path\n007,g/007.fa\nx#2,g/x#2.fna.gz\n",
        "path,year\ng/007.fa,2001\ng/x#2.fna.gz,2001\n",
        "007 g/007.fa\nx#2   g/x#2.fna.gz\n",
        "sample path\n007 g/007.fa\nx#2\tg/x#2.fna.gz\n",
        "007\tg\\007.fa\nx#2\tg\\x#2.fna.gz\n",
        "# batch 1\n007\tg/007.fa\n#old\tg/old.fa\nx#2\tg/x#2.fna.gz\n",
        "No.,Lab number,path\n1,007,g/007.fa\n2,x#2,g/x#2.fna.gz\n",
        "species,accession,where\nSpn,007,g/007.fa\nSpn,x#2,g/x#2.fna.gz\n",
        "sample,mapped to,own\n007,g/007.fa,g/007.fa\nx#2,g/007.fa,g/x#2.fna.gz\n",
        "path\ng/007.fa\n{folder}/g/x#2.fna.gz\n",
    ],
)
def test_a_sheet_as_people_write_it(tmp_path, text):
    touch(tmp_path, "g/007.fa", "g/x#2.fna.gz")
    path = sheet(tmp_path, text.format(folder=tmp_path))
    assert input_kind(path) == ASSEMBLIES
    assert list_assemblies(path) == {"007": tmp_path / "g/007.fa", "x#2": tmp_path / "g/x#2.fna.gz"}


@pytest.mark.parametrize(
    ("files", "taken"),
    [
        ("contigs.fasta scaffolds.fasta before_rr.fasta K21/final_contigs.fasta", "contigs.fasta"),
        ("contigs.fa spades.fasta contigs.gfa", "contigs.fa"),
        ("assembly.fasta 00-assembly/draft_assembly.fasta", "assembly.fasta"),
        ("PROKKA_01022024.fna PROKKA_01022024.fsa PROKKA_01022024.gff", "PROKKA_01022024.fna"),
        ("{}.fna {}.gbff {}.embl {}.gff3 {}.hypotheticals.faa", "{}.fna"),
        ("{}_A_genomic.fna cds_from_genomic.fna rna.fna genomic.gff", "{}_A_genomic.fna"),
        ("spades/contigs.fasta reads/x_R1.fq.gz", "contigs.fasta"),
        ("reads_R1.fq.gz reads_R2.fq.gz", "reads_R1.fq.gz reads_R2.fq.gz"),
        ("{}.vcf.gz {}.g.vcf.gz {}.bam", "{}.g.vcf.gz"),
        (
            "snps.vcf snps.vcf.gz snps.raw.vcf snps.subs.vcf snps.aligned.fa snps.gff snps.bam "
            "snps.consensus.fa snps.consensus.subs.fa ref.fa reference/genomes/ref.fa",
            "snps.vcf snps.aligned.fa",
        ),
    ],
)
def test_a_folder_for_each_sample(tmp_path, files, taken):
    for name in ("a.1", "b"):
        touch(tmp_path / "wrapped/data" / name, *files.replace("{}", name).split())
    touch(tmp_path / "wrapped/data", "reference.fa", "logs/run.txt")
    expected = {name: taken.replace("{}", name) for name in ("a.1", "b")}
    assert file_names(tmp_path / "wrapped/data") == file_names(tmp_path, to_fit=True) == expected
    assert file_names(sheet(tmp_path, "wrapped/data/a.1\nwrapped/data/b/\n")) == expected


def test_a_list_of_files_with_one_name_goes_by_their_folders(tmp_path):
    touch(tmp_path, "a/out/contigs.fa", "b/out/assembly.fasta")
    path = sheet(tmp_path, "a/out/contigs.fa\nb/out/assembly.fasta\n")
    assert file_names(path) == {"a": "contigs.fa", "b": "assembly.fasta"}


def test_one_genome_in_several_forms_is_one_sample(tmp_path):
    touch(tmp_path, "a.fna", "a.fsa", "a.gff", "a.vcf", "a_cds_from_genomic.fna", "a_R1.fq")
    touch(tmp_path, "b_R1.fq", "b_R2.fq")
    assert file_names(tmp_path) == {"a": "a.fna", "b": "b_R1.fq b_R2.fq"}


def test_vcfs_beside_their_reference(tmp_path):
    touch(tmp_path, "a.g.vcf.gz", "a.g.vcf.gz.tbi", "b.bcf", "NC_000962.fa")
    assert file_names(tmp_path) == {"a": "a.g.vcf.gz", "b": "b.bcf"}
    assert input_kind(tmp_path) == VCF


def test_a_runs_own_results_are_no_sample(tmp_path):
    touch(tmp_path, "a/contigs.fa", "b/contigs.fa", "out/.popsketch/plan", "out/simulated/snps.fa")
    assert list(file_names(tmp_path)) == ["a", "b"]


def test_a_path_is_found_however_its_accents_are_composed(tmp_path):
    touch(tmp_path, "S\u00e3o.fa")
    assert list_assemblies(sheet(tmp_path, "a\tSa\u0303o.fa\n"))["a"].exists()


def test_an_alignment_in_a_folder_is_no_genome(tmp_path):
    (tmp_path / "snps.fa").write_text(">a\nACGT\n>b\nACGA\n>c\nAC\nGG\n")
    with pytest.raises(InputError, match=r"Give .*snps.fa as the input"):
        list_assemblies(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "sample,fastq_1,fastq_2,fasta\na,1.fq,2.fq,\na,3.fq,,\nb,4.fq,NA,b.fa\n",
        "a\t1.fq\t2.fq\nb\tb.fa\na\t3.fq\n",
        "a 1.fq 2.fq 3.fq\nb b.fa\n",
    ],
)
def test_a_sheet_of_reads_whose_files_are_yet_to_be_made(tmp_path, text):
    found = file_names(sheet(tmp_path, text), must_exist=False)
    assert found == {"a": "1.fq 2.fq 3.fq", "b": "b.fa"}


def test_a_first_file_with_an_unusual_ending_is_no_title(tmp_path):
    touch(tmp_path, "a.contigs", "b.fa")
    assert list(list_assemblies(sheet(tmp_path, "a\ta.contigs\nb\tb.fa\n"))) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,path\nx,g/a.fa\nx,g/b.fa\n", r"line 2 \(g/a.fa\) and line 3 \(g/b.fa\)"),
        ("sample,path\nx,no.fa\ny,g/a.fa\nz,e\n", "(?s)line 2.*not exist.*line 4.*is a folder"),
        ("x\tg/a.f\ny\tg/b.fa\n", "line 1.*does not exist"),
        ("sample,path\nx,\n,g/a.fa\n", "(?s)line 2 has no path.*line 3 has no sample name"),
        ("S1\t\nS2\tg/b.fa\n", "line 1 has no path"),
        ("x\tx.bam\n", "samtools fastq"),
        ("x\tx_1.fq\tx_1.fq\n", "one file twice"),
        ("x\tg/a.fa\ny\ty.vcf\n", "lists VCFs"),
        ("x\tC:\\g\\a.fa\n", "Windows path"),
        ("lab,ward,path\nk,m,g/a.fa\nl,n,g/b.fa\n", "any of column 'lab', column 'ward'"),
        ("id,one,two\nk,g/a.fa,g/b.fa\n", "any of column 'one', column 'two'"),
        ('sample\tpath\tx\nk\tg/a.fa\t"\nl\tg/b.fa\t"\n', "line 2: a quote"),
        pytest.param("".join(f"{n}.fa\n" for n in range(99)), r"(.*\n){10}  And 89 more", id="99"),
        ("sample,path\n", "lists no assemblies"),
    ],
)
def test_sheets_that_are_refused(tmp_path, text, message):
    touch(tmp_path, "g/a.fa", "g/b.fa", "e/log")
    with pytest.raises(InputError, match=message):
        list_assemblies(sheet(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "sample,g1,g2\na,1,NA\n",
        "sample,g1,g2\na.fa,1,0\nb.fa,0,1\n",
        "Gene\ta.fa\tb.fa\ndnaA\t1\t1\n",
        "sample,length,contigs\na,2000,15\n",
    ],
)
def test_a_matrix_is_no_sheet(tmp_path, text):
    assert input_kind(sheet(tmp_path, text)) == MATRIX
