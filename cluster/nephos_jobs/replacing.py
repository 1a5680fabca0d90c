"""Applications write in a staging folder, and so cannot see what else their output would destroy."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

# Styles go with their layers, and whether any hull is a line or a point differs from run to run.
_REPLACEABLE = {"layer_styles", "hulls_lines", "hulls_points"}
_ADVICE = "choose another output folder, or delete this file first"


def require_replaceable(old: Path, new: Path) -> None:
    if not old.is_file():
        return
    if not old.stat().st_mode & 0o222:  # A rename would replace it all the same, and root may write anything.
        raise PermissionError(f"{old} is write-protected: {_ADVICE}")
    is_database = old.suffix.lower() in (".gpkg", ".sqlite", ".db")
    if is_database and (others := _layers(old) - _layers(new) - _REPLACEABLE):
        raise FileExistsError(f"Writing {old} would destroy its layer '{min(others)}': {_ADVICE}")
    # ConvexHulls makes these names up, so the user did not choose to replace them.
    if old.stem.endswith(("_lines", "_points")) and _holds_hulls(new) and not _holds_hulls(old):
        raise FileExistsError(f"Some hulls would go to {old}, which holds something else: {_ADVICE}")


def keep_permissions(old: Path, new: Path) -> None:
    if old.is_file():
        with suppress(PermissionError):  # only to a group that the user is in
            os.chown(new, -1, old.stat().st_gid)
        with suppress(PermissionError):  # some file systems have no modes
            shutil.copymode(old, new)


def _open(file: Path, drivers: list[str]) -> Any:
    """None if it is of none of these formats. No drivers means any."""
    from osgeo import gdal  # which is slow to load

    gdal.UseExceptions()
    try:
        return gdal.OpenEx(str(file), allowed_drivers=drivers)
    except RuntimeError:
        return None


def _layers(file: Path) -> set[str]:
    dataset = _open(file, ["GPKG", "SQLite"])
    if dataset is None:
        return set()
    names = {dataset.GetLayer(i).GetName() for i in range(dataset.GetLayerCount())}
    if dataset.GetDriver().ShortName == "GPKG":  # whose images are not among its layers
        contents = dataset.ExecuteSQL("SELECT table_name FROM gpkg_contents")
        names |= {row.GetField(0) for row in contents}
        dataset.ReleaseResultSet(contents)
    return names


def _holds_hulls(file: Path) -> bool:
    dataset = _open(file, [])
    layer = None if dataset is None else dataset.GetLayer(0)
    return layer is not None and all(
        layer.FindFieldIndex(name, True) >= 0 for name in ("hull_area", "centroid_x")
    )
