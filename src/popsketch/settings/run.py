"""One run, as the rules need to know it: from its settings, and a look at its input."""

import os
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from popsketch.core.errors import InputError, UsageError
from popsketch.core.files import digest_of
from popsketch.core.kinds import ALIGNMENT, ASSEMBLIES, KINDS, MATRIX, PRESENCE, VCF, InputKind
from popsketch.core.model_index import INDEX, MODEL, find_model
from popsketch.core.quiet import quietly
from popsketch.core.records import STATE, content_state, file_state, read_record
from popsketch.samples.listing import Listing, list_input
from popsketch.samples.names import FASTA_ENDINGS, file_ending
from popsketch.samples.packs import COUNTING_VERSION, Pack, SampleFiles, plan_packs
from popsketch.samples.roster import check_exclusion
from popsketch.settings.methods import check_method, check_size, chosen_method, chosen_spec
from popsketch.settings.projection import shard_count
from popsketch.settings.recipes import read_recipe
from popsketch.settings.values import Settings, absolute_paths

STAGED_FIT = f"{STATE}/fit"  # the cluster job's results, before they take their places
SPARE_MODEL = f"{STATE}/model"  # for the names, should the run's own be damaged
SIMULATED = "simulated"
SIDE_INPUTS = ("simulate", "reference", "metadata", "tree")
CLUSTER_JOBS = 64  # that count k-mers at once on a compute cluster
_KIND_BY_FORMAT = KINDS | {"reads": ASSEMBLIES}
_KIND_BY_ENDING = dict.fromkeys((*FASTA_ENDINGS, ".aln", ".phy", ".nex"), ALIGNMENT)
_KIND_BY_ENDING |= dict.fromkeys((".vcf", ".bcf"), VCF)
_MANY_SAMPLES = 10_000
_WHOLE_INPUT = "all"  # the one pack of a folder or a sheet that another rule makes
_MADE_BY_A_RULE = ".snakemake_timestamp"


@dataclass(frozen=True)
class Run:
    given: Settings  # with absolute paths, for config.yaml
    settings: Settings  # as the jobs use them: with simulated files filled in
    kind: InputKind  # a matrix may yet turn out to be one of presence and absence
    files: list[str]  # that hold the samples
    packs: dict[str, Pack] = field(default_factory=dict)

    @property
    def out(self) -> Path:
        return Path(self.given["output"])

    @property
    def method(self) -> str:
        return chosen_method(self.settings, self.kind)

    @property
    def levels(self) -> int:
        """At least: a matrix that turns out to be one of presence may have more."""
        return self.settings["levels"] if self.method == "rp-baps" else 1

    @property
    def projections(self) -> list[object]:
        """Which one is made depends on what the survey finds, so these are all the cases."""
        kinds = (MATRIX, PRESENCE) if self.kind.is_table else (self.kind,)
        sizes = (2, 1), (_MANY_SAMPLES, None)
        return [asdict(chosen_spec(self.settings, kind, *n)) for kind in kinds for n in sizes]

    @property
    def user_files(self) -> list[str]:
        named = (self.given[name] for name in ("input", *SIDE_INPUTS))
        return [*filter(None, named), *self.files * bool(self.given["input"])]

    @cached_property
    def samples(self) -> int:
        """Where each has files of its own."""
        return sum(len(pack.samples) for pack in self.packs.values())

    @cached_property
    def input_bytes(self) -> int:
        return sum(os.path.getsize(path) for path in self.files if os.path.isfile(path))

    @cached_property
    def shards(self) -> int:
        if self.settings["shards"] != "auto" and not self.kind.is_table:
            return self.settings["shards"]
        # The graph must stay the same once an input that another rule makes is there.
        if self.given["simulate"] or self.given["format"] != "auto":
            return 1 if self.given["simulate"] or self.kind.is_table else 2
        return shard_count(self.kind, file_bytes=self.input_bytes, assemblies=self.samples)

    @cached_property
    def digest(self) -> str:
        side = [content_state(self.given[name]) for name in SIDE_INPUTS]
        files = [] if self.given["simulate"] else list(map(file_state, self.files))
        return digest_of([self.given | {"output": None}, side, files, self.previous_state])

    def genomes_in(self, pack: str) -> SampleFiles:
        if self.packs[pack].samples or not os.path.exists(self.settings["input"]):
            return self.packs[pack].samples
        with quietly():
            return _genomes_of(self.settings, _listing_of(self.settings))

    def pack_details(self, pack: str) -> dict[str, Any]:
        return {
            "k": self.settings["k"],
            "version": COUNTING_VERSION,
            "samples": self.genomes_in(pack),
        }

    def packs_in_use(self) -> dict[str, list[str]]:
        return {
            Path(pack.file).name: list(self.genomes_in(pack.name)) for pack in self.packs.values()
        }

    def sample_files(self) -> SampleFiles:
        return {name: files for pack in self.packs for name, files in self.genomes_in(pack).items()}

    def files_in(self, pack: str) -> list[str]:
        return [path for files in self.genomes_in(pack).values() for path in files]

    def read_by(self) -> dict[str, list[str]]:
        """The files that each reading job has turned into this run's shards."""
        packs = {f"count.{name}": self.files_in(name) for name in self.packs}
        return packs or {self.kind.rule: self.files}

    def input_states(self) -> dict[str, str]:
        record = read_record(self.out, self.kind.rule)
        return {path: record.state_of(path) for path in self.files}

    def contents(self, *names: str) -> list[int | None]:
        return [content_state(self.settings[name]) for name in names]

    @cached_property
    def previous_index(self) -> str | None:
        """None also where the run carries on its own folder's names: those are no input."""
        if not self.given["previous"] or _is_inside(Path(self.given["previous"]), self.out):
            return None
        return str(find_model(Path(self.given["previous"])) / INDEX)

    @property
    def previous_state(self) -> object:
        return content_state(self.previous_index) or bool(self.given["previous"])

    def using(self, *names: str) -> Settings:
        return {name: self.settings[name] for name in names}


