"""Takes the user to the places that TrainPNN finds doubtful, one after another."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsGeometry, QgsRectangle
from qgis.gui import QgsMapCanvas

from ..markers import Marker
from .scene import Scene

RADIUS = 12  # pixels: it holds those that were found to be alike
MOST_PIXELS_IN_VIEW = 400


class Doubts:
    def __init__(self, canvas: QgsMapCanvas) -> None:
        self.canvas, self.marker = canvas, Marker(canvas)
        self.seen: set[tuple[int, int]] = set()

    def visit(self, scene: Scene, places: list[dict[str, Any]]) -> bool:
        """Whether there was one that the user had not seen. After the last, they start again."""
        pixel = next((at for each in places if (at := (each["column"], each["row"])) not in self.seen), None)
        if pixel is None:
            self.forget()
            return False
        self.seen.add(pixel)
        view, (column, row) = self.canvas.mapSettings(), pixel
        centre = scene.place_of(column + 0.5, row + 0.5, view)
        size = centre.distance(scene.place_of(column + 1.5, row + 0.5, view))
        self.marker.show(QgsGeometry.fromPointXY(centre).buffer(RADIUS * size, 8))
        side = min(MOST_PIXELS_IN_VIEW * size, view.visibleExtent().width(), view.visibleExtent().height())
        self.canvas.setExtent(QgsRectangle.fromCenterAndSize(centre, side, side))
        self.canvas.refresh()
        return True

    def unmark(self) -> None:
        self.marker.remove()

    def forget(self) -> None:
        self.seen.clear()
        self.unmark()
