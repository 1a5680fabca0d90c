"""Styles the results that QGIS loads, and stacks them so that none hides another."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from qgis.core import (
    QgsLayerTreeGroup,
    QgsLayerTreeLayer,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
)

from . import roles, swaths
from .roles import Role


def when_loaded(
    destination: str, context: QgsProcessingContext, style: Callable[[Any], None], role: Role
) -> None:
    if context.willLoadLayerOnCompletion(destination):
        if redrawn := swaths.layer_showing(destination, context.project()):
            to_load = context.layersToLoadOnCompletion()
            to_load[redrawn.id()] = to_load.pop(destination)
            context.setLayersToLoadOnCompletion(to_load)
            destination = redrawn.id()
        is_open = QgsProcessingUtils.mapLayerFromString(destination, context, False) is not None
        finisher = _Finisher(style, role, is_open)
        _finishers.append(finisher)
        context.layerToLoadOnCompletionDetails(destination).setPostProcessor(finisher)


class _Finisher(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: Callable[[Any], None], role: Role, is_open: bool) -> None:
        super().__init__()
        self.style, self.role, self.is_open = style, role, is_open
        self.layer_id = ""

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        if self.is_open:  # QGIS hands back the layer of an earlier run, which still reads the replaced file.
            swaths.reload(layer)
        roles.assign(layer, self.role)
        self.layer_id = layer.id()
        finishers = [details.postProcessor() for details in context.layersToLoadOnCompletion().values()]
        ours = sorted((each for each in finishers if isinstance(each, _Finisher)), key=lambda each: each.role)
        is_last = layer.project() is not None and all(each.layer_id for each in ours)
        new = [each for each in ours if is_last and not each.is_open]
        for each in new:  # QGIS loads them in no useful order, and often beneath those of the run before.
            _move_to_top(layer.project().layerTreeRoot().findLayer(each.layer_id))
        self.style(layer)
        layer.triggerRepaint()
        if any(each.role == Role.MAP for each in new):
            for each in new:
                node = layer.project().layerTreeRoot().findLayer(each.layer_id)
                node.setItemVisibilityChecked(each.role >= Role.MAP)
                node.setExpanded(each.role == Role.MAP)


def _move_to_top(node: QgsLayerTreeLayer) -> None:
    group = cast(QgsLayerTreeGroup, node.parent())
    group.insertChildNode(0, node.clone())
    group.removeChildNode(node)


# QGIS keeps only the C++ half of a post-processor alive.
_finishers: list[_Finisher] = []
