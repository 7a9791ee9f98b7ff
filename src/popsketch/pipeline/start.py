"""Taking over a run's folder, and making it ready for the planned jobs."""

import re
import shutil
from base64 import urlsafe_b64encode
from dataclasses import asdict
from pathlib import Path

import yaml

from popsketch.core.files import read_json, write_json, write_text
from popsketch.pipeline import ownership
from popsketch.pipeline.locks import RunLock
from popsketch.pipeline.outputs import LOGS, PREVIOUS_NAMES, STAGE_FILES
from popsketch.pipeline.plan import STATE, Plan, stamps, write_plan
from popsketch.samples.packs import PACK_FOLDER, save_plan
from popsketch.store.layout import SHARDS

_INSPECTION = re.compile(
    r"-[pqkFr]*n[pqkFr]*|--(dry-?run|lint|report|summary|detailed-summary|list[\w-]*|unlock"
    r"|(rule|file)graph|(d3)?dag|conda-create-envs-only)(=.*)?"
)


def only_inspects(options: list[str]) -> bool:
    """Whether Snakemake, given these options, runs no job."""
    return any(map(_INSPECTION.fullmatch, options))


def start_run(plan: Plan) -> RunLock:
    """The folder is this process's until it ends, or releases the lock."""
    _check_folder(plan)
    lock, out = RunLock(plan.state), plan.out
    _clear_snakemake_marks(out / ".snakemake")
    shutil.rmtree(plan.state / "events", ignore_errors=True)
    (plan.state / "events").mkdir()
    names = [name for names in STAGE_FILES.values() for name in names]
    ownership.remove_partial_files(out, [*names, plan.part(0), plan.stamp("survey")])
    for stage in [*STAGE_FILES, "assign"]:
        if stage not in plan.digests:
            ownership.disown(out, stage)
        if not ownership.is_whole(out, stage):
            for stamp in stamps(out, stage):
                stamp.unlink()
    wanted = {out / plan.part(shard) for shard in range(plan.shards)}
    for part in set((out / plan.part(0)).parent.glob("*")) - wanted:
        part.unlink()
    if plan.packs:
        save_plan(plan.pack_plan, out / SHARDS)
    if previous := plan.path_setting("previous"):
        _keep_previous_names(plan, previous)
    else:
        (out / PREVIOUS_NAMES).unlink(missing_ok=True)
    write_plan(plan, out)
    settings = {name: value for name, value in plan.given.items() if value is not None}
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    write_text(out / "config.yaml", f"{ownership.CONFIG_HEADER}\n{text}")
    return lock


def _clear_snakemake_marks(folder: Path) -> None:
    """With our lock held, those on our files are a dead run's. Another workflow's are left."""
    starts = (STATE.encode(), f"{SHARDS}/{PACK_FOLDER}".encode())
    for lock in folder.glob("locks/*"):
        if any(start in lock.read_bytes() for start in starts):
            lock.unlink()
    # No file of ours is ever incomplete. A mark is named by its file's path in Base64.
    for start in starts:
        for mark in folder.glob(f"incomplete/{urlsafe_b64encode(start[:9]).decode()}*"):
            mark.unlink()


def _check_folder(plan: Plan) -> None:
    read = [plan.given[name] for name in ("input", "reference", "tree") if plan.given[name]]
    read += [path for pack in plan.packs.values() for path in pack.values()]
    written = [
        "config.yaml",
        *LOGS,
        *(name for stage in plan.digests for name in STAGE_FILES[stage]),
    ]
    ownership.check_folder(plan.out, written, map(Path, read))


def _keep_previous_names(plan: Plan, previous: Path) -> None:
    """The run may replace the very model that they come from."""
    kept, digest = plan.out / PREVIOUS_NAMES, plan.digests["cluster"]
    if not kept.exists() or read_json(kept)["for"] != digest:
        from popsketch.model.folder import read_naming

        write_json(kept, {"for": digest, "naming": asdict(read_naming(previous))})
