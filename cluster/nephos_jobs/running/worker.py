"""Makes one attempt at one batch, for either engine."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from ..planning.companions import main_files
from ..records.job import Job
from ..records.journal import Journal
from ..tasks import PRIVATE, Command, Task
from .processes import Process
from .scene_lists import list_command, take_map
from .staging import Publisher, Staging
from .stamps import Stamps

MOST_TRIES = 3  # of what is killed, as when memory runs out


class TaskError(Exception):
    pass


class Worker:
    def __init__(self, job: Job, batch: int, node: str, mpi_launcher: Sequence[str]) -> None:
        self._job, self._batch, self._mpi_launcher = job, job.batch(batch), mpi_launcher
        self._description = job.description
        self._journal = Journal(job.attempts_folder, batch, node, os.environ.get("CUDA_VISIBLE_DEVICES", ""))
        self._staging = self._staging_of(self._journal.number)
        self._publisher = Publisher()
        _say(f"Attempt {self._journal.number} on {node}")

    def run(self) -> bool:
        """Whether every task is done."""
        signal.signal(signal.SIGTERM, _leave)
        # An earlier attempt may still be alive on a node that was given up. Now it has nothing to publish.
        for earlier in range(1, self._journal.number):
            self._staging_of(earlier).clear()
        interrupted = True
        try:
            waiting = [
                (number, task) for number, task in self._batch.numbered() if not self._reuse(number, task)
            ]
            with suppress(OSError):  # each task will meet it again, and say so
                self._run_as_list(waiting)
            succeeded = [self._run_alone(number, task) for number, task in waiting]
            interrupted = False
            return all(succeeded)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            self._staging.clear()
            self._journal.end(interrupted)

    def _staging_of(self, attempt: int) -> Staging:
        out = self._description.out_folder
        return Staging(out / PRIVATE / f"attempt-{self._job.token}-{self._batch.number}-{attempt}", out)

    def _reuse(self, number: int, task: Task) -> bool:
        outputs = Stamps(self._description).current_outputs(task)
        if outputs is not None:
            self._finish(number, task, outputs)
        return outputs is not None

    def _run_alone(self, number: int, task: Task) -> bool:
        try:
            for tries_left in reversed(range(MOST_TRIES)):
                self._yield_to_later_attempt()
                self._journal.start(number)
                self._staging.clear()
                fingerprint = Stamps(self._description).fingerprint(task)
                self._require_parts(task)
                failed = self._run_commands(task.commands)
                if failed is None:
                    self._require_parts(task)  # a second job like this one may have been removing them
                    self._publish(number, task, fingerprint)
                    return True
                if not (failed.was_killed and tries_left):
                    raise TaskError(failed.error)
        except (TaskError, OSError) as error:
            self._yield_to_later_attempt()
            if self._reuse(number, task):
                return True
            _say(f"Failed: {task.name}: {error}")
            self._journal.fail(number, str(error))
        return False

    def _require_parts(self, task: Task) -> None:
        stamps = Stamps(self._description)
        for part in (*task.needs, *task.parts):
            if stamps.current_outputs(part) is None:
                raise TaskError(f"Its part '{part.name}' is not done, or is out of date")

    def _run_commands(self, commands: Sequence[Command]) -> Process | None:
        """Returns the one that failed."""
        limit, started = self._description.seconds(), time.monotonic()
        for command in commands:
            with self._start(command) as process:
                if not process.wait(None if limit is None else limit - (time.monotonic() - started)):
                    raise TaskError(f"Ran past its time limit of {self._description.time_limit}")
            if process.error:
                return process
        return None

    def _run_as_list(self, waiting: list[tuple[int, Task]]) -> None:
        """Pays for start-up, a GPU's above all, once. Removes from `waiting` what it finishes."""
        command = list_command([task for _, task in waiting])
        if command is None or self._description.time_limit is not None:
            return
        stamps = Stamps(self._description)
        fingerprints = {number: stamps.fingerprint(task) for number, task in waiting}
        self._journal.start(waiting[0][0])
        with self._start(command) as process:
            while waiting:
                ended = process.wait(0.1)
                self._yield_to_later_attempt()
                while waiting and take_map(self._staging.folder, waiting[0][1]):
                    number, task = waiting[0]
                    self._publish(number, task, fingerprints[number])
                    del waiting[0]
                    if waiting:
                        self._journal.start(waiting[0][0])
                if ended:
                    break
            process.wait(None)

    def _start(self, command: Command) -> Process:
        words = [*(self._mpi_launcher if command.mpi else ()), *self._staging.prepare(command)]
        _say(shlex.join(words))
        return Process(words, self._description.directory)

    def _publish(self, number: int, task: Task, fingerprint: str) -> None:
        self._yield_to_later_attempt()
        files = self._staging.publish(self._publisher)
        if task.outputs and not files:
            raise TaskError(f"The application did not write {task.outputs[0]}")
        Stamps(self._description).write(task, fingerprint, files)
        self._finish(number, task, main_files(files))

    def _finish(self, number: int, task: Task, outputs: list[str]) -> None:
        self._journal.done(number, outputs)
        for part in task.parts:
            Stamps(self._description).discard_outputs(part)

    def _yield_to_later_attempt(self) -> None:
        if self._journal.is_superseded():
            sys.exit("A later attempt has taken this batch over")


def thread_variables(cpus: int | str) -> dict[str, str]:
    return {"OMP_NUM_THREADS": str(cpus), "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": str(cpus)}


def _say(line: str) -> None:
    with suppress(OSError):
        os.write(sys.stdout.fileno(), os.fsencode(f"{time.strftime('%Y-%m-%d %H:%M:%S')} (JOBS) {line}\n"))


def _leave(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)
