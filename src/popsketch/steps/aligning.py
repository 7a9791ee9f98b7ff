"""The fitted samples' SNPs as a FASTA alignment, for tools that build trees."""

import logging
from pathlib import Path

import numpy as np

from popsketch.core.files import atomic_path, write_text
from popsketch.sources.interface import open_source
from popsketch.store.calls import HIGH, LOW, MISSING, load_calls
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import SNPS_FILE
from popsketch.store.survey import read_survey

log = logging.getLogger(__name__)

_LETTERS = bytes.maketrans(bytes(range(8)), b"ACGTNNNN")


def write_core_snps(verdicts: Path, alignment: Path, constant: Path) -> None:
    survey, shards = read_survey(verdicts), verdicts.parent
    calls = load_calls(IndicatorFile(shards / SNPS_FILE), survey.fitted)
    with atomic_path(alignment) as partial, open(partial, "wb") as stream:
        for name, bits in zip(survey.fitted, calls.bits, strict=True):
            planes = np.unpackbits(bits.view(np.uint8), 1, len(calls.site), "little")
            codes = (planes[LOW] + 2 * planes[HIGH] + 4 * planes[MISSING]) ^ calls.commonest
            stream.write(b">%b\n%b\n" % (name.encode(), codes.tobytes().translate(_LETTERS)))
    counts = open_source(shards, survey).constant_bases()
    write_text(constant, ",".join(map(str, counts)) + "\n")
    log.info(f"Wrote {len(calls.site):,} SNP sites to {alignment.name}.")
