"""The API, of which the command and the page are two users."""

import os
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .description import PRIORITIES, Description, require_integer
from .engines import UNFINISHED, Engine, Entry, Node
from .engines.local import LocalEngine
from .engines.slurm import SlurmEngine
from .errors import JobError
from .planning.batching import make_batches, require_distinct, with_parts
from .records.job import Control, Job, job_ids
from .running.stamps import Stamps, version
from .status import JobStatus, job_status
from .tasks import PRIVATE, Task

Entries = Mapping[str, Mapping[int, Entry]] | JobError


def default_home() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(os.environ.get("NEPHOS_JOBS_HOME") or Path(state, "nephos"))


class Client:
    """`engine` is for new jobs and for nodes(); a job stays with the engine that it was given to."""

    def __init__(self, home: Path | str | None = None, engine: str | None = None) -> None:
        self.home = Path(home or default_home()).absolute()
        self.engine = engine or os.environ.get("NEPHOS_JOBS_ENGINE") or "local"
        self._engines: dict[str, Engine] = {"local": LocalEngine(self.home), "slurm": SlurmEngine()}
        if self.engine not in self._engines:
            raise JobError(f"There is no engine {self.engine!r}, only {' and '.join(self._engines)}")
        self._ended: dict[int, tuple[object, JobStatus]] = {}

    def submit(self, description: Description, force: bool = False) -> int:
        """Returns the job's id. With `force`, what is up to date is done again too."""
        from .planners import plan_tasks  # which workers need not load

        description = replace(description, directory=os.path.realpath(description.directory))
        description = replace(description, out_dir=os.path.realpath(description.out_folder))
        if "?" in description.out_dir:
            raise JobError(f"OTB cannot write in {description.out_dir}, because of the '?'")
        tasks, stamps = plan_tasks(description), Stamps(description)
        require_distinct(description, tasks, stamps)
        (description.out_folder / PRIVATE).mkdir(parents=True, exist_ok=True)
        for task in with_parts(tasks) if force else ():
            stamps.outdate(task)

        current = {task.name: outputs for task in tasks if (outputs := stamps.current_outputs(task))}
        due = [task for task in tasks if task.name not in current]
        up_to_date = [replace(task, parts=()) for task in tasks if task.name in current]
        batches = make_batches(description, [due, up_to_date])
        skipped = {n: current[t.name] for batch in batches for n, t in batch.numbered() if t.name in current}

        job = Job.create(self.home / "jobs", description, self.engine, batches, skipped)
        try:
            if due:
                self._engines[self.engine].submit(job, [b for b in batches if b.first_task not in skipped])
        except JobError:
            shutil.rmtree(job.folder)
            raise
        job.control = Control(description.priority)
        return job.id

    def job(self, job_id: int) -> Job:
        return Job(self.home / "jobs" / str(job_id))

    def status(self, job_id: int) -> JobStatus:
        job = self.job(job_id)
        return self._status(job, self._entries(job.engine))

    def jobs(self, ended: int | None = 20) -> list[JobStatus]:
        """The queue in its order, and then the newest of the jobs that have ended."""
        entries: dict[str, Entries] = {}
        unfinished: list[JobStatus] = []
        finished: list[JobStatus] = []
        for job in self._readable_jobs():
            if job.engine not in entries:
                entries[job.engine] = self._entries(job.engine)
            wanted = job.control_file.exists() and (ended is None or len(finished) < ended)
            if wanted or _is_live(job, entries[job.engine]):
                status = self._status(job, entries[job.engine])
                (finished if status.has_ended else unfinished).append(status)
        return sorted(unfinished, key=lambda status: (-status.priority, status.id)) + finished

    def wait(self, job_id: int, timeout: float | None = None) -> JobStatus:
        """Returns when the job has ended, or else after `timeout` seconds."""
        job, started = self.job(job_id), time.monotonic()
        while True:
            entries, waited = self._entries(job.engine), time.monotonic() - started
            left = float("inf") if timeout is None else timeout - waited
            if left <= 0 or not _is_live(job, entries):
                status = self._status(job, entries)
                if left <= 0 or status.has_ended:
                    return status
            time.sleep(min(max(self._engines[job.engine].poll_seconds, waited / 200), 15, left))

    def pause(self, job_id: int, now: bool = False) -> None:
        """Running batches go on to their ends, unless `now`."""
        job = self._unfinished(job_id)
        self._engines[job.engine].pause(job, now)

    def resume(self, job_id: int) -> None:
        job = self._unfinished(job_id)
        self._engines[job.engine].resume(job)

    def cancel(self, job_id: int) -> None:
        job = self.job(job_id)
        if not self.status(job_id).has_ended:
            # First, so that nobody takes the batches that vanish for failed ones.
            before = job.control
            job.control = replace(before, cancelled=True)
            try:
                self._engines[job.engine].cancel(job)
            except JobError:
                job.control = before
                raise

    def set_priority(self, job_id: int, priority: int) -> None:
        job = self.job(job_id)
        self._engines[job.engine].set_priority(job, require_integer("priority", priority, *PRIORITIES))
        job.control = replace(job.control, priority=priority)

    def retry(self, job_id: int) -> int:
        """Queues the failed and cancelled tasks of batches that have ended. Returns how many."""
        job = self.job(job_id)
        engine, batches, stamps = self._engines[job.engine], job.batches(), Stamps(job.description)
        if job.control.cancelled:
            self.wait(job_id, timeout=60)  # for its workers to leave
        entries = engine.entries()
        busy = {number for number, entry in entries.get(job.token, {}).items() if entry.state in UNFINISHED}
        if busy and (job.control.cancelled or batches[-1].wave > 0):
            raise JobError(f"Job {job_id} can be retried only when it has ended")
        states = [task.state for task in self._status(job, entries).tasks]
        failed: list[Task] = [
            task
            for batch in batches
            for number, task in batch.numbered()
            if batch.number not in busy and states[number] in ("failed", "cancelled")
        ]
        names = {task.name for task in failed}
        names |= {p.name for task in failed for p in with_parts(task.parts) if not stamps.current_outputs(p)}
        again = [b for b in batches if b.number not in busy and any(task.name in names for task in b.tasks)]
        if again:
            engine.submit(job, again)
            job.control = replace(job.control, cancelled=False)
        return len(failed)

    def log(self, job_id: int, batch: int, last_bytes: int | None = None) -> str:
        """Of all attempts at the batch."""
        path = self.job(job_id).log_file(batch)
        if not path.is_file() or path.is_symlink() or path.parent.is_symlink():
            return ""
        with path.open("rb") as file:
            file.seek(0 if last_bytes is None else max(path.stat().st_size - last_bytes, 0))
            return file.read().decode(errors="replace")

    def nodes(self, engine: str | None = None) -> list[Node]:
        return self._engines[engine or self.engine].nodes()

    def _readable_jobs(self) -> Sequence[Job]:
        jobs = []
        for job_id in reversed(job_ids(self.home / "jobs")):
            try:
                jobs.append(self.job(job_id))
            except JobError:  # it is being submitted, or is a later release's
                continue
        return jobs

    def _entries(self, engine: str) -> Entries:
        try:
            return self._engines[engine].entries()
        except JobError as error:
            return error

    def _status(self, job: Job, entries: Entries) -> JobStatus:
        if isinstance(entries, JobError):
            return job_status(job, Entry("unknown", str(entries)))
        own = entries.get(job.token, {})
        # The page asks again and again, and a job that has left its engine changes only by a retry.
        key = (job.token, version(job.control_file), version(job.attempts_folder))
        if not own and job.id in self._ended and self._ended[job.id][0] == key:
            return self._ended[job.id][1]
        status = job_status(job, own)
        if not own:
            self._ended[job.id] = key, status
        return status

    def _unfinished(self, job_id: int) -> Job:
        if self.status(job_id).has_ended:
            raise JobError(f"Job {job_id} has ended; retry runs its failed and cancelled tasks again")
        return self.job(job_id)


def _is_live(job: Job, entries: Entries) -> bool:
    if isinstance(entries, JobError):
        return False
    return any(entry.state in UNFINISHED for entry in entries.get(job.token, {}).values())
