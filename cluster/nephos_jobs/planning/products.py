"""Scenes that are delivered as several files, in a folder or an archive. The applications open them."""

import os
import re
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_LANDSAT = re.compile(r"(.*_)MTL\.txt", re.IGNORECASE)
_SENTINEL = re.compile(r"MTD_MSIL\w+\.xml", re.IGNORECASE)
_ABI = re.compile(r".*ABI-L1b-(Rad\w+)-M\dC\d\d_(G\d+_s\d+)_.*\.nc")
_ENDING = re.compile(r"(_MTL\.txt|(\.SAFE)?\.zip|\.SAFE|\.tar\.gz)$", re.IGNORECASE)


def name_of(name: str, is_folder: bool) -> str:
    """Without its extension, which most folders do not have."""
    bare, endings = _ENDING.subn("", name)
    return bare if endings or is_folder else os.path.splitext(name)[0]


def is_product(path: Path) -> bool:
    if path.is_dir():
        return path.suffix.upper() == ".SAFE" or bool(files_of(path))
    if path.name.lower().endswith(ARCHIVES):
        return _may_hold_product(path)
    return _is_metadata(path.name)


def files_of(path: Path) -> list[Path]:
    """What is read with a product's folder or metadata file. Nothing, for any other path."""
    if _SENTINEL.fullmatch(path.name):
        return [path, *sorted(path.parent.glob("GRANULE/**/*.*"))]
    if landsat := _LANDSAT.fullmatch(path.name):
        return [path.parent / name for name in _names_in(path.parent) if name.startswith(landsat[1])]
    names = _names_in(path)
    if metadata := list(filter(_is_metadata, names)):
        return files_of(path / metadata[0]) if len(metadata) == 1 else []
    channels = [match for name in names if (match := _ABI.fullmatch(name))]
    return [path / each[0] for each in channels] if len({each.groups() for each in channels}) == 1 else []


def without_parts(root: Path, names: Iterable[str]) -> list[str]:
    """Leaves out what belongs to a product among `names`, and an archive beside its own contents."""
    names = set(names)
    folders = {name for name in names if (root / name).is_dir()}
    landsat = {name for name in names if _LANDSAT.fullmatch(name)}
    prefixes = (*(f"{name}/" for name in folders), *(name[: -len("MTL.txt")] for name in landsat))
    unpacked = {name_of(name, name in folders) for name in folders | landsat}

    def is_part(name: str) -> bool:
        if name.lower().endswith(ARCHIVES) and name_of(name, False) in unpacked:
            return True
        if name in landsat or name in folders:
            return any(str(parent) in folders for parent in Path(name).parents)
        return name.startswith(prefixes)

    return [name for name in names if not is_part(name)]


def _is_metadata(name: str) -> bool:
    return bool(_LANDSAT.fullmatch(name) or _SENTINEL.fullmatch(name))


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _may_hold_product(archive: Path) -> bool:
    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                return any(_is_metadata(os.path.basename(name)) for name in zipped.namelist())
        with tarfile.open(archive, "r:") as tar:
            return any(_is_metadata(os.path.basename(member.name)) for member in tar)
    except (OSError, tarfile.TarError, zipfile.BadZipFile):
        return True  # A compressed tar takes long to list, and a broken download should fail in the open.
