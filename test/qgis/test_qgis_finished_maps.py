"""From a finished map: the sample and its panel, the assessment, areas and regions."""

from pathlib import Path

import numpy as np
import pytest
from nephos import samples
from nephos.sample_panel import SamplePanel
from qgis.core import QgsVectorLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis_support import TEMPORARY, add, execute, execute_and_load, rows
from support import STRIPES, box, load, name_classes, write, write_labels

COLOURS = {1: (0, 100, 0), 2: (0, 0, 200), 3: (200, 0, 0)}


@pytest.fixture
def classes():
    path = write(Path("map.tif").absolute(), STRIPES.astype(np.uint8))
    return add(str(name_classes(path, {1: "Forest", 2: "Water", 3: "R&D"}, COLOURS)), "map")


@pytest.fixture
def panel(scene, classes):
    add(scene, "scene")
    layers = execute_and_load(
        "samplemap", {"in": classes, "size": 9, "out": str(Path("sample.gpkg").absolute())}
    )
    canvas = QgsMapCanvas()
    canvas.setDestinationCrs(classes.crs())
    opened = SamplePanel(canvas, next(filter(samples.is_sample, layers)))
    opened.show()
    yield opened
    opened.close()


def showing(project):
    return {node.name() for node in project.layerTreeRoot().findLayers() if node.isVisible()}


def saved():
    return [
        code if isinstance(code, int) else None for _, code in sorted(rows("sample.gpkg", "point", "class"))
    ]


def test_one_key_labels_a_point_and_moves_on_with_the_map_hidden(panel, project):
    assert showing(project) == {"scene"}
    assert [each.text() for each in panel.buttons.values()] == [
        "1   Forest",
        "2   Water",
        "3   R&&D",
        "4   Other",
    ]
    assert panel.canvas.center().compare(panel.points[0].geometry().asPoint(), 1e-3)
    QTest.keyClick(panel, Qt.Key.Key_2)
    QTest.keyClick(panel.canvas, Qt.Key.Key_Right)
    QTest.keyClick(panel.canvas, Qt.Key.Key_4)
    assert saved()[:4] == [2, None, -1, None]
    assert panel.canvas.center().compare(panel.points[3].geometry().asPoint(), 1e-3)
    QTest.keyClick(panel, Qt.Key.Key_Left)
    assert panel.buttons[-1].isChecked()
    QTest.keyClick(panel, Qt.Key.Key_Delete)
    QTest.mouseClick(panel.buttons[1], Qt.MouseButton.LeftButton)
    assert saved()[:4] == [2, None, 1, None]
    panel.close()
    assert {"scene", "map"} < showing(project)


def test_the_labelled_sample_is_assessed_as_a_probability_sample(panel, classes):
    for each in panel.points:
        QTest.keyClick(panel, "4" if each["point"] == 1 else str(each["stratum"]))
    assert "All are labelled" in panel.status.text()
    results = execute(
        "assessmap", {"in": classes, "labels": panel.layer, "report": TEMPORARY, "figures": "f.json"}
    )
    figures = load("f.json")
    assert (figures["probability_sample"], figures["overall_accuracy"]) == (
        True,
        pytest.approx(8 / 9, abs=1e-4),
    )
    assert [each["name"] for each in figures["classes"]] == ["Other", "Forest", "Water", "R&D"]
    assert "#006400" in Path(results["report"]).read_text()


def test_a_raster_may_be_the_reference(classes):
    execute("assessmap", {"in": classes, "labels.each": [classes], "figures": "f.json"})
    assert load("f.json")["reference_kind"] == "census"


def test_areas_by_zone_load_as_a_table_and_are_plotted(classes):
    zones = add(str(write_labels("zones.geojson", [("west", box(0, 0, 150, 300))])))
    given = {
        "il": [classes],
        "vec": zones,
        "field": "class",
        "out": TEMPORARY,
        "plot": "p.html",
        "frequency": TEMPORARY,
    }
    (table,) = (
        each
        for each in execute_and_load("classareas", given)
        if isinstance(each, QgsVectorLayer) and not each.isSpatial()
    )
    assert [(each["zone"], each["pixels"]) for each in table.getFeatures()] == [
        ("west", 30_000),
        ("west", 15_000),
        ("west", 0),
    ]
    assert "west" in Path("p.html").read_text()


def test_regions_are_filled_with_the_maps_colours(classes):
    layers = execute_and_load(
        "outlineregions", {"in": classes, "minsize": 5, "out": TEMPORARY, "map": TEMPORARY}
    )
    (regions,) = (each for each in layers if isinstance(each, QgsVectorLayer))
    categories = regions.renderer().categories()
    assert [each.symbol().color().getRgb()[:3] for each in categories] == list(COLOURS.values())
