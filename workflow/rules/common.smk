import os
import re
import sys
from functools import cache
from pathlib import Path

from snakemake.io import IOFile

from popsketch.core.errors import UsageError
from popsketch.core.records import STATE
from popsketch.core.results import check_folder, doubtful_files, is_result, spoilt_results
from popsketch.settings import bundle, launch, needs
from popsketch.settings.values import absolute_paths, merge_settings
from popsketch.settings.run import CLUSTER_JOBS

is_main = workflow.modifier.is_main_snakefile()
module_prefix = workflow.modifier.path_modifier.prefix or ""
declared = {}  # every file of the run, by its name in the folder of results


def given_layers():
    if not is_main:
        return launch.layers_of(config)
    assignments = workflow.config_settings.config_args or []
    return launch.layers_of(config, workflow.overwrite_configfiles, assignments)


def results_folder(usual):
    """Snakemake's -d overrides `output`."""
    folder = merge_settings(layers)["output"] or usual
    return "." if is_main and (workflow.overwrite_workdir or has_wildcard(folder)) else folder


def parallel_jobs():
    """The same on a cluster's node as where the workflow was started."""
    on_cluster = workflow.remote_exec or workflow.resource_settings.nodes
    return CLUSTER_JOBS if on_cluster else workflow.resource_settings.cores or 1


def has_wildcard(path):
    return bool(re.search(r"\{\s*\w+\s*(,.*)?\}", path))


def out(name):
    """A file in the folder of results."""
    path = str(Path(settings["output"], name))
    if not has_wildcard(name):
        declared[name] = path
    return path


def real_folder():
    return Path(module_prefix, settings["output"]).absolute()


def given(*paths, setting="input"):
    """The user's files, spelt as the setting is, since Snakemake matches files by their spelling.

    One that it would take for a pattern is left out. Each rule's params notice a change to it.
    """
    is_relative = not (module_prefix or os.path.isabs(settings[setting] or ""))
    start = f"{Path.cwd()}{os.sep}"
    spelt = (path.removeprefix(start) if is_relative else path for path in paths if path)
    return [path for path in spelt if not has_wildcard(path)]


def side_inputs(*names):
    return [path for name in names for path in given(run.settings[name], setting=name)]


def untracked(value):
    """A param that causes no rerun: Snakemake tracks none whose function takes `threads`."""
    return lambda wildcards, threads: value(wildcards) if callable(value) else value


def job_context(folder, digest=None):
    """A job with a digest of its run leaves a record."""
    where = {"out": str(Path(folder).absolute()), "library": str(bundle.PACKAGE.parent)}
    return untracked(lambda wildcards: {"run": digest and digest(), **where})


def all_results(wildcards):
    if not target:
        with launch.plain_errors():
            raise UsageError("No input is set. Set input; or, to assign, model and queries.")
    return [path for name, path in declared.items() if is_result(name)]


def folder_in_use():
    uses_paper = any(job.rule.name.startswith("paper") for job in workflow.dag.jobs)
    return paper_folder if uses_paper else real_folder()


@cache
def force_doubtful_files():
    if workflow.is_main_process:
        doubtful = doubtful_files(real_folder(), declared, run_digest(), is_noted)
        force(*doubtful, *uncounted)


def force(*names):
    """Unlike --forcerun, this makes no file a target. Call it from an input function."""
    workflow.dag.forcefiles.update(map(as_in_graph, names))


def spoilt_by(rule):
    outputs = set(getattr(rules, rule).output)
    names = [name for name in declared if as_in_graph(name) in outputs]
    return spoilt_results(real_folder(), rule, names)


def edits_kept(rule):
    """An input for each rule with results, which has those that were edited set aside first."""
    listing = f"{STATE}/spoilt/{rule}.txt"

    def if_needed(wildcards):
        force_doubtful_files()
        if is_spoilt := workflow.is_main_process and spoilt_by(rule):
            force(listing)
        # Once there it stays an input, since losing one would have the rule run again.
        is_input = is_spoilt or (real_folder() / listing).exists()
        return [str(Path(settings["output"], listing))] if is_input else []

    return if_needed


def in_paper(name):
    return str(Path(paper_folder, name))


def in_table(wildcards):
    return tables[in_paper(f"tables/{wildcards.name}")]


def as_in_graph(name):
    return str(Path(module_prefix, settings["output"], name))


def is_noted(name):
    """Whether Snakemake's notes are of this very file, and not of one since replaced."""
    path = Path(as_in_graph(name))
    notes = workflow.persistence.metadata(IOFile(str(path), rule=next(iter(workflow.rules))))
    written = path / ".snakemake_timestamp" if path.is_dir() else path
    return not path.exists() or (notes and notes.endtime == written.stat().st_mtime)
