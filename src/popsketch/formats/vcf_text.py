"""A VCF's or BCF's lines, a run of them at a time."""

from collections.abc import Generator
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.formats.chunks import CHUNK_BYTES, check_bgzip_end, line_chunks
from popsketch.samples.signatures import file_format


def vcf_lines(path: Path) -> Generator[list[bytes], None, None]:
    found = file_format(path)
    if found not in ("vcf", "bcf"):
        raise InputError(f"{path}: is not a VCF or BCF. Check the step that made it.")
    return _bcf_lines(path) if found == "bcf" else _text_lines(path)


def _text_lines(path: Path) -> Generator[list[bytes], None, None]:
    for buffer, start, stop in line_chunks(path):
        yield bytes(memoryview(buffer)[start:stop]).splitlines()


def _bcf_lines(path: Path) -> Generator[list[bytes], None, None]:
    import pysam

    check_bgzip_end(path)
    pysam.set_verbosity(0)
    try:
        # By handle: htslib would read some paths as addresses, and look for an index.
        with open(path, "rb") as handle, pysam.VariantFile(handle) as file:
            lines, size = str(file.header).encode().splitlines(), 0
            for record in file:
                lines.append(str(record).encode())
                size += len(lines[-1])
                if size > CHUNK_BYTES:
                    yield lines
                    lines, size = [], 0
            yield lines
    except (OSError, ValueError, NotImplementedError) as error:
        raise InputError(
            f"{path}: is not a sound BCF ({error}). Make it again with bcftools, or give a VCF."
        ) from error
