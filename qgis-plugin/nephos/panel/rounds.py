"""After each change of the labels: trains, and then classifies what is in view. Or it shows clusters."""

from __future__ import annotations

import json
import shutil
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingFeedback, QgsProcessingUtils, QgsProject
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal
from qgis.PyQt.QtGui import QColor

from .. import inputs, legends
from ..failure import Failure
from ..label_layers import FIELD
from ..legends import Entry
from . import tiles
from .labels import Labels
from .preview import Piece, Preview
from .scene import Scene
from .session import Session
from .tiles import Tile, Tiles

MOST_PIXELS = 256e6  # in view
SECONDS_BETWEEN_REPAINTS = 1.5  # while a wide view fills in
FIRST_STEP = "Paint two classes or more."
NAME_CLUSTERS = "Click a cluster to name it. Press the button again, or take the brush, when you are done."


class Rounds(QObject):
    trained = pyqtSignal()  # `figures` are new
    said = pyqtSignal(str)
    outdated = pyqtSignal()  # The scene's layer shows something else.

    def __init__(self, canvas: QgsMapCanvas, scene: Scene, labels: Labels, parent: QObject) -> None:
        super().__init__(parent)
        self.canvas, self.scene, self.labels = canvas, scene, labels
        self.session, self.preview = Session(self), Preview(scene, labels.layer, self)
        self.folder = Path(tempfile.mkdtemp(dir=QgsProcessingUtils.tempFolder()))
        self.numbers = count()
        self.figures: dict[str, Any] = {}
        self.model: Path | None = None
        self.clusters: list[dict[str, Any]] | None = None  # while they are shown; training then waits
        self.uncertainty = self.training = self.is_wide = False
        self.focus: tuple[float, float] | None = None  # the pixel that the user last painted
        self.pieces: list[Piece] = []
        self.stale: list[Piece] = []  # of an earlier model: shown until the view is covered again
        self.covered: set[Tile] = set()
        self.classifying: set[Tile] = set()
        self.repainted, self.unshown = 0.0, False
        self.needed_before: set[Path | None] = set()  # The canvas may still be drawing them.
        # One edit may be announced several times.
        self.soon = QTimer(self)
        self.soon.setSingleShot(True)
        self.soon.timeout.connect(self._train)
        labels.changed.connect(self.soon.start)
        labels.restyled.connect(self.restyle)
        canvas.extentsChanged.connect(self.follow_view)
        scene.layer.dataSourceChanged.connect(self.outdated)
        scene.layer.crsChanged.connect(self.outdated)
        self.soon.start()

    def is_busy(self) -> bool:
        return self.soon.isActive() or self.training or bool(self.classifying)

    def stop(self) -> None:
        self.soon.stop()
        self.canvas.extentsChanged.disconnect(self.follow_view)
        self.session.stop()
        self.preview.remove()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.deleteLater()

    def show_uncertainty(self, wanted: bool) -> None:
        self.uncertainty = wanted
        self._start_again(keep_showing=False)

    def show_clusters(self, wanted: bool) -> None:
        if wanted == (self.clusters is not None):
            return
        self.clusters, self.model, self.figures = [] if wanted else None, None, {}
        self.preview.remove()
        self._start_again(keep_showing=False)
        self.trained.emit()
        if not wanted:
            self._train()
            return
        self.training = True
        self.said.emit("Looking for clusters…")
        model, figures = self._file(".json"), self._file(".json")
        words = ["ClusterTexture", "-il", self.scene.name, *self.scene.options()]
        self.session.run(
            [*words, "-out", str(model), "-figures", str(figures)],
            partial(self._take_clusters, model, figures),
        )

    def cluster_at(self, column: float, row: float) -> dict[str, Any] | None:
        for path, (x, y, width, height) in self.pieces:
            if x <= column < x + width and y <= row < y + height:
                code = inputs.open_raster(str(path)).ReadRaster(int(column - x), int(row - y), 1, 1)[0]
                return next((each for each in self.clusters or [] if each["code"] == code), None)
        return None

    def restyle(self) -> None:
        self.preview.restyle(self._legend())

    def follow_view(self) -> None:
        if self.training or self.model is None:
            return
        window = self.scene.window(self.canvas.mapSettings())
        if window.area() > MOST_PIXELS:
            self._finish("Zoom in for a preview: too much of the scene is in view.")
            return
        corners = window.xMinimum(), window.yMinimum(), window.xMaximum(), window.yMaximum()
        view = set() if window.isEmpty() else Tiles.around(*corners).each()
        if view:
            self.unshown |= self.preview.follow(
                Tiles.around(*corners).pixels(self.scene.width, self.scene.height)
            )
        missing = view - self.covered
        if not missing:
            self._finish(
                (NAME_CLUSTERS if self.clusters else "The preview is up to date.")
                if view
                else "The scene is out of view."
            )
        elif not self.classifying & missing:
            self.is_wide = len(view) > 2 * tiles.MOST_IN_A_PIECE
            done = 1 - len(missing) / len(view)
            self.said.emit(
                f"Zoomed far out, the preview is slower: {done:.0%}" if self.is_wide else "Classifying…"
            )
            self._classify(
                tiles.next_piece(missing, self.focus or (window.center().x(), window.center().y()))
            )

    def _file(self, suffix: str) -> Path:
        return self.folder / f"{next(self.numbers)}{suffix}"

    def _take_clusters(self, model: Path, figures: Path, failure: str) -> None:
        self.training = False
        if failure:
            self.said.emit(failure)
            return
        self.model, self.clusters = model, json.loads(figures.read_text(encoding="utf-8"))["clusters"]
        self._start_again(keep_showing=False)

    def _train(self) -> None:
        if self.clusters is not None:
            return
        painted = self.labels.painted()
        self.training, self.classifying = True, set()
        self.said.emit("Training…" if len(painted) > 1 else FIRST_STEP)
        model, figures, legend = self._file(".json"), self._file(".json"), self._file(".csv")
        try:
            if not painted:
                raise Failure(FIRST_STEP)
            legends.write(self.labels.classes(), legend)
            words = ["TrainPNN", "-il", self.scene.name, *self.scene.options(), *self._label_words()]
            words += ["-legend", str(legend), "-out", str(model), "-figures", str(figures)]
            words += ["-previous", str(self.model)] if self.model else []
            # With one class it fails, but has read the scene by the time of the second.
            self.session.run(words, partial(self._take_model, model, figures))
        except Failure as error:
            self.session.cancel()
            self._take_model(model, figures, str(error))

    def _label_words(self) -> list[str]:
        layer = self.labels.layer
        if inputs.equals_its_file(layer, layer, FIELD):
            name = inputs.uri_of(layer).get("layerName")
            return ["-labels", inputs.file_of(layer), *(["-layer", name] if name else [])]
        context = QgsProcessingContext()
        context.setProject(QgsProject.instance())
        return ["-labels", inputs.snapshot(layer, layer, FIELD, context, QgsProcessingFeedback())]

    def _take_model(self, model: Path, figures: Path, failure: str) -> None:
        names = [each["name"] for each in self.figures.get("classes", [])]
        self.training, self.model = False, None if failure else model
        self.figures = {} if failure else json.loads(figures.read_text(encoding="utf-8"))
        if failure:  # An earlier round's preview would pass for this one's.
            self.preview.remove()
            self.said.emit(failure if len(self.labels.painted()) > 1 else FIRST_STEP)
        # With other classes, the old pieces' codes mean something else.
        self._start_again(keep_showing=names == [each["name"] for each in self.figures.get("classes", [])])
        self.trained.emit()

    def _start_again(self, *, keep_showing: bool) -> None:
        self.stale = (self.stale + self.pieces) * keep_showing
        self.pieces, self.covered, self.classifying, self.repainted = [], set(), set(), 0.0
        self.follow_view()

    def _classify(self, wanted: Tiles) -> None:
        piece = Piece(self._file(".tif"), wanted.pixels(self.scene.width, self.scene.height))
        name = f"{piece.path}?&box={':'.join(map(str, piece.box))}"
        words = ["ClassifyPNN", "-in", self.scene.name, *self.scene.options(), "-model", str(self.model)]
        words += ["-confidence" if self.uncertainty else "-out", name, "-device", "cpu"]
        self.classifying = wanted.each()
        self.session.run(words, partial(self._take_piece, piece))

    def _take_piece(self, piece: Piece, failure: str) -> None:
        if failure:
            self.stale = []
            self.preview.remove()
            self._finish(failure)
            return
        self.pieces.append(piece)
        self.covered |= self.classifying
        self.classifying, self.unshown = set(), True
        self.follow_view()
        if self.unshown and self.is_wide and time.monotonic() - self.repainted > SECONDS_BETWEEN_REPAINTS:
            self._repaint()

    def _finish(self, message: str) -> None:
        self.session.cancel()
        had_stale, self.stale, self.classifying = bool(self.stale), [], set()
        if not self.pieces:
            self.preview.remove()
        elif self.unshown or had_stale or self.preview.layer() is None:
            self._repaint()
        self.said.emit(message)

    def _repaint(self) -> None:
        mosaic = self._file(".vrt")
        self.preview.show(self.stale + self.pieces, mosaic, self._legend())
        self.repainted, self.unshown = time.monotonic(), False
        if not self.classifying:
            self._tidy({mosaic, self.model, *(each.path for each in self.stale + self.pieces)})

    def _tidy(self, needed: set[Path | None]) -> None:
        for path in self.folder.iterdir():
            if path not in needed | self.needed_before and path.is_file():
                path.unlink(missing_ok=True)
        self.needed_before = needed

    def _legend(self) -> list[Entry] | None:
        if self.clusters:
            return [Entry(str(each["code"]), each["name"], QColor(each["colour"])) for each in self.clusters]
        colours = {each.name: each.colour for each in self.labels.classes()}
        classes = self.figures.get("classes", [])
        legend = [
            Entry(str(each["code"]), each["name"], colours.get(each["name"], QColor("grey")))
            for each in classes
        ]
        return None if self.uncertainty else legend
