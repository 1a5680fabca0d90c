"""Starts the local queue's batches, by priority and then arrival, and leaves when there are none.

It holds nothing that is not in the queue, so it may be killed. A worker's lock tells whether that is alive.
"""

import json
import os
import signal
import sqlite3
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..programs import python_command
from ..records.history import SAMPLE_SECONDS, History
from ..running.worker import MOST_TRIES, thread_variables
from . import machine
from .local import LocalEngine, allocated, try_lock

Start = tuple[sqlite3.Row, int, str]  # a job, its batch, and the GPUs for it


def main(home: str, lock: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a worker that starts it is ignoring that
    engine = LocalEngine(Path(home))
    threading.Thread(target=_record_load, args=[engine], daemon=True).start()
    worker_ended = threading.Event()
    while engine.has_work():
        with engine.queue() as queue:
            _settle_lost_batches(engine, queue)
            starts = list(_claim(queue))
        for start in starts:
            _start(engine, start, worker_ended)
        worker_ended.wait(0.25)
        worker_ended.clear()
        if not engine.folder.exists():
            return
    os.close(int(lock))
    engine.wake()  # whoever submitted just now found the lock taken


def lock_file(engine: LocalEngine, token: str, batch: int) -> Path:
    return engine.folder / f"{token}-{batch}.lock"


def _settle_lost_batches(engine: LocalEngine, queue: sqlite3.Connection) -> None:
    """A worker that reaches its end removes its own row. These did not."""
    for row in queue.execute("SELECT rowid, * FROM batches WHERE running = 1").fetchall():
        path = lock_file(engine, row["token"], row["number"])
        if lock := try_lock(path):
            path.unlink()
            lock.close()
            losses = row["losses"] + (row["stop"] is None)
            if row["stop"] == "cancel" or losses == MOST_TRIES:
                queue.execute("DELETE FROM batches WHERE rowid = ?", (row["rowid"],))
            else:
                queue.execute(
                    "UPDATE batches SET running = 0, stop = NULL, losses = ? WHERE rowid = ?",
                    (losses, row["rowid"]),
                )


def _claim(queue: sqlite3.Connection) -> Iterator[Start]:
    cpus, megabytes, taken = allocated(queue)
    for job in queue.execute("SELECT * FROM jobs ORDER BY priority DESC, arrival").fetchall():
        ready = queue.execute(
            """SELECT number FROM batches WHERE token = :token AND NOT running AND NOT paused
               AND wave = (SELECT min(wave) FROM batches WHERE token = :token) ORDER BY number LIMIT :most""",
            {"token": job["token"], "most": job["machine_cpus"]},
        ).fetchall()
        for (number,) in ready:
            free = [gpu for gpu in job["machine_gpus"].split(",") if gpu and gpu not in taken]
            devices = free[: job["gpus"]]
            # Even if it must wait: later jobs get only what it leaves, and so cannot starve it.
            cpus, megabytes, taken = cpus + job["cpus"], megabytes + job["megabytes"], taken | set(devices)
            if cpus > job["machine_cpus"] or megabytes > machine.megabytes() or len(devices) < job["gpus"]:
                break
            queue.execute(
                "UPDATE batches SET running = 1, devices = ? WHERE token = ? AND number = ?",
                (",".join(devices), job["token"], number),
            )
            yield job, number, ",".join(devices)


def _start(engine: LocalEngine, start: Start, ended: threading.Event) -> None:
    job, number, devices = start
    variables = {**thread_variables(job["threads"]), "CUDA_VISIBLE_DEVICES": devices}
    if lock := try_lock(lock_file(engine, job["token"], number)):
        with lock:
            worker = subprocess.Popen(
                [*python_command("engines.local_worker"), engine.home, str(job["id"]), str(number)],
                env={**json.loads(job["environment"]), **variables},
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )
        threading.Thread(target=_reap, args=[worker, ended], daemon=True).start()


def _reap(worker: subprocess.Popen[bytes], ended: threading.Event) -> None:
    # Until it is reaped its id stays its own, and names what it left running.
    os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    with suppress(ProcessLookupError):
        os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()
    ended.set()


def _record_load(engine: LocalEngine) -> None:
    while True:
        time.sleep(SAMPLE_SECONDS)
        History(engine.home).record(engine.nodes())
