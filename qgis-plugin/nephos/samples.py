"""A layer of points from SampleMap, and its labels."""

from __future__ import annotations

from qgis.core import (
    QgsEditorWidgetSetup,
    QgsFeature,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

from .failure import Failure

FIELD = "class"
# How a point was drawn. They give the map's answer away.
DESIGN_FIELDS = ("stratum", "strat_name", "strat_area")
OTHER = -1  # as AssessMap knows it
MAP_PROPERTY = "nephos/sampled"  # the file of the map


def is_sample(layer: QgsMapLayer | None) -> bool:
    needed = {"point", "pixel_size", FIELD, *DESIGN_FIELDS}
    return isinstance(layer, QgsVectorLayer) and needed <= set(layer.fields().names())


def classes_of(layer: QgsVectorLayer) -> dict[int, str]:
    names = {
        int(each["stratum"]): str(each["strat_name"]) for each in layer.getFeatures() if each["strat_name"]
    }
    return dict(sorted(names.items())) | {OTHER: names.get(OTHER, "Other")}


def style(layer: QgsVectorLayer, sampled_map: str) -> None:
    """Neither its symbols nor its table and form show what the map says."""
    ring = {"color": "0,0,0,0", "outline_color": "#ff2fd0", "outline_width": "0.3", "size": "2.4"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(ring)))
    layer.setCustomProperty(MAP_PROPERTY, sampled_map)
    layer.setDisplayExpression('"point"')
    choices = [{name: code} for code, name in classes_of(layer).items()]
    layer.setEditorWidgetSetup(
        layer.fields().lookupField(FIELD), QgsEditorWidgetSetup("ValueMap", {"map": choices})
    )
    table = layer.attributeTableConfig()
    columns = table.columns()
    for column in columns:
        column.hidden |= column.name in DESIGN_FIELDS
    table.setColumns(columns)
    layer.setAttributeTableConfig(table)
    for name in DESIGN_FIELDS:
        layer.setEditorWidgetSetup(layer.fields().lookupField(name), QgsEditorWidgetSetup("Hidden", {}))


def in_order(layer: QgsVectorLayer) -> list[QgsFeature]:
    return [each for each in layer.getFeatures(QgsFeatureRequest().addOrderBy("point")) if each.hasGeometry()]


def label_of(point: QgsFeature) -> int | None:
    """A table that was saved as text has its codes as text."""
    value = str(point[FIELD])
    return int(value) if value.lstrip("-").isdigit() else None


def set_label(layer: QgsVectorLayer, point: QgsFeature, code: int | None) -> None:
    """It is saved at once, unless the user is editing the layer, and so decides what is saved."""
    column = layer.fields().lookupField(FIELD)
    if layer.isEditable():
        done = layer.changeAttributeValue(point.id(), column, code)
    else:
        done = layer.dataProvider().changeAttributeValues({point.id(): {column: code}})
    if not done:
        raise Failure(f"Cannot save the label in “{layer.name()}”: is its file write-protected?")
    point[FIELD] = code
