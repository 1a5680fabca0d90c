"""Chooses the style of an application's file by what it holds."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis import utils
from qgis.core import QgsProcessingContext, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import QTimer

from . import inputs, legends, sample_panel, samples, styles, tracks
from .loading import when_loaded
from .roles import Role


def show_raster(path: str, context: QgsProcessingContext) -> None:
    raster = inputs.open_raster(path)
    if legends.of_map(path):
        when_loaded(path, context, styles.class_map, Role.MAP)
    elif raster.RasterCount == 1 and raster.GetRasterBand(1).GetDescription() == "confidence":
        when_loaded(path, context, styles.confidence, Role.CONFIDENCE)
    else:
        role = Role.FEATURES if raster.GetMetadataItem("NEPHOS_FEATURES") else Role.IMAGE
        when_loaded(path, context, lambda _: None, role)


def show_frequency(path: str, context: QgsProcessingContext) -> None:
    when_loaded(path, context, styles.confidence, Role.FEATURES)


def show_sample(path: str, sampled_map: str, context: QgsProcessingContext) -> None:
    def start_labelling(layer: QgsVectorLayer) -> None:
        samples.style(layer, sampled_map)
        if utils.iface:  # once the layer is in its place
            QTimer.singleShot(0, lambda: sample_panel.open_panel(utils.iface))
            utils.iface.setActiveLayer(layer)

    when_loaded(path, context, start_labelling, Role.SAMPLE)


def holds_hulls(path: str) -> bool:
    return bool(QgsVectorLayer(path).fields().lookupField("hull_area") >= 0)


def show_regions(path: str, legend: list[legends.Entry], context: QgsProcessingContext) -> None:
    when_loaded(path, context, partial(styles.regions, legend=legend), Role.HULLS)


def show_tracks(path: str, legend: list[legends.Entry], context: QgsProcessingContext) -> None:
    main, lines = context.layerToLoadOnCompletionDetails(path), f"{path}|layername=tracks"
    to_load = context.layersToLoadOnCompletion()
    del to_load[path]
    for name, source in (("Regions", f"{path}|layername=regions"), ("Tracks", lines)):
        to_load[source] = QgsProcessingContext.LayerDetails(name, main.project, "")
        to_load[source].forceName = True
    context.setLayersToLoadOnCompletion(to_load)
    when_loaded(
        f"{path}|layername=regions", context, partial(tracks.style_regions, legend=legend), Role.HULLS
    )
    when_loaded(lines, context, tracks.style_lines, Role.TRACKS)


def show_hulls(path: str, legend: list[legends.Entry], context: QgsProcessingContext) -> None:
    for layer in (path, *_load_thin_hulls(path, context)):
        when_loaded(layer, context, partial(styles.hulls, legend=legend), Role.HULLS)


def _load_thin_hulls(path: str, context: QgsProcessingContext) -> list[str]:
    """Hulls that are lines or points are in layers or files of their own."""
    main, file = context.layerToLoadOnCompletionDetails(path), Path(path)
    inside = [
        each.name() for each in QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(path)
    ]
    loaded = []
    for shape in ("lines", "points"):
        beside = file.with_stem(f"{file.stem}_{shape}")
        if f"hulls_{shape}" in inside:
            loaded.append(f"{path}|layername=hulls_{shape}")
        elif beside.exists() and holds_hulls(str(beside)):
            loaded.append(str(beside))
        else:
            continue
        details = QgsProcessingContext.LayerDetails(f"{main.name} that are {shape}", main.project, "")
        details.forceName = True
        context.addLayerToLoadOnCompletion(loaded[-1], details)
    return loaded
