"""The panel's small widgets."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsMapLayer, QgsProject
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QHBoxLayout, QLabel, QPushButton, QSizePolicy, QSlider, QWidget


class LayerChoice(QComboBox):
    """Unlike QGIS's own, it never chooses a layer by itself."""

    chosen = pyqtSignal()

    def __init__(self, fits: Callable[[QgsMapLayer], bool], nothing: str) -> None:
        super().__init__()
        self.fits, self.nothing = fits, nothing
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.activated.connect(self.chosen)
        QgsProject.instance().layersRemoved.connect(self._forget)
        self.set_layer(None)

    def layer(self) -> QgsMapLayer | None:
        return QgsProject.instance().mapLayer(self.currentData() or "")

    def candidates(self) -> list[QgsMapLayer]:
        layers = (node.layer() for node in QgsProject.instance().layerTreeRoot().findLayers())
        return [each for each in layers if each is not None and self.fits(each)]

    def set_layer(self, layer: QgsMapLayer | None) -> None:
        self.clear()
        self.addItem(self.nothing, "")
        for each in self.candidates():
            self.addItem(each.name(), each.id())
        self.setCurrentIndex(max(self.findData(layer.id()), 0) if layer is not None else 0)

    def showPopup(self) -> None:
        self.set_layer(self.layer())
        super().showPopup()

    def _forget(self, ids: list[str]) -> None:
        if self.currentData() in ids:
            self.setCurrentIndex(0)
            self.chosen.emit()


def button(text: str, action: Callable[[], None] | None = None, tip: str = "") -> QPushButton:
    """It leaves the keys to the panel."""
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setToolTip(tip)
    if action:
        made.clicked.connect(lambda: action())
    return made


def slider(low: int, high: int, value: int, tip: str) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(low, high)
    made.setValue(value)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setToolTip(tip)
    return made


def paragraph(text: str = "") -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(True)
    return made


def row(*widgets: QWidget, stretch: QWidget | None = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretch))
    return layout
