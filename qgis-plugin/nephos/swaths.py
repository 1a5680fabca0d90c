"""Makes QGIS draw swaths where the applications place them.

Left to itself, QGIS fits a polynomial to control points, which is hundreds of pixels off on a granule.
So a swath's layer reads a view: a temporary warped VRT. A saved project names the swath itself.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from typing import cast

from osgeo import gdal
from qgis.core import (
    QgsMapLayer,
    QgsMessageLog,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
    QgsReadWriteContext,
    QgsRectangle,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from .placement import Placement, is_swath

# For a project that a script opens unseen: what was drawn over this layer is on the true ground.
PROPERTY = "nephos/redrawn"
_originals: dict[str, str] = {}  # by view
_watchers: dict[QgsProject, _Watcher] = {}


def original(source: str) -> str:
    return _originals.get(source, source)


def layer_showing(name: str, project: QgsProject | None) -> QgsMapLayer | None:
    """QGIS finds no redrawn layer by the name of its file."""
    names = (name, os.path.abspath(name))
    layers = project.mapLayers().values() if project else ()
    return next((each for each in layers if _originals.get(each.source()) in names), None)


def misplacement(layer: QgsMapLayer | str) -> Placement | None:
    """Where QGIS draws a swath that was not redrawn, such as one that is in no project."""
    if not isinstance(layer, QgsRasterLayer):
        return None
    if layer.customProperty(PROPERTY) and layer.project() not in (None, *_watchers):
        return None
    image = _swath_of(layer)
    if image is None:
        return None
    if image.GetGCPCount():
        return Placement(image, "GCP_POLYNOMIAL")
    unreferenced = QgsRectangle(0, -image.RasterYSize, image.RasterXSize, 0)
    return Placement(image, "NONE") if layer.extent() == unreferenced else None


def redraw(layer: QgsMapLayer) -> None:
    if isinstance(layer, QgsRasterLayer) and (image := _swath_of(layer)):
        view = QgsProcessingUtils.generateTempFilename("swath.vrt")
        try:
            _write_view(Placement(image), view, with_alpha=layer.bandCount() > image.RasterCount)
        except Exception as error:  # GDAL fails in many ways, and none may keep a layer from being added.
            QgsMessageLog.logMessage(f"Cannot place “{layer.name()}” on the ground: {error}", "Nephos")
            return
        _originals[view] = image.GetDescription()
        _set_source(layer, view)
        layer.setCustomProperty(PROPERTY, True)


def reload(layer: QgsMapLayer) -> None:
    """After its file was replaced."""
    layer.dataProvider().reloadData()
    layer.setDataSource(original(layer.source()), layer.name(), layer.providerType())
    redraw(layer)


def watch(project: QgsProject) -> None:
    _watchers[project] = _Watcher(project)


def stop_watching() -> None:
    """Gives the layers their files back: nothing would keep a temporary view out of a saved project."""
    project, watcher = _watchers.popitem()
    sip.delete(watcher)
    for layer in () if sip.isdeleted(project) else project.mapLayers().values():
        if isinstance(layer, QgsRasterLayer) and layer.source() in _originals:
            _set_source(layer, original(layer.source()))
            layer.removeCustomProperty(PROPERTY)


class _Watcher(QObject):
    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        project.layersAdded.connect(self.adopt)
        project.writeMapLayer.connect(self.save_original)
        self.adopt(project.mapLayers().values())

    def adopt(self, layers: Iterable[QgsMapLayer]) -> None:
        for layer in layers:
            redraw(layer)
            layer.dataSourceChanged.connect(self.follow_source)

    def follow_source(self) -> None:
        redraw(cast(QgsMapLayer, self.sender()))

    def save_original(self, layer: QgsMapLayer, element: QDomElement, _: QDomDocument) -> None:
        if layer.source() in _originals:
            context = QgsReadWriteContext()
            context.setPathResolver(layer.project().pathResolver())
            stored = layer.encodedSource(original(layer.source()), context)
            element.firstChildElement("datasource").firstChild().setNodeValue(stored)


def _swath_of(layer: QgsRasterLayer) -> gdal.Dataset | None:
    name = layer.source()
    if layer.providerType() != "gdal" or not layer.isValid() or name in _originals:
        return None
    try:
        image = gdal.Open(os.path.abspath(name) if os.path.exists(name) else name)
    except RuntimeError:  # Whether GDAL raises is up to the other plugins.
        return None
    return image if image is not None and is_swath(image) else None


def _write_view(placement: Placement, path: str, with_alpha: bool) -> None:
    x, xx, xy, y, yx, yy = placement.slant
    slant = f"+proj=affine +xoff={x!r} +s11={xx!r} +s12={xy!r} +yoff={y!r} +s21={yx!r} +s22={yy!r}"
    is_spline, bounds = placement.method == "GCP_TPS", placement.bounds
    pixel = placement.fine_pixel() / math.sqrt(2)  # so that the view skips none, at any slant
    source = f"{path}.source.vrt"  # A view can only refer to a file.
    placement.source.GetDriver().CreateCopy(source, placement.source)
    view = gdal.Warp(
        path,
        source,
        format="VRT",
        tps=is_spline,
        geoloc=not is_spline,
        coordinateOperation=slant if is_spline else None,
        outputBounds=(bounds.xMinimum(), bounds.yMinimum(), bounds.xMaximum(), bounds.yMaximum()),
        xRes=pixel,
        yRes=pixel,
        dstAlpha=with_alpha,
    )
    view.SetProjection(placement.wkt)
    # They are warped on demand too, and spare a zoomed-out map most of the work.
    view.BuildOverviews("NEAREST", [2, 4, 8, 16, 32, 64, 128])


def _set_source(layer: QgsRasterLayer, source: str) -> None:
    """QGIS keeps the style, but not these two of the user's choices."""
    provider, bands = layer.dataProvider(), range(1, layer.bandCount() + 1)
    crs = layer.crs() if layer.crs() != provider.crs() else None
    nodata = {band: (provider.useSourceNoDataValue(band), provider.userNoDataValues(band)) for band in bands}
    layer.setDataSource(source, layer.name(), "gdal")
    if crs is not None and crs.isValid():
        layer.setCrs(crs)
    for band, (of_source, added) in nodata.items():
        layer.dataProvider().setUseSourceNoDataValue(band, of_source)
        layer.dataProvider().setUserNoDataValue(band, added)
