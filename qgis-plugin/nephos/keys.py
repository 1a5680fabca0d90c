"""Single keys that work while the map or a panel has the focus."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeyEvent
from qgis.PyQt.QtWidgets import QWidget

CLASS_KEYS = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"
COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Keys(QObject):
    """Shortcuts would not do: where QGIS has one for the same key, Qt runs neither."""

    def __init__(self, parent: QObject, widgets: Iterable[QWidget]) -> None:
        super().__init__(parent)
        self.actions: Mapping[int, Callable[[], object]] = {}
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            not isinstance(event, QKeyEvent)
            or event.key() not in self.actions
            or event.modifiers() & COMMANDS
        ):
            return False
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self.actions[event.key()]()
        event.accept()
        return True
