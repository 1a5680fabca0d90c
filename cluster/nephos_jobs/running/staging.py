"""Commands write in a folder of their attempt's own. Only whole files move from it to their places."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from ..planning.companions import is_companion
from ..programs import nephos_program
from ..tasks import SCRATCH, Command, Staged
from .stamps import version


class Publisher:
    """`nephos publish`, which replaces files by the applications' own rules. One serves a whole batch."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [nephos_program(), "publish"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def move(self, source: Path, target: Path, names: list[str]) -> None:
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(
            b"".join(os.fsencode(word) + b"\0" for word in (str(source), str(target), *names, ""))
        )
        self._process.stdin.flush()
        reply = b""
        while (byte := self._process.stdout.read(1)) != b"\0":
            if not byte:
                raise OSError("nephos publish has ended")
            reply += byte
        if reply:
            raise OSError(os.fsdecode(reply))


class Staging:
    def __init__(self, folder: Path, out_folder: Path) -> None:
        self.folder = folder
        self._out_folder = out_folder

    def prepare(self, command: Command) -> list[str]:
        """Makes the folders that the command writes in, and returns its words."""
        for word in command.words:
            if isinstance(word, Staged):
                (self.folder / word.path).parent.mkdir(parents=True, exist_ok=True)
        return [w if isinstance(w, str) else f"{self.folder / w.path}{w.options}" for w in command.words]

    def publish(self, publisher: Publisher) -> dict[str, list[int] | None]:
        """Returns the versions of the files, by their paths from the output folder."""
        # An application may still be at work in the scratch folder, so that is not even listed.
        tops = [path for path in self.folder.glob("*") if path.name != SCRATCH]
        paths = (path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
        names = [str(path.relative_to(self.folder)) for path in paths]
        for name in names:
            if name.lower().endswith(".vrt"):
                self._point_to_published(self.folder / name)
        # Whoever sees a main file finds its companions too.
        names.sort(key=lambda name: (not is_companion(name), name))
        files = {name: version(self.folder / name) for name in names}
        publisher.move(self.folder, self._out_folder, names)
        return files

    def _point_to_published(self, vrt: Path) -> None:
        """It may name an earlier step's output, which is about to move."""
        detour = os.fsencode(f"/{self.folder.relative_to(self._out_folder)}/")
        vrt.write_bytes(vrt.read_bytes().replace(detour, b"/"))

    def clear(self) -> None:
        """In one step, so that an attempt that is still alive cannot publish half of what it wrote."""
        discarded = self.folder.with_suffix(".discarded")
        shutil.rmtree(discarded, ignore_errors=True)
        with suppress(OSError):
            self.folder.rename(discarded)
        shutil.rmtree(discarded, ignore_errors=True)
