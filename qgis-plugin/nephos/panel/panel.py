"""The dock panel, and what its buttons and keys do."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import cast

from qgis.core import (
    QgsGeometry,
    QgsMapLayer,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.gui import QgsDockWidget, QgsMapCanvas, QgsMapTool
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QDragEnterEvent, QDropEvent
from qgis.PyQt.QtWidgets import QCheckBox, QFileDialog, QLabel, QMenu, QVBoxLayout, QWidget

from .. import label_layers, legends, roles
from ..algorithms.base import lasting_file
from ..failure import Failure
from ..keys import CONTROL, Keys
from .class_table import KEYS, NAME, ClassTable
from .controls import LayerChoice, button, paragraph, row, slider
from .doubts import Doubts
from .final_map import FinalMap
from .labels import Labels, is_labels
from .rounds import Rounds
from .scene import Scene, is_scene, open_scene, uncover
from .suggestions import ClusterTool, name_cluster
from .tools import Brush, PolygonTool

LABELS_PROPERTY = "nephos/labels"  # of a scene's layer: the id of its labels
ABOUT_RECALL = (
    "Recall is tested on labels that were held out. Painting where the map is wrong adds hard cases, so "
    "recall can fall while the map improves."
)


class MappingPanel(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__("Nephos")
        self.setObjectName("NephosMappingPanel")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(True)
        self.canvas = canvas
        self.last_scene = ""
        self.scene: Scene | None = None
        self.labels: Labels | None = None
        self.rounds: Rounds | None = None
        self.brush, self.polygon, self.eraser = Brush(canvas), PolygonTool(canvas), Brush(canvas)
        self.namer, self.doubts = ClusterTool(canvas), Doubts(canvas)
        self._make_widgets()
        self._lay_out()
        self._connect()
        self.keys = Keys(self, [self, self.table, canvas], self._takes_keys)
        self.keys.actions = self._key_actions()
        self._set_width()
        self._use(None, None)

    def start(self) -> None:
        """With the scene that it had, or else the likeliest of the project."""
        layer = QgsProject.instance().mapLayer(self.last_scene) or roles.likeliest(roles.Role.IMAGE)
        if self.scene is None and layer is not None and is_scene(layer):
            self.choose_scene(layer)

    def stop(self) -> None:
        for tool in (*self.tools, self.namer):
            self.canvas.unsetMapTool(tool)
        self._use(None, None)

    def choose_scene(self, layer: QgsMapLayer | None) -> None:
        labels = layer and QgsProject.instance().mapLayer(layer.customProperty(LABELS_PROPERTY) or "")
        if layer is not None:
            uncover(layer)
        self._use(layer, labels)

    def open(self, path: str) -> None:
        layer = open_scene(path)
        if len(QgsProject.instance().mapLayers()) == 1:
            QgsProject.instance().setCrs(layer.crs())
            self.canvas.setDestinationCrs(layer.crs())
        self.canvas.setExtent(self.canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent()))
        self.canvas.refresh()
        self.choose_scene(layer)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._try(self.open, next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def _make_widgets(self) -> None:
        self.scenes = LayerChoice(is_scene, "Choose a layer")
        self.label_layers = LayerChoice(is_labels, "A new layer")
        self.table = ClassTable()
        self.add = button("Add a class", partial(self._try, self._add_class))
        self.remove = button("Remove", partial(self._try, self._remove_class), "The class and its labels.")
        self.clouds = _with_menu(
            "Cloud types",
            {
                "Genera": partial(self._try, self._add_clouds, False),
                "Genera and species": partial(self._try, self._add_clouds, True),
            },
        )
        self.suggest = button(
            "Suggest classes", tip="Shows kinds of texture and colour. Click one to name it."
        )
        self.suggest.setCheckable(True)
        self.tools: dict[QgsMapTool, QWidget] = {}
        for tool, text, tip in (
            (self.brush, "Brush", "B. Hold the space bar to pan."),
            (self.polygon, "Polygon", "P. Click the corners, and right-click to finish."),
            (self.eraser, "Eraser", "E"),
        ):
            chooser = self.tools[tool] = button(text, partial(self._pick, tool), tip)
            chooser.setCheckable(True)
            tool.setButton(chooser)
        self.undo = button("Undo", partial(self._edit, Labels.undo), "Ctrl+Z. Ctrl+Y does it again.")
        self.width_slider = slider(3, 100, 15, "The brush's width on the screen: [ and ]")
        self.opacity = slider(10, 100, 50, "The preview's opacity")
        self.shown, self.uncertainty = QCheckBox("Preview (H)"), QCheckBox("Uncertainty (U)")
        self.shown.setChecked(True)
        for box in (self.shown, self.uncertainty):
            box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.doubt = button("Take me to a doubtful place (N)", self._go_to_doubt)
        self.status, self.findings, self.about = paragraph(), paragraph(), paragraph(ABOUT_RECALL)
        self.about.setStyleSheet(f"font-size: {0.85 * self.font().pointSizeF()}pt")
        self.final = FinalMap()

    def _lay_out(self) -> None:
        opener = _with_menu(
            "Open",
            {
                "A file…": lambda: self._open_chosen(QFileDialog.getOpenFileName(self, "Open a scene")[0]),
                "A product's folder…": lambda: self._open_chosen(
                    QFileDialog.getExistingDirectory(self, "Open a product")
                ),
            },
        )
        self.setWidget(QWidget())
        whole = QVBoxLayout(self.widget())
        whole.addLayout(row(QLabel("Scene"), self.scenes, opener, stretch=self.scenes))
        whole.addLayout(row(QLabel("Labels"), self.label_layers, stretch=self.label_layers))
        whole.addWidget(self.table, 1)
        whole.addWidget(self.about)
        whole.addLayout(row(self.add, self.clouds, self.remove))
        whole.addWidget(self.suggest)
        whole.addLayout(row(*self.tools.values()))
        whole.addLayout(row(QLabel("Width"), self.width_slider, self.undo))
        whole.addLayout(row(self.shown, self.opacity, self.uncertainty))
        for widget in (self.doubt, self.status, self.findings, self.final):
            whole.addWidget(widget)
        # The buttons must not jump while the texts change.
        self.findings.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.findings.setAlignment(Qt.AlignmentFlag.AlignTop)

    def _connect(self) -> None:
        self.scenes.chosen.connect(lambda: self.choose_scene(self.scenes.layer()))
        self.label_layers.chosen.connect(self._restart)
        self.table.currentCellChanged.connect(self._show_class)
        self.table.cellClicked.connect(self._resume_painting)
        self.table.renamed.connect(self._rename)
        self.table.recoloured.connect(lambda *words: self._edit(Labels.recolour, *words))
        for tool in (self.brush, self.polygon, self.eraser):
            tool.finished.connect(partial(self._paint, tool is self.eraser))
        self.suggest.toggled.connect(partial(self._try, self._suggest))
        self.namer.clicked.connect(self._name_cluster)
        self.width_slider.valueChanged.connect(self._set_width)
        self.opacity.valueChanged.connect(self._set_preview)
        self.shown.toggled.connect(self._set_preview)
        self.uncertainty.toggled.connect(self._set_uncertainty)
        self.final.made.connect(partial(self.shown.setChecked, False))
        self.final.made.connect(self.doubts.unmark)
        self.final.assessing.connect(self.hide)
        self.opened.connect(self.start)
        self.closed.connect(self.stop)

    def _key_actions(self) -> dict[int, Callable[[], object]]:
        return {
            **{ord(key): partial(self._choose_class, number) for number, key in enumerate(KEYS)},
            **{ord(key): partial(self._pick, tool) for key, tool in zip("BPE", self.tools)},  # noqa: B905 (Python 3.9)
            ord("H"): self.shown.toggle,
            ord("U"): self.uncertainty.click,
            ord("N"): self.doubt.click,
            ord("["): lambda: self.width_slider.setValue(int(self.width_slider.value() / 1.3)),
            ord("]"): lambda: self.width_slider.setValue(math.ceil(self.width_slider.value() * 1.3)),
            CONTROL | ord("Z"): self.undo.click,
            CONTROL | ord("Y"): partial(self._edit, Labels.redo),
        }

    def _takes_keys(self) -> bool:
        """QGIS's own editing has its own use for them."""
        tool = self.canvas.mapTool()
        return (
            self.isVisible()
            and self.labels is not None
            and not (tool and tool.flags() & QgsMapTool.Flag.EditTool)
        )

    def _try(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except Failure as error:
            self.status.setText(str(error))

    def _edit(self, change: Callable[..., None], *arguments: object) -> None:
        if self.labels is not None:
            self._try(change, self.labels, *arguments)

    def _use(self, image: QgsMapLayer | None, shapes: QgsMapLayer | None) -> None:
        rounds, labels, self.scene, self.labels, self.rounds = self.rounds, self.labels, None, None, None
        if rounds is not None:
            rounds.stop()
        if labels is not None:
            labels.deleteLater()
        self.suggest.setChecked(False)
        self.doubts.forget()
        self.status.setText(
            "Add the classes that you want to map, or have some suggested."
            if image
            else "Choose a scene, or drop a file or a product's folder here."
        )
        if isinstance(image, QgsRasterLayer):
            self._try(self._begin, image, shapes)
        self.scenes.set_layer(image if self.scene else None)
        self.label_layers.set_layer(shapes if self.labels else None)
        self.final.set_inputs(self.scene, self.labels.layer if self.labels else None)
        self._show_figures()

    def _begin(self, image: QgsRasterLayer, shapes: QgsMapLayer | None) -> None:
        self.scene, self.last_scene = Scene(image), image.id()
        if not isinstance(shapes, QgsVectorLayer):
            return
        image.setCustomProperty(LABELS_PROPERTY, shapes.id())
        self.labels = Labels(shapes, self)
        self.labels.restyled.connect(self._show_figures)
        self.labels.changed.connect(self._return_to_preview)
        self.rounds = Rounds(self.canvas, self.scene, self.labels, self)
        self.rounds.outdated.connect(self._restart, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]
        self.rounds.said.connect(self.status.setText)
        self.rounds.trained.connect(self._show_figures)
        self.rounds.uncertainty = self.uncertainty.isChecked()
        self._set_preview()
        roles.raise_labels()

    def _restart(self) -> None:
        self._use(self.scenes.layer(), self.label_layers.layer())

    def _open_chosen(self, path: str) -> None:
        if path:
            self._try(self.open, path)

    def _labels(self) -> Labels:
        """The first class makes the layer."""
        if self.labels is None and self.scene is not None:
            path = lasting_file(f"{self.scene.stem}_labels")
            layer = label_layers.create(path, self.scene.layer.crs(), [])
            QgsProject.instance().addMapLayer(layer, False)
            QgsProject.instance().layerTreeRoot().insertLayer(0, layer).setExpanded(False)
            self._use(self.scene.layer, layer)
        return cast(Labels, self.labels)

    def _add_class(self) -> None:
        self._labels().add_class()
        self._choose_class(self.table.rowCount() - 1)
        self.table.editItem(self.table.item(self.table.currentRow(), NAME))

    def _add_clouds(self, with_species: bool) -> None:
        self._labels().add_classes(legends.clouds(with_species))
        self._resume_painting()

    def _suggest(self, wanted: bool) -> None:
        self.uncertainty.setEnabled(not wanted)
        if wanted:
            self._labels()  # which may start again, and so release the button
            if not self.suggest.isChecked():
                self.suggest.setChecked(True)
                return
            self.uncertainty.setChecked(False)
            self.shown.setChecked(True)
            self.canvas.setMapTool(self.namer)
        if self.rounds is not None:
            self.rounds.show_clusters(wanted)
        if not wanted and self.canvas.mapTool() is self.namer:
            self._pick(self.brush)

    def _name_cluster(self, place: QgsPointXY) -> None:
        if self.rounds is not None:
            self._try(name_cluster, self.canvas, self.rounds, place)

    def _remove_class(self) -> None:
        if chosen := self.table.chosen():
            self._edit(Labels.remove_class, chosen.value)

    def _rename(self, value: str, name: str) -> None:
        self._edit(Labels.rename, value, name)
        self._show_figures()

    def _choose_class(self, number: int) -> None:
        self.table.choose(number)
        self._resume_painting()

    def _resume_painting(self) -> None:
        if self.canvas.mapTool() is not self.polygon:
            self._pick(self.brush)

    def _pick(self, tool: QgsMapTool) -> None:
        self.canvas.setMapTool(tool)
        self.suggest.setChecked(False)
        for each, chooser in self.tools.items():
            chooser.setProperty("checked", each is tool)

    def _set_width(self) -> None:
        for brush in (self.brush, self.eraser):
            brush.set_width(self.width_slider.value())

    def _set_preview(self) -> None:
        if self.rounds is not None:
            self.rounds.preview.set_opacity(self.opacity.value() / 100)
            self.rounds.preview.set_visible(self.shown.isChecked())
            self.rounds.follow_view()  # The user may have removed its layer.
        if self.shown.isChecked():
            self.final.hide_layers()

    def _set_uncertainty(self, wanted: bool) -> None:
        self.shown.setChecked(True)
        if self.rounds is not None:
            self.rounds.show_uncertainty(wanted)

    def _return_to_preview(self) -> None:
        """The finished map is out of date."""
        if self.final.outdate():
            self.shown.setChecked(True)

    def _paint(self, erases: bool, shape: QgsGeometry) -> None:
        chosen, view = self.table.chosen(), self.canvas.mapSettings()
        if self.rounds is None or not (erases or chosen):
            self.status.setText("Add a class first.")
            return
        self.doubts.unmark()
        pixel = self.rounds.scene.pixel_at(shape.boundingBox().center(), view)
        self.rounds.focus = None if math.isnan(pixel[0]) else pixel
        self._edit(
            Labels.paint,
            self.rounds.labels.from_map(shape, view),
            chosen.value if chosen and not erases else None,
        )

    def _go_to_doubt(self) -> None:
        if self.rounds is not None:
            found = self.doubts.visit(self.rounds.scene, self.rounds.figures["doubtful_places"])
            self.findings.setText(
                "If you can tell the class in the ring, paint it. If not, go on to the next place."
                if found
                else "You have seen every doubtful place."
            )
            self._resume_painting()

    def _show_class(self) -> None:
        chosen = self.table.chosen()
        self.brush.colour = self.polygon.colour = chosen.colour if chosen else QColor("white")

    def _show_figures(self) -> None:
        figures = self.rounds.figures if self.rounds else {}
        self.table.fill(self.labels.classes() if self.labels else [], figures.get("classes", []))
        self._show_class()
        changed = figures.get("changed")
        lines = [] if changed is None else [f"The last round changed about {changed:.1%} of the map."]
        advice = [
            f"{each['name']}: {each['advice']}" for each in figures.get("classes", []) if each["advice"]
        ]
        # After a few strokes a low recall is usual, and the table shows it.
        warnings = [each for each in figures.get("warnings", []) if "better than chance" not in each]
        self.findings.setText("\n".join(lines + [*warnings, *advice][:1]))
        for widget in (self.label_layers, self.add, self.clouds, self.suggest):
            widget.setEnabled(self.scene is not None)
        for control in (self.remove, self.undo, *self.tools.values()):
            control.setEnabled(self.labels is not None)
        self.doubt.setEnabled(bool(figures))
        self.final.set_ready(bool(figures))


def _with_menu(text: str, actions: dict[str, Callable[[], None]]) -> QWidget:
    made = button(text)
    made.setMenu(QMenu(made))
    for title, action in actions.items():
        made.menu().addAction(title, action)
    return made
