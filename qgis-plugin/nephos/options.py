"""Turns a dialog's values into an application's options."""

from __future__ import annotations

import os
import re
from itertools import cycle
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer, QgsProcessingUtils, QgsRasterLayer, QgsVectorLayer

from . import inputs, legends, settings, swaths
from .dialogs import Parameter
from .failure import Failure
from .values import Values

Options = dict[str, list[str]]
# A comma separates too, except between digits, as in the offset 1,0.
SEPARATOR = re.compile(r"[\s;]+|,(?![\d-])")
IMAGES_OF = {"labels": ("il", "il.more"), "valid.labels": ("valid.il",)}


def input_options(values: Values) -> Options:
    """All but the outputs. A parameter that was left empty or at its default has no words."""
    options: Options = {}
    for parameter in values.dialog.parameters:
        if not parameter.own and not parameter.kind.endswith("output"):
            words = _words(parameter, values, options) or options.get(parameter.key, [])
            options[parameter.key] = [] if words == [parameter.default] else words
    if options.get("crs") == [] and values.flag("crs.auto"):
        options["crs"] = ["auto"]
    if options.get("nodata") == []:
        images = [layer for key in ("in", "il", "il.more", "valid.il") for layer in values.layers(key)]
        options["nodata"] = added_nodata(images)
    if options.get("legend") == []:
        options["legend"] = _legend_of_labels(values)
    return options


def apply_settings(options: Options) -> None:
    if options.get("device") == []:
        options["device"] = [settings.device()]
    if options.get("ram") == [] and settings.ram() > 0:
        options["ram"] = [str(settings.ram())]


def command_line(options: Options) -> list[str]:
    for key, words in options.items():
        for word in words:
            # OTB would take the first for an option, and mpirun the second for the start of another program.
            if re.match(r"-[^\d.]|:$", word):
                raise Failure(f"-{key} cannot be “{word}”.")
    return [word for key, words in options.items() if words for word in (f"-{key}", *words)]


def _words(parameter: Parameter, values: Values, options: Options) -> list[str]:
    key, kind = parameter.key, parameter.kind
    if kind == "features":
        return _chosen(parameter, values) + _split(values.text("features.more"))
    if kind == "vector" and values.all(f"{key}.each"):
        return _words(values.dialog[f"{key}.each"], values, options)
    if not values.all(key):
        if kind in ("first raster", "vector") and not parameter.optional:
            raise Failure(f"Choose a layer for “{parameter.label}”.")
        return []
    if kind in ("raster", "rasters", "first raster"):
        return [inputs.raster_name(layer) for layer in values.layers(key) + values.layers(f"{key}.more")]
    if kind in ("vector", "layers"):
        return [_layer_file(value, image, key, values, options) for value, image in _with_images(key, values)]
    if kind == "choice":
        return _chosen(parameter, values)
    if kind == "flag":
        return ["true" if values.flag(key) else "false"]
    if kind == "crs":
        crs = values.crs(key)
        return [inputs.wkt(crs) if crs.isValid() else values.text(key)]
    if kind == "file":
        return [values.path(key)]
    if kind == "names":
        codes = _split(values.text(key))
        return codes if all(map(str.isdigit, codes)) else values.names(key)
    if kind == "bands" or key == "radius":
        return _split(values.text(key).replace(",", " "))
    return _split(values.text(key)) if kind == "words" else [values.text(key)]


def _split(text: str) -> list[str]:
    return [word for word in SEPARATOR.split(text) if word]


def _chosen(parameter: Parameter, values: Values) -> list[str]:
    """A widget gives positions in its list; a script may give names."""
    names, text = (
        {str(index): name for index, name in enumerate(parameter.choices)},
        values.text(parameter.key),
    )
    words = _split(text.replace(",", " ") if re.fullmatch(r"[\d, ]*", text) else text)
    return [names.get(word, word) for word in words]


def _with_images(key: str, values: Values) -> list[tuple[Any, QgsMapLayer | str]]:
    """Each layer of labels with the image beneath it, if QGIS draws any of those in the wrong place."""
    given = values.all(key)
    images = [image for each in IMAGES_OF.get(key.removesuffix(".each"), ()) for image in values.layers(each)]
    if len(given) in (1, len(images)) and any(map(swaths.misplacement, images)):
        return list(zip(cycle(given), images))  # noqa: B905 (Python 3.9)
    return [(value, "") for value in given]


def _layer_file(value: Any, image: QgsMapLayer | str, key: str, values: Values, options: Options) -> str:
    layer = inputs.layer_of(value, values.context)
    # An application that asks for no field copies them all.
    field = values.text("field") if any(each.key == "field" for each in values.dialog.parameters) else None
    if swaths.misplacement(image):
        source = (
            f"{inputs.file_of(layer)}|layername={values.text('layer')}" if values.text("layer") else layer
        )
        shapes = QgsVectorLayer(source, Path(source).stem) if isinstance(source, str) else source
        if isinstance(shapes, QgsVectorLayer) and shapes.isValid():
            return inputs.snapshot(
                shapes, value, field, values.context, values.feedback, image, values.text("layer")
            )
    if not isinstance(layer, QgsVectorLayer):
        return inputs.raster_name(layer)
    if values.text("layer"):
        return inputs.file_of(layer)
    # Labels are few, and always copied: there is only one -layer for all their files.
    if key == "vec" and inputs.equals_its_file(layer, value, field):
        name = inputs.uri_of(layer).get("layerName")
        options["layer"] = [name] if name else []
        return os.path.abspath(inputs.file_of(layer))
    return inputs.snapshot(layer, value, field, values.context, values.feedback)


def added_nodata(images: list[QgsMapLayer | str]) -> list[str]:
    """The words of -nodata."""
    added = [inputs.added_nodata(image) for image in images]
    ranges = set().union(*added)
    if not ranges:
        return []
    low, high = min(ranges)
    if low != high or any(each != {(low, high)} for each in added):
        names = ", ".join(f"“{image.name()}”" for image in images if isinstance(image, QgsRasterLayer))
        raise Failure(
            f"The additional no-data values of {names} are not one and the same: give -nodata or -mask."
        )
    return [repr(low)]


def _legend_of_labels(values: Values) -> list[str]:
    layers = values.layers("labels.each") or values.layers("labels")
    legend = [entry for layer in layers for entry in legends.of_style(layer, values.text("field"))]
    if values.all(
        "in"
    ):  # A map that is assessed has the last word on its classes, and the first entry counts.
        legend = [*reversed(legends.of_raster(values.layer("in"))), *legend]
    if not legend:
        return []
    path = Path(QgsProcessingUtils.generateTempFilename("legend.csv"))
    legends.write(legend, path)
    return [str(path)]
