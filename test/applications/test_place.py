"""Where labels and hulls lie, and how large they are on the ground."""

import json
import shutil
import zipfile
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from osgeo import gdal, ogr, osr
from support import STRIPES, areas, box, load, read, refusal, run, stored, three_spectra, write, write_labels

QUICK = ("-features", "pixel", "-sigma", 0.3, "-patterns", 10_000)


def crs(definition):
    made = osr.SpatialReference()
    made.SetFromUserInput(definition)
    made.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return made


def layer(name, shapes, definition="EPSG:4326"):
    """`shapes` are pairs of a class and WKT."""
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(name)
    table = dataset.CreateLayer("shapes", crs(definition))
    table.CreateField(ogr.FieldDefn("class", ogr.OFTInteger))
    for code, text in shapes:
        feature = ogr.Feature(table.GetLayerDefn())
        feature.SetField(0, code)
        feature.SetGeometry(ogr.CreateGeometryFromWkt(text))
        table.CreateFeature(feature)
    return name


def rectangle(west, south, east, north):
    return f"POLYGON(({west} {south},{east} {south},{east} {north},{west} {north},{west} {south}))"


def image_in(name, values, transform, definition):
    dataset = gdal.Open(write(name, values, transform=transform), gdal.GA_Update)
    dataset.SetSpatialRef(crs(definition))
    return name


def labelled_pixels(image, labels, *options):
    log = run(
        "TrainPNN",
        "-il",
        image,
        "-labels",
        labels,
        *QUICK,
        *options,
        "-out",
        "model.json",
        "-figures",
        "figures.json",
    )
    return {each["name"]: each["labelled_pixels"] for each in load("figures.json")["classes"]}, log


def hull(*words):
    run("ConvexHulls", *words, "-out", "hulls.gpkg")
    (found,) = stored("hulls.gpkg")
    return found


def polygon_of(row):
    return ogr.CreateGeometryFromJson(
        json.dumps({"type": "Polygon", "coordinates": [[*row["vertices"], row["vertices"][0]]]})
    )


@pytest.mark.parametrize(
    ("definition", "west", "north", "pixel"),
    [
        ("EPSG:32631", 800_000, 4e6, 30),
        ("EPSG:3857", 0, 9e6, 10_000),
        ("EPSG:3413", -500_000, 500_000, 10_000),
        ("EPSG:2264", 2e6, 7e5, 100),
        ("+proj=geos +h=35785831 +lon_0=0 +ellps=WGS84", 0, 5_300_000, 3000),
    ],
)
def test_areas_and_lengths_are_those_on_the_ground_in_any_crs(definition, west, north, pixel):
    """PROJ gives the expected values, in an equal-area map centred on the region."""
    text = rectangle(west, north - 100 * pixel, west + 100 * pixel, north)
    shape = ogr.CreateGeometryFromWkt(text)
    centre = shape.Centroid()
    centre.Transform(osr.CoordinateTransformation(crs(definition), crs("EPSG:4326")))
    shape.Segmentize(pixel)
    local = crs(f"+proj=laea +datum=WGS84 +lon_0={centre.GetX()} +lat_0={centre.GetY()}")
    shape.Transform(osr.CoordinateTransformation(crs(definition), local))
    image = image_in("map.tif", np.ones((100, 100), np.uint8), (west, pixel, 0, north, 0, -pixel), definition)
    for found in (hull("-in", image), hull("-vec", layer("shape.gpkg", [(1, text)], definition))):
        assert [found["area"], found["hull_area"]] == pytest.approx([shape.GetArea()] * 2, rel=1e-3)
        assert found["perimeter"] == pytest.approx(shape.Boundary().Length(), rel=3e-3)


@pytest.mark.parametrize(
    ("shape", "span"),
    [
        (rectangle(-170, -20, 170, 20), (-170, 170)),
        ("POLYGON((179 0,-179 0,-179 1,179 1,179 0))", (179, 181)),
        ("MULTIPOINT(359 0,1 0,1 1)", (359, 361)),
        (f"GEOMETRYCOLLECTION({rectangle(170, 0, 180, 5)},{rectangle(-180, 0, -160, 5)})", (170, 200)),
    ],
)
def test_a_hull_crosses_a_seam_only_where_its_input_does(shape, span):
    assert polygon_of(hull("-vec", layer("in.gpkg", [(1, shape)]))).GetEnvelope()[:2] == span


@pytest.mark.parametrize(
    "shape",
    ["MULTIPOINT(-135 {0},-45 {0},45 {0},135 {0})", "POLYGON((-135 {0},-45 {0},45 {0},135 {0},-135 {0}))"],
)
@pytest.mark.parametrize("latitude", [85, -85])
def test_a_hull_around_a_pole_holds_it(shape, latitude):
    found = hull("-vec", layer("in.gpkg", [(1, shape.format(latitude))]))
    assert polygon_of(found).Contains(ogr.CreateGeometryFromWkt(f"POINT(170 {latitude * 1.05})"))
    assert found["hull_area"] == pytest.approx(np.pi * 558_400**2, rel=0.01)  # five degrees from the pole
    assert found["area"] in (None, pytest.approx(found["hull_area"]))


