"""How the Snakefile comes by its settings and its plan, whoever started Snakemake."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from popsketch.core.errors import PopsketchError, UsageError
from popsketch.core.files import digest_of
from popsketch.pipeline.locks import join_run
from popsketch.pipeline.plan import STATE, Plan, read_plan
from popsketch.pipeline.start import only_inspects, start_run
from popsketch.settings import bundle
from popsketch.settings.values import Settings, assigned_settings, merge_settings, read_settings

PLANNED = "planned"  # the config key by which `popsketch run` hands over its plan

_BEFORE_A_PATH = ("-d", "--directory", "--configfile", "--profile")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would add a traceback."""
    try:
        yield
    except PopsketchError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(error.exit_code) from None


def chosen_target(arguments: list[str]) -> str:
    """Each of the three has its own folder and settings. A cluster's job names its rule."""
    free = (now for before, now in pairwise(["", *arguments]) if before not in _BEFORE_A_PATH)
    named = (re.fullmatch(r"(assign|paper)(\w*:.*)?", argument) for argument in free)
    return next((match[1] for match in named if match), "run")


def given_settings(
    target: str, files: Iterable[Path], assignments: Iterable[str], directory: Path | None
) -> Settings:
    """With no input of the user's, those of the example. Snakemake's `-d` overrides `output`."""
    layers = [*(read_settings(Path(file)) for file in files), assigned_settings(assignments)]
    if target == "run" and not any(layer.get("input") or layer.get("simulate") for layer in layers):
        layers.insert(0, read_settings(bundle.EXAMPLE))
    if target == "paper":
        layers.insert(0, read_settings(bundle.PAPER))
    settings = merge_settings(layers)
    usual = Path("results" if target == "run" else f"results/{target}")
    settings["output"] = str(
        Path.cwd() if directory else Path(settings["output"] or usual).resolve()
    )
    return settings


def handed_plan(planned: str, is_main: bool) -> Plan:
    """`planned` is the run's token; or, when nothing is to run, the folder that holds the plan."""
    if Path(planned).is_absolute():
        return read_plan(Path(planned))
    return join_run(Path.cwd(), planned[1:]) if is_main else read_plan(Path.cwd())


def own_plan(settings: Settings, is_main: bool, jobs: int) -> Plan:
    if not is_main:
        return read_plan(Path(settings["output"]))
    from popsketch.pipeline.planning import make_plan

    plan = make_plan(settings, sys.argv, jobs)
    if not only_inspects(sys.argv[1:]):
        start_run(plan)
    return plan


def assign_arguments(settings: Settings) -> list[str]:
    if not settings["model"] or not settings["queries"]:
        raise UsageError("The assign target needs the settings model and queries.")
    flags = ["--missing-as-reference"] * settings["missing_as_reference"]
    return [settings["model"], settings["queries"], "-o", settings["output"], *flags]


def shell_prefix(in_conda: bool, **variables: str) -> str:
    """Sets what the rules' commands use, so that none of it makes Snakemake see changed code."""
    python = "python" if in_conda else sys.executable
    variables |= {"PYTHON": python, "LAUNCHER": sys.executable, "SCRIPTS": str(bundle.SCRIPTS)}
    words = [f"{name}={shlex.quote(value)};" for name, value in variables.items()]
    if in_conda:
        # A folder that holds this popsketch alone: its neighbours would hide conda's packages.
        library = Path(STATE, "library", digest_of(str(bundle.PACKAGE)))
        package = shlex.quote(str(bundle.PACKAGE))
        words += [
            f"mkdir -p {library};",
            f"test -e {library}/popsketch || ln -sn {package} {library}/popsketch || true;",
        ]
        words.append(f"export PYTHONPATH={library};")
    return " ".join(["set -euo pipefail;", *words, ""]).replace("{", "{{").replace("}", "}}")
