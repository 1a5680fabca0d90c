"""Runs a command, passing its output on to ours."""

import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

# As a shell between us and the application reports them, too.
_KILLED = {code for number in (signal.SIGKILL, signal.SIGTERM) for code in (-number, 128 + number)}
_COMPLAINT = re.compile(r"(?:\(FATAL\)(?: \w+)?|^ERROR(?: \d+)?): *(?:itk::ERROR: \w+\(\w+\): )?(.+)")


class Process:
    """Leaving the `with` block ends the command and all that it started."""

    def __init__(self, words: Sequence[str], directory: str) -> None:
        self._complaint = self._last_line = ""
        self._child = subprocess.Popen(
            words, cwd=directory, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        if self._child.poll() is not None:
            return
        import psutil  # which is slow to load

        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self._child.pid)
            family = [parent, *parent.children(recursive=True)]
            # First gently: mpirun and srun then end their ranks on other nodes.
            for number in (signal.SIGTERM, signal.SIGKILL):
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.send_signal(number)
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(5)

    def wait(self, seconds: float | None) -> bool:
        """Whether it has ended."""
        self._reader.join(seconds)
        return not self._reader.is_alive()

    @property
    def was_killed(self) -> bool:
        return self._child.returncode in _KILLED

    @property
    def error(self) -> str | None:
        code = self._child.returncode
        if code == 0:
            return None
        if code < 0 or self.was_killed:
            return f"Ended by a signal: {signal.strsignal(abs(code) % 128)}"
        return self._complaint or self._last_line or f"Exit status {code}"

    def _follow(self) -> None:
        assert self._child.stdout
        for raw in self._child.stdout:
            with suppress(OSError):  # a full disk must not leave the command blocked on its pipe
                sys.stdout.buffer.write(raw)
                sys.stdout.buffer.flush()
            line = raw.decode(errors="replace").strip()[:1000]
            if complaint := _COMPLAINT.search(line):
                self._complaint = complaint[1]
            elif line.strip("-"):
                self._last_line = line
        self._child.wait()
