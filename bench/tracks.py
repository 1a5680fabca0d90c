"""Times TrackRegions beside tobac, and compares their links: ./run bench tracks [ANIMATION.gif].

NEPHOS_PEERS names a Python with tobac and rasterio.
"""

import csv
import resource
import sys
import tempfile
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from accuracy import read
from common import Word, data_folder, nephos, peer_script, row, table
from matplotlib.animation import FuncAnimation
from osgeo import gdal, ogr
from scipy import ndimage

LEAST = 10
OPTIONS: list[Word] = ["-above", 9.5, "-minsize", LEAST]  # the values are whole, and tobac's 10 is included
Place = tuple[int, float, float]  # frame, column and row


def own_tracks(frames: list[Path], out: Path) -> list[list[Place]]:
    to_pixel = gdal.InvGeoTransform(gdal.Open(str(frames[0])).GetGeoTransform())
    dataset, frames_of = ogr.Open(str(out)), defaultdict(list)
    for region in dataset.GetLayerByName("regions"):
        frames_of[region["track"]].append(region["frame"])
    return [
        [
            (frame, *gdal.ApplyGeoTransform(to_pixel, *place))
            for frame, place in zip(frames_of[line["track"]], line.GetGeometryRef().GetPoints(), strict=False)
        ]
        for line in dataset.GetLayerByName("tracks")
    ]


def tobac_tracks(path: Path) -> list[list[Place]]:
    cells = defaultdict(list)
    for each in csv.DictReader(path.read_text().splitlines()):
        cells[each["cell"]].append(
            (int(each["frame"]), float(each["hdim_2"]) + 0.5, float(each["hdim_1"]) + 0.5)
        )
    return [track for cell, track in cells.items() if cell != "-1"]


def compare(rain: list[np.typing.NDArray[np.float32]], both: list[list[list[Place]]]) -> None:
    """A link joins two regions. tobac smooths, so its features are put on the nearest region's pixels."""
    nearest = []
    for frame in rain:
        labels, _ = ndimage.label(frame >= 10, np.ones((3, 3)))
        labels[np.bincount(labels.ravel())[labels] < LEAST] = 0
        nearest.append(labels[tuple(ndimage.distance_transform_edt(labels == 0, None, False, True))])
    ours, theirs = (
        {
            tuple((at, nearest[at][int(y), int(x)]) for at, x, y in pair)
            for track in tracks
            for pair in pairwise(track)
        }
        for tracks in both
    )
    table("Links of Nephos", "Of tobac", "Of both", "Of tobac's, where Nephos goes on to another region")
    row(
        len(ours),
        len(theirs),
        len(ours & theirs),
        len({a for a, _ in theirs - ours} & {a for a, _ in ours - theirs}),
    )


def animate(rain: list[np.typing.NDArray[np.float32]], both: list[list[list[Place]]], path: str) -> None:
    figure, sides = plt.subplots(1, 2, figsize=(16, 8), layout="tight")

    def draw(now: int) -> list[plt.Artist]:
        for side, title, tracks in zip(sides, ("Nephos", "tobac"), both, strict=True):
            side.clear()
            side.imshow(rain[now], cmap="Blues", vmax=40)
            for track in tracks:
                if any(at == now for at, _, _ in track):
                    side.plot(
                        *zip(*((x, y) for at, x, y in track if at <= now), strict=True), "r.-", ms=2, lw=0.8
                    )
            side.set(title=f"{title}, frame {now}", xlim=(1100, 1600), ylim=(550, 50))
        return []

    FuncAnimation(figure, draw, len(rain)).save(path, "pillow", fps=4)


def main(work: Path) -> None:
    frames, out = sorted((data_folder() / "storms").glob("*.tif")), work / "tracks.gpkg"
    long = [work / f"{datetime(2018, 1, 1) + timedelta(minutes=15 * i):%Y%m%dT%H%M}.tif" for i in range(880)]
    for link, frame in zip(long, (frames + frames[::-1]) * 10, strict=True):
        link.symlink_to(frame)
    table("Job", "CPU seconds", "Seconds", "Peak MB")
    for series in (long, frames, frames):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        cost = nephos("TrackRegions", "-il", *series, *OPTIONS, "-out", out)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        row(f"{len(series)} frames", f"{used:.2f}", f"{cost.seconds:.2f}", round(cost.megabytes))
    row("tobac", f"{float(peer_script('tobac_peer.py', 10, LEAST, work / 't.csv', *frames)):.1f}", "", "")
    rain = [np.where(each == 65535, 0, each) for each in map(read, frames)]
    both = [own_tracks(frames, out), tobac_tracks(work / "t.csv")]
    compare(rain, both)
    if sys.argv[1:]:
        animate(rain, both, sys.argv[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
