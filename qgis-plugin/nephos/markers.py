"""An outline that shows the user where to look, on any background."""

from __future__ import annotations

from qgis.core import QgsGeometry, QgsVectorLayer, QgsWkbTypes
from qgis.gui import QgsMapCanvas, QgsRubberBand
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QColor


class Marker:
    def __init__(self, canvas: QgsMapCanvas) -> None:
        self.canvas = canvas
        self.bands: list[QgsRubberBand] = []

    def show(self, shape: QgsGeometry, crs_of: QgsVectorLayer | None = None) -> None:
        """By default the shape is in the map's CRS."""
        self.remove()
        for colour, width in (("black", 3), ("yellow", 1)):
            band = QgsRubberBand(self.canvas, QgsWkbTypes.GeometryType.PolygonGeometry)
            band.setStrokeColor(QColor(colour))
            band.setFillColor(QColor("transparent"))
            band.setWidth(width)
            band.setToGeometry(
                shape, (crs_of.crs() if crs_of else self.canvas.mapSettings().destinationCrs())
            )
            self.bands.append(band)

    def remove(self) -> None:
        while self.bands:
            sip.delete(self.bands.pop())
