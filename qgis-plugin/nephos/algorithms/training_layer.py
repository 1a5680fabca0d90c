"""An empty layer to draw labels on."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis import utils
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsVectorLayer

from .. import label_layers, legends
from ..dialogs import TABLE_FILES, Dialog, Parameter
from ..failure import Failure
from ..loading import when_loaded
from ..roles import Role
from ..values import Values
from .base import Algorithm, lasting_file

LONGEST_OPEN_LEGEND = 12


class NewTrainingLayer(Algorithm):
    identifier = "newtraininglayer"
    needs_applications = False
    dialog = Dialog(
        "New training layer",
        "Makes a layer to draw labelled areas on, with a drop-down of classes: cloud types, or your own.\n"
        "Click the corners of an area that shows one class, right-click to finish it, and choose the class.\n"
        "Draw at least three areas of each class, well apart. Then run “Map classes from labels”.",
        [
            Parameter(
                "classes",
                "names",
                "Your own classes (none: the cloud types)",
                "Separated by commas, as in: Forest, Water, Bare soil.",
            ),
            Parameter(
                "legend",
                "file",
                "Or a legend",
                "A table with the columns class, name and colour.",
                files=TABLE_FILES,
            ),
            Parameter(
                "crs", "crs", "CRS", "It need not be the image's.", default="ProjectCrs", advanced=True
            ),
            Parameter(
                "out",
                "polygons output",
                "Training layer",
                "A new GeoPackage. No file is replaced.",
                optional=False,
            ),
        ],
    )

    def offers(self) -> dict[str, Any]:
        return {"out": lasting_file("labels")}

    def execute(self, values: Values) -> dict[str, Any]:
        legend, path = _legend(values), values.outputs()["out"]
        if Path(path).suffix.lower() != ".gpkg":
            raise Failure(f"A training layer is a GeoPackage, so {path} must end in .gpkg.")
        if Path(path).exists():
            raise Failure(f"{path} exists and may hold labels: choose another name.")
        crs = values.crs("crs")
        label_layers.create(path, crs if crs.isValid() else QgsCoordinateReferenceSystem("EPSG:4326"), legend)
        when_loaded(path, values.context, _start_drawing, Role.LABELS)
        return {"out": path}


def _legend(values: Values) -> list[legends.Entry]:
    if values.all("classes") and values.all("legend"):
        raise Failure("Give either your own classes or a legend.")
    if values.all("classes"):
        legend = legends.of_names(values.names("classes"))
    else:
        legend = legends.of_table(values.path("legend") or legends.CLOUDS, values.feedback)
    if len(legend) < 2:
        raise Failure("A map needs at least two classes. Separate them with commas.")
    return legend


def _start_drawing(layer: QgsVectorLayer) -> None:
    layer.loadDefaultStyle()
    layer.startEditing()
    node = QgsProject.instance().layerTreeRoot().findLayer(layer)
    if node and len(layer.renderer().legendSymbolItems()) > LONGEST_OPEN_LEGEND:
        node.setExpanded(False)
    if utils.iface:
        utils.iface.setActiveLayer(layer)
        utils.iface.actionAddFeature().trigger()
