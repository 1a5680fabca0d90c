"""The brush and the polygon tool. Each gives a shape in the map's CRS when the user has finished one."""

from __future__ import annotations

from qgis.core import QgsGeometry, QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QCursor, QKeyEvent, QPainter, QPen, QPixmap

SEGMENTS = 4  # in a quarter of a circle


class Tool(QgsMapTool):
    finished = pyqtSignal(QgsGeometry)

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.colour = QColor("white")
        self.points: list[QgsPointXY] = []
        self.band: QgsRubberBand | None = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._abandon()

    def deactivate(self) -> None:
        self._abandon()
        super().deactivate()

    def _show(self, shape: QgsGeometry) -> None:
        if self.band is None:
            self.band = QgsRubberBand(self.canvas(), QgsWkbTypes.GeometryType.PolygonGeometry)
            self.band.setFillColor(QColor(*self.colour.getRgb()[:3], 150))
            self.band.setStrokeColor(QColor("white"))
        self.band.setToGeometry(shape)

    def _abandon(self) -> None:
        self.points = []
        if self.band is not None:
            sip.delete(self.band)
            self.band = None


class Brush(Tool):
    width = 0  # on the screen

    def set_width(self, width: int) -> None:
        self.width = width
        picture = QPixmap(width + 4, width + 4)
        picture.fill(QColor("transparent"))
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, thickness in (("black", 3), ("white", 1)):
                painter.setPen(QPen(QColor(colour), thickness))
                painter.drawEllipse(QRectF(2, 2, width, width))
        self.setCursor(QCursor(picture))
        if self.isActive():
            self.canvas().setCursor(QCursor(picture))

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.points = [event.mapPoint()]
            self._show(self._stroke())

    def canvasDoubleClickEvent(self, event: QgsMapMouseEvent) -> None:
        self.canvasPressEvent(event)

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self.points and event.mapPoint().distance(self.points[-1]) > self._radius() / 3:
            self.points.append(event.mapPoint())
            self._show(self._stroke())

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if self.points and event.button() == Qt.MouseButton.LeftButton:
            self.points.append(event.mapPoint())
            stroke = self._stroke()
            self._abandon()
            self.finished.emit(stroke)

    def _radius(self) -> float:
        return float(self.canvas().mapUnitsPerPixel() * self.width / 2)

    def _stroke(self) -> QgsGeometry:
        return QgsGeometry.fromPolylineXY([self.points[0], *self.points]).buffer(self._radius(), SEGMENTS)


class PolygonTool(Tool):
    """As in QGIS's own: a click for each corner, a right click to finish, and Backspace to take one back."""

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self.points:
            self._show(QgsGeometry.fromPolygonXY([[*self.points, event.mapPoint()]]))

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.points.append(event.mapPoint())
            self._show(QgsGeometry.fromPolygonXY([self.points]))
        elif event.button() == Qt.MouseButton.RightButton:
            self._finish()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Backspace and self.points:
            self.points.pop()
            self._show(QgsGeometry.fromPolygonXY([self.points]))
            event.ignore()  # which tells the canvas that the key is taken
        super().keyPressEvent(event)

    def _finish(self) -> None:
        corners = self.points
        self._abandon()
        if len(corners) >= 3:
            self.finished.emit(QgsGeometry.fromPolygonXY([corners]))
