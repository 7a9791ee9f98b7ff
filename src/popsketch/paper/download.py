"""Fetching the MA genomes and their labels from the layout of the RASE database's repository.

The checksums cover what the experiments use, the names, clusters and bases, and not line breaks.
"""

import csv
import hashlib
import io
import logging
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from popsketch.core.errors import InputError
from popsketch.core.files import atomic_path
from popsketch.core.tables import read_own_table, write_table
from popsketch.paper.experiments import DOWNLOADED_CLASSES

log = logging.getLogger(__name__)

_TABLE, _NAME, _CLUSTER = "published/isolates.2013.tsv", "Taxon ID", "Strain Cluster (SC)"
_CONNECTIONS, _TIMEOUT_SECONDS = 4, 120
_PAUSES_SECONDS = (1, 4, 16, 64)  # before each further try
_BUSY = (408, 429)
_ADVICE = "Try again, or point the data set's assemblies and labels at a local copy."


def labels_checksum(cluster_of: dict[str, str]) -> str:
    text = "".join(f"{name}\t{cluster}\n" for name, cluster in sorted(cluster_of.items()))
    return hashlib.sha256(text.encode()).hexdigest()


def assemblies_checksum(paths: list[Path]) -> str:
    whole = hashlib.sha256()
    for path in sorted(paths):
        contigs = (
            b"".join(record.partition(b"\n")[2].split()) for record in path.read_bytes().split(b">")
        )
        whole.update(path.stem.encode() + b">".join(contigs).upper() + b"\n")
    return whole.hexdigest()


def download_labels(url: str, sha256: str, labels: Path) -> None:
    text = _fetch(f"{url}/{_TABLE}").decode(errors="replace")
    rows = csv.DictReader(io.StringIO(text, newline=None), delimiter="\t", restval="")
    cluster_of = {row.get(_NAME, "").strip(): row.get(_CLUSTER, "").strip() for row in rows}
    cluster_of.pop("", None)
    if labels_checksum(cluster_of) != sha256 or not all(
        re.fullmatch(r"[\w-]+", n) for n in cluster_of
    ):
        raise InputError(f"{url}/{_TABLE}: does not match its checksum. {_ADVICE}")
    write_table(labels, ["sample", DOWNLOADED_CLASSES], sorted(cluster_of.items()))


def download_assemblies(url: str, sha256: str, labels: Path, folder: Path) -> None:
    """An interrupted download resumes. The folder takes its name once all of it is verified."""
    unverified = Path(f"{folder}.unverified")
    paths = [unverified / f"{row['sample']}.fa" for row in read_own_table(labels)]

    def fetch(path: Path) -> None:
        if not path.exists():
            with atomic_path(path) as partial:
                partial.write_bytes(_fetch(f"{url}/isolates/{path.name}"))

    log.info(f"Downloading {len(paths)} assemblies from {url}.")
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        list(pool.map(fetch, paths))
    if assemblies_checksum(paths) != sha256:
        shutil.rmtree(unverified)
        raise InputError(f"{url}/isolates: the assemblies do not match their checksum. {_ADVICE}")
    unverified.rename(folder)


def _fetch(url: str) -> bytes:
    pauses = list(_PAUSES_SECONDS)
    while True:
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                return response.read()
        except (OSError, HTTPException) as error:
            is_final = isinstance(error, HTTPError) and error.code < 500 and error.code not in _BUSY
            if is_final or not pauses:
                raise InputError(f"{url}: cannot be downloaded ({error}). {_ADVICE}") from error
            time.sleep(pauses.pop(0))
