"""The memory and time that each job asks a cluster for. Each retry doubles both."""

from collections.abc import Callable

from popsketch.settings.run import Run

_BASE_MB, _BASE_MINUTES = 1000, 15
# For each GB of input, as if it were compressed: (MB of memory, minutes).
_BY_FILE_SIZE = {
    "snps": (100, 10),
    "matrix": (20_000, 20),
    "survey": (100, 2),
    "project": (500, 10),
    "sum": (1000, 2),
    "cluster": (4000, 20),
    "alignment": (4000, 10),
    "report": (500, 2),
}
# For each thousand assemblies; for one job's share of them where a rule has many jobs.
_BY_ASSEMBLIES = {
    "count": (4000, 30),
    "call": (50, 0.1),
    "survey": (20, 1),
    "project": (300, 10),
    "sum": (50, 0.2),
    "cluster": (500, 1),
    "alignment": (200, 1),
    "report": (20, 0.1),
}


def resources(run: Run, rule: str) -> dict[str, Callable[..., int]]:
    table = _BY_ASSEMBLIES if run.packs else _BY_FILE_SIZE
    size = run.samples / 1000 if run.packs else run.input_bytes / 1e9
    size /= {"count": max(1, len(run.packs)), "project": run.shards}.get(rule, 1)
    megabytes, minutes = table.get(rule, (0, 0))
    return doubling(_BASE_MB + megabytes * size, _BASE_MINUTES + minutes * size)


def doubling(megabytes: float, minutes: float) -> dict[str, Callable[..., int]]:
    return {
        "mem_mb": lambda wildcards, attempt: round(megabytes * 2 ** (attempt - 1)),
        "runtime": lambda wildcards, attempt: round(minutes * 2 ** (attempt - 1)),
    }
