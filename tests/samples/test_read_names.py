import logging

import pytest

from popsketch.core.errors import InputError
from popsketch.samples.reads import group_reads, mate_pairs


def grouped(folder, names, length=100):
    for name in names:
        (folder / name).write_text(f"@r\n{'A' * length}\n+\n{'I' * length}\n")
    samples = group_reads(folder / name for name in reversed(names))
    return {sample: [file.name for file in files] for sample, files in samples.items()}


@pytest.mark.parametrize(
    "sample, names",
    [
        ("x", "x_R1.fastq.gz x_R2.fastq.gz"),
        ("x", "x_1.fq x_2.fq"),
        ("x", "x.R1.FQ x.R2.FQ"),
        ("x.v2", "x.v2.1.fq x.v2.2.fq"),
        ("5961_1#2", "5961_1#2_1.fq 5961_1#2_2.fq"),
        ("x_R1", "x_R1_1.fq x_R1_2.fq"),
        ("x_1", "x_1_R1.fq x_1_R2.fq"),
        ("x_S1", "x_S1_R1.fq x_S1_R2.fq"),
        ("x_L2", "x_L2_R1.fq x_L2_R2.fq"),
        ("x", "x_S7_R1_001.fq x_S7_R2_001.fq"),
        ("x", "x_S7_L001_R1_001.fq x_S7_L001_R2_001.fq x_S7_L002_R1_001.fq x_S7_L002_R2_001.fq"),
        ("x", "x_L001_R1.fq x_L001_R2.fq x_L002_R1.fq x_L002_R2.fq"),
        ("x", "x_L001.fq x_L002.fq"),
        ("ERR1", "ERR1.fq ERR1_1.fq ERR1_2.fq"),
        ("x", "x_R1_val_1.fq x_R2_val_2.fq"),
        ("x", "x_1.trimmed.fq x_2.trimmed.fq"),
        ("x", "x_1P.fq x_1U.fq x_2P.fq x_2U.fq"),
        ("x", "x_R1_paired.fq x_R1_unpaired.fq x_R2_paired.fq x_R2_unpaired.fq"),
        ("x_nohost", "x_R1_nohost.fq x_R2_nohost.fq"),
        ("x_R1_day3", "x_R1_day3.fq"),
        ("001334", "001334.fastq"),
        (
            "barcode07",
            "FAX1_pass_barcode07_0a1b2c3d_4e5f6a7b_0.fq FAX1_pass_barcode07_0a1b2c3d_4e5f6a7b_1.fq",
        ),
        ("FAX1", "FAX1_pass_0a1b2c3d_4e5f6a7b_1.fq FAX1_pass_0a1b2c3d_4e5f6a7b_2.fq"),
    ],
)
def test_files_of_one_sample_are_joined(tmp_path, sample, names):
    assert grouped(tmp_path, names.split()) == {sample: names.split()}


def test_numbered_samples_are_not_taken_for_mates(tmp_path):
    assert list(grouped(tmp_path, ["x_1.fq", "x_2.fq", "x_3.fq"])) == ["x_1", "x_2", "x_3"]
    assert list(grouped(tmp_path, ["y_1.fq", "y_2.fq"], length=5000)) == ["y_1", "y_2"]


def test_one_name_on_two_rows_of_a_sequencers_sheet_is_two_samples(tmp_path):
    assert list(grouped(tmp_path, ["x_S1_R1_001.fq", "x_S2_R1_001.fq"])) == ["x_S1", "x_S2"]


def test_the_log_says_what_was_joined_ignored_and_alone(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    names = "a_S1_R1_001.fq a_S1_R2_001.fq a_S1_I1_001.fq b_R2.fq Undetermined_S0_R1_001.fq"
    assert list(grouped(tmp_path, names.split())) == ["a", "b"]
    assert "Ignored 2 file(s)" in caplog.text
    assert "1 pair(s) of files, such as a (a_S1_R1_001.fq, a_S1_R2_001.fq)" in caplog.text
    assert "single reads: b_R2.fq." in caplog.text


@pytest.mark.parametrize("other", ["x_R1.fq.gz", "x_R1.trimmed.fq", "x_1.fq", "x_R1_001.fq"])
def test_the_same_reads_in_two_forms_are_refused(tmp_path, other):
    with pytest.raises(InputError, match="same reads of sample 'x'") as error:
        grouped(tmp_path, ["x_R1.fq", other])
    assert other in str(error.value)


def test_mates_are_paired_within_their_lane(tmp_path):
    a, b, c, d = (tmp_path / f"x_L00{lane}_R{mate}.fq" for lane in (1, 2) for mate in (1, 2))
    assert sorted(mate_pairs([d, a, c, b, tmp_path / "x.fq"])) == [(a, b), (c, d)]
