"""The engine for this machine: a queue in SQLite, which a runner empties."""

import fcntl
import json
import socket
import sqlite3
import subprocess
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import astuple
from pathlib import Path
from typing import BinaryIO

from ..errors import JobError
from ..programs import python_command
from ..records.job import Job
from ..records.storage import transaction
from ..tasks import Batch
from . import Entry, Node, machine
from .environment import submitters_variables
from .needs import needs_of

FORMAT = 1
# A row lasts until its batch has ended. A job's has the machine and variables as its submitter saw them.
SCHEMA = (
    """CREATE TABLE jobs (
        arrival INTEGER PRIMARY KEY, token TEXT UNIQUE NOT NULL, id INTEGER NOT NULL,
        priority INTEGER NOT NULL, threads INTEGER NOT NULL,
        cpus INTEGER NOT NULL, megabytes INTEGER NOT NULL, gpus INTEGER NOT NULL,
        machine_cpus INTEGER NOT NULL, machine_gpus TEXT NOT NULL, environment TEXT NOT NULL)""",
    """CREATE TABLE batches (
        token TEXT NOT NULL, number INTEGER NOT NULL, wave INTEGER NOT NULL,
        running INTEGER NOT NULL DEFAULT 0, paused INTEGER NOT NULL DEFAULT 0, stop TEXT,
        losses INTEGER NOT NULL DEFAULT 0, devices TEXT NOT NULL DEFAULT '', PRIMARY KEY (token, number))""",
    "CREATE INDEX in_order ON batches (token, wave, number)",
    "CREATE INDEX at_work ON batches (running)",
    """CREATE TRIGGER last_batch AFTER DELETE ON batches
        WHEN NOT EXISTS (SELECT 1 FROM batches WHERE token = OLD.token)
        BEGIN DELETE FROM jobs WHERE token = OLD.token; END""",
)


def try_lock(path: Path) -> BinaryIO | None:
    """The lock lasts until all who have the file have closed it, or died."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


class LocalEngine:
    poll_seconds = 0.05

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / "local"

    def queue(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.folder / "queue.sqlite", SCHEMA, FORMAT)

    def submit(self, job: Job, batches: Sequence[Batch]) -> None:
        asked, cores, gpus = job.description, machine.cores(), machine.gpus()
        if asked.slurm:
            raise JobError("Options for Slurm need --engine slurm")
        widest_wave = max(Counter(batch.wave for batch in batches).values())
        needs = astuple(needs_of(asked, widest_wave, cores, machine.megabytes(), len(gpus)))
        context = (cores, ",".join(gpus), json.dumps(submitters_variables()))
        with self.queue() as queue:
            queue.execute(
                "INSERT OR IGNORE INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (job.token, job.id, job.control.priority, *needs, *context),
            )
            queue.executemany(
                "INSERT OR IGNORE INTO batches (token, number, wave) VALUES (?, ?, ?)",
                [(job.token, batch.number, batch.wave) for batch in batches],
            )
        self.wake()

    def entries(self) -> Mapping[str, Mapping[int, Entry]]:
        running, paused, queued = Entry("running"), Entry("paused"), Entry("queued")
        entries: defaultdict[str, dict[int, Entry]] = defaultdict(dict)
        with self.queue() as queue:
            for token, number, is_running, is_paused in queue.execute(
                "SELECT token, number, running, paused FROM batches"
            ):
                entries[token][number] = running if is_running else paused if is_paused else queued
        self.wake()  # as after the machine's restart
        return entries

    def pause(self, job: Job, interrupt: bool) -> None:
        with self.queue() as queue:
            queue.execute("UPDATE batches SET paused = 1 WHERE token = ?", (job.token,))
            if interrupt:
                queue.execute(
                    "UPDATE batches SET stop = 'requeue' WHERE token = ? AND running AND stop IS NULL",
                    (job.token,),
                )

    def resume(self, job: Job) -> None:
        with self.queue() as queue:
            queue.execute("UPDATE batches SET paused = 0 WHERE token = ?", (job.token,))
        self.wake()

    def cancel(self, job: Job) -> None:
        with self.queue() as queue:
            queue.execute("DELETE FROM batches WHERE token = ? AND NOT running", (job.token,))
            queue.execute("UPDATE batches SET stop = 'cancel' WHERE token = ?", (job.token,))
        self.wake()

    def set_priority(self, job: Job, priority: int) -> None:
        with self.queue() as queue:
            queue.execute("UPDATE jobs SET priority = ? WHERE token = ?", (priority, job.token))

    def nodes(self) -> list[Node]:
        with self.queue() as queue:
            cpus, _, devices = allocated(queue)
        cpu_load, memory_load = machine.cpu_and_memory_load()
        node = Node(
            name=socket.gethostname(),
            engine="local",
            state="busy" if cpus else "idle",
            cpus=machine.cores(),
            cpus_allocated=cpus,
            cpu_load=cpu_load,
            memory_mb=machine.megabytes(),
            memory_load=memory_load,
            gpus=len(machine.gpus()),
            gpus_allocated=len(devices),
            gpu_load=machine.gpu_load(),
        )
        return [node]

    def has_work(self) -> bool:
        with self.queue() as queue:
            return queue.execute("SELECT 1 FROM batches WHERE running OR NOT paused").fetchone() is not None

    def wake(self) -> None:
        """Starts a runner, in a session of its own, if there is work and none is alive."""
        if self.has_work() and (lock := try_lock(self.folder / "runner.lock")):
            with lock, (self.folder / "runner.log").open("ab") as log:
                # The shell leaves at once, so that the runner is no child of a long-lived caller.
                detached = ["/bin/sh", "-c", '"$@" &', "sh", *python_command("engines.runner")]
                subprocess.run(
                    [*detached, self.home, str(lock.fileno())],
                    cwd="/",
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.fileno()],
                    start_new_session=True,
                )


def allocated(queue: sqlite3.Connection) -> tuple[int, int, set[str]]:
    """The CPUs, megabytes and GPUs of the running batches."""
    rows = queue.execute(
        "SELECT cpus, megabytes, devices FROM batches JOIN jobs USING (token) WHERE running = 1"
    ).fetchall()
    devices = {device for row in rows for device in row["devices"].split(",") if device}
    return sum(row["cpus"] for row in rows), sum(row["megabytes"] for row in rows), devices
