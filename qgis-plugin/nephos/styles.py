"""How each kind of result is drawn."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsMarkerSymbol,
    QgsPalettedRasterRenderer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QColor

from . import legends, swaths
from .legends import Entry

CONFIDENCE = {0.0: "#2b0a3d", 0.5: "#c2364f", 0.75: "#f59a45", 1.0: "#fdf6d3"}
UNCERTAINTY = {0.0: "#ffff0000", 0.5: "#ffff0000", 0.8: "#c0ffb000", 1.0: "#00ffff00"}  # with alpha first
MANY_HULLS = 300
IS_LARGE = "area($geometry) > area(transform(@map_extent, @map_crs, @layer_crs)) / 500"
MOST_CATEGORIES = 1001  # a model's classes, and Unknown


def class_map(layer: QgsRasterLayer) -> None:
    paletted(layer, legends.of_map(swaths.original(layer.source())))


def paletted(layer: QgsRasterLayer, legend: list[Entry]) -> None:
    classes = [QgsPalettedRasterRenderer.Class(int(each.value), each.colour, each.name) for each in legend]
    if classes:
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))


def confidence(layer: QgsRasterLayer) -> None:
    _gradient(layer, CONFIDENCE)


def uncertainty(layer: QgsRasterLayer) -> None:
    """Of a confidence: the scene shows through where that is high."""
    _gradient(layer, UNCERTAINTY)


def _gradient(layer: QgsRasterLayer, colours: dict[float, str]) -> None:
    first, *stops, last = (QgsGradientStop(value, QColor(colour)) for value, colour in colours.items())
    ramp = QgsColorRampShader(0, 1, QgsGradientColorRamp(first.color, last.color, False, stops))
    ramp.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(each.offset, each.color, str(each.offset))
            for each in (first, *stops, last)
        ]
    )
    shader = QgsRasterShader(0, 1)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(1)
    renderer.setShader(shader)
    layer.setRenderer(renderer)


def hulls(layer: QgsVectorLayer, legend: list[Entry]) -> None:
    """Of many regions of a map, the small ones appear as one zooms in."""
    is_crowded = layer.featureCount() > MANY_HULLS and "class" in layer.fields().names()

    def symbol(colour: QColor) -> QgsSymbol:
        if layer.geometryType() != QgsWkbTypes.GeometryType.PolygonGeometry:
            plain = QgsSymbol.defaultSymbol(layer.geometryType())
            plain.setColor(colour)
            return plain
        # The casing shows a hull against its own class on the map.
        cased = _outline(QColor("#1a1a1a"), 0.55)
        cased.appendSymbolLayer(_outline(colour, 0.3).takeSymbolLayer(0))
        for line in cased.symbolLayers() if is_crowded else ():
            line.setDataDefinedProperty(
                QgsSymbolLayer.Property.PropertyLayerEnabled, QgsProperty.fromExpression(IS_LARGE)
            )
        return cased

    _by_class(layer, legend, symbol)


def regions(layer: QgsVectorLayer, legend: list[Entry]) -> None:
    def symbol(colour: QColor) -> QgsSymbol:
        area = _outline(colour.darker(160), 0.1)
        area.symbolLayer(0).setFillColor(colour)
        return area

    _by_class(layer, legend, symbol)


def _by_class(layer: QgsVectorLayer, legend: list[Entry], symbol: Callable[[QColor], QgsSymbol]) -> None:
    field = "value" if "value" in layer.fields().names() else "class"
    found = layer.uniqueValues(layer.fields().lookupField(field), MOST_CATEGORIES + 1)
    values = [str(each) for each in sorted(each for each in found if isinstance(each, (str, int)))]
    if not 0 < len(values) <= MOST_CATEGORIES:
        layer.setRenderer(QgsSingleSymbolRenderer(symbol(legends.distinct_colour(0))))
        return
    known = {each.value: each for each in legend}
    entries = [known.get(each.value, each) for each in legends.of_names(values)]
    if len(values) < len(found):
        entries.append(Entry("", "Other", QColor("grey")))
    _categorize(layer, field, entries, symbol)


def labels(layer: QgsVectorLayer, field: str, legend: list[Entry]) -> None:
    def symbol(colour: QColor) -> QgsSymbol:
        area = _outline(QColor("#ff2fd0"), 0.4)  # a colour that scenes seldom have
        area.symbolLayer(0).setFillColor(QColor(colour.red(), colour.green(), colour.blue(), 150))
        return area

    _categorize(layer, field, [*legend, Entry("", "Other", QColor("grey"))], symbol)


def suggestions(layer: QgsVectorLayer) -> None:
    marker = {"color": "#ff2fd0", "outline_color": "white", "outline_width": "0.4", "size": "3"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(marker)))
    halo, text, numbers = QgsTextBufferSettings(), QgsTextFormat(), QgsPalLayerSettings()
    halo.setEnabled(True)
    text.setBuffer(halo)
    numbers.setFormat(text)
    numbers.fieldName, numbers.dist = "rank", 2
    layer.setLabeling(QgsVectorLayerSimpleLabeling(numbers))
    layer.setLabelsEnabled(True)


def _outline(colour: QColor, millimetres: float) -> QgsFillSymbol:
    return QgsFillSymbol.createSimple(
        {
            "color": "0,0,0,0",
            "outline_color": colour.name(),
            "outline_width": str(millimetres),
            "joinstyle": "round",
        }
    )


def _categorize(
    layer: QgsVectorLayer, field: str, legend: list[Entry], symbol: Callable[[QColor], QgsSymbol]
) -> None:
    categories = [QgsRendererCategory(each.value, symbol(each.colour), each.name) for each in legend]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
