"""Runs TextureFeatures with the grey levels that an earlier run on the same scene found."""

import os
import re
from pathlib import Path

from osgeo import gdal


def main(pattern: str, *command: str) -> None:
    gdal.UseExceptions()
    (earlier,) = Path(pattern).parent.glob(Path(pattern).name)
    items = gdal.Open(str(earlier)).GetMetadata()
    ranges = []
    for key, limits in items.items():
        if band := re.fullmatch(r"NEPHOS_RANGE_B(\d+)", key):
            low, high = limits.split()
            ranges.append(":".join([band[1], low, *items.get(f"NEPHOS_CUTS_B{band[1]}", "").split(), high]))
    os.execv(command[0], [*command, *(["-range.bands", *ranges] if ranges else [])])
