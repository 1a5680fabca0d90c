"""What QGIS loads: the provider, the mapping panel and a menu."""

from __future__ import annotations

import html

import processing
from qgis.core import QgsApplication
from qgis.gui import QgisInterface
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt

from . import installation, sample_panel
from .panel.panel import MappingPanel
from .provider import Provider


class Plugin:
    def __init__(self, iface: QgisInterface) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.panel: MappingPanel | None = None

    def initProcessing(self) -> Provider:
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            self.provider.refreshAlgorithms()  # The example models look their steps up in the registry.
        return self.provider

    def initGui(self) -> None:
        provider = self.initProcessing()
        self.menu = self.iface.rasterMenu().addMenu(provider.icon(), "Nephos")
        self.paint = self.menu.addAction(provider.icon(), "Paint a map", self.open_panel)
        self.iface.addRasterToolBarIcon(self.paint)
        for section in provider.sections():
            self.menu.addSeparator()
            for algorithm in section:
                action = self.menu.addAction(f"{algorithm.displayName()}…")
                action.setData(f"{provider.id()}:{algorithm.name()}")
                if algorithm.name() == "samplemap":
                    self.menu.addAction("Label the sample", self._label_sample)
        self.menu.triggered.connect(lambda action: self._open(action.data()) if action.data() else None)

    def open_panel(self) -> None:
        if problem := installation.problem():
            self.iface.messageBar().pushCritical("Nephos", html.escape(problem))
            return
        if self.panel is None:
            self.panel = MappingPanel(self.iface.mapCanvas())
            self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.panel.setUserVisible(True)
        self.panel.start()

    def _label_sample(self) -> None:
        sample_panel.open_panel(self.iface)

    def _open(self, algorithm: str) -> None:
        can_run, problem = QgsApplication.processingRegistry().algorithmById(algorithm).canExecute()
        if not can_run:
            self.iface.messageBar().pushCritical("Nephos", html.escape(problem))
            return
        # execAlgorithmDialog() would take back the drawing tool that a new training layer hands over.
        dialog = processing.createAlgorithmDialog(algorithm)
        dialog.show()  # first, so that it is not modal
        dialog.exec()

    def unload(self) -> None:
        if self.panel is not None:
            self.panel.stop()
            self.iface.removeDockWidget(self.panel)
            sip.delete(self.panel)
            self.panel = None
        if hasattr(self, "menu"):
            self.iface.removeRasterToolBarIcon(self.paint)
            sample_panel.close_panels(self.iface)
            self.iface.rasterMenu().removeAction(self.menu.menuAction())
            self.menu.deleteLater()
        QgsApplication.processingRegistry().removeProvider("nephos")
        self.provider = None
