"""Without labels: suggested classes, clusters, thresholds and tracks."""

from pathlib import Path

import numpy as np
from nephos import swaths, tracks
from qgis.core import (
    QgsDateTimeRange,
    QgsFeatureRequest,
    QgsField,
    QgsProcessingFeatureSourceDefinition,
    QgsTemporalNavigationObject,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtCore import QVariant
from qgis.PyQt.QtWidgets import QInputDialog
from qgis_support import TEMPORARY, add, execute, execute_and_load, rows
from support import STRIPES, read, three_spectra, write


def test_clusters_that_are_clicked_and_named_become_labels_that_map_the_scene(user, monkeypatch):
    def preview():
        user.settle()
        return read(swaths.original(user.panel.rounds.preview.layer().source()))

    user.drop(write(Path("scene.tif").absolute(), three_spectra()))
    user.click(user.panel.suggest)
    assert len(np.unique(preview())) == 3
    for column, answer in (
        (50, ("Land", True)),
        (150, ("land ", True)),
        (150, ("Ice", False)),
        (250, ("Water", True)),
    ):
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, answer=answer: answer)
        user.stroke((column, 150))
    assert len(np.unique(preview())) == 3
    user.press("B")
    assert (preview() == np.where(STRIPES == 3, 2, 1)).mean() > 0.99
    assert [(row[1], row[3]) for row in user.table()] == [("Land", "100%"), ("Water", "100%")]
    assert not user.panel.suggest.isChecked()


def test_a_model_of_clusters_goes_on_to_a_map(scene):
    model = execute(
        "clustertexture", {"il": add(scene, "scene"), "classes": 4, "radius": 8, "out": TEMPORARY}
    )["out"]
    assert (
        np.unique(read(execute("classifypnn", {"in": scene, "model": model, "out": TEMPORARY})["out"])).size
        == 4
    )


def test_the_texture_of_zones_loads_as_a_copy_of_their_layer(scene, labels):
    given = {
        "in": add(scene, "scene"),
        "vec": add(labels, "plots"),
        "features": [0, "glrl.rp"],
        "out": TEMPORARY,
    }
    layer = execute_and_load("zonaltexture", given | {"buffer": -300})[0]
    assert layer.fields().names() == ["fid", "class", "texture_pixels", "glcm_mcc_b1_d1", "glrl_rp_b1_d1"]
    assert [each["texture_pixels"] for each in layer.getFeatures()] == [900] * 9


def test_zones_keep_their_virtual_fields_and_their_selection(scene, labels):
    plots = add(labels, "plots")
    plots.addExpressionField("$id * 2", QgsField("twice", QVariant.Int))
    plots.selectByIds([2, 5])
    given = {"in": add(scene, "scene"), "vec": QgsProcessingFeatureSourceDefinition(plots.id(), True)}
    layer = execute_and_load("zonaltexture", given | {"out": TEMPORARY})[0]
    assert layer.fields().names()[:4] == ["fid", "class", "twice", "texture_pixels"]
    assert [(each.id(), each["twice"]) for each in layer.getFeatures()] == [(2, 4), (5, 10)]


def test_a_threshold_may_be_zero_or_negative():
    image = str(write(Path("cold.tif").absolute(), np.float32([[-50, 3, -10, 0]])))
    for below, found in ((0, [(-50,), (-10,)]), (-20.5, [(-50,)])):
        (layer,) = execute_and_load("convexhulls", {"in": image, "below": below, "out": TEMPORARY})
        assert sorted(map(tuple, rows(layer.source(), "extreme"))) == found


def test_each_step_of_the_temporal_controller_shows_one_frame_and_the_tracks_that_are_alive():
    frames = np.zeros((4, 50, 90), np.float32)
    for i, frame in enumerate(frames):
        frame[10:15, 10 * i : 10 * i + 5] = 9
    frames[:2, 40:49, 70:79] = 9
    names = [
        str(write(Path(f"20180601T07{15 * i:02}0{i % 2}.tif").absolute(), each))
        for i, each in enumerate(frames)
    ]
    layers = execute_and_load("trackregions", {"il": names, "above": 5, "out": TEMPORARY})
    regions, lines = sorted(layers, key=lambda layer: layer.name())
    assert (regions.name(), lines.name()) == ("Regions", "Tracks")
    controller = QgsTemporalNavigationObject()
    tracks.span_frames(controller, regions)

    def shown(layer, step, field):
        context = QgsVectorLayerTemporalContext()
        context.setLayer(layer)
        test = layer.temporalProperties().createFilterString(
            context, controller.dateTimeRangeForFrameNumber(step)
        )
        return [each[field] for each in layer.getFeatures(QgsFeatureRequest().setFilterExpression(test))]

    assert [shown(regions, step, "frame") for step in range(4)] == [[0, 0], [1, 1], [2], [3]]
    assert [sorted(shown(lines, step, "frames")) for step in range(4)] == [[2, 4], [2, 4], [4], [4]]
    start = regions.minimumValue(regions.fields().lookupField("time"))  # as QGIS's own button sets it
    controller.setTemporalExtents(QgsDateTimeRange(start, start.addSecs(3600)))
    assert [shown(regions, step, "frame") for step in range(4)] == [[0, 0], [1, 1], [2], [3]]
