"""Gives the applications files that hold what QGIS shows."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)

from . import installation, samples, swaths
from .failure import Failure
from .placement import Placement
from .process import check_cancel, run

FEATURES_BETWEEN_CHECKS = 500
ANY_GEOMETRY = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
LONGEST_EDGE = 16  # in pixels, of a shape that is carried to a swath's true ground, where straight edges bend


def layer_of(value: Any, context: QgsProcessingContext) -> QgsMapLayer | str:
    """The layer that a value stands for. A file that is not open in QGIS is left to the application, which
    reads more than QGIS would, such as a CSV file of coordinates or a product's folder."""
    whole = not isinstance(value, QgsProcessingFeatureSourceDefinition)
    if not whole:
        value = value.source
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(context.expressionContext())[0]
    if isinstance(value, QgsMapLayer):
        return value
    name = str(value)
    is_file = whole and os.path.exists(name)
    layer = swaths.layer_showing(name, context.project())
    if layer is None:
        layer = QgsProcessingUtils.mapLayerFromString(name, context, not is_file)
    if layer is None or (layer.providerType() == "gdal" and layer.project() is None and name != layer.id()):
        # Processing may have opened a raster on its own, which nobody has seen.
        return os.path.abspath(name) if is_file else swaths.original(name)
    return layer


def uri_of(layer: QgsMapLayer) -> dict[str, Any]:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), swaths.original(layer.source()))
    return {name: part for name, part in parts.items() if part}


def file_of(layer: QgsMapLayer | str) -> str:
    return layer if isinstance(layer, str) else str(uri_of(layer).get("path", ""))


def scratch_file(layer: QgsMapLayer, extension: str) -> str:
    """Named after the layer, which makes the applications' messages clear."""
    folder = Path(QgsProcessingUtils.generateTempFilename("input")).parent
    return str(folder / "".join(each if each.isalnum() else "_" for each in layer.name()[:50])) + extension


def raster_name(layer: QgsMapLayer | str) -> str:
    """What GDAL opens to get the layer's pixels, in the CRS that the layer has in QGIS."""
    if isinstance(layer, str):
        return layer
    if not isinstance(layer, QgsRasterLayer) or not layer.isValid():
        raise Failure(f"“{layer.name()}” is not a raster that can be read.")
    if layer.providerType() != "gdal":
        raise Failure(f"“{layer.name()}” is not a file: save it with Export ▸ Save As first.")
    name = swaths.original(layer.source())
    if os.path.exists(name):
        name = os.path.abspath(name)
    if layer.crs() == layer.dataProvider().crs() or not layer.crs().isValid():
        return name
    relabelled = scratch_file(layer, ".vrt")
    gdal.Translate(relabelled, name, outputSRS=wkt(layer.crs()))
    return relabelled


def open_raster(name: str) -> gdal.Dataset:
    try:
        dataset = gdal.Open(name)
    except RuntimeError:  # Whether GDAL raises is up to the other plugins.
        dataset = None
    if dataset is None or dataset.RasterCount == 0:
        raise Failure(f"Cannot open {name} as a raster.")
    return dataset


def placement_of(layer: QgsMapLayer | str, feedback: QgsProcessingFeedback) -> Placement:
    """Where the user sees the layer's pixels. A name stands for an image on the true ground."""
    name = raster_name(layer)
    try:
        image = open_raster(name)
    except Failure:  # Only the applications know a product's grid.
        stack = QgsProcessingUtils.generateTempFilename("scene.vrt")
        run([installation.program("otbcli_StackBands"), "-il", name, "-out", stack], feedback, quiet=True)
        image = open_raster(stack)
    return swaths.misplacement(layer) or Placement(image)


def carry(shape: QgsGeometry, drawn: Placement, ground: Placement) -> QgsGeometry:
    """From where the image is drawn to where the same pixels are."""
    bounds = shape.boundingBox()
    pixels = drawn.to_pixels([(bounds.xMinimum(), bounds.yMinimum()), (bounds.xMaximum(), bounds.yMaximum())])
    carried = QgsGeometry(shape)
    carried.convertToStraightSegment()
    if (span := math.dist(*pixels)) > LONGEST_EDGE:
        carried = carried.densifyByDistance(math.hypot(bounds.width(), bounds.height()) * LONGEST_EDGE / span)
    places = ground.drawn_at(drawn.to_pixels([(each.x(), each.y()) for each in carried.vertices()]))
    for number, (x, y) in enumerate(places):
        carried.moveVertex(x, y, number)
    return carried


