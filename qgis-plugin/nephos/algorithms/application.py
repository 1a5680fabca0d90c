"""The algorithm of one application."""

from __future__ import annotations

import os
from typing import Any

from qgis.core import QgsRasterLayer

from .. import inputs, installation, legends, process, results, settings
from ..dialogs import APPLICATIONS, DESCRIPTIONS
from ..options import apply_settings, command_line, input_options
from ..values import Values
from .base import Algorithm


class ApplicationAlgorithm(Algorithm):
    section = "Single steps"

    def __init__(self, application: str) -> None:
        super().__init__()
        self.application = application
        self.identifier = application.lower()
        self.dialog = APPLICATIONS[application]

    def createInstance(self) -> ApplicationAlgorithm:
        return ApplicationAlgorithm(self.application)

    def offers(self) -> dict[str, Any]:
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

        if self.application == "TrainPNN":
            Algorithm.latest_model = os.path.abspath(outputs["out"])
        for key, path in outputs.items():
            if not values.context.willLoadLayerOnCompletion(path):
                continue
            if self.dialog[key].kind == "polygons output":
                legend = legends.of_map(outputs["out"]) if key == "hulls" else _legend_of_input(values)
                results.show_hulls(path, legend, values.context)
            else:
                results.show_raster(path, values.context)
        return dict(outputs)

    def _launch(self) -> list[str]:
        launcher = installation.program(f"otbcli_{self.application}")
        if settings.ranks() > 1 and DESCRIPTIONS[self.application]["shared_by_ranks"]:
            return [installation.program("mpirun"), "--oversubscribe", "-n", str(settings.ranks()), launcher]
        return [launcher]


def _legend_of_input(values: Values) -> list[legends.Entry]:
    if values.all("vec"):
        return legends.of_style(values.layer("vec"), values.text("field"))
    raster = values.layer("in")
    layer = QgsRasterLayer(raster) if isinstance(raster, str) else raster
    stored = legends.of_map(inputs.raster_name(layer))
    # QGIS labels a map by its codes if that was copied without its sidecar.
    names = {each.value: each.name for each in stored}
    return stored + [
        each._replace(name=names.get(each.name, each.name)) if each.name == each.value else each
        for each in legends.of_style(layer, "")
    ]
