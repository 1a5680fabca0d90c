"""One translucent layer: a mosaic of the pieces of the scene that have been classified."""

from __future__ import annotations

import html
from pathlib import Path
from typing import NamedTuple

from osgeo import gdal
from qgis.core import QgsMapLayer, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from .. import inputs, roles, styles
from ..legends import Entry
from ..placement import is_swath
from ..roles import Role
from .scene import Scene
from .tiles import Box

NAME = "Preview"
SOURCE = (
    "<SimpleSource><SourceFilename>{0}</SourceFilename><SourceBand>1</SourceBand>"
    '<SrcRect xOff="0" yOff="0" xSize="{3}" ySize="{4}"/>'
    '<DstRect xOff="{1}" yOff="{2}" xSize="{3}" ySize="{4}"/></SimpleSource>'
)


class Piece(NamedTuple):
    path: Path
    box: Box


class Preview(QObject):
    def __init__(self, scene: Scene, labels: QgsMapLayer, parent: QObject) -> None:
        super().__init__(parent)
        self.scene, self.labels, self.layer_id = scene, labels, ""
        self.opacity, self.visible = 0.5, True
        self.box: Box = (0, 0, scene.width, scene.height)
        QgsProject.instance().writeProject.connect(self._leave_out_of_tree)
        QgsProject.instance().writeMapLayer.connect(self._leave_out_of_layers)

    def layer(self) -> QgsRasterLayer | None:
        layer = QgsProject.instance().mapLayer(self.layer_id)
        return layer if isinstance(layer, QgsRasterLayer) else None

    def follow(self, view: Box) -> bool:
        """Whether it must be shown again. Of a swath, only the part in view is placed."""
        before, self.box = self.box, view if is_swath(self.scene.image) else self.box
        return self.box != before

    def show(self, pieces: list[Piece], path: Path, legend: list[Entry] | None) -> None:
        """Later pieces lie on earlier ones. Without a legend they are of confidence. `path` is a new name."""
        self._write_mosaic(pieces, path)
        layer = self.layer()
        if layer is None:
            layer = self._add(path)
        else:
            layer.setDataSource(str(path), layer.name(), "gdal")
        self.restyle(legend)

    def restyle(self, legend: list[Entry] | None) -> None:
        if layer := self.layer():
            styles.uncertainty(layer) if legend is None else styles.paletted(layer, legend)
            self.set_opacity(self.opacity)

    def set_opacity(self, opacity: float) -> None:
        self.opacity = opacity
        if layer := self.layer():
            layer.setOpacity(opacity)
            layer.triggerRepaint()

    def set_visible(self, visible: bool) -> None:
        self.visible = visible
        if node := QgsProject.instance().layerTreeRoot().findLayer(self.layer_id):
            node.setItemVisibilityChecked(visible)

    def remove(self) -> None:
        if self.layer() is not None:
            QgsProject.instance().removeMapLayer(self.layer_id)

    def _add(self, path: Path) -> QgsRasterLayer:
        options = QgsRasterLayer.LayerOptions(False)
        options.skipCrsValidation = True
        layer = QgsRasterLayer(str(path), NAME, "gdal", options)
        roles.assign(layer, Role.PREVIEW)
        self.layer_id = layer.id()
        QgsProject.instance().addMapLayer(layer, False)
        node = QgsProject.instance().layerTreeRoot().insertLayer(0, layer)
        node.setExpanded(False)
        node.setItemVisibilityChecked(self.visible)
        roles.move_under(node, self.labels)
        return layer

    def _write_mosaic(self, pieces: list[Piece], path: Path) -> None:
        newest, (left, top, *size) = inputs.open_raster(str(pieces[-1].path)), self.box
        like = newest.GetRasterBand(1)
        mosaic = gdal.GetDriverByName("VRT").Create(str(path), *size, 1, like.DataType)
        self.scene.placement.copy_to(mosaic, left, top)
        band = mosaic.GetRasterBand(1)
        band.SetNoDataValue(like.GetNoDataValue())
        for name, (x, y, *size) in pieces:
            source = SOURCE.format(html.escape(str(name)), x - left, y - top, *size)
            band.SetMetadataItem("piece", source, "new_vrt_sources")

    # Its files are temporary, so a saved project must not name it.
    def _leave_out_of_tree(self, document: QDomDocument) -> None:
        nodes = document.elementsByTagName("layer-tree-layer")
        for element in [nodes.at(index).toElement() for index in range(nodes.count())]:
            if self.layer_id and element.attribute("id") == self.layer_id:
                element.parentNode().removeChild(element)

    def _leave_out_of_layers(self, layer: QgsMapLayer, element: QDomElement, _: QDomDocument) -> None:
        if layer.id() == self.layer_id:
            element.setTagName("nephos-preview")  # QGIS adds it whatever is done here, but reads no such tag.
            while element.hasChildNodes():
                element.removeChild(element.firstChild())