def wkt(crs: QgsCoordinateReferenceSystem) -> str:
    return crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL)


def added_nodata(layer: QgsMapLayer | str) -> set[tuple[float, float]]:
    """The ranges of "Additional no data value" in the layer's properties."""
    if not isinstance(layer, QgsRasterLayer):
        return set()
    provider, bands = layer.dataProvider(), range(1, layer.bandCount() + 1)
    return {(each.min(), each.max()) for band in bands for each in provider.userNoDataValues(band)}


def equals_its_file(layer: QgsVectorLayer, value: Any, field: str | None) -> bool:
    """In its shapes and that field, or with None in all its fields."""
    provider = layer.dataProvider()
    if isinstance(value, QgsProcessingFeatureSourceDefinition) or layer.providerType() != "ogr":
        return False
    uri, needed = uri_of(layer), set(layer.fields().names() if field is None else [field]) - {""}
    return (
        set(uri) <= {"path", "layerName"}
        and os.path.isfile(uri["path"])
        and not layer.isModified()
        and layer.crs() == provider.crs()
        # QGIS may have computed or joined the field, or been told a shapefile's encoding.
        and (not needed or (needed <= set(provider.fields().names()) and provider.storageType() == "GPKG"))
    )


def snapshot(
    layer: QgsVectorLayer,
    value: Any,
    field: str | None,
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
    over: QgsMapLayer | str = "",
    name: str = "",
) -> str:
    """A GeoPackage of the features that `value` selects, as they are now, with their ids and `field`.

    They stay on the pixels of the image `over`, even if QGIS draws that in the wrong place. A sample keeps
    the fields that say how it was drawn, and with None all fields are kept.
    """
    source = features_of(layer, value, context)
    if field and source.fields().lookupField(field) < 0:
        names = ", ".join(source.fields().names()) or "none"
        raise Failure(f"“{layer.name()}” has no field “{field}”. Its fields: {names}.")
    kept, key = [field, *samples.DESIGN_FIELDS] if field else [], "nephos_id"
    if field is None:  # the copy's names then reach the user
        keys = layer.primaryKeyAttributes()
        kept = [each for i, each in enumerate(source.fields().names()) if each != "fid" or i not in keys]
        key = "gpkg_fid" if "fid" in map(str.lower, kept) else "fid"
    fields = QgsFields()
    fields.append(QgsVectorLayer(f"None?field={key}:long", "", "memory").fields().at(0))
    wanted = {each: source.fields().lookupField(each) for each in kept}
    columns = {each: index for each, index in wanted.items() if index >= 0}
    for each, index in columns.items():
        fields.append(QgsField(each, source.fields().at(index).type()))
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.fileEncoding = "GPKG", "UTF-8"
    options.layerOptions = [f"FID={key}", "GEOMETRY_NAME=nephos_geometry", "SPATIAL_INDEX=NO"]
    options.layerName = name or "features"
    path = scratch_file(layer, ".gpkg")
    request, crs = QgsFeatureRequest().setSubsetOfAttributes(list(columns.values())), source.sourceCrs()
    if drawn := swaths.misplacement(over):
        ground = Placement(open_raster(raster_name(over)))
        request.setDestinationCrs(drawn.crs, context.transformContext())
        crs = ground.crs
    writer = QgsVectorFileWriter.create(
        path, fields, QgsWkbTypes.Type.Unknown, crs, context.transformContext(), options
    )
    copy = QgsFeature(fields)
    for count, feature in enumerate(source.getFeatures(request, ANY_GEOMETRY)):
        if count % FEATURES_BETWEEN_CHECKS == 0:
            check_cancel(feedback)
        copy.setGeometry(carry(feature.geometry(), drawn, ground) if drawn else feature.geometry())
        copy.setAttributes([feature.id(), *map(feature.attribute, columns.values())])
        if not writer.addFeature(copy):
            raise Failure(f"Cannot copy “{layer.name()}” to {path}: {writer.errorMessage()}")
    return path


def features_of(
    layer: QgsVectorLayer, value: Any, context: QgsProcessingContext
) -> QgsProcessingFeatureSource:
    is_part = isinstance(value, QgsProcessingFeatureSourceDefinition)
    source = QgsProcessingUtils.variantToSource(value if is_part else layer, context)
    if source is None:
        raise Failure(f"Cannot read “{layer.name()}”.")
    if is_part and value.selectedFeaturesOnly and not layer.selectedFeatureCount():
        raise Failure(f"No feature of “{layer.name()}” is selected.")
    return source
