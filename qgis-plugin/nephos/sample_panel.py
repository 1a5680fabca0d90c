"""Steps through a sample's points, so that each gets its true class with one key."""

from __future__ import annotations

import html
from collections.abc import Callable
from functools import partial
from typing import cast

import processing
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.gui import QgisInterface, QgsDockWidget, QgsMapCanvas
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QScrollArea, QVBoxLayout, QWidget

from . import inputs, roles, samples
from .failure import Failure
from .keys import CLASS_KEYS, Keys
from .markers import Marker
from .panel.controls import button
from .roles import Role

PIXELS_IN_VIEW = 60
ANSWERS = {each.name for each in (Role.CONFIDENCE, Role.MAP, Role.HULLS, Role.PREVIEW, Role.LABELS)}


def open_panel(iface: QgisInterface, layer: QgsMapLayer | None = None) -> SamplePanel | None:
    """For that layer, or else the active or the topmost sample."""
    layers = [node.layer() for node in QgsProject.instance().layerTreeRoot().findLayers()]
    sample = next(filter(samples.is_sample, [layer, iface.activeLayer(), *layers]), None)
    if not isinstance(sample, QgsVectorLayer) or not samples.in_order(sample):
        iface.messageBar().pushInfo("Nephos", "Run “Draw a sample” first, or add its layer.")
        return None
    close_panels(iface)
    panel = SamplePanel(iface.mapCanvas(), sample)
    iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, panel)
    panel.setFocus()
    return panel


def close_panels(iface: QgisInterface) -> None:
    for panel in iface.mainWindow().findChildren(SamplePanel):
        cast(SamplePanel, panel).close()


class SamplePanel(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas, layer: QgsVectorLayer) -> None:
        super().__init__("Label the sample")
        self.setObjectName("NephosSamplePanel")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.canvas, self.layer, self.points = canvas, layer, samples.in_order(layer)
        self.classes = samples.classes_of(layer)
        self.keys = Keys(self, [self, canvas])
        self._lay_out()
        self.hidden = _hide_answers(layer)
        self.marker = Marker(canvas)
        self.closed.connect(self._leave)
        layer.willBeDeleted.connect(self._close)
        self.index = self._next_unlabelled(0)
        self._show(zoom=True)

    def _lay_out(self) -> None:
        actions: dict[int, Callable[[], None]] = {}
        self.status, self.buttons = QLabel(), {}
        self.status.setWordWrap(True)
        choices, steps, whole = QVBoxLayout(), QHBoxLayout(), QVBoxLayout()
        for index, (code, name) in enumerate(self.classes.items()):
            key = CLASS_KEYS[index : index + 1]
            choice = self.buttons[code] = button(
                f"{key}   {name.replace('&', '&&')}", partial(self.choose, code)
            )
            choice.setCheckable(True)
            choice.setStyleSheet("text-align: left; padding: 4px 8px")
            choices.addWidget(choice)
            if key:
                actions[ord(key)] = partial(self.choose, code)
        choices.addStretch()
        for text, arrow, action in (
            ("← Back", Qt.Key.Key_Left, partial(self.step, -1)),
            ("Skip →", Qt.Key.Key_Right, partial(self.step, 1)),
            ("Clear (Del)", Qt.Key.Key_Delete, partial(self.choose, None)),
        ):
            steps.addWidget(button(text, action))
            actions[arrow] = action
        self.keys.actions = actions
        scrolled = QScrollArea()
        scrolled.setWidgetResizable(True)
        scrolled.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scrolled.setWidget(QWidget())
        scrolled.widget().setLayout(choices)
        whole.addWidget(self.status)
        whole.addWidget(scrolled)
        whole.addLayout(steps)
        whole.addWidget(button("Assess the map…", self.assess))
        self.setWidget(QWidget())
        self.widget().setLayout(whole)

    def choose(self, code: int | None) -> None:
        point = self.points[self.index]
        is_correction = samples.label_of(point) is not None
        try:
            samples.set_label(self.layer, point, code)
        except Failure as error:
            self._show()
            self.status.setText(f"<b>{html.escape(str(error))}</b>")
            return
        if code is not None:
            self.index = (
                min(self.index + 1, len(self.points) - 1)
                if is_correction
                else self._next_unlabelled(self.index)
            )
        self._show()

    def step(self, by: int) -> None:
        self.index = (self.index + by) % len(self.points)
        self._show()

    def assess(self) -> None:
        sampled = self.layer.customProperty(samples.MAP_PROPERTY)
        given = {"labels": self.layer} | ({"in": sampled} if sampled else {})
        self.close()
        processing.execAlgorithmDialog("nephos:assessmap", given)

    def _next_unlabelled(self, start: int) -> int:
        order = [*range(start, len(self.points)), *range(start)]
        return next((each for each in order if samples.label_of(self.points[each]) is None), start)

    def _show(self, zoom: bool = False) -> None:
        point = self.points[self.index]
        done = sum(samples.label_of(each) is not None for each in self.points)
        question = "All are labelled." if done == len(self.points) else "What is in the yellow square?"
        self.status.setText(
            f"<b>Point {self.index + 1} of {len(self.points)}</b>; {done} labelled.<br>{question}"
        )
        for code, choice in self.buttons.items():
            choice.setChecked(code == samples.label_of(point))
        self.marker.show(QgsGeometry.fromRect(_square(point, 1)), self.layer)
        view = self.canvas.mapSettings().layerExtentToOutputExtent(self.layer, _square(point, PIXELS_IN_VIEW))
        # After the first point the scale is the user's.
        if zoom:
            self.canvas.setExtent(view)
        self.canvas.setCenter(
            self.canvas.mapSettings().layerToMapCoordinates(self.layer, point.geometry().asPoint())
        )
        self.canvas.refresh()

    def _close(self) -> None:
        self.close()

    def _leave(self) -> None:
        self.keys.actions = {}
        self.marker.remove()
        while self.hidden:
            if node := QgsProject.instance().layerTreeRoot().findLayer(self.hidden.pop()):
                node.setItemVisibilityChecked(True)


def _square(point: QgsFeature, pixels: int) -> QgsRectangle:
    side = pixels * float(point["pixel_size"])
    return QgsRectangle.fromCenterAndSize(point.geometry().asPoint(), side, side)


def _hide_answers(sample: QgsVectorLayer) -> list[str]:
    """Someone who sees the map tends to agree with it. Returns the ids of the layers that were showing."""

    def tells(layer: QgsMapLayer) -> bool:
        if layer is sample or layer.customProperty(roles.PROPERTY) in ANSWERS:
            return True  # The sample's own markers would cover the pixel.
        if isinstance(layer, QgsVectorLayer):
            return bool(layer.fields().lookupField("hull_area") >= 0)
        return isinstance(layer, QgsRasterLayer) and (
            isinstance(layer.renderer(), QgsPalettedRasterRenderer)
            or inputs.file_of(layer) == sample.customProperty(samples.MAP_PROPERTY)
        )

    nodes = QgsProject.instance().layerTreeRoot().findLayers()
    showing = [
        node for node in nodes if node.itemVisibilityChecked() and node.layer() and tells(node.layer())
    ]
    for node in showing:
        node.setItemVisibilityChecked(False)
    return [node.layerId() for node in showing]
