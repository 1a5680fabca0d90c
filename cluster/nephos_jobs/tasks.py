"""What planners make and workers run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

PRIVATE = ".nephos-jobs"  # in the output folder: what the service keeps there
SCRATCH = ".scratch"  # in a staging folder: what is not published


@dataclass(frozen=True)
class Staged:
    """A file by its path from the output folder, which the command sees in a staging folder instead."""

    path: str
    options: str = ""  # of OTB's extended file names, from "?"


Word = str | Staged


@dataclass(frozen=True)
class Command:
    words: Sequence[Word]
    mpi: bool = False


@dataclass(frozen=True)
class Task:
    name: str
    inputs: Sequence[str]  # besides the files that are whole words of the commands
    commands: Sequence[Command]
    parts: Sequence["Task"] = ()  # which are done first, and whose outputs are removed afterwards
    needs: Sequence["Task"] = ()  # of a part: earlier parts of the same task, whose outputs it reads

    @property
    def outputs(self) -> list[str]:
        words = (word for command in self.commands for word in command.words)
        paths = dict.fromkeys(word.path for word in words if isinstance(word, Staged))
        return [path for path in paths if not path.startswith(SCRATCH + "/")]

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Task":
        commands = [
            Command(
                [word if isinstance(word, str) else Staged(**word) for word in each["words"]], each["mpi"]
            )
            for each in value["commands"]
        ]
        parts, needs = ([cls.from_json(each) for each in value.get(key, ())] for key in ("parts", "needs"))
        return cls(value["name"], value["inputs"], commands, parts, needs)


@dataclass(frozen=True)
class Batch:
    """Tasks that one process runs in turn, once the job's batches of lower waves have ended."""

    number: int
    wave: int
    first_task: int  # tasks are numbered through the job
    tasks: Sequence[Task]

    def numbered(self) -> list[tuple[int, Task]]:
        return list(enumerate(self.tasks, self.first_task))

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Batch":
        return cls(**{**value, "tasks": [Task.from_json(each) for each in value["tasks"]]})