def test_a_ring_that_crosses_itself_has_the_area_of_both_loops():
    found = hull("-vec", layer("in.gpkg", [(1, "POLYGON((0 0,2 2,2 0,0 2,0 0))")], "EPSG:6933"))
    assert found["area"] == pytest.approx(2)


def test_impossible_coordinates_give_no_wrong_figure():
    Path("t.csv").write_text("lon,lat\n-999,-999\n10,45\n11,45\n11,46\n")
    assert "1 features have coordinates that no place" in run(
        "ConvexHulls", "-vec", "t.csv", "-out", "hulls.gpkg"
    )
    assert stored("hulls.gpkg")[0]["vertices"] == [(10, 45), (11, 45), (11, 46)]
    Path("t.csv").write_text("lon,lat\n10,45\n4 5.5,45\n")
    assert "'4 5.5' in row 3" in refusal("ConvexHulls", "-vec", "t.csv", "-out", "hulls.gpkg")
    found = hull("-vec", layer("metres.gpkg", [(1, rectangle(5e5, 4e6, 6e5, 5e6))]))
    assert (len(found["vertices"]), found["area"], found["hull_area"], found["length"]) == (
        4,
        None,
        None,
        None,
    )


def test_rpcs_place_an_image_at_their_own_height():
    dataset = gdal.Open(write("rpc.tif", np.ones((96, 96), np.uint8), transform=None), gdal.GA_Update)
    terms = {"LINE_NUM": {2: -1}, "LINE_DEN": {0: 1}, "SAMP_NUM": {1: 1, 3: 0.268}, "SAMP_DEN": {0: 1}}
    offsets = {
        "LINE": (47.5, 1000),
        "SAMP": (47.5, 1000),
        "LAT": (45, 0.0045),
        "LONG": (6, 0.00636),
        "HEIGHT": (800, 500),
    }
    items = {
        f"{key}_COEFF": " ".join(str(given.get(i, 0)) for i in range(20)) for key, given in terms.items()
    }
    items |= {
        f"{key}_{part}": str(value)
        for key, pair in offsets.items()
        for part, value in zip(("OFF", "SCALE"), pair, strict=True)
    }
    dataset.SetMetadata(items, "RPC")
    del dataset
    found = hull("-in", "rpc.tif")
    assert (found["centroid_x"], found["centroid_y"]) == pytest.approx((6, 45), abs=3e-6)


def bent(cols, rows, west):
    return west + 0.02 * cols + 2e-5 * (rows - 150) ** 2, 50 - 0.02 * rows + 1e-5 * (cols - 150) ** 2


def over_the_pole(cols, rows, _):
    return np.degrees(np.arctan2(cols - 140, rows - 160)), 90 - 0.05 * np.hypot(cols - 140, rows - 160)


@pytest.mark.parametrize(
    ("place", "west", "repeats"), [(bent, 10, 1), (bent, 177, 1), (bent, 177, 4), (over_the_pole, 0, 1)]
)
def test_a_swath_is_placed_by_its_geolocation_arrays_and_so_are_its_outputs(place, west, repeats):
    values = three_spectra()[3].repeat(repeats, 0).repeat(repeats, 1)
    rows, cols = (np.mgrid[: 300 * repeats, : 300 * repeats] + 0.5) / repeats
    longitudes, latitudes = place(cols, rows, west)
    with netCDF4.Dataset("swath.nc", "w") as file:
        for axis in "yx":
            file.createDimension(axis, 300 * repeats)
        for name, unit, plane in (
            ("a", "degrees_east", (longitudes + 180) % 360 - 180),
            ("b", "degrees_north", latitudes),
            ("v", "1", values),
        ):
            file.createVariable(name, "f8", ("y", "x")).units = unit
            file[name][:] = plane
    # Two pixels inside each stripe's edges.
    spots = [(c + 1, 100 * c + x, y) for c in range(3) for x in (2, 98) for y in (20, 150, 280)]
    points = [(code, "POINT({} {})".format(*place(x, y, west))) for code, x, y in spots]
    assert labelled_pixels("swath.nc", layer("points.gpkg", points))[0] == {"1": 6, "2": 6, "3": 6}
    run("ClassifyPNN", "-in", "swath.nc", "-model", "model.json", "-out", "map.tif")
    np.testing.assert_array_equal(read("map.tif")[::repeats, ::repeats], STRIPES)
    labelled_pixels("map.tif", "points.gpkg")
    assert [each["patterns"] for each in load("model.json")["classes"]] == [
        [[code]] * 6 for code in (1, 2, 3)
    ]


