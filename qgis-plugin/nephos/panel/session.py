"""Runs the applications in one background process, which keeps the scene in memory between them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from qgis.PyQt.QtCore import QObject, QProcess, QProcessEnvironment

from .. import installation
from ..process import ERROR

# It is given the cause of a failure, or nothing.
Done = Callable[[str], None]
MILLISECONDS_TO_END = 400


class Session(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.process = QProcess(self)
        self.process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self.process.readyRead.connect(self._read)
        self.process.finished.connect(self._ended)
        self.process.errorOccurred.connect(self._ended)
        self.unanswered, self.printed = 0, b""
        self.done: Done | None = None

    def run(self, words: Sequence[str], done: Done | None) -> None:
        """Cancels what is running, whose `done` is then never called."""
        if self.process.state() == QProcess.ProcessState.NotRunning:
            self._start()
        self.unanswered, self.done = self.unanswered + 1, done
        self.process.write(b"".join(os.fsencode(word) + b"\0" for word in (*words, "")))

    def cancel(self) -> None:
        if self.done:
            self.run([], None)

    def stop(self) -> None:
        self.done = None
        self.process.terminate()
        if not self.process.waitForFinished(MILLISECONDS_TO_END):
            self.process.kill()

    def _start(self) -> None:
        environment = QProcessEnvironment()
        for name, value in installation.environment().items():
            environment.insert(name, value)
        environment.insert("NEPHOS_MPI", "0")  # QGIS itself may be a task of a cluster's job
        self.process.setProcessEnvironment(environment)
        self.unanswered, self.printed = 0, b""
        self.process.start(installation.program("nephos"), ["session"])

    def _read(self) -> None:
        *answers, self.printed = (self.printed + self.process.readAll().data()).split(b"\0")
        self.unanswered -= len(answers)
        if answers and self.unanswered == 0:
            failure = re.search(ERROR.pattern, answers[-1].decode(errors="replace"), re.MULTILINE)
            self._finish(failure[1] if failure else "")

    def _ended(self) -> None:
        if self.process.state() == QProcess.ProcessState.NotRunning:
            self._finish("Nephos has stopped, perhaps for lack of memory. The next stroke starts it again.")

    def _finish(self, failure: str) -> None:
        done, self.done = self.done, None
        if done:
            done(failure)
