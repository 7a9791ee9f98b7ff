"""What the terminal shows while the jobs run."""

import logging
import time
from collections import Counter

from popsketch.core.events import Event
from popsketch.settings.run import Run

log = logging.getLogger(__name__)

_DOINGS = {
    "count": "Counting k-mers",
    "call": "Calling SNPs",
    "snps": "Reading the SNPs",
    "matrix": "Reading the matrix",
    "project": "Projecting",
    "cluster": "Clustering",
    "report": "Writing the report",
}


class Progress:
    def __init__(self, run: Run) -> None:
        packs = sum(not pack.counted for pack in run.packs.values())
        self._jobs = {"count": packs, "project": run.shards}
        self._began, self._started, self._ended = time.monotonic(), set[str](), Counter[str]()

    def __call__(self, job: str, event: Event) -> None:
        rule = job.partition(".")[0]
        if event["event"] == "message":
            self._say(event["text"], event["level"])
        elif event["event"] == "started" and rule in _DOINGS.keys() - self._started:
            self._started.add(rule)
            self._say(f"{_DOINGS[rule]}...")
        elif event["event"] == "ended" and self._jobs.get(rule, 0) > 2:
            self._ended[rule] += 1
            self._say(f"{_DOINGS[rule]}: {self._ended[rule]} of {self._jobs[rule]} jobs done.")

    def _say(self, text: str, level: int = logging.INFO) -> None:
        log.log(level, f"[{time.monotonic() - self._began:5.0f} s] {text}")