def test_the_real_viirs_swath_is_placed_by_latitudes_that_no_variable_names(data):
    name = next((data / "products/viirs_swath").glob("*.nc"))
    with netCDF4.Dataset(name) as file:
        spots = [
            (file["lon"][row, col], file["lat"][row, col], file["M15"][row, col])
            for row, col in ((2, 40), (8, 700))
        ]
    points = layer("points.gpkg", [(code, f"POINT({x} {y})") for code, (x, y, _) in enumerate(spots, 1)])
    labelled_pixels(name, points)
    model = load("model.json")
    column = model["features"].index(f"pixel:b{model['input']['band_names'].index('M15') + 1}")
    assert [each["patterns"][0][column] for each in model["classes"]] == pytest.approx(
        [spot[2] for spot in spots]
    )


@pytest.mark.parametrize(
    ("transform", "definition"),
    [((0, 0.01, 0, 3, 0, -0.01), "EPSG:4326"), ((166_000, 1100, 0, 332_000, 0, -1100), "EPSG:32631")],
)
def test_labels_on_the_far_side_give_nothing_and_are_counted_and_a_huge_one_covers_the_image(
    transform, definition
):
    image = image_in("scene.tif", three_spectra(), transform, definition)
    shapes = [
        (1, rectangle(-100, -60, 1, 60)),
        (2, rectangle(2, 1, 2.5, 2)),
        (9, rectangle(-179, 1, -177, 2)),
        (9, "POLYGON((179 0,-179 0,-179 1,179 0))"),
    ]
    counts, log = labelled_pixels(image, layer("labels.gpkg", shapes))
    assert counts == pytest.approx({"1": 30_000, "2": 5000}, rel=0.03)
    assert "2 of the 4 labels give no pixel" in log
    assert (load("figures.json")["unused_labels"], load("figures.json")["dropped_classes"]) == (2, ["9"])


def test_a_label_across_the_seam_of_a_world_image_covers_both_ends():
    image = write(
        "world.tif",
        np.tile(np.arange(1, 361, dtype=np.uint16), (180, 1)),
        transform=(0, 1, 0, 90, 0, -1),
        epsg=4326,
    )
    shapes = [(1, rectangle(-5, 0, 5, 10)), (2, rectangle(100, 0, 110, 10))]
    assert labelled_pixels(image, layer("labels.gpkg", shapes))[0] == {"1": 100, "2": 100}


def test_a_plot_smaller_than_a_pixel_labels_the_pixel_that_it_lies_in():
    plots = [
        (c + 1, box(100 * c + 10.6, y + 0.6, 100 * c + 10.9, y + 0.9))
        for c in range(3)
        for y in range(5, 300, 30)
    ]
    counts, log = labelled_pixels(write("scene.tif", three_spectra()), write_labels("plots.geojson", plots))
    assert (counts, "give no pixel" in log) == ({"1": 10, "2": 10, "3": 10}, False)


def test_labels_in_degrees_are_refused_on_an_image_that_lies_nowhere():
    image = write("bare.tif", three_spectra(), transform=None)
    labels = layer("labels.gpkg", [(1, rectangle(10, 40, 12, 42)), (2, rectangle(14, 40, 16, 42))])
    assert "is in degrees, but bare.tif has no georeference" in refusal(
        "TrainPNN", "-il", image, "-labels", labels, "-out", "model.json"
    )


def test_labels_are_read_from_a_zipped_shapefile_and_from_all_folders_of_a_kml():
    image, names = write("scene.tif", three_spectra()), ("field", "forest", "water")
    plain = write_labels("labels.geojson", areas(names))
    Path("inner").mkdir()
    gdal.VectorTranslate("inner/labels.shp", plain)
    shutil.make_archive("labels", "zip", base_dir="inner")
    gdal.VectorTranslate("degrees.geojson", plain, dstSRS="EPSG:4326", reproject=True)
    marks = dict.fromkeys(names, "")
    for feature in load("degrees.geojson")["features"]:
        name, shape = (
            feature["properties"]["class"],
            ogr.CreateGeometryFromJson(json.dumps(feature["geometry"])),
        )
        marks[name] += f"<Placemark><name>{name}</name>{shape.ExportToKML()}</Placemark>"
    folders = "".join(f"<Folder><name>{name}</name>{text}</Folder>" for name, text in marks.items())
    with zipfile.ZipFile("labels.kmz", "w") as archive:
        archive.writestr(
            "doc.kml", f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{folders}</Document></kml>'
        )
    for labels, field in (("labels.zip", "class"), ("labels.kmz", "Name")):
        assert labelled_pixels(image, labels, "-field", field)[0] == dict.fromkeys(names, 7500)


def test_names_that_differ_by_a_no_break_space_or_unicode_form_are_one_class():
    spellings = ["Pré salé", "Pre\u0301 sale\u0301", "Pré\u00a0salé\u00a0"]
    shapes = [(name, shape) for name, (_, shape) in zip([*spellings, *["Eau"] * 3], areas(), strict=False)]
    counts, _ = labelled_pixels(write("scene.tif", three_spectra()), write_labels("labels.geojson", shapes))
    assert list(counts.values()) == [7500, 7500]
