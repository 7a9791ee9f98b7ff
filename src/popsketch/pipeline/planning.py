"""Checking a run's settings and inputs, and deciding its jobs. Nothing here writes a file."""

from dataclasses import asdict
from pathlib import Path

from popsketch import __version__
from popsketch.core.errors import UsageError
from popsketch.core.files import checksum, digest_of, file_state, read_json
from popsketch.core.kinds import ALIGNMENT, ASSEMBLIES, MATRIX, PRESENCE, InputKind
from popsketch.core.quiet import quietly
from popsketch.formats.newick import read_tree
from popsketch.model.index import INDEX, find_model
from popsketch.pipeline.outputs import PREVIOUS_NAMES, SIMULATED
from popsketch.pipeline.plan import Plan
from popsketch.samples.kind import input_kind
from popsketch.samples.labels import read_label_table
from popsketch.samples.packs import plan_packs
from popsketch.samples.roster import check_exclusion
from popsketch.samples.sheet import list_assemblies
from popsketch.settings.methods import check_method, check_size, chosen_spec
from popsketch.settings.projection import shard_count
from popsketch.settings.recipes import read_recipe
from popsketch.settings.values import Settings, changed_settings
from popsketch.settings.versions import ALGORITHMS
from popsketch.store.layout import SHARDS

_CLUSTER_SETTINGS = ("method", "seed", "levels", "clusters", "distance", "bandwidth", "components")


def make_plan(given: Settings, command: list[str], jobs: int) -> Plan:
    """`jobs` is how many can count k-mers at once."""
    out, settings = Path(given["output"]), dict(given)
    changed = changed_settings(given)
    assemblies: dict[str, Path] = {}
    if given["simulate"]:
        settings["input"] = str(out / SIMULATED / "snps.fa")
        settings["reference"] = given["reference"] or str(out / SIMULATED / "truth.tsv")
        kind, source, size = ALIGNMENT, asdict(read_recipe(Path(given["simulate"]))), 0
    elif given["input"]:
        path = Path(given["input"])
        kind, source, size = input_kind(path), {"file": file_state(path)}, path.stat().st_size
    else:
        raise UsageError("No input is set. Give an INPUT (input).")
    # A matrix may yet turn out to hold presence and absence, which rp-baps can model.
    check_method(settings, changed, PRESENCE if kind.is_table else kind)
    if kind == ASSEMBLIES:
        assemblies = _assemblies(settings)
        check_size(settings, kind, len(assemblies))
        size = sum(path.stat().st_size for path in assemblies.values())
    packs = plan_packs(assemblies, settings["k"], out / SHARDS, jobs)
    _check_side_inputs(given)
    digests = _digests(settings, given, kind, {"packs": packs.digest} if assemblies else source)
    shards = shard_count(kind, file_bytes=size, assemblies=len(assemblies))
    return Plan(
        out=out,
        command=command,
        given=given,
        changed=changed,
        settings=settings,
        kind=kind.name,
        input_bytes=size,
        packs={
            pack: {name: str(assemblies[name]) for name in names}
            for pack, names in packs.packs.items()
        },
        pack_contents=packs.contents,
        shards=shards if settings["shards"] == "auto" or kind.is_table else settings["shards"],
        digests=digests,
    )


def _assemblies(settings: Settings) -> dict[str, Path]:
    source, excluded = Path(settings["input"]), set(settings["exclude"])
    found = list_assemblies(source)
    check_exclusion(source, list(found), excluded)
    return {name: path for name, path in found.items() if name not in excluded}


def _check_side_inputs(given: Settings) -> None:
    """So that a bad one stops the run before the long work, not after it."""
    with quietly():
        if given["reference"]:
            read_label_table(Path(given["reference"]))
        if given["tree"]:
            read_tree(Path(given["tree"]))


def _digests(
    settings: Settings, given: Settings, kind: InputKind, source: object
) -> dict[str, str]:
    """Each stage's digest covers its settings, its algorithm and the digests that it builds on."""
    digests: dict[str, str] = {}

    def add(
        stage: str, *more: object, after: tuple[str, ...] = (), using: tuple[str, ...] = ()
    ) -> None:
        earlier, values = [digests.get(name) for name in after], [settings[name] for name in using]
        digests[stage] = digest_of([ALGORITHMS[stage], earlier, values, more])

    def content(name: str) -> object:
        return given[name] and [Path(given[name]).name, checksum(Path(given[name]))]

    if given["simulate"]:
        add("simulate", source)
    if kind != ASSEMBLIES:
        add("shards", source, after=("simulate",), using=("exclude", "missing_as_reference"))
    add("survey", source, after=("shards",), using=("qc",))
    # Which projection a matrix gets is not known before the survey, so take every case.
    kinds = (MATRIX, PRESENCE) if kind.is_table else (kind,)
    specs = [asdict(chosen_spec(settings, one, n)) for one in kinds for n in (2, 10_000)]
    add("project", specs, after=("survey",))
    cut_tree = settings["cut_tree"] and content("tree")
    add("cluster", cut_tree, after=("project",), using=_CLUSTER_SETTINGS)
    if given["previous"]:
        digests["cluster"] = _with_previous(digests["cluster"], given)
    add("summary", content("tree"), after=("cluster",))
    add("evaluate", content("reference"), after=("cluster",))
    add("report", after=("summary", "evaluate"))
    add("provenance", __version__, given, after=("report",))
    return digests


def _with_previous(digest: str, given: Settings) -> str:
    """A run that names its own folder as the previous one goes by the names that it began with."""
    previous, out = Path(given["previous"]), Path(given["output"])
    if previous.resolve() not in (out.resolve(), out.resolve() / "model"):
        return digest_of([digest, checksum(find_model(previous) / INDEX)])
    digest, kept = digest_of([digest, "in place"]), out / PREVIOUS_NAMES
    if not kept.exists() or read_json(kept)["for"] != digest:
        find_model(previous)
    return digest
