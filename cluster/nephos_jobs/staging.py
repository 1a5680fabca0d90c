"""Commands write in a folder of their attempt's own. Only whole files move from it to their places."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from .companions import is_companion, outdated_by
from .replacing import keep_permissions, require_replaceable
from .stamps import version
from .tasks import SCRATCH, Command, Staged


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

    def publish(self) -> dict[str, list[int] | None]:
        """Returns the versions of the files, by their paths from the output folder."""
        # An application may still be at work in the scratch folder, so that is not even listed.
        tops = [path for path in self.folder.glob("*") if path.name != SCRATCH]
        paths = (path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
        names = [str(path.relative_to(self.folder)) for path in paths]
        for name in names:
            require_replaceable(self._out_folder / name, self.folder / name)
            if name.lower().endswith(".vrt"):
                self._point_to_published(self.folder / name)
            keep_permissions(self._out_folder / name, self.folder / name)
        # Whoever sees a main file finds its companions too.
        names.sort(key=lambda name: (not is_companion(name), name))
        files = {name: version(self.folder / name) for name in names}
        for name in names:
            for outdated in map(Path, outdated_by(str(self._out_folder / name))):
                if str(outdated.relative_to(self._out_folder)) not in files:
                    outdated.unlink(missing_ok=True)
        for name in names:
            (self._out_folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).replace(self._out_folder / name)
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
