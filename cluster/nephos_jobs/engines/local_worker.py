"""A worker that the local runner started. It needs the runner no further."""

import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

from ..records.job import Job
from ..running.worker import Worker
from .local import LocalEngine
from .runner import lock_file


def main(home: str, job_id: str, number: str) -> None:
    engine, job, batch = LocalEngine(Path(home)), Job(Path(home, "jobs", job_id)), int(number)
    with job.log_file(batch).open("ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    threading.Thread(target=_obey_stop, args=[engine, job, batch], daemon=True).start()
    # The queue has counted the CPUs, and shares them with other tasks.
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    try:
        Worker(job, batch, socket.gethostname(), [*mpirun, "-n", str(job.description.ranks)]).run()
        with engine.queue() as queue:
            queue.execute("DELETE FROM batches WHERE token = ? AND number = ?", (job.token, batch))
            lock_file(engine, job.token, batch).unlink()
    finally:
        engine.wake()  # in case the runner was killed


def _obey_stop(engine: LocalEngine, job: Job, batch: int) -> None:
    while job.folder.exists():
        with engine.queue() as queue:
            query = "SELECT 1 FROM batches WHERE token = ? AND number = ? AND stop IS NULL"
            if queue.execute(query, (job.token, batch)).fetchone() is None:
                break
        time.sleep(0.5)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
