"""The Processing provider."""

from __future__ import annotations

from itertools import chain, groupby
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProcessingProvider, QgsProject
from qgis.PyQt.QtGui import QIcon

from . import installation, settings, swaths
from .algorithms.application import ApplicationAlgorithm
from .algorithms.base import ICON, Algorithm
from .algorithms.label_next import LabelNext
from .algorithms.load_job import LoadJob
from .algorithms.submit_job import SubmitJob
from .algorithms.train_and_classify import TrainAndClassify
from .algorithms.training_layer import NewTrainingLayer
from .dialogs import APPLICATIONS

MODELS = Path(__file__).with_name("models")


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "nephos"

    def name(self) -> str:
        return "Nephos"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def load(self) -> bool:
        settings.register(self.name(), self.icon())
        swaths.watch(QgsProject.instance())
        return True

    def unload(self) -> None:
        settings.unregister()
        swaths.stop_watching()

    def warningMessage(self) -> str:
        return installation.problem()

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def defaultVectorFileExtension(self, hasGeometry: bool = True) -> str:
        return "gpkg"

    def defaultRasterFileExtension(self) -> str:
        return "tif"

    def sections(self) -> list[list[Algorithm]]:
        applications: list[Algorithm] = [ApplicationAlgorithm(name) for name in APPLICATIONS]
        return [
            [NewTrainingLayer(), TrainAndClassify(), LabelNext()],
            *(list(section) for _, section in groupby(applications, Algorithm.group)),
            [SubmitJob(), LoadJob()],
        ]

    def loadAlgorithms(self) -> None:
        for algorithm in chain(*self.sections()):
            self.addAlgorithm(algorithm)
        if QgsApplication.processingRegistry().providerById(self.id()):
            for path in sorted(MODELS.glob("*.model3")):
                model = QgsProcessingModelAlgorithm()
                model.fromFile(str(path))
                self.addAlgorithm(model)
