"""The files that GDAL reads together with a dataset's main one."""

import os
from collections.abc import Collection

IMAGE_EXTENSIONS = (".tif", ".tiff", ".jp2", ".jpg", ".jpeg", ".png", ".img", ".vrt", ".hdf", ".h5", ".nc")
# Added to the whole name. They describe one version of a file, and would falsify the next.
SUFFIXES = (".aux.xml", ".ovr", ".msk", ".vat.dbf", "-wal", "-shm")
SHAPEFILE_EXTRAS = (".prj", ".cpg", ".qix", ".sbn", ".sbx")
# In place of the extension.
EXTENSIONS = (
    ".hdr",
    ".tfw",
    ".jgw",
    ".pgw",
    ".j2w",
    ".wld",
    ".rpb",
    ".geom",
    ".dbf",
    ".shx",
    *SHAPEFILE_EXTRAS,
)


def is_companion(path: str) -> bool:
    return path.lower().endswith(SUFFIXES + EXTENSIONS)


def main_files(paths: Collection[str]) -> list[str]:
    """A .geom or .dbf that is all that an application wrote accompanies nothing."""
    return [path for path in paths if not is_companion(path)] or list(paths)


def possible_companions(path: str) -> list[str]:
    stem = os.path.splitext(path)[0]
    extensions = (*EXTENSIONS, *map(str.upper, EXTENSIONS))  # GDAL looks for both
    return [path + suffix for suffix in SUFFIXES] + [stem + extension for extension in extensions]


def outdated_by(path: str) -> list[str]:
    """What must go when `path` is replaced."""
    extras = SHAPEFILE_EXTRAS if path.endswith(".shp") else ()
    sidecars = [path + suffix for suffix in SUFFIXES] + [
        path.removesuffix(".shp") + extra for extra in extras
    ]
    return sidecars + _own_world_files(path)


def _own_world_files(path: str) -> list[str]:
    """Not one that may place another image of the same name, as a.wld may a.jpg."""
    stem, extension = os.path.splitext(path)
    if extension.lower() not in IMAGE_EXTENSIONS:
        return []
    own = _world_extensions(extension)
    for other in (*IMAGE_EXTENSIONS, *map(str.upper, IMAGE_EXTENSIONS)):
        if other != extension and os.path.exists(stem + other):
            own -= _world_extensions(other)
    return [stem + each for each in own]


def _world_extensions(image: str) -> set[str]:
    """As GDAL derives them from an image's extension."""
    return {
        case(each)
        for each in (f"{image[:2]}{image[-1]}w", f"{image}w", ".wld")
        for case in (str.lower, str.upper)
    }
