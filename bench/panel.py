"""From the release of the mouse until the new preview is drawn: ./run bench panel."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from common import ROOT, data_folder, row, run, table
from qgis.core import QgsApplication, QgsProject, QgsRectangle
from qgis.PyQt.QtCore import QEventLoop, QTimer
from speed import tiled

VIEW, CLASSES, STROKES = (1920, 1080), 5, 20


def timed(user: Any, action: Callable[[], object]) -> tuple[float, float]:
    """Seconds until the canvas shows the result, and the longest that the window took no event."""
    loop, clock, ticks = QEventLoop(), QTimer(), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        idle.append(not (user.panel.rounds.is_busy() or user.canvas.isDrawing()))
        if idle[-3:] == [True] * 3:  # Drawing starts an event later.
            loop.quit()

    idle: list[bool] = []
    clock.timeout.connect(tick)
    clock.start(2)
    action()
    loop.exec()
    return ticks[-1] - ticks[0], float(np.diff(ticks).max())


def show(user: Any, left: int, top: int, scale: int = 1) -> None:
    scene, view = user.panel.scene, user.canvas.mapSettings()
    corners = (left, top), (left + scale * VIEW[0], top + scale * VIEW[1])
    user.canvas.setExtent(QgsRectangle(*(scene.place_of(*corner, view) for corner in corners)))
    user.canvas.refresh()


def measure(title: str, scene: Path) -> None:
    user = import_module("painting").Painter(*VIEW)
    user.drop(scene)
    user.add_classes(*map(str, range(1, CLASSES + 1)))
    timed(user, lambda: show(user, 1700, 3000))
    random = np.random.default_rng(0)

    def paint(number: int) -> tuple[float, float]:
        user.press(str(number % CLASSES + 1))
        start = (1900, 3200) + random.random(2) * np.subtract(VIEW, 400)
        user.stroke(*(start + random.normal(3, 6, (20, 2)).cumsum(0)).tolist(), release=False)
        return timed(user, user.release)

    first, *strokes = [paint(number) for number in range(CLASSES + STROKES)]
    seconds, blocked = zip(*strokes[CLASSES - 1 :], strict=True)
    pan, _ = timed(user, lambda: show(user, 1700 + VIEW[0] // 2, 3000))
    timed(user, lambda: show(user, -4500, 0, 8))
    whole, _ = paint(0)
    row(
        title,
        *(f"{each:.2f}" for each in (first[0], median(seconds), max(seconds), max(blocked), pan, whole)),
    )
    user.close()
    QgsProject.instance().clear()


def main(work: Path) -> None:
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = import_module("nephos").classFactory(None)
    plugin.initProcessing()
    data = data_folder()
    table(
        "Scene",
        "First stroke",
        "Stroke",
        "Slowest",
        "Longest pause",
        "Half a view panned",
        "Stroke, whole scene in view",
    )
    run("gdal_translate", data / "paper_scene/scene.vrt", work / "paper.tif")
    measure("The scene: 1 band, in strips", work / "paper.tif")
    for title, name in (("Dubai 1: 3 bands", "dubai1"), ("Landsat 5 clouds: 6 bands", "landsat5_clouds")):
        measure(title, tiled([data / "maps" / name / "image.tif"], work / f"{name}.tif"))
    run(sys.executable, ROOT / "test/applications/granules.py", work, 203)
    measure("A MODIS swath: 2 bands", next(work.glob("MOD02QKM*")))
    plugin.unload()


if __name__ == "__main__":
    sys.path += [str(ROOT / each) for each in ("qgis-plugin", "test/qgis")]
    sys.path.append(f"{sys.prefix}/share/qgis/python/plugins")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(QT_QPA_PLATFORM="offscreen", QGIS_CUSTOM_CONFIG_PATH=folder, HOME=folder)
        application = QgsApplication([], True)
        application.initQgis()
        main(Path(folder))
        application.exitQgis()
