"""“Make the map”: runs “Map classes from labels” on the whole scene, into a folder that is kept."""

from __future__ import annotations

import html
from pathlib import Path
from typing import Any

import processing
from processing.gui.Postprocessing import handleAlgorithmResults
from qgis.core import (
    QgsApplication,
    QgsLayerTreeLayer,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt, QUrl, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QLabel, QProgressBar, QSpinBox, QVBoxLayout, QWidget

from .. import inputs, roles
from ..algorithms.base import lasting_file
from ..algorithms.train_and_classify import OUTLINERS, least_size
from ..label_layers import FIELD
from .controls import button, row
from .scene import Scene

OUTLINES = {"No outlines": "", "Polygons": "regions", "Convex hulls": "hulls"}
LAYERS = {"out": "map.tif", "regions": "polygons.gpkg", "hulls": "hulls.gpkg"}
FOLDER_PROPERTY = "nephos/folder"  # of the labels: where their last map is
SCENE_PROPERTY = "nephos/scene"  # and which layer that is of
OUTDATED = "The map lacks your latest strokes: make it again."


class _Feedback(QgsProcessingFeedback):
    failure = ""

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.failure = self.failure or error.strip()


class FinalMap(QWidget):
    made = pyqtSignal()
    assessing = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.labels: QgsVectorLayer | None = None
        self.folder = Path()
        self.is_current = False  # whether the map that is made, or being made, has all the strokes
        QgsProject.instance().layersWillBeRemoved.connect(self._release)
        self.task: QgsProcessingAlgRunnerTask | None = None
        self.outlines, self.least = QComboBox(), QSpinBox()
        self.outlines.addItems(OUTLINES)
        self.outlines.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.outlines.currentIndexChanged.connect(self._offer_size)
        self.least.setRange(1, 2**31 - 1)
        self.least.setPrefix("from ")
        self.least.setSuffix(" pixels")
        self.least.setToolTip("Smaller regions get no hull, or join a neighbour's polygon.")
        self.make = button("Make the map", self._make_or_cancel, "Maps the whole scene, and saves the model.")
        self.assess = button("Assess it…", self._assess, "Measures the map's accuracy at random points.")
        self.progress, self.message = QProgressBar(), QLabel()
        self.progress.hide()
        self.message.setWordWrap(True)
        self.message.setTextFormat(Qt.TextFormat.RichText)
        self.message.setOpenExternalLinks(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.outlines, self.least))
        layout.addLayout(row(self.make, self.assess))
        layout.addWidget(self.progress)
        layout.addWidget(self.message)
        self.set_inputs(None, None)

    def set_inputs(self, scene: Scene | None, labels: QgsVectorLayer | None) -> None:
        self.cancel()
        self.scene, self.labels = scene, labels
        self.message.clear()
        self.is_current = False
        self.assess.setEnabled(bool(self._nodes()))
        self.set_ready(False)
        self._offer_size()

    def set_ready(self, ready: bool) -> None:
        self.make.setEnabled(ready or self.task is not None)

    def cancel(self) -> None:
        if self.task is not None:
            self.task.cancel()

    def outdate(self) -> bool:
        """After a stroke. Returns whether it was current until then."""
        was_current, self.is_current = self.is_current, False
        if was_current and self.task is None:
            self.message.setText(OUTDATED)
        return was_current

    def _release(self, removed: list[str]) -> None:
        """The task reads the layers."""
        if self.task is not None and self.layer_ids & set(removed):
            self.cancel()
            if self.task is not None:  # It had started.
                self.task.waitForFinished()

    def hide_layers(self) -> None:
        """They would cover the scene and the preview."""
        for node in self._nodes():
            node.setItemVisibilityChecked(False)

    def _nodes(self) -> list[QgsLayerTreeLayer]:
        nodes, files = QgsProject.instance().layerTreeRoot().findLayers(), self._files().values()
        return [each for each in nodes if each.layer() is not None and inputs.file_of(each.layer()) in files]

    def _files(self) -> dict[str, str]:
        folder = self.labels is not None and self.labels.customProperty(FOLDER_PROPERTY)
        return {key: str(Path(folder, name)) for key, name in LAYERS.items()} if folder else {}

    def _outline_key(self) -> str:
        return OUTLINES[self.outlines.currentText()]

    def _offer_size(self) -> None:
        self.least.setVisible(bool(self._outline_key()))
        if self.scene is not None and self._outline_key():
            self.least.setValue(
                least_size(OUTLINERS[self._outline_key()], self.scene.width * self.scene.height)
            )

    def _make_or_cancel(self) -> None:
        if self.task is not None:
            self.cancel()
        elif edited := [each.name() for each in self._nodes() if each.layer().isEditable()]:
            self.message.setText(html.escape(f"“{edited[0]}” is being edited, and would be replaced."))
        elif self.scene is not None and self.labels is not None:
            self.layer_ids = {self.scene.layer.id(), self.labels.id()}
            try:
                self._start(self._parameters(self.scene, self.labels))
            except OSError as error:
                self.message.setText(html.escape(f"Cannot write {error.filename}: {error.strerror}."))

    def _parameters(self, scene: Scene, labels: QgsVectorLayer) -> dict[str, Any]:
        is_same_scene = labels.customProperty(SCENE_PROPERTY) == scene.layer.id()
        known = is_same_scene and labels.customProperty(FOLDER_PROPERTY)
        self.folder = Path(known if known and Path(known).is_dir() else lasting_file(f"{scene.stem}_map", ""))
        self.folder.mkdir(exist_ok=True)
        labels.setCustomProperty(FOLDER_PROPERTY, str(self.folder))
        labels.setCustomProperty(SCENE_PROPERTY, scene.layer.id())
        given: dict[str, Any] = {
            "in": scene.layer,
            "labels": self.labels,
            "field": FIELD,
            "minsize": self.least.value(),
        }
        given |= {"model": str(self.folder / "model.json"), "report": str(self.folder / "report.html")}
        given |= dict.fromkeys(("confidence", *LAYERS))
        for key in filter(None, ("out", self._outline_key())):
            given[key] = QgsProcessingOutputLayerDefinition(self._files()[key], QgsProject.instance())
        return given

    def _start(self, parameters: dict[str, Any]) -> None:
        self.algorithm = QgsApplication.processingRegistry().createAlgorithmById("nephos:trainandclassify")
        self.context, self.feedback = QgsProcessingContext(), _Feedback()
        self.context.setProject(QgsProject.instance())
        self.feedback.progressChanged.connect(self._show_progress)
        self.task = QgsProcessingAlgRunnerTask(self.algorithm, parameters, self.context, self.feedback)
        self.task.executed.connect(self._finish)
        self.is_current = True
        self.make.setText("Cancel")
        self.message.clear()
        self.progress.setValue(0)
        self.progress.show()
        QgsApplication.taskManager().addTask(self.task)

    def _show_progress(self, percent: float) -> None:
        self.progress.setValue(int(percent))

    def _finish(self, succeeded: bool, results: dict[str, Any]) -> None:
        self.task = None
        self.make.setText("Make the map")
        self.progress.hide()
        if not succeeded or self.labels is None or self.feedback.isCanceled():
            self.is_current = False
            self.message.setText(
                "Cancelled." if self.feedback.isCanceled() else html.escape(self.feedback.failure)
            )
            return
        for key, path in self._files().items():
            if key not in results:  # They outline a map that is gone.
                shown = [each.layerId() for each in self._nodes() if inputs.file_of(each.layer()) == path]
                QgsProject.instance().removeMapLayers(shown)
                Path(path).unlink(missing_ok=True)
        handleAlgorithmResults(self.algorithm, self.context, self.feedback)
        for node in reversed(self._nodes()):
            node.setItemVisibilityChecked(self.is_current)
            node.setName(
                f"{self.folder.name.rpartition('_map')[0]} {Path(inputs.file_of(node.layer())).stem}"
            )
            roles.move_under(node, self.labels)
        self.assess.setEnabled(True)
        if not self.is_current:
            self.message.setText(OUTDATED)
            return
        links = (
            QUrl.fromLocalFile(str(path)).toEncoded().data().decode()
            for path in (self.folder / "report.html", self.folder)
        )
        text = 'The map, its model and the <a href="{}">report</a> are in <a href="{}">this folder</a>.'
        self.message.setText(text.format(*map(html.escape, links)))
        self.made.emit()

    def _assess(self) -> None:
        path = self._files()["out"]
        self.assessing.emit()
        processing.execAlgorithmDialog("nephos:samplemap", {"in": path, "out": lasting_file("sample")})
