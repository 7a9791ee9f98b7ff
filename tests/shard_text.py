"""A SNP shard as text, and the same text made plainly from sequences. N is a missing call."""

import numpy as np

from popsketch.store.indicators import IndicatorFile
from popsketch.store.sites import GAPS_FILE, VARIABLE, read_sites


def variable_columns(rows):
    plain = [[base if base in "ACGT" else "N" for base in row.upper()] for row in rows.values()]
    columns = [column for column in zip(*plain, strict=True) if len(set(column) - {"N"}) > 1]
    return {name: "".join(column[at] for column in columns) for at, name in enumerate(rows)}


def unpack_flags(words, count):
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def variable_of_shard(folder):
    file = IndicatorFile(folder / "snps.parquet")
    samples, columns = file.metadata["samples"], {}
    for block in map(file.read, range(file.groups)):
        for feature, has in zip(
            block.features.tolist(), unpack_flags(block.bits, len(samples)), strict=True
        ):
            columns.setdefault(feature // 4, np.full(len(samples), "N"))[has] = "ACGT"[feature % 4]
    return {
        name: "".join(column[at] for column in columns.values()) for at, name in enumerate(samples)
    }


def gaps_of(rows):
    """For each constant column, the samples that have no base there."""
    columns = zip(*(row.upper() for row in rows.values()), strict=True)
    return [
        [name for name, base in zip(rows, column, strict=True) if base not in "ACGT"]
        for column in columns
        if len(set(column) & set("ACGT")) == 1
    ]


def gaps_of_shard(folder):
    file, sites = IndicatorFile(folder / GAPS_FILE), read_sites(folder)
    samples, changes, missing, found = np.array(file.metadata["samples"]), {}, [], []
    for ids, bits in map(file.read, range(file.groups)):
        changes |= zip(ids.tolist(), unpack_flags(bits, len(samples)), strict=True)
    for site in sites.site[sites.constant < VARIABLE].tolist():
        missing = samples[changes[site]].tolist() if site in changes else missing
        found.append(missing)
    return found
