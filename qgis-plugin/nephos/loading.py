"""Styles and stacks the results that QGIS loads, and removes those of an earlier run."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsProject,
)

from . import inputs, roles, swaths
from .roles import Role

ORIGIN = "nephos/origin"  # the file of the scene that a layer was made of, in however many steps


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


def note_origin(source: QgsMapLayer | str, context: QgsProcessingContext) -> None:
    """For the results that are waiting to be loaded."""
    origin = source if isinstance(source, str) else source.customProperty(ORIGIN) or inputs.file_of(source)
    for details in context.layersToLoadOnCompletion().values():
        if isinstance(finisher := details.postProcessor(), _Finisher) and finisher.origin is None:
            finisher.origin = origin


class _Finisher(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: Callable[[Any], None], role: Role, is_open: bool) -> None:
        super().__init__()
        self.style, self.role, self.is_open = style, role, is_open
        self.layer_id = ""
        self.origin: str | None = None

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        if self.is_open:  # QGIS hands back the layer of an earlier run, which still reads the replaced file.
            swaths.reload(layer)
        roles.assign(layer, self.role)
        layer.setCustomProperty(ORIGIN, self.origin or "")
        self.layer_id = layer.id()
        finishers = [details.postProcessor() for details in context.layersToLoadOnCompletion().values()]
        ours = sorted((each for each in finishers if isinstance(each, _Finisher)), key=lambda each: each.role)
        is_last = layer.project() is not None and all(each.layer_id for each in ours)
        new = [each for each in ours if is_last and not each.is_open]
        for each in new:  # QGIS loads them in no useful order, and often beneath those of the run before.
            roles.move_to_top(layer.project().layerTreeRoot().findLayer(each.layer_id))
        if new:
            _remove_earlier(layer.project(), [each.layer_id for each in ours])
        if new and new[-1].role < Role.LABELS:
            roles.raise_labels()
        self.style(layer)
        layer.triggerRepaint()
        if any(each.role == Role.MAP for each in new):
            for each in new:
                node = layer.project().layerTreeRoot().findLayer(each.layer_id)
                node.setItemVisibilityChecked(each.role >= Role.MAP)
                node.setExpanded(each.role == Role.MAP)


def _remove_earlier(project: QgsProject, new_ids: list[str]) -> None:
    """Those that are temporary, of the same scene, and neither renamed nor being edited."""

    def identity(layer: QgsMapLayer) -> tuple[str, ...]:
        return layer.name(), layer.customProperty(roles.PROPERTY), layer.customProperty(ORIGIN)

    def is_disposable(layer: QgsMapLayer) -> bool:
        is_temporary = Path(inputs.file_of(layer)).is_relative_to(QgsProcessingUtils.tempFolder())
        holds_work = layer.customProperty(roles.PROPERTY) in (Role.LABELS.name, Role.SAMPLE.name)
        return (
            is_temporary and not holds_work and not layer.isEditable() and bool(layer.customProperty(ORIGIN))
        )

    layers = project.mapLayers()
    new = {identity(layers.pop(each)) for each in new_ids if each in layers}
    project.removeMapLayers(
        [each.id() for each in layers.values() if identity(each) in new and is_disposable(each)]
    )


# QGIS keeps only the C++ half of a post-processor alive.
_finishers: list[_Finisher] = []
