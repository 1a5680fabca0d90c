"""Works the mapping panel with the mouse and the keyboard, as a user does."""

from nephos.panel.panel import MappingPanel
from qgis.core import QgsLayerTreeModel, QgsProject
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas
from qgis.PyQt.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QThreadPool, QUrl
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QLineEdit, QMainWindow
from qgis_support import wait_until

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, CONTROL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


class Painter:
    """Places are pixels of the scene."""

    def __init__(self, width=600, height=600):
        self.window, self.canvas = QMainWindow(), QgsMapCanvas()
        self.canvas.setFrameStyle(0)
        self.canvas.setFixedSize(width, height)
        self.canvas.setCachingEnabled(True)  # as in QGIS
        self.canvas.setParallelRenderingEnabled(True)
        root = QgsProject.instance().layerTreeRoot()
        self.tree, self.bridge = QgsLayerTreeModel(root), QgsLayerTreeMapCanvasBridge(root, self.canvas)
        self.panel = MappingPanel(self.canvas)
        self.window.setCentralWidget(self.canvas)
        self.window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.window.show()
        self.window.activateWindow()
        QApplication.processEvents()

    def close(self):
        self.panel.close()
        self.canvas.freeze(True)
        # Cancelled drawing goes on for a moment, and would crash without the canvas's cache.
        wait_until(
            lambda: QThreadPool.globalInstance().activeThreadCount() == 0 and not self.canvas.isDrawing()
        )
        QApplication.processEvents()
        for each in (self.bridge, self.tree, self.window):
            each.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        rest = (Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        for event in (QDragEnterEvent(QPoint(9, 9), *rest), QDropEvent(QPointF(9, 9), *rest)):
            QApplication.sendEvent(self.panel, event)
        QApplication.processEvents()

    def click(self, button):
        QTest.mouseClick(button, LEFT)

    def press(self, key, modifier=PLAIN):
        QTest.keyClick(self.canvas, key, modifier)

    def add_classes(self, *names):
        for name in names:
            self.click(self.panel.add)
            self.type_name(name)

    def type_name(self, name):
        (editor,) = (each for each in self.panel.table.findChildren(QLineEdit) if each.isVisible())
        editor.setText(name)  # QTest types only ASCII.
        QTest.keyClick(editor, Qt.Key.Key_Return)
        QApplication.processEvents()

    def stroke(self, *pixels, release=True):
        self._mouse(QEvent.Type.MouseButtonPress, pixels[0], LEFT)
        for pixel in pixels[1:]:
            self._mouse(QEvent.Type.MouseMove, pixel, Qt.MouseButton.NoButton)
        self.last = pixels[-1]
        if release:
            self.release()

    def release(self):
        self._mouse(QEvent.Type.MouseButtonRelease, self.last, LEFT)

    def polygon(self, *corners):
        for corner in corners:
            self.stroke(corner)
        for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            self._mouse(kind, corners[-1], RIGHT)

    def settle(self):
        wait_until(lambda: not self.panel.rounds.is_busy())

    def table(self):
        table = self.panel.table
        return [[table.item(row, column).text() for column in range(4)] for row in range(table.rowCount())]

    def _mouse(self, kind, pixel, button):
        view = self.canvas.mapSettings()
        at = view.mapToPixel().transform(self.panel.scene.place_of(*pixel, view)).toQPointF()
        QApplication.sendEvent(self.canvas.viewport(), QMouseEvent(kind, at, button, LEFT, PLAIN))
