"""The files that GDAL reads together with a dataset's main one."""

import os
from collections.abc import Collection

IMAGE_EXTENSIONS = (".tif", ".tiff", ".jp2", ".jpg", ".jpeg", ".png", ".img", ".vrt", ".hdf", ".h5", ".nc")
# Added to the whole name.
SUFFIXES = (".aux.xml", ".ovr", ".msk", ".vat.dbf", "-wal", "-shm")
# In place of the extension.
_WORLD_FILES = (".tfw", ".jgw", ".pgw", ".j2w", ".wld")
EXTENSIONS = (".hdr", ".rpb", ".geom", ".dbf", ".shx", ".prj", ".cpg", ".qix", ".sbn", ".sbx", *_WORLD_FILES)


def is_companion(path: str) -> bool:
    return path.lower().endswith(SUFFIXES + EXTENSIONS)


def main_files(paths: Collection[str]) -> list[str]:
    """A .geom or .dbf that is all that an application wrote accompanies nothing."""
    return [path for path in paths if not is_companion(path)] or list(paths)


def possible_companions(path: str) -> list[str]:
    stem = os.path.splitext(path)[0]
    extensions = (*EXTENSIONS, *map(str.upper, EXTENSIONS))  # GDAL looks for both
    return [path + suffix for suffix in SUFFIXES] + [stem + extension for extension in extensions]
