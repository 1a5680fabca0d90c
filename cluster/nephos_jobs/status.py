"""A job's state, from what its engine and its journals say. Times are seconds since 1970."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, get_args

from .engines import UNFINISHED, Entry, State
from .records.job import Job, Skipped
from .records.journal import Attempt, Outcome, read_attempts
from .tasks import Batch


@dataclass(frozen=True)
class TaskStatus:
    id: int
    name: str
    batch: int
    state: State
    inputs: Sequence[str]
    outputs: Sequence[str]  # none for a part, such as a tile
    skipped: bool  # it was up to date
    attempts: int
    node: str | None
    started: float | None
    ended: float | None
    error: str | None


@dataclass(frozen=True)
class AttemptStatus:
    batch: int
    number: int
    state: str  # running, ended, interrupted or lost
    node: str
    gpus: str
    started: float | None
    ended: float | None


@dataclass(frozen=True)
class JobStatus:
    id: int
    name: str
    engine: str
    state: State
    reason: str  # why it waits, as its engine says
    priority: int
    out_dir: str
    slurm_ids: Sequence[int]
    submitted: float
    started: float | None
    ended: float | None
    estimated_end: float | None
    total: int
    counts: Mapping[State, int]
    tasks: Sequence[TaskStatus]
    attempts: Sequence[AttemptStatus]

    @property
    def has_ended(self) -> bool:
        return self.state not in UNFINISHED

    def summary(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("tasks", "attempts")}


@dataclass(frozen=True)
class _Plan:
    out_dir: str
    parts: set[str]
    skipped: Skipped


def job_status(job: Job, entries: Mapping[int, Entry] | Entry) -> JobStatus:
    """`entries` are for each batch or for all.

    They were read before this call, so that a batch that has left them has a whole journal.
    """
    control, batches = job.control, job.batches()
    by_batch: defaultdict[int, list[Attempt]] = defaultdict(list)
    for attempt in read_attempts(job.attempts_folder):
        by_batch[attempt.batch].append(attempt)
    parts = {part.name for batch in batches for task in batch.tasks for part in task.parts}
    plan = _Plan(str(job.description.out_folder), parts, job.skipped())

    tasks: list[TaskStatus] = []
    attempts: list[AttemptStatus] = []
    live: list[Entry] = []
    for batch in batches:
        tried = by_batch[batch.number]
        entry = _batch_entry(entries, batch.number, tried, control.cancelled)
        attempts += (_attempt_status(each, each is tried[-1] and entry.state == "running") for each in tried)
        own = list(_task_statuses(plan, batch, entry, tried))
        tasks += own
        if entry.state in UNFINISHED and (entry.state != "unknown" or any(t.state != "done" for t in own)):
            live.append(entry)

    counts = Counter(task.state for task in tasks)
    present = {entry.state for entry in live} or set(counts)
    order: tuple[State, ...] = (*UNFINISHED, "cancelled", "failed", "done")
    job_state = next(each for each in order if each in present)
    ends = [each.ended for each in attempts if each.ended]
    return JobStatus(
        id=job.id,
        name=job.description.title,
        engine=job.engine,
        state=job_state,
        reason=next((entry.reason for entry in live if entry.state == job_state), ""),
        priority=control.priority,
        out_dir=plan.out_dir,
        slurm_ids=sorted({int(entry.slurm_id.split("_")[0]) for entry in live if entry.slurm_id}),
        submitted=job.submitted,
        started=min((each.started for each in attempts if each.started), default=None),
        ended=None if live else max(ends, default=job.submitted),
        estimated_end=_estimated_end(tasks),
        total=len(tasks),
        counts={state: counts[state] for state in get_args(State)},
        tasks=tasks,
        attempts=attempts,
    )


def _batch_entry(
    entries: Mapping[int, Entry] | Entry, batch: int, tried: list[Attempt], cancelled: bool
) -> Entry:
    entry = entries if isinstance(entries, Entry) else entries.get(batch, Entry("failed"))
    if entry.state == "done" and not (tried and tried[-1].ended):
        return Entry("running")  # a network's file system has yet to show the journal
    return Entry("cancelled") if cancelled and entry.state not in UNFINISHED else entry


def _task_statuses(plan: _Plan, batch: Batch, entry: Entry, tried: list[Attempt]) -> Iterator[TaskStatus]:
    for number, task in batch.numbered():
        history = [(attempt, attempt.tasks[number]) for attempt in tried if number in attempt.tasks]
        finished = [pair for pair in history if pair[1].outputs is not None]
        attempt, outcome = finished[0] if finished else history[-1] if history else (None, None)
        is_latest = bool(tried) and attempt is tried[-1]
        state, error = ("done", None) if number in plan.skipped else _task_state(entry, outcome, is_latest)
        outputs = plan.skipped.get(number) or (outcome and outcome.outputs) or task.outputs
        tries = sum(each.tries for _, each in history)
        yield TaskStatus(
            id=number,
            name=task.name,
            batch=batch.number,
            state=state,
            inputs=task.inputs,
            outputs=[] if task.name in plan.parts else [f"{plan.out_dir}/{name}" for name in outputs],
            skipped=state == "done" and not tries,
            attempts=tries,
            node=attempt.node if attempt else None,
            started=outcome.started if outcome else None,
            ended=outcome.ended if outcome else None,
            error=error,
        )


def _task_state(batch: Entry, outcome: Outcome | None, is_latest: bool) -> tuple[State, str | None]:
    if outcome and outcome.outputs is not None:
        return "done", None
    if batch.state in ("queued", "paused", "unknown"):
        return batch.state, None
    if outcome and is_latest and outcome.error is not None:
        return "failed", outcome.error
    if batch.state == "running":
        return "running" if outcome and is_latest else "queued", None
    if batch.state == "cancelled":
        return "cancelled", None
    return "failed", f"Its batch ended without it{f' ({batch.reason})' if batch.reason else ''}: see the log"


def _attempt_status(attempt: Attempt, is_alive: bool) -> AttemptStatus:
    ending = "interrupted" if attempt.interrupted else "ended"
    state = ending if attempt.ended else "running" if is_alive else "lost"
    return AttemptStatus(
        attempt.batch, attempt.number, state, attempt.node, attempt.gpus, attempt.started, attempt.ended
    )


def _estimated_end(tasks: Sequence[TaskStatus]) -> float | None:
    """If the rest take as long as those done, and as many run at once as now."""
    durations = [
        t.ended - t.started for t in tasks if t.state == "done" and t.attempts and t.started and t.ended
    ]
    starts = [task.started for task in tasks if task.state == "running" and task.started]
    if not durations or not starts:
        return None
    now, usual = time.time(), fmean(durations)
    left = sum(max(usual - (now - start), 0) for start in starts)
    return now + (left + usual * sum(task.state == "queued" for task in tasks)) / len(starts)
