"""New training layer, and Where to label next."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from osgeo import ogr
from qgis.core import QgsVectorLayer
from qgis_support import QUICK, TEMPORARY, add, colours, execute, execute_and_load, failure, feature
from support import ROOT, TRANSFORM, areas, box, write, write_labels


def drop_down(layer):
    setup = layer.editorWidgetSetup(layer.fields().lookupField("class"))
    assert setup.type() == "ValueMap"
    return {name: value for entry in setup.config()["map"] for name, value in entry.items()}


def fills(layer):
    return {each.label(): each.symbol().color().name() for each in layer.renderer().categories()}


def test_a_training_layer_keeps_the_cloud_legend_in_its_file():
    execute("newtraininglayer", {"out": "labels.gpkg"})
    reopened = QgsVectorLayer("labels.gpkg")
    legend = [line.split(",") for line in (ROOT / "data/cloud_legend.csv").read_text().splitlines()[1:]]
    assert drop_down(reopened) == {name: value for value, name, _ in legend}
    assert fills(reopened).items() >= {name: colour for _, name, colour in legend}.items()


def test_what_is_drawn_on_it_is_mapped_in_its_colours(scene):
    names = ("Лес", 'Open "water"', "=Bare soil")
    given = {"classes": ", ".join(names), "crs": "EPSG:32631", "out": str(Path("labels.gpkg").absolute())}
    (layer,) = execute_and_load("newtraininglayer", given)
    assert list(drop_down(layer)) == list(names)
    for name, shape in areas(names):
        wkt = ogr.ForceToMultiPolygon(ogr.CreateGeometryFromJson(str(shape).replace("'", '"'))).ExportToWkt()
        assert layer.addFeature(feature(layer, wkt, **{"class": name}))
    _, classes = execute_and_load(
        "trainandclassify", {"in": scene, "labels": layer, "out": TEMPORARY, **QUICK}
    )
    assert colours(classes) == {name: fills(layer)[name] for name in names}
    assert layer.commitChanges()


def test_a_legend_is_read_as_a_spreadsheet_saves_it():
    Path("legend.csv").write_text("Code;Name;Color\r\n0;Forêt ;#00AA00\r\n7;Water;\r\n;;\r\n", "utf-8-sig")
    execute("newtraininglayer", {"legend": "legend.csv", "out": "labels.gpkg"})
    layer = QgsVectorLayer("labels.gpkg")
    assert drop_down(layer) == {"Forêt": "0", "Water": "7"}
    assert fills(layer)["Forêt"] == "#00aa00"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("class,name\na,Forêt\nb,Eau\n".encode("cp1252"), "not UTF-8"),
        (b"a,b\n1,2\n", "must name its columns"),
        (b"class,colour\na,greenish\n", "not 'greenish'"),
        (b"class,name\na,A\n", "at least two classes"),
    ],
)
def test_a_bad_legend_is_refused(table, cause):
    Path("legend.csv").write_bytes(table)
    assert cause in failure("newtraininglayer", {"legend": "legend.csv", "out": "labels.gpkg"})


def test_labels_are_never_replaced():
    execute("newtraininglayer", {"out": "labels.gpkg"})
    assert "may hold labels" in failure("newtraininglayer", {"out": "labels.gpkg"})


@pytest.fixture
def confidence():
    """Three doubtful squares, a doubtful line of single pixels, and a gap."""
    values = np.ones((210, 420), np.float32)
    values[21:84, 21:84], values[126:147, 210:231], values[42:63, 357:378] = 0.3, 0.5, 0.7
    values[:, 304] = 0
    values[147:, :147] = np.nan
    return write("confidence.tif", values, nodata=math.nan)


def suggestions(given):
    layer = execute_and_load("labelnext", {**given, "out": TEMPORARY})[0]
    assert layer.labelsEnabled()
    found = sorted(
        (each["rank"], each.geometry().asPoint(), each["confidence"]) for each in layer.getFeatures()
    )
    return [((at.x() - TRANSFORM[0]) // 30, (TRANSFORM[3] - at.y()) // 30, mean) for _, at, mean in found]


def test_points_go_to_the_least_certain_areas_one_each(confidence):
    found = suggestions({"confidence": confidence, "count": 3})
    assert found == [(31, 31, 0.3), (220, 136, 0.5), (367, 52, 0.7)]


def test_points_keep_apart_and_off_labels_and_gaps(confidence):
    done = add(write_labels("done.geojson", [("a", box(0, 0, 100, 100))]))
    found = suggestions({"confidence": confidence, "labels": done, "count": 100, "spacing": 60})
    assert found[0] == (220, 136, 0.5)
    assert min(math.dist(a[:2], b[:2]) for a, b in itertools.combinations(found, 2)) >= 60
    assert not [(x, y) for x, y, _ in found if (x < 100 and y < 100) or (x < 147 and y >= 147)]


def test_an_image_is_not_taken_for_a_confidence(scene):
    assert "from 0 to 1" in failure("labelnext", {"confidence": scene, "out": "points.gpkg"})