def describe_run(settings: Settings, jobs: int) -> Run:
    """Check the settings against the input. `jobs` is how many can count k-mers at once."""
    given = absolute_paths(settings)
    out, settings = Path(given["output"]), dict(given)
    if (out / "batch.json").exists():
        raise UsageError(f"{out}: holds the results of popsketch assign. Give another folder.")
    if given["simulate"]:
        read_recipe(Path(given["simulate"]))
        settings["input"] = str(out / SIMULATED / "snps.fa")
        settings["reference"] = given["reference"] or str(out / SIMULATED / "truth.tsv")
    elif not given["input"]:
        raise UsageError("No input is set. Give an INPUT (input).")
    listing = _listing_of(settings)
    kind = listing.kind
    check_method(settings, PRESENCE if kind.is_table else kind)
    chosen_spec(settings, kind, _MANY_SAMPLES)
    if given["previous"]:
        find_model(models_with_names(Path(given["previous"]), out)[-1])
    if kind.rule != "count":
        sheet = [settings["input"]] * (bool(listing.samples) and os.path.isfile(settings["input"]))
        return Run(given, settings, kind, sheet + list(map(str, listing.files)))
    if not listing.samples or Path(given["input"], _MADE_BY_A_RULE).exists():
        return Run(given, settings, kind, [], {_WHOLE_INPUT: Pack(_WHOLE_INPUT, {}, counted=True)})
    samples = _genomes_of(settings, listing)
    check_size(settings, kind, len(samples))
    packs = plan_packs(samples, settings["k"], out, jobs)
    files = [path for paths in samples.values() for path in paths]
    return Run(given, settings, kind, files, packs)


def models_with_names(previous: Path, out: Path) -> list[Path]:
    """In order of trust. A run that carries on its own names has a spare."""
    spare = out / SPARE_MODEL
    return [previous, spare] if _is_inside(previous, out) and spare.exists() else [previous]


def _genomes_of(settings: Settings, listing: Listing) -> SampleFiles:
    excluded = set(settings["exclude"])
    check_exclusion(Path(settings["input"]), list(listing.samples), excluded)
    kept = (name for name in listing.samples if name not in excluded)
    return {name: list(map(str, listing.samples[name])) for name in kept}


def _listing_of(settings: Settings) -> Listing:
    """An input that another rule has yet to make goes by `format`, or else by its ending."""
    path, declared = Path(settings["input"]), _KIND_BY_FORMAT.get(settings["format"])
    if settings["simulate"]:
        return Listing(ALIGNMENT, {}, [path])
    if not os.path.lexists(path):
        if kind := declared or _KIND_BY_ENDING.get(file_ending(path.name)):
            return Listing(kind, {}, [path])
        raise InputError(
            f"{path}: does not exist. Check the path. If another rule makes it, set format."
        )
    listing = list_input(path, must_exist=not declared, to_fit=True)
    if declared and declared.rule != listing.kind.rule:
        raise UsageError(
            f"{path}: is {listing.kind.described}, not {settings['format']}. Mend format."
        )
    return listing


def _is_inside(model: Path, out: Path) -> bool:
    return model.resolve() in (out.resolve(), out.resolve() / MODEL)
