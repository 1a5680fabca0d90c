"""From an image and labels to a map, its confidence, its hulls and a report."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessing, QgsProcessingMultiStepFeedback

from .. import inputs
from ..dialogs import APPLICATIONS, CLASSIFY, HULLS, TRAIN, Dialog, Parameter
from ..values import Values
from .application import ApplicationAlgorithm
from .base import Algorithm

OUTLINERS = {"hulls": "ConvexHulls", "regions": "OutlineRegions"}


def least_size(application: str, pixels: int) -> int:
    """Hulls overlap, so a map can show only a few hundred. Polygons need only lose their specks."""
    return max(pixels // 1000, 1) if application == "ConvexHulls" else 20


def _parameters() -> list[Parameter]:
    main = [
        replace(CLASSIFY["in"], help="The scene to learn from and to map."),
        TRAIN["labels"],
        TRAIN["field"],
        CLASSIFY["majority"],
        replace(
            HULLS["minsize"],
            label="Smallest region with an outline, in pixels",
            help="Default: a thousandth of the map for hulls, and 20 for polygons.",
        ),
        CLASSIFY["extent"],
        CLASSIFY["out"],
        CLASSIFY["confidence"],
        replace(CLASSIFY["hulls"], advanced=False),
        replace(
            APPLICATIONS["OutlineRegions"]["out"],
            key="regions",
            label="Polygons",
            optional=True,
            advanced=True,
        ),
        TRAIN["report"],
        replace(TRAIN["out"], key="model", optional=True),
    ]
    taken = {each.key for each in main} | {"il", "il.more", "force"}
    rest = {each.key: each for each in TRAIN.parameters + CLASSIFY.parameters if each.key not in taken}
    rest["bands"] = replace(rest["bands"], parent="in")
    rest["labels.each"] = replace(
        rest["labels.each"],
        label="Labels as a class raster",
        help="In place of the layer above. 0 and no-data are unlabelled.",
    )
    return main + [each for each in rest.values() if not each.kind.endswith("output")]


class TrainAndClassify(Algorithm):
    identifier = "trainandclassify"
    dialog = Dialog(
        "Map classes from labels",
        "Learns the texture of the labelled areas, maps the whole image, and outlines the regions.\n"
        "Label each class in at least three places, well apart; “New training layer” gives you a layer to "
        "draw on.\n"
        "The report, in the Results Viewer, estimates the accuracy. To improve the map, run “Where to label "
        "next” on the confidence.",
        _parameters(),
    )

    def execute(self, values: Values) -> dict[str, Any]:
        # What is amiss with these is found before the training's minutes are spent.
        image, _ = values.layer("in"), values.box()
        needed = {key: QgsProcessing.TEMPORARY_OUTPUT for key in ("model", "out") if not values.all(key)}
        values.given = {**values.given, **needed}
        outputs = values.outputs()
        given = {**values.given, **outputs}

        steps = [
            ("TrainPNN", {**given, "il": image, "out": outputs["model"]}),
            ("ClassifyPNN", {**given, "hulls": None}),
        ]
        steps += [
            (name, {"in": outputs["out"], "out": outputs[key], "minsize": given.get("minsize")})
            for key, name in OUTLINERS.items()
            if key in outputs
        ]
        feedback = QgsProcessingMultiStepFeedback(len(steps), values.feedback)
        for number, (application, parameters) in enumerate(steps):
            feedback.setCurrentStep(number)
            if application in OUTLINERS.values() and not values.all("minsize"):
                made = inputs.open_raster(outputs["out"])
                parameters["minsize"] = least_size(application, made.RasterXSize * made.RasterYSize)
            step = ApplicationAlgorithm(application)
            step.initAlgorithm()
            known = {each.key: parameters.get(each.key) for each in step.dialog.parameters}
            step.execute(Values(step, step.dialog, known, values.context, feedback))
        return dict(outputs)
