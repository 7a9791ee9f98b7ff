"""What jobs tell the user, passed through files so that it also arrives from a cluster's nodes.

A job appends lines of JSON to its own file: `started`, any `message`s, then `ended` or `failed`.
"""

import json
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from popsketch.core.errors import PopsketchError
from popsketch.core.records import STATE

Event = dict[str, Any]
EVENTS = f"{STATE}/events"  # the folder is there only while `popsketch run` follows it

_POLL_SECONDS = 0.1


class Outbox(logging.Handler):
    """One job's events. As a handler, it passes on what is logged at INFO and above."""

    def __init__(self, folder: Path, job: str) -> None:
        super().__init__(logging.INFO)
        self._path = folder / f"{job}.jsonl"

    def emit(self, record: logging.LogRecord) -> None:
        self.send("message", text=record.getMessage(), level=record.levelno)

    def send(self, event: str, **details: Any) -> None:
        with suppress(OSError), open(self._path, "a", encoding="ascii") as stream:
            stream.write(json.dumps({"event": event, **details}) + "\n")

    def failed_for_good(self) -> bool:
        return self._path.exists() and any(event.get("final") for event in _read(self._path))


class Relay:
    """Follows every job's events while the block runs."""

    def __init__(self, folder: Path, show: Callable[[str, Event], None]) -> None:
        self._folder, self._show = folder, show
        self._seen: dict[Path, int] = {}
        self._ended: set[Path] = set()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._poll()

    def _follow(self) -> None:
        while not self._stop.wait(_POLL_SECONDS):
            self._poll()

    def _poll(self) -> None:
        unfinished = {path: _read(path) for path in set(self._folder.iterdir()) - self._ended}
        # A job that is known to follow another is shown after it.
        for path in sorted(unfinished, key=lambda path: path not in self._seen):
            for event in unfinished[path][self._seen.get(path, 0) :]:
                self._show(path.stem, event)
                if event["event"] == "ended":
                    self._ended.add(path)
            self._seen[path] = len(unfinished[path])


def job_failure(folder: Path) -> PopsketchError | None:
    """Everything that the run's failed jobs had to say, as one error."""
    last = {path.stem: events[-1] for path in sorted(folder.iterdir()) if (events := _read(path))}
    failed = [event for event in last.values() if event["event"] == "failed"]
    killed = [job for job, event in last.items() if event["event"] in ("started", "message")]
    texts = list(dict.fromkeys(event["text"] for event in failed))
    if killed:
        texts.append(
            f"These jobs were killed, most often for want of memory or time: {', '.join(killed)}. "
            "Give them more, or use fewer cores, and run the same command to resume."
        )
    if not texts:
        return None
    error = PopsketchError("\n".join(texts))
    error.exit_code = min((event["exit_code"] for event in failed), default=1)
    return error


def _read(path: Path) -> list[Event]:
    # The last line may still be on its way, and a full disk can cut any line short.
    lines = path.read_bytes().split(b"\n")[:-1]
    return [json.loads(line[line.rindex(b'{"event"') :]) for line in lines]
