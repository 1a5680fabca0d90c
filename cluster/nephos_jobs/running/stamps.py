"""A stamp, kept beside the outputs, records what they were made from, and so whether they are up to date."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..description import Description
from ..planning import products
from ..planning.companions import SUFFIXES, main_files, possible_companions
from ..records.storage import read_json, write_json
from ..tasks import PRIVATE, Staged, Task, Word

FORMAT = 1


def version(path: str | Path) -> list[int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return [found.st_size, found.st_mtime_ns]


class Stamps:
    """Looks at each input only once, so it serves for one moment."""

    def __init__(self, description: Description) -> None:
        self._directory = description.directory
        self._out_folder = description.out_folder
        self._read: dict[str, list[tuple[str, list[int]]]] = {}

    def files_read(self, task: Task) -> list[str]:
        words = (word for word in _words(task) if isinstance(word, str))
        return [path for word in words for path, _ in self._versions(word)]

    def fingerprint(self, task: Task) -> str:
        facts: list[object] = [self.fingerprint(part) for part in task.parts]
        for word in _words(task):
            if isinstance(word, Staged):
                facts.append(vars(word))
            elif versions := self._versions(word):
                facts.append([versions, word.partition("?")[2]])
            else:
                facts.append(word)
        return _digest(facts)

    def current_outputs(self, task: Task) -> list[str] | None:
        """None unless the task is done, and nothing that it read or wrote has changed since."""
        stamp = self._stamp(task)
        if stamp is None:
            return None
        for name, written in stamp["files"].items():
            found = version(f"{self._out_folder}/{name}")
            # A GIS adds statistics to the sidecar of whatever it shows.
            if found is None or (found != written and not name.endswith(".aux.xml")):
                return None
        if stamp["fingerprint"] != self.fingerprint(task):
            return None
        return main_files(stamp["files"])

    def write(self, task: Task, fingerprint: str, files: dict[str, list[int] | None]) -> None:
        """What an earlier run left and this one did not write would pass for part of its result, and goes."""
        for name, written in (self._stamp(task) or {"files": {}})["files"].items():
            if name not in files and version(self._out_folder / name) == written:
                (self._out_folder / name).unlink(missing_ok=True)
        if files:
            self._file(task).parent.mkdir(parents=True, exist_ok=True)
            write_json(self._file(task), {"format": FORMAT, "fingerprint": fingerprint, "files": files})

    def outdate(self, task: Task) -> None:
        if stamp := self._stamp(task):
            write_json(self._file(task), {**stamp, "fingerprint": ""})

    def discard_outputs(self, task: Task) -> None:
        self._file(task).unlink(missing_ok=True)
        for output in task.outputs:
            path = self._out_folder / output
            for suffix in ("", *SUFFIXES):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            with suppress(OSError):  # until it is empty
                os.removedirs(path.parent)

    def _stamp(self, task: Task) -> dict[str, Any] | None:
        try:
            stamp: dict[str, Any] = read_json(self._file(task))
        except (OSError, ValueError):
            return None
        return stamp if stamp["format"] == FORMAT else None

    def _file(self, task: Task) -> Path:
        return self._out_folder / f"{PRIVATE}/stamps/{_digest(task.outputs)}.json"

    def _versions(self, word: str) -> list[tuple[str, list[int]]]:
        """Of the files that an application would read if it took this word for a name."""
        if word not in self._read:
            self._read[word] = []  # a VRT may name itself
            name = word.partition("?")[0]
            path = os.path.join(self._directory, name)
            if name and (of_product := products.files_of(Path(path))):
                files = list(map(str, of_product))
            # A word may be the output folder's name by chance, as in `--out-dir gpu -- -device gpu`.
            elif name and os.path.isdir(path) and Path(path).resolve() != self._out_folder:
                files = sorted(entry.path for entry in os.scandir(path) if entry.is_file())
            else:
                files = [path, *possible_companions(path)] if os.path.isfile(path) else []
            found = [(os.path.normpath(file), each) for file in files if (each := version(file))]
            if found and path.lower().endswith(".vrt"):
                found += [each for source in _sources(path) for each in self._versions(source)]
            if not found and ":" in name:  # a subdataset, as NETCDF:"a.nc":band
                parts = (part.strip('"') for part in name.split(":"))
                files = [part for part in parts if os.path.isfile(os.path.join(self._directory, part))]
                found = [each for file in files for each in self._versions(file)]
            self._read[word] = found
        return self._read[word]


def _words(task: Task) -> list[Word]:
    return [*task.inputs, *(word for command in task.commands for word in command.words)]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _sources(vrt: str) -> list[str]:
    from osgeo import gdal  # which is slow to load

    gdal.UseExceptions()
    with suppress(RuntimeError):  # the application will say what is wrong with it
        return list(gdal.OpenEx(vrt).GetFileList())
    return []
