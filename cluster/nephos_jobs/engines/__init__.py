"""An engine decides when and where a job's batches run. What became of their tasks is in the journals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from ..records.job import Job
from ..tasks import Batch

State = Literal["queued", "running", "paused", "done", "failed", "cancelled", "unknown"]
UNFINISHED: tuple[State, ...] = ("running", "unknown", "queued", "paused")


@dataclass(frozen=True)
class Entry:
    """What an engine knows of a batch."""

    state: State
    reason: str = ""
    slurm_id: str | None = None


@dataclass(frozen=True)
class Node:
    """Loads are from 0 to 1, or None where they are not known."""

    name: str
    engine: str
    state: str
    cpus: int
    cpus_allocated: int
    cpu_load: float | None
    memory_mb: int
    memory_load: float | None
    gpus: int
    gpus_allocated: int
    gpu_load: float | None


class Engine(Protocol):
    poll_seconds: float  # how often it may be asked

    def submit(self, job: Job, batches: Sequence[Batch]) -> None:
        """Queues all of them or none."""

    def entries(self) -> Mapping[str, Mapping[int, Entry]]:
        """By job token and batch. Batches that have ended may be left out."""

    def pause(self, job: Job, interrupt: bool) -> None: ...

    def resume(self, job: Job) -> None: ...

    def cancel(self, job: Job) -> None: ...

    def set_priority(self, job: Job, priority: int) -> None: ...

    def nodes(self) -> list[Node]: ...
