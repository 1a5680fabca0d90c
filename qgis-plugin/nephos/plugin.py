"""What QGIS loads: the provider, and a menu for those who do not know the Processing Toolbox."""

from __future__ import annotations

import html

import processing
from qgis.core import QgsApplication
from qgis.gui import QgisInterface

from . import sample_panel
from .provider import Provider


class Plugin:
    def __init__(self, iface: QgisInterface) -> None:
        self.iface = iface
        self.provider: Provider | None = None

    def initProcessing(self) -> Provider:
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            self.provider.refreshAlgorithms()  # The example models look their steps up in the registry.
        return self.provider

    def initGui(self) -> None:
        provider = self.initProcessing()
        self.menu = self.iface.rasterMenu().addMenu(provider.icon(), "Nephos")
        for section in provider.sections():
            self.menu.addSeparator()
            for algorithm in section:
                action = self.menu.addAction(f"{algorithm.displayName()}…")
                action.setData(f"{provider.id()}:{algorithm.name()}")
                if algorithm.name() == "samplemap":
                    self.menu.addAction("Label the sample", self._label_sample)
        self.menu.triggered.connect(lambda action: self._open(action.data()) if action.data() else None)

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
        if hasattr(self, "menu"):
            sample_panel.close_panels(self.iface)
            self.iface.rasterMenu().removeAction(self.menu.menuAction())
            self.menu.deleteLater()
        QgsApplication.processingRegistry().removeProvider("nephos")
        self.provider = None
