"""Layers reach the applications as QGIS shows them."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsRasterRange,
)
from qgis.PyQt.QtCore import QVariant
from qgis_support import QUICK, TEMPORARY, Log, add, execute, execute_and_load, failure, feature, rows
from support import box, info, load, read, three_textures, write, write_labels

SQUARES = [(name, box(10 * i, 0, 10 * i + 5, 5)) for i, name in enumerate(("a", "b", "Ω"))]


@pytest.fixture
def squares():
    """The second layer of a GeoPackage."""
    path = str(Path("two layers.gpkg").absolute())
    gdal.VectorTranslate(path, write_labels("other.geojson", [("other", box(0, 0, 1, 1))]), layerName="other")
    gdal.VectorTranslate(
        path, write_labels("s.geojson", SQUARES), layerName="квадраты 1", accessMode="update"
    )
    return add(f"{path}|layername=квадраты 1", "Squares")


def groups(layer, field="class", log=None):
    execute("convexhulls", {"vec": layer, "field": field, "out": "hulls.gpkg"}, log)
    return sorted(value for (value,) in rows("hulls.gpkg", "value"))


def selection(layer):
    return QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)


def test_a_sublayer_is_read_in_place(squares):
    log = Log()
    assert groups(squares, log=log) == ["a", "b", "Ω"]
    assert "two layers.gpkg" in log.commands[0]
    assert groups("two layers.gpkg|layername=other") == ["other"]


def test_a_filter_counts(squares):
    squares.setSubsetString("class <> 'a'")
    assert groups(squares) == ["b", "Ω"]


def test_a_selection_counts_and_keeps_its_ids(squares):
    squares.selectByIds([1, 3])
    execute("convexhulls", {"vec": selection(squares), "by": "feature", "field": "class", "out": "h.gpkg"})
    assert sorted(rows("h.gpkg", "feature", "value")) == [(1, "a"), (3, "Ω")]


def test_an_empty_selection_is_named(squares):
    assert (
        failure("convexhulls", {"vec": selection(squares), "out": "h.gpkg"})
        == "No feature of “Squares” is selected."
    )


def test_unsaved_edits_count_and_stay_unsaved(squares):
    squares.startEditing()
    squares.deleteFeature(1)
    squares.changeAttributeValue(2, squares.fields().lookupField("class"), "changed")
    squares.addFeature(feature(squares, "POLYGON((0 0,1 0,1 1,0 0))", **{"class": "new"}))
    assert groups(squares.source()) == ["changed", "new", "Ω"]
    assert squares.isModified()
    squares.rollBack()


def test_a_virtual_field_counts(squares):
    squares.addExpressionField("upper(class)", QgsField("capital", QVariant.String))
    assert groups(squares, "capital") == ["A", "B", "Ω"]


def test_a_scratch_layer_with_repeated_fids_and_an_invalid_polygon_is_taken():
    scratch = add("Polygon?crs=EPSG:32631&field=fid:integer", "Scratch", "memory")
    shapes = ["POLYGON((0 0,2 2,2 0,0 2,0 0))", "POLYGON((0 0,4 0,4 4,0 0))"]
    scratch.dataProvider().addFeatures([feature(scratch, each, fid=7) for each in shapes])
    execute("convexhulls", {"vec": scratch, "field": "fid", "out": "hulls.gpkg"})
    assert [(str(value), area) for value, area in rows("hulls.gpkg", "value", "hull_area")] == [
        ("7", pytest.approx(11.9356, abs=1e-4))
    ]  # UTM's 12 square metres, 500 km from its meridian


def test_a_file_that_is_not_open_is_left_to_the_application():
    Path("stations.csv").write_text("x,y\n0,0\n4,0\n0,3\n")
    execute("convexhulls", {"vec": "stations.csv", "out": "hulls.gpkg"})
    assert rows("hulls.gpkg", "hull_area") == [(6,)]


def test_a_missing_field_is_named_with_those_that_exist(scene, squares):
    line = failure("trainpnn", {"il": scene, "labels": squares, "field": "kind", "out": "m.json"})
    assert line == "“Squares” has no field “kind”. Its fields: fid, class."


def test_the_file_of_a_selection_is_never_overwritten(squares):
    squares.selectByIds([1])
    assert "would overwrite" in failure("convexhulls", {"vec": selection(squares), "out": "two layers.gpkg"})


def test_selected_labels_alone_are_learnt(scene, labels):
    layer = add(labels)
    layer.selectByExpression("class <> 'Sc'")
    execute("trainpnn", {"il": scene, "labels": selection(layer), "out": "m.json", **QUICK})
    assert [each["name"] for each in load("m.json")["classes"]] == ["Cumulus", "Stratus"]


def pixels(layer):
    execute("texturefeatures", {"in": layer, "features": ["pixel"], "out": "pixels.tif"})
    return read("pixels.tif")


def test_a_subdataset_is_read():
    values = np.stack([three_textures(0, 20), three_textures(1, 20)])
    gdal.Translate("two.nc", write("two.tif", values), format="netCDF", outputType=gdal.GDT_Int16)
    layer = add(f'NETCDF:"{Path("two.nc").absolute()}":Band2', provider="gdal")
    np.testing.assert_array_equal(pixels(layer), values[1])


def test_a_crs_that_was_set_in_qgis_counts(scene):
    layer = add(scene)
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32632"))
    np.testing.assert_array_equal(pixels(layer), read(scene))
    assert "UTM zone 32N" in info("pixels.tif")["coordinateSystem"]["wkt"]


def test_an_additional_no_data_value_counts(scene):
    layer = add(scene, "Scene")
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(128, 128)])
    np.testing.assert_array_equal(np.isnan(pixels(layer)), read(scene) == 128)
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(0, 9)])
    assert "no-data values of “Scene”" in failure("texturefeatures", {"in": layer, "out": "out.tif"})


@pytest.mark.parametrize("key", ["il", "il.more"])
@pytest.mark.parametrize("product", ["S2A_1.SAFE", "LC08_1.tar", "LC08_1_MTL.txt"])
def test_a_product_reaches_the_application_by_its_absolute_path(scene, labels, key, product):
    Path(product).mkdir() if product.endswith("SAFE") else Path(product).touch()
    log = Log()
    with pytest.raises(QgsProcessingException):  # it is empty
        execute("trainpnn", {"il": scene, key: [product], "labels": labels, "out": "m.json"}, log)
    assert str(Path(product).absolute()) in shlex.split(log.commands[0])


def test_a_stack_loads_as_a_raster(scene):
    other = write("other.tif", three_textures(1))
    (stack,) = execute_and_load("stackbands", {"il": [scene, other], "out": TEMPORARY})
    assert stack.source().endswith(".vrt")
    np.testing.assert_array_equal(read(stack.source()), [read(scene), read(other)])
