"""What every Nephos algorithm shares: a dialog that is built from a description, with its help."""

from __future__ import annotations

import html
from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QApplication, QWidget

from .. import installation, loading, roles, widgets
from ..dialogs import CLASSIFY, Dialog, relabel
from ..failure import Failure
from ..process import in_main_thread
from ..values import Values

ICON = str(Path(__file__).parent.with_name("icon.svg"))
_dialogs: list[QWidget] = []


def lasting_file(stem: str, suffix: str = ".gpkg") -> str:
    """A new name beside the project. In a temporary file, the user's work would be gone when QGIS closes."""
    folder = Path(QgsProject.instance().homePath() or Path.home())
    paths = (folder / (f"{stem}_{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    return str(next(path for path in paths if not path.exists()))


class Algorithm(QgsProcessingAlgorithm):
    identifier: str
    dialog: Dialog
    section = ""
    needs_applications = True
    latest_model = ""  # offered in dialogs, since it may lie in a temporary folder

    def execute(self, values: Values) -> dict[str, Any]:
        raise NotImplementedError

    def offers(self) -> dict[str, Any]:
        """What the dialog opens with. Scripts and models get no such defaults."""
        layers = {
            each.key: roles.likeliest(each.role) for each in self.dialog.parameters if each.role is not None
        }
        offers = {key: layer.id() for key, layer in layers.items() if layer is not None}
        if self.latest_model and CLASSIFY["model"] in self.dialog.parameters:
            offers["model"] = self.latest_model
        return offers

    def name(self) -> str:
        return self.identifier

    def displayName(self) -> str:
        return self.dialog.title

    def group(self) -> str:
        return self.section

    def groupId(self) -> str:
        return self.section.lower().replace(" ", "")

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def tags(self) -> list[str]:
        return ["nephos", "cloud", "texture", "classification", "pnn", self.identifier]

    def shortHelpString(self) -> str:
        # QGIS makes a paragraph of each line.
        shown = [each for each in self.dialog.parameters if not each.hidden]
        entries = [
            f"<b>{html.escape(each.label)}</b><br>{html.escape(each.help)}"
            for each in sorted(shown, key=lambda each: each.advanced)
        ]
        return "\n".join([html.escape(self.dialog.help), *entries])

    def createInstance(self) -> Algorithm:
        return type(self)()

    def canExecute(self) -> tuple[bool, str]:
        problem = installation.problem() if self.needs_applications else ""
        return not problem, problem

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for parameter in self.dialog.parameters:
            self.addParameter(widgets.define(parameter))
        if in_main_thread():  # no other may look at the project
            for key, value in self.offers().items():
                self.parameterDefinition(key).setGuiDefaultValueOverride(value)

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        # The Toolbox leaves a closed dialog to Python's collector, which would free a running task's context.
        if in_main_thread():
            _dialogs[:] = [each for each in QApplication.topLevelWidgets() if hasattr(each, "runAlgorithm")]
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        earlier = context.layersToLoadOnCompletion()
        try:
            values = Values(self, self.dialog, parameters, context, feedback)
            results = self.execute(values)
            loading.note_origin(values.first_layer(), context)
            return results
        except Failure as error:
            cause = relabel(str(error), self.dialog.parameters)
        # QGIS would go on to load the outputs, which are missing or an earlier run's.
        context.setLayersToLoadOnCompletion(earlier)
        # Raised afresh: QGIS never frees a traceback, and a layer in one of its frames crashes it on exit.
        raise Failure(cause)
