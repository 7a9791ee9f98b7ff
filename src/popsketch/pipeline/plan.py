"""The plan of one run: decided once, then read by the Snakefile and by every job."""

import os
import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from popsketch.core.files import read_json, write_json
from popsketch.samples.packs import PACK_FOLDER, PackPlan
from popsketch.store.layout import SHARDS

STATE = ".popsketch"  # the folder, inside a run's, for what makes resuming work


@dataclass(frozen=True)
class Plan:
    out: Path
    given: dict[str, Any]  # the settings as the user resolved them, for config.yaml
    settings: dict[str, Any]  # as the jobs use them: with simulated files filled in
    changed: list[str]  # those that differ from their default
    kind: str  # a matrix may yet turn out to be one of presence and absence
    digests: dict[str, str]  # stage -> everything that its results depend on
    shards: int = 1
    packs: dict[str, dict[str, str]] = field(default_factory=dict)  # file -> sample -> assembly
    pack_contents: list[list[str]] = field(default_factory=list)  # as in a PackPlan
    input_bytes: int = 0
    command: list[str] = field(default_factory=list)
    # Tells this run's jobs from those left by an earlier run.
    token: str = field(default_factory=lambda: os.urandom(8).hex())
    host: str = field(default_factory=platform.node)

    @property
    def state(self) -> Path:
        return self.out / STATE

    @property
    def assemblies(self) -> int:
        return sum(map(len, self.packs.values()))

    @property
    def pack_files(self) -> list[str]:
        return [f"{SHARDS}/{PACK_FOLDER}/{name}" for name in self.packs]

    @property
    def pack_plan(self) -> PackPlan:
        packs = {name: list(samples) for name, samples in self.packs.items()}
        return PackPlan(self.settings["k"], packs, self.pack_contents)

    def stamp(self, stage: str) -> str:
        """The file that says: this stage has finished, with these settings and inputs."""
        return f"{STATE}/done/{stage}.{self.digests[stage]}"

    def stamps_of(self, *stages: str) -> list[str]:
        """Of those among the stages that this run has."""
        return [self.stamp(stage) for stage in stages if stage in self.digests]

    def part(self, shard: int | str) -> str:
        return f"{STATE}/parts/{self.digests['project']}.{shard}-of-{self.shards}"

    def path_setting(self, name: str) -> Path | None:
        return Path(self.settings[name]) if self.settings[name] else None


def stamps(out: Path, stage: str) -> list[Path]:
    return list((out / STATE / "done").glob(f"{stage}.*"))


def write_plan(plan: Plan, out: Path) -> None:
    write_json(out / STATE / "plan.json", {k: v for k, v in vars(plan).items() if k != "out"})


def read_plan(out: Path) -> Plan:
    return Plan(out, **read_json(out / STATE / "plan.json"))
