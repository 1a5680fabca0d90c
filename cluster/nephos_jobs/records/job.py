"""A job's folder, which is all that a worker needs.

job.json      the description and the engine; never changes
plan.jsonl    a line for each batch; never changes
skipped.json  the tasks that were up to date already; never changes
control.json  what the user last asked; there once the engine has the job
attempts/     journals
logs/         one for each batch
"""

import itertools
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..description import Description
from ..errors import JobError, require_format
from ..tasks import Batch
from .storage import read_json, write_json

FORMAT = 1
Skipped = dict[int, list[str]]  # outputs, by task


@dataclass(frozen=True)
class Control:
    priority: int
    cancelled: bool = False


class Job:
    def __init__(self, folder: Path) -> None:
        try:
            stored = read_json(folder / "job.json")
        except FileNotFoundError:
            raise JobError(f"There is no job {folder.name} in {folder.parent}") from None
        except ValueError as error:
            raise JobError(f"{folder / 'job.json'} is damaged: {error}") from error
        require_format(stored["format"], FORMAT, f"Job {folder.name}")
        self.folder = folder
        self.id = int(folder.name)
        self.attempts_folder = folder / "attempts"
        self.token: str = stored["token"]  # unlike the id, unique among users and machines
        self.engine: str = stored["engine"]
        self.submitted: float = stored["submitted"]
        self.description = Description.from_json(stored["description"])

    @classmethod
    def create(
        cls, parent: Path, description: Description, engine: str, batches: Sequence[Batch], skipped: Skipped
    ) -> "Job":
        for number in itertools.count(max(job_ids(parent), default=0) + 1):
            folder = parent / str(number)
            try:
                folder.mkdir(mode=0o700, parents=True)
                break
            except FileExistsError:  # another submitter was quicker
                continue
        (folder / "attempts").mkdir()
        (folder / "logs").mkdir()
        with (folder / "plan.jsonl").open("w") as plan:
            plan.writelines(json.dumps(batch, default=vars) + "\n" for batch in batches)
        write_json(folder / "skipped.json", skipped)
        facts = {"token": os.urandom(8).hex(), "engine": engine, "submitted": time.time()}
        write_json(folder / "job.json", {"format": FORMAT, **facts, "description": description.to_json()})
        return cls(folder)

    def batches(self) -> list[Batch]:
        with (self.folder / "plan.jsonl").open() as plan:
            return [Batch.from_json(json.loads(line)) for line in plan]

    def batch(self, number: int) -> Batch:
        with (self.folder / "plan.jsonl").open() as plan:
            return Batch.from_json(json.loads(next(itertools.islice(plan, number, None))))

    def skipped(self) -> Skipped:
        return {int(task): outputs for task, outputs in read_json(self.folder / "skipped.json").items()}

    def log_file(self, batch: int) -> Path:
        return self.folder / f"logs/{batch:04}.log"

    @property
    def control_file(self) -> Path:
        return self.folder / "control.json"

    @property
    def control(self) -> Control:
        if not self.control_file.exists():
            return Control(self.description.priority)
        return Control(**read_json(self.control_file))

    @control.setter
    def control(self, control: Control) -> None:
        write_json(self.control_file, vars(control))


def job_ids(parent: Path) -> list[int]:
    return sorted(int(path.name) for path in parent.glob("*") if path.name.isdecimal())
