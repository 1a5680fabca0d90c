"""Single keys that work while the map or a panel has the focus."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeyEvent
from qgis.PyQt.QtWidgets import QWidget

CLASS_KEYS = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"
CONTROL = 1 << 30  # with a key's code, for that key with Ctrl


class Keys(QObject):
    """Shortcuts would not do: where QGIS has one for the same key, Qt runs neither."""

    def __init__(
        self, parent: QObject, widgets: Iterable[QWidget], are_on: Callable[[], bool] = lambda: True
    ) -> None:
        super().__init__(parent)
        self.are_on = are_on
        self.actions: Mapping[int, Callable[[], object]] = {}
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            return False
        key = event.key() | (CONTROL if event.modifiers() & Qt.KeyboardModifier.ControlModifier else 0)
        if key not in self.actions or not self.are_on():
            return False
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self.actions[key]()
        event.accept()
        return True
