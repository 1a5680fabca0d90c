"""How TrackRegions' layers are drawn, and played in the Temporal Controller."""

from __future__ import annotations

from itertools import starmap
from typing import Any

from qgis import utils
from qgis.core import (
    QgsDateTimeRange,
    QgsFillSymbol,
    QgsInterval,
    QgsLineSymbol,
    QgsProperty,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTemporalNavigationObject,
    QgsUnitTypes,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime

from . import styles
from .legends import Entry

Property = QgsSymbolLayer.Property
# The controller shows UTC, but compares as if that were local time. So the fields lose their zone too.
WITHOUT_ZONE = "to_datetime(format_date(\"{}\", 'yyyy-MM-dd hh:mm:ss'))"


def style_regions(layer: QgsVectorLayer, legend: list[Entry]) -> None:
    """By class if there are several, and otherwise by track."""
    if len(layer.uniqueValues(layer.fields().lookupField("class"), 2)) > 1:
        styles.hulls(layer, legend)
    else:
        area = QgsFillSymbol.createSimple({"outline_width": "0.2", "outline_color": "#1a1a1a"})
        _by_track(layer, area, Property.PropertyFillColor, 95, 150)
    _play(layer, "time", "time")
    controller = utils.iface and utils.iface.mapCanvas().temporalController()
    if isinstance(controller, QgsTemporalNavigationObject):
        span_frames(controller, layer)


def style_lines(layer: QgsVectorLayer) -> None:
    _by_track(layer, QgsLineSymbol.createSimple({"width": "0.5"}), Property.PropertyStrokeColor, 65, 255)
    _play(layer, "start", "end")


def span_frames(controller: QgsTemporalNavigationObject, regions: QgsVectorLayer) -> None:
    """Each step then holds one frame, even if the frames' times are some seconds off."""
    times: list[QDateTime] = sorted(regions.uniqueValues(regions.fields().lookupField("time")))
    if len(times) > 1:
        steps = sorted(starmap(QDateTime.secsTo, zip(times, times[1:])))  # noqa: B905 (Python 3.9)
        step = steps[(len(steps) - 1) // 2]
        step = step if step < 120 else 60 * round(step / 60)
        controller.setTemporalExtents(
            QgsDateTimeRange(times[0].addSecs(-step // 2), times[-1].addSecs(step // 2))
        )
        controller.setFrameDuration(QgsInterval(step, QgsUnitTypes.TemporalUnit.TemporalSeconds))


def _by_track(
    layer: QgsVectorLayer, symbol: QgsSymbol, colour: QgsSymbolLayer.Property, value: int, alpha: int
) -> None:
    expression = f"color_hsva(track * 137 % 360, 85, {value}, {alpha})"  # the golden angle
    symbol.symbolLayer(0).setDataDefinedProperty(colour, QgsProperty.fromExpression(expression))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def _play(layer: QgsVectorLayer, start: str, end: str) -> None:
    times: Any = layer.temporalProperties()  # The stubs lack its modes.
    times.setMode(times.ModeFeatureDateTimeStartAndEndFromExpressions)
    times.setStartExpression(WITHOUT_ZONE.format(start))
    times.setEndExpression(WITHOUT_ZONE.format(end) + " + to_interval('1 second')")  # The end is left out.
    times.setIsActive(True)
