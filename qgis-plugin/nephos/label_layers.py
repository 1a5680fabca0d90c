"""A GeoPackage of labels, which carries its classes' names and colours as its style."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsEditorWidgetSetup,
    QgsFieldConstraints,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from . import roles, styles
from .failure import Failure
from .legends import Entry
from .roles import Role

FIELD = "class"
STYLE = "Nephos labels"


def create(path: str, crs: QgsCoordinateReferenceSystem, legend: list[Entry]) -> QgsVectorLayer:
    empty = QgsVectorLayer(f"MultiPolygon?crs=EPSG:4326&field={FIELD}:string(0)", "", "memory")
    empty.setCrs(crs)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.fileEncoding = "GPKG", "UTF-8"
    failure, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        empty, path, QgsCoordinateTransformContext(), options
    )
    if failure != QgsVectorFileWriter.WriterError.NoError:
        raise Failure(f"Cannot write {path}: {message}")
    layer = QgsVectorLayer(path, Path(path).stem, "ogr")
    layer.setCrs(crs)  # A GeoPackage would make up one for an image that has none.
    layer.setEditorWidgetSetup(layer.fields().lookupField("fid"), QgsEditorWidgetSetup("Hidden", {}))
    field = layer.fields().lookupField(FIELD)
    layer.setFieldConstraint(field, QgsFieldConstraints.Constraint.ConstraintNotNull)
    form = layer.editFormConfig()
    form.setReuseLastValue(field, True)
    layer.setEditFormConfig(form)
    roles.assign(layer, Role.LABELS)
    restyle(layer, legend)
    return layer


def style(layer: QgsVectorLayer, legend: list[Entry]) -> None:
    choices = [{each.name: each.value} for each in legend]
    layer.setEditorWidgetSetup(
        layer.fields().lookupField(FIELD), QgsEditorWidgetSetup("ValueMap", {"map": choices})
    )
    styles.labels(layer, FIELD, legend)
    layer.triggerRepaint()


def restyle(layer: QgsVectorLayer, legend: list[Entry]) -> None:
    """In its file too, if that is a GeoPackage."""
    style(layer, legend)
    if layer.dataProvider().storageType() != "GPKG":
        return
    related, ids, names, *_ = layer.listStylesInDatabase()
    for index in range(related):  # QGIS would ask before it replaced one.
        if names[index] == STYLE:
            layer.deleteStyleFromDatabase(ids[index])
    save = getattr(layer, "saveStyleToDatabaseV2", None) or layer.saveStyleToDatabase  # V2: from 3.44
    save(STYLE, "", True, "")
