"""The layer of labels, changed stroke by stroke. Each stroke is saved at once, and can be undone."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from qgis.core import (
    QgsCoordinateTransform,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsMapLayer,
    QgsMapSettings,
    QgsProject,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtGui import QColor

from .. import label_layers, legends, roles
from ..failure import Failure
from ..label_layers import FIELD
from ..legends import Entry
from ..roles import Role

POLYGONS = QgsWkbTypes.GeometryType.PolygonGeometry


class Change(NamedTuple):
    removed: list[QgsFeature]
    added: list[QgsFeature]


def is_labels(layer: QgsMapLayer) -> bool:
    return (
        isinstance(layer, QgsVectorLayer)
        and layer.geometryType() == POLYGONS
        and layer.fields().lookupField(FIELD) >= 0
        and layer.fields().lookupField("hull_area") < 0
        and layer.customProperty(roles.PROPERTY) in (None, Role.LABELS.name)
    )


class Labels(QObject):
    changed = pyqtSignal()  # the shapes, or the classes' names
    restyled = pyqtSignal()

    def __init__(self, layer: QgsVectorLayer, parent: QObject) -> None:
        super().__init__(parent)
        self.layer = layer
        self.undoable: list[Change] = []
        self.redoable: list[Change] = []
        self.unnamed: set[str] = set()  # classes whose colour will follow their name
        self.removed: dict[str, Entry] = {}  # classes, which undoing may bring back
        roles.assign(layer, Role.LABELS)
        if not legends.of_style(layer, FIELD):
            label_layers.style(layer, self.classes())
        # Edits with QGIS's own tools count too.
        for signal in (layer.editCommandEnded, layer.afterRollBack, layer.subsetStringChanged):
            signal.connect(self.changed)
        layer.undoStack().indexChanged.connect(self.changed)
        layer.rendererChanged.connect(self._follow_style)
        self.names = self._names()

    def _names(self) -> dict[str, str]:
        return {each.value: each.name for each in legends.of_style(self.layer, FIELD)}

    def _follow_style(self) -> None:
        before, self.names = self.names, self._names()
        self.restyled.emit()
        if not before.items() <= self.names.items():
            self.changed.emit()

    def painted(self) -> set[str]:
        if self.layer.fields().lookupField(FIELD) < 0:
            return set()
        # uniqueValues() fills the log with SQLite's errors once QGIS 3.22 has written to a GeoPackage.
        request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
        values = (each[FIELD] for each in self.layer.getFeatures(request))
        return {_text(each) for each in values if isinstance(each, (str, int, float)) and each != ""}

    def classes(self) -> list[Entry]:
        """Those of the style, and then any others that the features have."""
        styled = legends.of_style(self.layer, FIELD)
        others = sorted(self.painted() - {each.value for each in styled})
        return styled + [
            self.removed.get(each.value, each) for each in legends.of_names(others, first_colour=len(styled))
        ]

    def add_classes(self, entries: Iterable[Entry]) -> None:
        classes = self.classes()
        for entry in entries:
            if not _names_any(entry, classes):
                classes.append(entry._replace(value=self._value_for(entry.value, classes)))
        label_layers.restyle(self.layer, classes)

    def add_class(self) -> None:
        """Until it is named, it is “Class” and a number."""
        classes = self.classes()
        entries = (Entry(f"Class {each}", f"Class {each}", QColor()) for each in count(len(classes) + 1))
        entry = next(each for each in entries if not _names_any(each, classes))
        self.add_classes([entry._replace(colour=legends.colour_for(entry.name, classes))])
        self.unnamed.add(self.classes()[-1].value)

    def recolour(self, value: str, colour: QColor) -> None:
        self.unnamed.discard(value)
        self._replace_class(value, colour=colour)

    def rename(self, value: str, name: str) -> None:
        others = [each for each in self.classes() if each.value != value]
        if not name or _names_any(Entry(name, name, QColor()), others):
            raise Failure(f"There is a class “{name}” already." if name else "A class needs a name.")
        new_value = name if self._can_store(name) else value
        old = self._features_of(value) if new_value != value else []
        self._write(Change(old, [self._with(each, each.geometry(), new_value) for each in old]))
        self.undoable.clear()  # They would bring the old name back.
        self.redoable.clear()
        colour = {"colour": legends.colour_for(name, others)} if value in self.unnamed else {}
        self.unnamed.discard(value)
        self._replace_class(value, value=new_value, name=name, **colour)

    def remove_class(self, value: str) -> None:
        """Undoing brings its shapes back."""
        self.removed |= {each.value: each for each in self.classes() if each.value == value}
        self._do(Change(self._features_of(value), []))
        label_layers.restyle(self.layer, [each for each in self.classes() if each.value != value])

    def from_map(self, shape: QgsGeometry, view: QgsMapSettings) -> QgsGeometry:
        shape.transform(
            QgsCoordinateTransform(view.destinationCrs(), self.layer.crs(), QgsProject.instance())
        )
        return shape

    def paint(self, shape: QgsGeometry, value: str | None) -> None:
        """The shape joins the areas of its class, and is cut out of the others. None erases."""
        if self.layer.fields().lookupField(FIELD) < 0:
            raise Failure(f"“{self.layer.name()}” has lost its field “{FIELD}”.")
        shape = _polygons_of(shape)
        if shape.isEmpty():
            return
        near = self.layer.getFeatures(QgsFeatureRequest(shape.boundingBox()))
        touched = [each for each in near if _polygons_of(each.geometry()).intersects(shape)]
        same = [each for each in touched if _text(each[FIELD]) == value]
        added = [
            self._with(each, _polygons_of(each.geometry()).difference(shape))
            for each in touched
            if _text(each[FIELD]) != value
        ]
        if value is not None:
            joined = QgsGeometry.unaryUnion([shape, *(_polygons_of(each.geometry()) for each in same)])
            added.append(self._with(same[0] if same else QgsFeature(self.layer.fields()), joined, value))
        self._do(Change(touched, [part for each in added for part in self._parts_of(each)]))

    def undo(self) -> None:
        self._revert(self.undoable, self.redoable)

    def redo(self) -> None:
        self._revert(self.redoable, self.undoable)

    def _revert(self, changes: list[Change], reverted: list[Change]) -> None:
        if changes:
            # Saving has given them new ids.
            present = [found for each in changes[-1].added for found in self._equal_to(each)[:1]]
            if len(present) != len(changes[-1].added):
                raise Failure("That stroke has since been edited or filtered out, and cannot be undone.")
            change = Change(present, [self._with(each, each.geometry()) for each in changes[-1].removed])
            self._write(change)
            changes.pop()
            reverted.append(change)
            if self.classes() != legends.of_style(self.layer, FIELD):
                label_layers.restyle(self.layer, self.classes())
            self.changed.emit()

    def _do(self, change: Change) -> None:
        if change.removed or change.added:
            self._write(change)
            self.undoable.append(change)
            self.redoable.clear()
            self.changed.emit()

    def _write(self, change: Change) -> None:
        """While the user edits the layer, it is the user who saves."""
        target = self.layer if self.layer.isEditable() else self.layer.dataProvider()
        # Adding comes first, so that a failure loses nothing.
        added = not change.added or target.addFeatures(change.added)
        done = added[0] if isinstance(added, tuple) else added
        if not done or (change.removed and not target.deleteFeatures([each.id() for each in change.removed])):
            raise Failure(f"Cannot change “{self.layer.name()}”: is its file write-protected?")
        if not self.layer.isEditable() and self.layer.storageType() != "GPKG":
            self.layer.dataProvider().reloadData()  # A GeoJSON file has numbered its features anew.
        self.layer.updateExtents()
        self.layer.triggerRepaint()

    def _equal_to(self, feature: QgsFeature) -> list[QgsFeature]:
        shape = feature.geometry()
        box = shape.boundingBox()
        rounding = 1e-6 * (box.width() + box.height())  # A format may turn its rings, or keep fewer digits.
        return [
            each
            for each in self.layer.getFeatures(QgsFeatureRequest(box))
            if _text(each[FIELD]) == _text(feature[FIELD])
            and 0 <= each.geometry().hausdorffDistance(shape) <= rounding
        ]

    def _can_store(self, name: str) -> bool:
        """If not, the name is only in the style."""
        is_short = not 0 < self.layer.fields().field(FIELD).length() < len(name.encode())
        has_code_page = self.layer.dataProvider().storageType() == "ESRI Shapefile"
        return not self._is_numeric() and is_short and (name.isascii() or not has_code_page)

    def _features_of(self, value: str) -> list[QgsFeature]:
        if self.layer.subsetString():
            raise Failure(f"Clear the filter of “{self.layer.name()}” first: it may hide some of the class.")
        return [each for each in self.layer.getFeatures() if _text(each[FIELD]) == value]

    def _with(self, feature: QgsFeature, shape: QgsGeometry, value: str | None = None) -> QgsFeature:
        """A new feature with its attributes."""
        made = QgsFeature(self.layer.fields())
        made.setAttributes(feature.attributes())
        for key in self.layer.primaryKeyAttributes():
            made.setAttribute(key, None)
        made.setGeometry(shape)
        if value is not None:
            made[FIELD] = int(value) if self._is_numeric() else value
        return made

    def _parts_of(self, feature: QgsFeature) -> list[QgsFeature]:
        parts = _polygons_of(feature.geometry()).asGeometryCollection()
        shapes = (part.coerceToType(self.layer.wkbType())[0] for part in parts if not part.isEmpty())
        return [self._with(feature, shape) for shape in shapes]

    def _is_numeric(self) -> bool:
        return bool(self.layer.fields().field(FIELD).isNumeric())

    def _value_for(self, wanted: str, classes: list[Entry]) -> str:
        if not self._is_numeric():
            return wanted
        return str(max((int(each.value) for each in classes if each.value.isdigit()), default=0) + 1)

    def _replace_class(self, old: str, /, **changes: str | QColor) -> None:
        styled = self.classes()
        replaced = [each._replace(**changes) if each.value == old else each for each in styled]  # type: ignore[arg-type]
        distinct: dict[str, Entry] = {}
        for each in replaced:  # The renamed features count as a further class.
            distinct.setdefault(each.value, each)
        label_layers.restyle(self.layer, list(distinct.values()))


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _names_any(entry: Entry, classes: list[Entry]) -> bool:
    """The applications take names that differ only in case for one."""
    taken = {word.casefold() for each in classes for word in (each.value, each.name)}
    return bool({entry.value.casefold(), entry.name.casefold()} & taken)


def _polygons_of(shape: QgsGeometry) -> QgsGeometry:
    parts = shape.makeValid().asGeometryCollection() if not shape.isEmpty() else []
    areas = [piece for part in parts if part.type() == POLYGONS for piece in part.asGeometryCollection()]
    return QgsGeometry.collectGeometry(areas) if areas else QgsGeometry()
