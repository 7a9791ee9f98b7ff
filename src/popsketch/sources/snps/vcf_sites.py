"""The sites of one or more VCFs, and of the model that they are compared with."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.wording import a_few
from popsketch.formats.vcf import contig_origin
from popsketch.store.sites import NEVER_CALLED, UNKNOWN_BASE, Sites

_ONE_REFERENCE = "Call every sample against one reference."
_MODELS_REFERENCE = "Call the new genomes against the model's reference."


def sites_of(rows: np.ndarray, contigs: Iterable[bytes], path: Path) -> Sites:
    """Of rows that are single bases."""
    contigs = list(contigs)
    origins = np.array([contig_origin(name) for name in contigs], np.uint64)
    position = (rows["site"] - origins[rows["contig"]]).astype(np.int64)
    names = [name.decode(errors="replace") for name in contigs]
    never = np.full(len(rows), NEVER_CALLED, np.uint8)
    sites = Sites(rows["site"], rows["contig"], position, rows["reference"], never, names)
    return united([sites], f"{path}: the records at {{}} differ in REF. {_ONE_REFERENCE}")


def with_those_of(path: Path, own: Sites, others: Sites) -> Sites:
    return united([others, own], f"{path}: its REF at {{}} is not the others'. {_ONE_REFERENCE}")


def with_the_models(path: Path, own: Sites, known: Sites) -> Sites:
    if own.contigs and known.contigs and set(own.contigs).isdisjoint(known.contigs):
        raise InputError(
            f"{path}: its contigs ({a_few(own.contigs)}) are none of the model's "
            f"({a_few(known.contigs)}). {_MODELS_REFERENCE}"
        )
    return united([known, own], f"{path}: its REF at {{}} is not the model's. {_MODELS_REFERENCE}")


def united(tables: list[Sites], clash: str = "") -> Sites:
    """Each site once, as the first table to have it does. `clash` is the error for two REFs."""
    names = list(dict.fromkeys(name for table in tables for name in table.contigs))
    number = {name: at for at, name in enumerate(names)}
    tables = [
        table._replace(contig=np.array([number[n] for n in table.contigs], np.int32)[table.contig])
        for table in tables
    ]
    columns = [np.concatenate(column) for column in zip(*(t[:-1] for t in tables), strict=True)]
    order = np.argsort(columns[0], kind="stable")
    every = Sites._make([*(column[order] for column in columns), names])
    repeats = np.flatnonzero(every.site[1:] == every.site[:-1]) + 1
    before, after = every.reference[repeats - 1], every.reference[repeats]
    clashes = repeats[(before != after) & (np.maximum(before, after) != UNKNOWN_BASE)]
    if clash and len(clashes):
        place = f"{names[every.contig[clashes[0]]]}:{every.position[clashes[0]]}"
        raise InputError(place.join(clash.rsplit("{}", 1)))
    return Sites._make([*(np.delete(column, repeats) for column in every[:-1]), names])
