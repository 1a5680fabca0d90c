"""Finds the files and products that a description's inputs name."""

import glob
import itertools
import os
from dataclasses import dataclass
from pathlib import Path

from ..description import Description
from ..errors import JobError
from . import products
from .companions import IMAGE_EXTENSIONS, is_companion

_MODIS_GEOLOCATION = ("MOD03.", "MYD03.")


@dataclass(frozen=True)
class Scene:
    path: str
    name: str  # of its outputs: no extension, but the folders that a pattern's wildcards matched


def find_scenes(description: Description) -> list[Scene]:
    scenes: dict[str, Scene] = {}
    for given in description.inputs:
        root, names = _matches(description.directory, os.path.expanduser(given))
        # A job's own outputs are not the next one's inputs.
        outputs = os.path.relpath(description.out_folder, root.resolve()) + os.sep
        names = [name for name in names if not (name + os.sep).startswith(outputs)]
        if not names:
            raise JobError(f"No input matches {given!r}")
        for name in sorted(products.without_parts(root, names)):
            path = os.path.join(root, name)
            scenes.setdefault(path, Scene(path, products.name_of(name, os.path.isdir(path))))
    return list(scenes.values())


def _matches(directory: str, given: str) -> tuple[Path, list[str]]:
    """A folder, and scenes by their paths from it. A name that exists is no pattern."""
    path = Path(directory, given)
    if given and path.is_dir() and not products.is_product(path):
        root, names = path, [name for name in glob.glob("*", root_dir=path) if _is_scene(path / name)]
    elif path.exists():
        path = path.resolve() if path.name == ".." else path
        root, names = path.parent, [path.name]
    else:
        folders = itertools.takewhile(Path.is_dir, reversed(path.parents))
        *_, root = folders
        names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)
    return root, [
        os.path.normpath(name)
        for name in names
        if (products.is_product(root / name) if (root / name).is_dir() else not is_companion(name))
    ]


def _is_scene(path: Path) -> bool:
    is_image = path.name.lower().endswith(IMAGE_EXTENSIONS) and not path.name.startswith(_MODIS_GEOLOCATION)
    return is_image or products.is_product(path)
