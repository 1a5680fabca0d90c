"""The classes, each with its key, how much of it is labelled, and how well it is told from the others."""

from __future__ import annotations

import html
from typing import Any

from qgis.gui import QgsColorDialog
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from ..legends import Entry

KEYS = "1234567890"
KEY, NAME, PIXELS, RECALL = range(4)


class ClassTable(QTableWidget):
    renamed = pyqtSignal(str, str)
    recoloured = pyqtSignal(str, QColor)

    def __init__(self) -> None:
        super().__init__(0, 4)
        self.classes: list[Entry] = []
        self.setHorizontalHeaderLabels(["Key", "Class", "Pixels", "Recall"])
        self.setToolTip("Double-click a name or a colour to change it.")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.setShowGrid(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.itemChanged.connect(
            lambda item: self.renamed.emit(self.classes[item.row()].value, item.text().strip())
        )
        self.cellDoubleClicked.connect(self._choose_colour)

    def chosen(self) -> Entry | None:
        return self.classes[self.currentRow()] if 0 <= self.currentRow() < len(self.classes) else None

    def choose(self, row: int) -> None:
        if row < len(self.classes):
            self.setCurrentCell(row, KEY)

    def fill(self, classes: list[Entry], figures: list[dict[str, Any]]) -> None:
        """`figures` are those of TrainPNN's classes."""
        self.classes, by_name = classes, {each["name"]: each for each in figures}
        self.blockSignals(True)
        self.setRowCount(len(classes))
        for row, entry in enumerate(classes):
            found = by_name.get(entry.name)
            recall = "" if not found else "?" if found["recall"] is None else f"{found['recall']:.0%}"
            for column, text in enumerate(
                (KEYS[row : row + 1], entry.name, f"{found['labelled_pixels']:,}" if found else "", recall)
            ):
                self._set(row, column, text)
            swatch = QPixmap(14, 14)
            swatch.fill(entry.colour)
            icon = QIcon(swatch)
            icon.addPixmap(swatch, QIcon.Mode.Selected)  # or it would be tinted
            self.item(row, KEY).setIcon(icon)
            self.item(row, RECALL).setToolTip(
                f"<p>{html.escape(found['advice'])}</p>" if found and found["advice"] else ""
            )
        self.blockSignals(False)
        if self.currentRow() < 0:
            self.choose(0)

    def _set(self, row: int, column: int, text: str) -> None:
        """Items are kept, so that a name that is being typed is not lost."""
        if self.item(row, column) is None:
            item = QTableWidgetItem()
            if column != NAME:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)  # type: ignore[arg-type]
            if column > NAME:
                item.setTextAlignment(int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter))
            self.setItem(row, column, item)
        self.item(row, column).setText(text)

    def _choose_colour(self, row: int, column: int) -> None:
        if column == KEY and (colour := QgsColorDialog.getColor(self.classes[row].colour, self)).isValid():
            self.recoloured.emit(self.classes[row].value, colour)
