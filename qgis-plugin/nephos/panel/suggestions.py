"""Suggested classes: the preview shows clusters, and one that is clicked gets a name and starting labels."""

from __future__ import annotations

import math

from qgis.core import QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QInputDialog

from .. import legends
from ..legends import Entry
from .rounds import Rounds

RADIUS = 6  # pixels: a typical place is alike for eight around
RING = [(math.cos(turn * math.pi / 8), math.sin(turn * math.pi / 8)) for turn in range(16)]


class ClusterTool(QgsMapTool):
    clicked = pyqtSignal(QgsPointXY)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.mapPoint())


def name_cluster(canvas: QgsMapCanvas, rounds: Rounds, place: QgsPointXY) -> None:
    view, labels = canvas.mapSettings(), rounds.labels
    cluster = rounds.cluster_at(*rounds.scene.pixel_at(place, view))
    if cluster is None:
        return
    question = f"What is cluster {cluster['cluster']}, which covers {cluster['share']:.0%} of the scene?"
    known = [each.name for each in labels.classes()]
    name, accepted = QInputDialog.getItem(canvas, "Nephos", question, ["", *known])
    if not (accepted and (name := name.strip())):
        return
    labels.add_classes([Entry(name, name, legends.colour_for(name, labels.classes()))])
    entry = next(
        each for each in labels.classes() if name.casefold() in (each.name.casefold(), each.value.casefold())
    )
    discs = [
        [
            [
                rounds.scene.place_of(at["column"] + 0.5 + RADIUS * x, at["row"] + 0.5 + RADIUS * y, view)
                for x, y in RING
            ]
        ]
        for at in cluster["typical"]
    ]
    labels.paint(labels.from_map(QgsGeometry.fromMultiPolygonXY(discs), view), entry.value)
    cluster.update(name=entry.name, colour=entry.colour.name())
    rounds.restyle()
