"""Runs TextureFeatures with the ranges of grey levels that an earlier run on the same scene found."""

import os
import re
from pathlib import Path

from osgeo import gdal


def main(pattern: str, *command: str) -> None:
    gdal.UseExceptions()
    (earlier,) = Path(pattern).parent.glob(Path(pattern).name)
    ranges = [
        ":".join([band[1], *limits.split()])
        for key, limits in gdal.Open(str(earlier)).GetMetadata().items()
        if (band := re.fullmatch(r"NEPHOS_RANGE_B(\d+)", key))
    ]
    os.execv(command[0], [*command, *(["-range.bands", *ranges] if ranges else [])])
