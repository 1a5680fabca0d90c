"""Classes with their names and colours, from wherever they are kept."""

from __future__ import annotations

import csv
import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsExpression,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from . import inputs, installation, process

CLOUDS = str(Path(__file__).with_name("cloud_legend.csv"))
GOLDEN_RATIO = 0.618034


class Entry(NamedTuple):
    value: str
    name: str
    colour: QColor


def distinct_colour(index: int) -> QColor:
    return QColor.fromHsvF((0.58 + index * GOLDEN_RATIO) % 1, 0.7, (0.9, 0.7)[index // 5 % 2])


def of_names(names: Iterable[str], first_colour: int = 0) -> list[Entry]:
    return [
        Entry(name, name, distinct_colour(index))
        for index, name in enumerate(dict.fromkeys(names), first_colour)
    ]


def clouds(with_species: bool) -> list[Entry]:
    legend = of_table(CLOUDS, QgsProcessingFeedback())
    genera = {each.value for each in legend if len(each.value) == 2}
    return [
        each for each in legend if with_species or each.value[:3] not in {f"{genus} " for genus in genera}
    ]


def of_table(path: str, feedback: QgsProcessingFeedback) -> list[Entry]:
    """From a table as TrainPNN's -legend takes it."""
    legend: dict[str, Entry] = {}
    printed = process.run([installation.program("nephos"), "legend", path], feedback, quiet=True)
    for key, name, colour in json.loads(printed[-1]):
        legend.setdefault(key, Entry(key, name, QColor(colour)))
    return list(legend.values())


def colour_for(name: str, others: list[Entry]) -> QColor:
    """The one that TrainPNN would give a class of that name, such as blue for water."""
    for _, cloud, colour in csv.reader(Path(CLOUDS).read_text(encoding="utf-8").splitlines()[1:]):
        if cloud.casefold() == name.casefold():
            return QColor(colour)
    path = Path(QgsProcessingUtils.generateTempFilename("legend.csv"))
    write([*others, Entry(name, name, QColor())], path)
    # process.run() would take events, and with them the keys that the user types next.
    command = [installation.program("nephos"), "legend", str(path)]
    printed = subprocess.run(command, capture_output=True, env=installation.environment()).stdout
    return QColor(json.loads(printed)[-1][2]) if printed.startswith(b"[") else distinct_colour(len(others))


def of_map(name: str) -> list[Entry]:
    """From the palette and class names in a class map's file."""
    dataset = inputs.open_raster(name)
    band = dataset.GetRasterBand(1)
    palette, items = band.GetColorTable(), band.GetMetadata()
    names = {int(key[6:]): text for key, text in items.items() if key[:6] == "CLASS_" and key[6:].isdigit()}
    return [
        Entry(str(code), text, QColor(*palette.GetColorEntry(code)) if palette else distinct_colour(code))
        for code, text in sorted(names.items() or enumerate(band.GetCategoryNames() or []))
        if text
    ]


def of_raster(raster: QgsMapLayer | str) -> list[Entry]:
    """From its file, and then from its style, which stands in place of the same value's earlier entry."""
    layer = QgsRasterLayer(raster) if isinstance(raster, str) else raster
    stored = of_map(inputs.raster_name(layer))
    # QGIS labels a map by its codes if that was copied without its sidecar.
    names = {each.value: each.name for each in stored}
    return stored + [
        each._replace(name=names.get(each.name, each.name)) if each.name == each.value else each
        for each in of_style(layer, "")
    ]


def of_style(layer: QgsMapLayer | str, field: str) -> list[Entry]:
    """From a paletted raster, or a layer that is categorized by `field`."""
    renderer = layer.renderer() if isinstance(layer, (QgsRasterLayer, QgsVectorLayer)) else None
    if isinstance(renderer, QgsPalettedRasterRenderer):
        return [Entry(f"{each.value:.0f}", each.label, QColor(each.color)) for each in renderer.classes()]
    if not isinstance(renderer, QgsCategorizedSymbolRenderer):
        return []
    if renderer.classAttribute() not in (field, QgsExpression.quotedColumnRef(field)):
        return []
    return [
        Entry(str(each.value()), each.label(), QColor(each.symbol().color().rgb()))
        for each in renderer.categories()
        if isinstance(each.value(), (str, int)) and each.value() != ""
    ]


def write(legend: list[Entry], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [
            (each.value, each.name, each.colour.name() if each.colour.isValid() else "") for each in legend
        ]
        csv.writer(file).writerows([("class", "name", "colour"), *rows])
