"""The algorithm of one application."""

from __future__ import annotations

import os
from typing import Any

from .. import inputs, installation, legends, process, results, settings
from ..dialogs import APPLICATIONS, DESCRIPTIONS
from ..options import apply_settings, command_line, input_options
from ..values import Values
from .base import Algorithm, lasting_file


class ApplicationAlgorithm(Algorithm):
    def __init__(self, application: str) -> None:
        super().__init__()
        self.application = application
        self.identifier = application.lower()
        self.dialog = APPLICATIONS[application]
        self.section = self.dialog.section

    def createInstance(self) -> ApplicationAlgorithm:
        return ApplicationAlgorithm(self.application)

    def offers(self) -> dict[str, Any]:
        if self.application == "SampleMap":
            return super().offers() | {"out": lasting_file("sample")}
        # A swath suits a script; in QGIS one wants a map.
        return super().offers() | ({"crs.auto": True} if self.application == "ImportMODIS" else {})

    def execute(self, values: Values) -> dict[str, Any]:
        launch = self._launch()
        outputs = values.outputs()
        options = input_options(values)
        if options.get("device") == [] and not any(
            map(options.get, DESCRIPTIONS[self.application]["gpu_inputs"])
        ):
            options["device"] = ["auto"]  # No GPU would be used, whatever the setting.
        apply_settings(options)
        box = values.box(max(1, values.integer("step")))
        for key, path in outputs.items():
            cropped = box and self.dialog[key].kind == "raster output"
            options[key] = [os.path.abspath(path) + (f"?&box={box}" if cropped else "")]

        process.run([*launch, *command_line(options)], values.feedback)

        if self.application in ("TrainPNN", "ClusterTexture"):
            Algorithm.latest_model = os.path.abspath(outputs["out"])
        for key, path in outputs.items():
            if values.context.willLoadLayerOnCompletion(path):
                self._show(key, outputs, values)
        return dict(outputs)

    def _show(self, key: str, outputs: dict[str, str], values: Values) -> None:
        kind, path, context = self.dialog[key].kind, outputs[key], values.context
        if kind == "polygons output":
            legend = legends.of_map(outputs["out"]) if key == "hulls" else _legend_of_input(values)
            special = {"OutlineRegions": results.show_regions, "TrackRegions": results.show_tracks}
            special.get(self.application, results.show_hulls)(path, legend, context)
        elif kind == "points output":
            results.show_sample(path, inputs.file_of(values.layer("in")), context)
        elif kind == "raster output":
            (results.show_frequency if key == "frequency" else results.show_raster)(path, context)

    def _launch(self) -> list[str]:
        launcher = installation.program(f"otbcli_{self.application}")
        if settings.ranks() > 1 and DESCRIPTIONS[self.application]["shared_by_ranks"]:
            return [installation.program("mpirun"), "--oversubscribe", "-n", str(settings.ranks()), launcher]
        return [launcher]


def _legend_of_input(values: Values) -> list[legends.Entry]:
    if values.all("vec"):
        return legends.of_style(values.layer("vec"), values.text("field"))
    if values.all("below") or values.all("above"):
        return []
    return legends.of_raster(values.first_layer())
