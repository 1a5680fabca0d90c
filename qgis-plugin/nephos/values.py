"""Reads what was given for an algorithm's parameters, from a dialog, a model or a script alike."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
)
from qgis.PyQt.QtCore import QVariant

from . import inputs
from .dialogs import Dialog
from .failure import Failure

LAYER_KINDS = ("raster", "first raster", "rasters", "vector", "layers")


LAYER_OUTPUTS = ("raster output", "polygons output", "points output", "table output")


@dataclass
class Values:
    algorithm: QgsProcessingAlgorithm
    dialog: Dialog
    given: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback

    def all(self, key: str) -> list[Any]:
        """One value or several, or none if the parameter was left empty."""
        value = self.given.get(key)
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        if (
            isinstance(value, QgsProcessingOutputLayerDefinition)
            and not value.sink.valueAsString(self.context.expressionContext())[0]
        ):
            return []  # an empty cell of a batch
        several = value if isinstance(value, (list, tuple)) else [value]
        # A QVariant that reaches Python is NULL.
        return [
            each for each in several if each is not None and each != "" and not isinstance(each, QVariant)
        ]

    def text(self, key: str) -> str:
        whole = [int(each) if isinstance(each, float) and each % 1 == 0 else each for each in self.all(key)]
        return " ".join(map(str, whole)) or self.dialog[key].default or ""

    def names(self, key: str) -> list[str]:
        """A list in which commas separate, since names have spaces."""
        return [
            name.strip() for each in self.all(key) for name in re.split("[,;]", str(each)) if name.strip()
        ]

    def integer(self, key: str) -> int:
        return self.algorithm.parameterAsInt(self.given, key, self.context)

    def flag(self, key: str) -> bool:
        return self.algorithm.parameterAsBoolean(self.given, key, self.context)

    def crs(self, key: str) -> QgsCoordinateReferenceSystem:
        return self.algorithm.parameterAsCrs(self.given, key, self.context)

    def path(self, key: str) -> str:
        return os.path.abspath(self.text(key)) if self.text(key) else ""

    def layers(self, key: str) -> list[QgsMapLayer | str]:
        return [inputs.layer_of(value, self.context) for value in self.all(key)]

    def layer(self, key: str) -> QgsMapLayer | str:
        layers = self.layers(key)
        if len(layers) != 1:
            raise Failure(f"Choose one layer for “{self.dialog[key].label}”.")
        return layers[0]

    def first_layer(self) -> QgsMapLayer | str:
        """What the results are of, if anything."""
        keys = (each.key for each in self.dialog.parameters if each.kind in LAYER_KINDS)
        return next((layer for key in keys for layer in self.layers(key)), "")

    def outputs(self) -> dict[str, str]:
        """The files to write. QGIS notes for loading those that the user wants opened."""
        paths = {}
        for each in self.dialog.parameters:
            if each.kind in LAYER_OUTPUTS and self.all(each.key):
                paths[each.key] = self.algorithm.parameterAsOutputLayer(self.given, each.key, self.context)
            elif each.kind.endswith("output") and self.all(each.key):
                paths[each.key] = self.algorithm.parameterAsFileOutput(self.given, each.key, self.context)
        # An application cannot see to this where it is given a snapshot, or is one step of several.
        keys = [each.key for each in self.dialog.parameters if each.kind in LAYER_KINDS]
        taken = {Path(inputs.file_of(layer)).resolve(): key for key in keys for layer in self.layers(key)}
        for key, path in paths.items():
            other = taken.setdefault(Path(path).resolve(), key)
            if path and other != key:
                raise Failure(f"-{key} would overwrite {path}, which is -{other}.")
        return {key: path for key, path in paths.items() if path}

    def box(self, step: int = 1) -> str:
        """The extent as x:y:width:height, in an output with a pixel for every `step` of the input image."""
        if not self.all("extent"):
            return ""
        image = inputs.placement_of(self.layer("in"), self.feedback)
        window = image.window(self.algorithm.parameterAsExtent(self.given, "extent", self.context, image.crs))
        spans = []
        for size, *ends in (
            (image.size[0], window.xMinimum(), window.xMaximum()),
            (image.size[1], window.yMinimum(), window.yMaximum()),
        ):
            places = [round(end / step, 6) for end in ends]
            samples = len(range((step - 1) // 2, size, step))
            low, high = max(0, min(places)), min(samples, max(places))
            if window.isEmpty() or not low < high:
                raise Failure("The extent lies outside the image.")
            spans.append((math.floor(low), math.ceil(high) - math.floor(low)))
        (x, width), (y, height) = spans
        return f"{x}:{y}:{width}:{height}"
