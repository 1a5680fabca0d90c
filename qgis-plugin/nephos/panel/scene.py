"""The scene that is mapped, and which of its pixels the user sees."""

from __future__ import annotations

from pathlib import Path
from typing import cast

from qgis.core import (  # type: ignore[attr-defined]  # The stubs lack the exceptions.
    QgsContrastEnhancement,
    QgsCoordinateTransform,
    QgsCsException,
    QgsMapLayer,
    QgsMapSettings,
    QgsMultiBandColorRenderer,
    QgsPointXY,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsRasterMinMaxOrigin,
    QgsRectangle,
    QgsSingleBandGrayRenderer,
)

from .. import inputs, installation, process, roles
from ..algorithms.base import lasting_file
from ..failure import Failure
from ..options import added_nodata
from ..placement import Placement
from ..roles import Role

PRODUCT_PROPERTY = "nephos/product"  # of a layer: what it was opened from
# GDAL shows these as the applications read them. The rest are products, or may be.
PLAIN_SUFFIXES = (".tif", ".tiff", ".vrt", ".jpg", ".jpeg", ".png", ".jp2", ".img")
# Red, green and blue by a band that only such a sensor has: Sentinel-2, Landsat 8 and 9, Landsat 4 to 7.
TRUE_COLOURS = {"B8A": "B4 B3 B2", "B10": "B4 B3 B2", "B7": "B3 B2 B1"}


def is_scene(layer: QgsMapLayer) -> bool:
    is_file = isinstance(layer, QgsRasterLayer) and layer.providerType() == "gdal"
    return is_file and layer.customProperty(roles.PROPERTY) in (None, Role.IMAGE.name, Role.FEATURES.name)


def open_scene(path: str) -> QgsRasterLayer:
    """Adds a file or a product to the project. A product becomes a stack of its bands, which is kept."""
    for each in filter(is_scene, QgsProject.instance().mapLayers().values()):
        if path in (inputs.file_of(each), each.customProperty(PRODUCT_PROPERTY)):
            return cast(QgsRasterLayer, each)
    name, product = Path(path).stem, path
    if Path(path).suffix.lower() not in PLAIN_SUFFIXES:
        try:
            path = _converted("StackBands", "-il", path, ".vrt")
        except Failure as error:
            if "ImportMODIS" not in str(error):
                raise
            path = _converted("ImportMODIS", "-in", path, ".tif")
    layer = QgsRasterLayer(path, name, "gdal")
    if not layer.isValid():
        raise Failure(f"Cannot open {path} as a raster.")
    _show_true_colours(layer)
    roles.assign(layer, Role.IMAGE)
    layer.setCustomProperty(PRODUCT_PROPERTY, product)
    QgsProject.instance().addMapLayer(layer, False)
    QgsProject.instance().layerTreeRoot().insertLayer(0, layer).setExpanded(False)
    return layer


def uncover(layer: QgsMapLayer) -> None:
    """Hides the scenes above it, or the user would paint one while looking at another."""
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        if node.layer() is layer:
            node.setItemVisibilityCheckedParentRecursive(True)
            return
        if is_scene(node.layer()):
            node.setItemVisibilityChecked(False)


def _converted(application: str, key: str, path: str, suffix: str) -> str:
    out = lasting_file(Path(path).stem, suffix)
    command = [installation.program(f"otbcli_{application}"), key, path, "-out", out]
    process.run(command, QgsProcessingFeedback(), quiet=True)
    return out


def _show_true_colours(layer: QgsRasterLayer) -> None:
    image = inputs.open_raster(layer.source())
    numbers = {image.GetRasterBand(band).GetDescription(): band for band in range(1, image.RasterCount + 1)}
    names = next((names.split() for sign, names in TRUE_COLOURS.items() if sign in numbers), [])
    if names and set(names) <= numbers.keys():
        red, green, blue = (numbers[name] for name in names)
        layer.setRenderer(QgsMultiBandColorRenderer(layer.dataProvider(), red, green, blue))
    elif image.RasterCount == 2 and layer.bandCount() == 2:  # QGIS would draw them in red and green
        layer.setRenderer(QgsSingleBandGrayRenderer(layer.dataProvider(), 1))
    else:
        return
    layer.setContrastEnhancement(
        QgsContrastEnhancement.ContrastEnhancementAlgorithm.StretchToMinimumMaximum,
        QgsRasterMinMaxOrigin.Limits.CumulativeCut,
    )


class Scene:
    def __init__(self, layer: QgsRasterLayer) -> None:
        self.layer, self.name = layer, inputs.raster_name(layer)
        self.image = inputs.open_raster(self.name)
        self.placement = Placement(self.image)
        self.width, self.height = self.placement.size
        self.stem = Path(inputs.file_of(layer)).stem or "scene"

    def options(self) -> list[str]:
        """What the applications must be told besides its name."""
        return [word for value in added_nodata([self.layer]) for word in ("-nodata", value)]

    def window(self, view: QgsMapSettings) -> QgsRectangle:
        """Around the pixels in view."""
        transform = QgsCoordinateTransform(view.destinationCrs(), self.layer.crs(), QgsProject.instance())
        try:
            return self.placement.window(transform.transformBoundingBox(view.visibleExtent()))
        except QgsCsException:  # The view reaches beyond the scene's projection.
            return QgsRectangle(0, 0, self.width, self.height)

    def place_of(self, column: float, row: float, view: QgsMapSettings) -> QgsPointXY:
        return view.layerToMapCoordinates(
            self.layer, QgsPointXY(*self.placement.drawn_at([(column, row)])[0])
        )

    def pixel_at(self, place: QgsPointXY, view: QgsMapSettings) -> tuple[float, float]:
        own = view.mapToLayerCoordinates(self.layer, place)
        return self.placement.to_pixels([(own.x(), own.y())])[0]
