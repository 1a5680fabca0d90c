"""What a layer is to Nephos, so that a dialog opens with the right ones chosen.

Left to QGIS, a second run would start from the first one's map as its image, and its hulls as the labels.
"""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from qgis import utils
from qgis.core import (
    QgsLayerTreeGroup,
    QgsLayerTreeLayer,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

from . import samples

PROPERTY = "nephos/role"


class Role(IntEnum):
    """From the bottom of the stack of layers to its top."""

    IMAGE = 0
    FEATURES = 1
    CONFIDENCE = 2
    MAP = 3
    HULLS = 4
    TRACKS = 5
    PREVIEW = 6
    LABELS = 7
    SUGGESTIONS = 8
    SAMPLE = 9


def assign(layer: QgsMapLayer, role: Role) -> None:
    layer.setCustomProperty(PROPERTY, role.name)


def move_to_top(node: QgsLayerTreeLayer) -> None:
    """Of its group."""
    group = cast(QgsLayerTreeGroup, node.parent())
    if group.children()[0] is not node:
        group.insertChildNode(0, node.clone())
        group.removeChildNode(node)


def move_under(node: QgsLayerTreeLayer, layer: QgsMapLayer) -> None:
    """Into that layer's group."""
    upper = QgsProject.instance().layerTreeRoot().findLayer(layer.id())
    if upper is not None:
        group = cast(QgsLayerTreeGroup, upper.parent())
        group.insertChildNode(group.children().index(upper) + 1, node.clone())
        cast(QgsLayerTreeGroup, node.parent()).removeChildNode(node)


def raise_labels() -> None:
    """A new map would hide them."""
    for node in reversed(QgsProject.instance().layerTreeRoot().findLayers()):
        if node.layer() is not None and node.layer().customProperty(PROPERTY) == Role.LABELS.name:
            move_to_top(node)


def likeliest(role: Role) -> QgsMapLayer | None:
    """The active layer, or else the topmost, of those that fit best."""
    layers = [node.layer() for node in QgsProject.instance().layerTreeRoot().findLayers()]
    if utils.iface:
        layers.insert(0, utils.iface.activeLayer())
    fitting = [each for each in layers if each is not None and _fit(each, role)]
    return max(fitting, key=lambda each: _fit(each, role), default=None)


def _fit(layer: QgsMapLayer, role: Role) -> int:
    if layer.customProperty(PROPERTY):
        return 2 if layer.customProperty(PROPERTY) == role.name else 0
    if samples.is_sample(layer):
        return 2 if role == Role.SAMPLE else 0
    if role == Role.MAP and isinstance(layer, QgsRasterLayer):
        return 1 if isinstance(layer.renderer(), QgsPalettedRasterRenderer) else 0
    if role == Role.IMAGE and isinstance(layer, QgsRasterLayer):
        return 2 if layer.providerType() == "gdal" else 0
    if role == Role.LABELS and isinstance(layer, QgsVectorLayer) and layer.isSpatial():
        return 2 if layer.fields().lookupField("class") >= 0 else 1
    return 0
