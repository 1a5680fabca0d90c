"""What each attempt at a batch did.

An attempt appends lines of JSON to a file of its own, which is safe on a network's file system too.
"""

import itertools
import json
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Outcome:
    started: float
    ended: float | None = None
    tries: int = 0
    error: str | None = None
    outputs: list[str] | None = None  # once it is done


@dataclass
class Attempt:
    batch: int
    number: int
    node: str = ""
    gpus: str = ""
    started: float | None = None
    ended: float | None = None
    interrupted: bool = False
    tasks: dict[int, Outcome] = field(default_factory=dict)


class Journal:
    def __init__(self, folder: Path, batch: int, node: str, gpus: str) -> None:
        self._folder, self._batch = folder, batch
        for self.number in itertools.count(1):  # noqa: B020
            try:
                self._file = self._path(self.number).open("x")
                break
            except FileExistsError:
                continue
        self._write("begin", node=node, gpus=gpus)

    def is_superseded(self) -> bool:
        return self._path(self.number + 1).exists()

    def start(self, task: int) -> None:
        self._write("start", task=task)

    def done(self, task: int, outputs: list[str]) -> None:
        self._write("done", task=task, outputs=outputs)

    def fail(self, task: int, error: str) -> None:
        self._write("fail", task=task, error=error)

    def end(self, interrupted: bool) -> None:
        self._write("end", interrupted=interrupted)
        self._file.close()

    def _path(self, number: int) -> Path:
        return self._folder / f"{self._batch}.{number}.jsonl"

    def _write(self, event: str, **facts: object) -> None:
        print(
            json.dumps({"event": event, "time": round(time.time(), 3), **facts}), file=self._file, flush=True
        )


def read_attempts(folder: Path) -> list[Attempt]:
    """By batch, and then in their order."""
    attempts = []
    for name in os.listdir(folder):
        if name.endswith(".jsonl"):
            batch, number, _ = name.split(".")
            attempts.append(attempt := Attempt(int(batch), int(number)))
            for line in (folder / name).read_text(errors="replace").splitlines():
                try:
                    _apply(attempt, json.loads(line))
                except ValueError:  # it is being written, or its node was lost
                    break
    return sorted(attempts, key=lambda attempt: (attempt.batch, attempt.number))


def _apply(attempt: Attempt, entry: dict[str, Any]) -> None:
    event, when = entry["event"], entry["time"]
    if event == "begin":
        attempt.node, attempt.gpus, attempt.started = entry["node"], entry["gpus"], when
    elif event == "end":
        attempt.ended, attempt.interrupted = when, entry["interrupted"]
    else:
        outcome = attempt.tasks.setdefault(entry["task"], Outcome(when))
        if event == "start":
            outcome.tries += 1
        else:
            outcome.ended, outcome.error, outcome.outputs = when, entry.get("error"), entry.get("outputs")
