"""What the user draws over is what is trained on, and results lie on what they came from.

An image's two bands hold each pixel's column and row. So the provider tells which pixel is drawn at a place,
and a model's patterns tell which were trained on.
"""

import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from granules import Orbit, degrees
from osgeo import gdal, osr
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsPointXY,
    QgsRasterLayer,
    QgsRasterRange,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis_support import Log, add, execute, execute_and_load, feature
from support import load, read, write

WGS84 = osr.SRS_WKT_WGS84_LAT_LONG
COLUMNS, ROWS = 5416, 1600  # 40 scans of MODIS at 250 m


def coordinates(rows, columns):
    return np.uint16(np.mgrid[1 : rows + 1, 1 : columns + 1][::-1])


def swath(name, values, nodes=(29, 20), lon=10):
    """Its control points crowd towards the edges, as those of ImportMODIS do."""
    orbit, points = Orbit(lon=lon, scans=ROWS // 40), []
    even = np.linspace(0, 1, nodes[0])
    columns = (0.2 * even + 0.4 * (1 - np.cos(np.pi * even))) * (COLUMNS - 1)
    for scan in np.linspace(0, orbit.scans - 1, nodes[1]):
        places = zip(*degrees(orbit.seen(scan, np.array([4.5]), columns / 4)[0]), columns, strict=True)
        points += [gdal.GCP(x, y, 0, column + 0.5, 40 * scan + 20) for x, y, column in places]
    image = gdal.Open(write(str(Path(name).absolute()), values, nodata=0, transform=None), gdal.GA_Update)
    image.SetGCPs(points, WGS84)
    return image.GetDescription()


def off_nadir(name, values):
    """Placed by RPCs, 15 degrees off nadir, over ground at 800 m."""

    def terms(*values):
        return " ".join(map(str, [*values, *[0] * 20][:20]))

    offsets = {"LINE_OFF": 200, "SAMP_OFF": 300, "LAT_OFF": 45, "LONG_OFF": 6, "HEIGHT_OFF": 800}
    scales = {"LINE_SCALE": 1000, "SAMP_SCALE": 1000, "LAT_SCALE": 0.0045, "LONG_SCALE": 0.00636}
    ratios = {"LINE_NUM_COEFF": terms(0, 0, -1), "SAMP_NUM_COEFF": terms(0, 1, 0, 0.268)}
    rpc = {
        **offsets,
        **scales,
        **ratios,
        "HEIGHT_SCALE": 500,
        "LINE_DEN_COEFF": terms(1),
        "SAMP_DEN_COEFF": terms(1),
    }
    image = gdal.Open(write(str(Path(name).absolute()), values, nodata=0, transform=None), gdal.GA_Update)
    image.SetMetadata({key: str(value) for key, value in rpc.items()}, "RPC")
    return image.GetDescription()


def geolocation(columns, rows):
    return 10 + 0.01 * columns + 1e-5 * columns**2 + 0.002 * rows, 50 - 0.01 * rows + 0.002 * columns


def geolocated(name, values, named=True):
    rows, columns = np.mgrid[: values.shape[-2], : values.shape[-1]]
    lon, lat = geolocation(columns, rows)
    path = Path(name).absolute().with_suffix(".nc")
    with netCDF4.Dataset(path, "w") as file:
        bands = values.reshape(-1, *rows.shape)
        for axis, size in zip("byx", bands.shape, strict=True):
            file.createDimension(axis, size)
        for key, plane, units in (("lon", lon, "degrees_east"), ("lat", lat, "degrees_north")):
            file.createVariable(key, "f8", ("y", "x"))[:] = plane
            file[key].units = units
        file.createVariable("v", "i2", ("b", "y", "x"), fill_value=0)[:] = bands
        if named:
            file["v"].coordinates = "lon lat"
    return f'NETCDF:"{path}":v'


IMAGES = {
    "swath": (swath, ROWS, COLUMNS),
    "date line": (lambda *given: swath(*given, lon=178), ROWS, COLUMNS),
    "4,000 points": (lambda *given: swath(*given, nodes=(100, 40)), ROWS, COLUMNS),
    "rpc": (off_nadir, 400, 600),
    "geolocation": (geolocated, 400, 600),
}


def image(kind, name="scene.tif", values=None):
    make, *shape = IMAGES[kind]
    return make(name, coordinates(*shape) if values is None else values)


def shown(layer, count=60):
    """Random places on the layer, and the column and row that it shows at each."""
    random, extent, found = np.random.default_rng(0), layer.extent(), {}
    while len(found) < count:
        u, v = random.random(2)
        place = extent.xMinimum() + u * extent.width(), extent.yMinimum() + v * extent.height()
        pixel = [layer.dataProvider().sample(QgsPointXY(*place), band)[0] for band in (1, 2)]
        if pixel[0] > 3 and pixel[1] > 3:
            found[place] = pixel
    return list(found), np.array(list(found.values()))


def drawing(layer, shapes):
    kind = shapes[0].partition("(")[0]
    labels = QgsVectorLayer(f"{kind}?field=class:integer", "Labels", "memory")
    labels.setCrs(layer.crs())
    labels.dataProvider().addFeatures(
        [feature(labels, shape, **{"class": 1 + number % 2}) for number, shape in enumerate(shapes)]
    )
    return labels


def trained_on(layer, labels, log=None):
    given = {"il": layer, "labels": labels, "features": ["pixel"], "bands": [1, 2], "sigma": 0.3}
    execute("trainpnn", {**given, "out": "m.json"}, log)
    return np.vstack([each["patterns"] for each in load("m.json")["classes"]])


def misses(pixels, others):
    return np.linalg.norm(pixels[:, None] - others, axis=2).min(axis=1)


@pytest.mark.parametrize(
    ("kind", "in_project"),
    [*((kind, True) for kind in IMAGES), ("swath", False), ("rpc", False), ("geolocation", False)],
)
def test_the_pixels_that_were_drawn_over_are_trained_on(kind, in_project):
    name, log = image(kind), Log()
    layer = add(name, provider="gdal") if in_project else QgsRasterLayer(name, "scene")
    places, pixels = shown(layer)
    offsets = misses(pixels, trained_on(layer, drawing(layer, [f"POINT({x} {y})" for x, y in places]), log))
    assert np.median(offsets) <= 1
    assert offsets.max() < 3
    assert "swath.vrt" not in log.commands[0]


@pytest.mark.parametrize("named", [True, False])
def test_a_netcdf_swath_is_drawn_at_its_latitudes_and_longitudes(named):
    places, pixels = shown(add(geolocated("scene.nc", coordinates(400, 600), named), provider="gdal"))
    errors = np.array(places) - np.transpose(geolocation(*(pixels - 1).T))
    assert np.abs(errors).max() < 0.016  # half of the widest pixel, and half of the view's
    assert np.abs(errors.mean(axis=0)).max() < 0.002


def test_a_long_area_over_a_layer_in_no_project_bends_with_the_swath():
    layer = QgsRasterLayer(image("swath"), "scene")
    middle, strips, seen = layer.extent().center(), [], []
    for y in (middle.y() - 0.3, middle.y() + 0.3):
        strip = QgsRectangle(middle.x() - 3, y, middle.x() + 3, y + 0.003)
        strips.append(strip.asWktPolygon())
        blocks = [layer.dataProvider().block(band, strip, 3000, 1) for band in (1, 2)]
        seen += [[block.value(cell) for block in blocks] for cell in range(3000)]
    assert misses(trained_on(layer, drawing(layer, strips)), np.array(seen)).max() < 3


@pytest.mark.parametrize("kind", ["swath", "rpc", "geolocation"])
def test_hulls_cover_their_regions_as_drawn(kind):
    _, rows, columns = IMAGES[kind]
    classes = np.zeros((rows, columns), np.uint8)
    for code, column in enumerate(np.linspace(10, columns - 50, 7).astype(int), 1):
        classes[code * rows // 9 :, column:][:40, :40] = code
    layer = add(image(kind, "map.tif", classes), provider="gdal")
    hulls, worst = QgsVectorLayer(execute("convexhulls", {"in": layer, "out": "hulls.gpkg"})["out"]), 0
    assert hulls.featureCount() == 7
    for hull in hulls.getFeatures():
        around = hull.geometry().boundingBox()
        around.scale(2)
        block, step = (
            layer.dataProvider().block(1, around, 200, 200),
            np.array([around.width(), -around.height()]) / 200,
        )
        cells = np.argwhere([[block.value(j, i) == hull["class"] for j in range(200)] for i in range(200)])
        places = (around.xMinimum(), around.yMaximum()) + (cells + 0.5) * step
        region = QgsGeometry.fromMultiPointXY([QgsPointXY(*each) for each in places]).convexHull()
        shared = region.intersection(hull.geometry()).area() / region.combine(hull.geometry()).area()
        worst = max(worst, 1 - shared)
    assert worst < 0.15  # a pixel and a half on every side


def test_labels_over_a_name_are_on_the_true_ground():
    name = image("swath")
    redrawn = add(name)
    places, pixels = shown(redrawn, 20)
    labels = drawing(redrawn, [f"POINT({x} {y})" for x, y in places])
    redrawn.project().clear()
    assert misses(pixels, trained_on(name, labels)).max() < 3


@pytest.mark.parametrize("in_project", [True, False])
def test_an_extent_holds_the_pixels_that_are_drawn_in_it(in_project):
    layer = add(image("swath")) if in_project else QgsRasterLayer(image("swath"), "scene")
    place = next(
        place for place, (x, y) in zip(*shown(layer), strict=True) if 100 < x < 900 and 300 < y < 1300
    )
    area = QgsRectangle.fromCenterAndSize(QgsPointXY(*place), 0.3, 0.2)
    execute(
        "texturefeatures",
        {"in": layer, "features": ["pixel"], "bands": [1, 2], "extent": area, "out": "f.tif"},
    )
    for band, values in enumerate(read("f.tif"), 1):
        block = layer.dataProvider().block(band, area, 200, 200)
        seen = [block.value(cell) for cell in range(200 * 200)]
        assert (values.min(), values.max()) == pytest.approx((min(seen), max(seen)), abs=3)


@pytest.mark.parametrize("kind", ["swath", "rpc"])
def test_the_place_to_label_next_is_on_the_doubt_as_drawn(kind):
    confidence = np.ones(IMAGES[kind][1:], np.float32)
    confidence[210:231, 42:63] = 0.25
    layer = add(image(kind, "confidence.tif", confidence))
    (point,) = QgsVectorLayer(
        execute("labelnext", {"confidence": layer, "count": 1, "out": "p.gpkg"})["out"]
    ).getFeatures()
    assert layer.dataProvider().sample(point.geometry().asPoint(), 1)[0] == 0.25


def test_a_result_is_redrawn_and_a_second_run_replaces_its_layer():
    scene = add(image("swath"))
    places, pixels = shown(scene, 5)
    given = {"in": scene, "features": ["pixel"], "out": str(Path("f.tif").absolute())}
    for band in (1, 2):
        (result,) = set(execute_and_load("texturefeatures", {**given, "bands": [band]})) - {scene}
        found = [result.dataProvider().sample(QgsPointXY(*place), 1)[0] for place in places]
        assert found == pytest.approx(pixels[:, band - 1], abs=1)


def test_a_saved_project_keeps_the_place_and_style_without_temporary_files(project):
    Path("here").mkdir()
    layer = add(image("swath", "here/scene.tif"))
    layer.renderer().setOpacity(0.5)
    before = shown(layer, 5)
    project.write(str(Path("here/project.qgs").absolute()))
    shutil.rmtree(Path(layer.source()).parent)
    project.clear()
    assert "<datasource>./scene.tif<" in Path("here/project.qgs").read_text()
    project.read(str(Path("here").rename("moved").absolute() / "project.qgs"))
    (layer,) = project.mapLayers().values()
    assert layer.renderer().opacity() == 0.5
    np.testing.assert_equal(shown(layer, 5), before)


def test_redrawing_keeps_the_users_choices_and_ends_with_the_plugin(plugin, project):
    name = image("swath")
    layer = QgsRasterLayer(name, "scene")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4258"))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(7, 7)])
    layer.renderer().setOpacity(0.5)
    project.addMapLayer(layer)
    view = layer.extent()
    plugin.provider.unload()
    assert layer.source() == name
    assert layer.extent() != view
    plugin.provider.load()
    assert (layer.extent(), layer.crs().authid(), layer.renderer().opacity()) == (view, "EPSG:4258", 0.5)
    assert layer.dataProvider().userNoDataValues(1) == [QgsRasterRange(7, 7)]
    layer.setDataSource(shutil.copy(name, "other.tif"), "other", "gdal")
    assert layer.extent() == view


def test_control_points_that_place_nothing_leave_the_layer_as_it_is():
    name = write(str(Path("line.tif").absolute()), coordinates(20, 20), transform=None)
    gdal.Open(name, gdal.GA_Update).SetGCPs([gdal.GCP(5, 5, 0, i, i % 4) for i in range(12)], WGS84)
    assert add(name).source() == name
