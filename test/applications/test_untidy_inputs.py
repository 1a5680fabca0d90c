"""Images and tables as users bring them."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, osr
from support import (
    TRANSFORM,
    areas,
    ground,
    load,
    read,
    refusal,
    run,
    stored,
    three_textures,
    write,
    write_labels,
)

RECIPE = ("-features", "stats.stddev:r2", "glcm.entropy:r2", "-sigma", 0.3, "-patterns", 50)


def train(image, labels, *options):
    run("TrainPNN", "-il", image, "-labels", labels, "-out", "model.json", *RECIPE, *options)
    return load("model.json")


def classifying(image):
    return ("ClassifyPNN", "-in", image, "-model", "model.json", "-out", "map.tif")


def features(image, *options):
    run("TextureFeatures", "-in", image, "-out", "out.tif", "-features", "stats.mean:r2", *options)
    return read("out.tif")


@pytest.mark.parametrize(
    ("driver", "name"), [("VRT", "a.vrt"), ("COG", "a.tif"), ("netCDF", "a.nc"), ("HDF4Image", "a.hdf")]
)
def test_every_format_gives_the_same_features(scene, driver, name):
    # In this process, netCDF4 may have changed the default format under GDAL.
    subprocess.run(["gdal_translate", "-q", "-of", driver, scene, name], check=True)
    np.testing.assert_array_equal(features(name), features(scene))


def test_labels_follow_a_rotated_image_and_one_that_lies_nowhere(scene, labels):
    expected = train(scene, labels)["classes"]
    layer = load(labels)
    for transform in ((5e5, 24, 18, 4e6, 18, -24), None):
        moved = json.loads(json.dumps(layer))
        for feature in moved["features"]:
            for vertex in feature["geometry"]["coordinates"][0]:
                pixel = gdal.ApplyGeoTransform(gdal.InvGeoTransform(TRANSFORM), *vertex)
                vertex[:] = gdal.ApplyGeoTransform(transform or (0, 1, 0, 0, 0, 1), *pixel)
        Path("moved.geojson").write_text(json.dumps(moved))
        assert (
            train(write("moved.tif", read(scene), transform=transform), "moved.geojson")["classes"]
            == expected
        )
        run(*classifying("moved.tif"))
        assert gdal.Open("map.tif").GetGeoTransform(can_return_null=True) == transform


@pytest.mark.parametrize("west", [-180, 0, 100])
def test_labels_in_degrees_find_their_pixels_whatever_the_images_longitudes(west):
    longitudes = np.tile(np.arange(west, west + 360, dtype=np.float32) % 360, (9, 1))
    image = write("world.tif", longitudes, transform=(west, 1, 0, 5, 0, -1), epsg=4326)
    Path("points.csv").write_text("lon,lat,class\n-170.5,0.5,1\n150.5,0.5,2\n")
    Path("points.prj").write_text(osr.SRS_WKT_WGS84_LAT_LONG)
    run(
        "TrainPNN", "-il", image, "-labels", "points.csv", "-features", "pixel", "-sigma", 1, "-out", "m.json"
    )
    assert [each["patterns"] for each in load("m.json")["classes"]] == [[[189]], [[150]]]


def test_a_real_hdf_container_and_its_scaled_subdataset(data):
    tile = next((data / "modis_hdf4").glob("*.hdf"))
    name = next(name for name, _ in gdal.Open(str(tile)).GetSubDatasets() if name.endswith("sur_refl_b01_1"))
    assert name in refusal("TextureFeatures", "-in", tile, "-out", "out.tif")
    run("TextureFeatures", "-in", name, "-features", "pixel", "-out", "out.tif")
    counts, values, scale = read(name), read("out.tif"), 1e-4  # MOD09 divides by its scale_factor
    np.testing.assert_array_equal(np.isnan(values), counts == -28672)
    np.testing.assert_allclose(values[counts != -28672], counts[counts != -28672] * scale, rtol=1e-6)


@pytest.mark.parametrize("name", ["goes16/band3.tif", "modis_250m/overcast_arctic.tif"])
def test_16_bits_or_low_contrast_still_give_texture(data, name):
    run("TextureFeatures", "-in", data / name, "-features", "stats.entropy", "-step", 8, "-out", "out.tif")
    assert np.nanmedian(read("out.tif")) > 1


SCALES = {
    "bytes": lambda values: values,
    "reflectance": lambda values: np.float32(values / 255),
    "percent": lambda values: np.float32(values / 2.55),
    "counts": lambda values: np.uint16(values) * 40,
    "kelvin": lambda values: np.float32(values / 5 + 250),
    "celsius": lambda values: np.float32(values / 5 - 23),
}


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ("bytes", "reflectance"),
        ("reflectance", "bytes"),
        ("counts", "bytes"),
        ("reflectance", "percent"),
        ("kelvin", "celsius"),
    ],
)
def test_a_model_refuses_values_on_another_scale(labels, trained, given):
    train(write("trained.tif", SCALES[trained](three_textures())), labels)
    image = write("given.tif", SCALES[given](three_textures(1)))
    assert "but given.tif has values from" in refusal(*classifying(image))
    assert "has values from" in refusal(
        "TextureFeatures", "-in", image, "-model", "model.json", "-out", "out.tif"
    )
    run(*classifying(image), "-force", 1)


def test_a_model_takes_a_darker_scene_a_blank_one_and_its_own_values_in_another_type(labels):
    train(write("trained.tif", SCALES["reflectance"](three_textures())), labels)
    dark = SCALES["reflectance"](three_textures(1)) * 0.7
    run(*classifying(write("dark.tif", dark)))
    run(*classifying(write("flat.tif", 0 * dark)))
    assert not read("map.tif").any()
    run(*classifying(write("scaled.tif", SCALES["counts"](three_textures(1)), scale=(1e-4, 0))))


def test_a_model_refuses_another_resolution_in_any_crs(scene, labels):
    train(scene, labels)
    coarse = write("coarse.tif", read(scene), transform=(5e5, 60, 0, 4e6, 0, -60))
    assert "pixels of 30 m, but coarse.tif has pixels of 60 m" in refusal(*classifying(coarse))
    run(*classifying(write("alike.tif", read(scene), transform=(3, 3e-4, 0, 70, 0, -3e-4), epsg=4326)))
    fine = write("fine.tif", read(scene), transform=(3, 1e-4, 0, 70, 0, -1e-4), epsg=4326)
    assert "has pixels of 11" in refusal(*classifying(fine))


def test_a_model_without_recorded_scales_is_checked_by_its_ranges(scene, labels):
    model = train(scene, labels)
    del model["band_scales"], model["pixel_size"]
    Path("model.json").write_text(json.dumps(model))
    run(*classifying(scene))
    assert "has values from" in refusal(*classifying(write("given.tif", SCALES["reflectance"](read(scene)))))


POINTS = [
    (*ground(50.51 + 100 * (i % 3), 20.5 + 29 * i), ["Ci", 'Сугроб; "1"', "St"][i % 3]) for i in range(9)
]


def save(name, header, rows, *, separator=",", number=str, title=(), encoding="utf-8", gaps=False):
    with open(name, "w", encoding=encoding, newline="") as file:
        table = csv.writer(file, delimiter=separator)
        table.writerows([*title, header])
        for row in rows:
            table.writerow([number(cell) if isinstance(cell, float) else cell for cell in row])
            table.writerows([[], [""] * len(header)] if gaps else [])
    return name


def swapped(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "semicolons and decimal commas": {"separator": ";", "number": lambda value: str(value).replace(".", ",")},
    "quoted decimal commas": {"number": lambda value: str(value).replace(".", ",")},
    "thousands": {"number": "{:,}".format},
    "thousands in German": {"separator": ";", "number": swapped},
    "tabs": {"separator": "\t"},
    "a byte-order mark and empty rows": {"encoding": "utf-8-sig", "gaps": True},
    "a title": {
        "separator": ";",
        "title": [["Survey of 2020, second visit", "", ""], []],
        "encoding": "utf-8-sig",
    },
}


@pytest.mark.parametrize("style", SAVED)
def test_points_and_legends_are_read_however_a_spreadsheet_saves_them(scene, style):
    def outcome(header, legend_header, **options):
        save("points.csv", header, POINTS, **options)
        save("legend.csv", legend_header, [("Ci", "Cirrus, thin", "#102030")], **options)
        log = run("ConvexHulls", "-vec", "points.csv", "-field", "class", "-out", "hulls.gpkg")
        return train(scene, "points.csv", "-legend", "legend.csv"), stored("hulls.gpkg"), "WARNING" in log

    clean = outcome(["x", "y", "class"], ["class", "name", "colour"])
    assert [each["name"] for each in clean[0]["classes"]] == ["Cirrus, thin", "St", 'Сугроб; "1"']
    assert outcome(["X", " Y", "CLASS "], ["Class", "Name", "COLOUR"], **SAVED[style]) == clean


def test_class_names_typed_carelessly_are_the_same_classes(scene):
    clean = train(scene, save("clean.csv", ["x", "y", "class"], POINTS))
    careless = [(x, y, [name.upper(), f" {name} ", name][i // 3]) for i, (x, y, name) in enumerate(POINTS)]
    assert train(scene, save("typed.csv", ["x", "y", "class"], careless)) == clean
    run(
        "ConvexHulls",
        "-vec",
        save("typed.csv", ["x", "y", "class"], careless[3:]),
        "-field",
        "class",
        "-out",
        "hulls.gpkg",
    )
    assert len(stored("hulls.gpkg")) == 3


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b'x,y,class\n"1,234",5,a\n', "may be decimal or group thousands"),
        (b"x;y;class\n1,5;2;a\n1.5;2;a\n", "both decimal points and decimal commas, as in '1.5' in row 3"),
        (b"x,y,class\n1,5,2,5,a\n", "Row 2 of points.csv has 5 cells"),
        (b"x,y,class\n1,2,n\xe9v\xe9\n", "save the file as UTF-8"),
        ("x,y,class\n1,2,a\n".encode("utf-16"), "UTF-8"),
        (b"a,b,class\n1,2,a\n", "needs columns x and y"),
    ],
)
def test_a_table_that_is_ambiguous_is_refused_with_the_cause(scene, contents, cause):
    Path("points.csv").write_bytes(contents)
    assert cause in refusal("TrainPNN", "-il", scene, "-labels", "points.csv", "-out", "model.json")


def test_an_untidy_table_is_still_an_input_and_keeps_its_crs():
    save("points.csv", ["lon", "lat"], [(1.5, 2.0), (3.0, 2.0), (2.0, 4.0)], separator=";")
    Path("points.prj").write_text(osr.SRS_WKT_WGS84_LAT_LONG)
    assert "would overwrite an input" in refusal("ConvexHulls", "-vec", "points.csv", "-out", "points.csv")
    run("ConvexHulls", "-vec", "points.csv", "-out", "hulls.gpkg")
    assert stored("hulls.gpkg")[0]["hull_area"] > 1e10


@pytest.mark.parametrize(
    ("header", "prj"),
    [
        ("Lon,Lat", None),
        ("x,y", "\n" + osr.SpatialReference(osr.SRS_WKT_WGS84_LAT_LONG).ExportToPrettyWkt()),
        ("x,y", "\ufeffEPSG:4326\r\n"),
    ],
)
def test_a_table_in_degrees_is_measured_in_metres(header, prj):
    Path("t.csv").write_text(f"{header}\n0,0\n1,0\n1,1\n0,1\n")
    if prj:
        Path("t.prj").write_text(prj)
    assert "WARNING" not in run("ConvexHulls", "-vec", "t.csv", "-out", "out.gpkg")
    assert stored("out.gpkg")[0]["hull_area"] == pytest.approx(12308.46e6, rel=1e-5)


@pytest.mark.parametrize("start", ["x,y\n0,0", "lon,lat\n500000,4000000\n500030,4000000"])
def test_a_table_of_unknown_crs_says_so(start):
    Path("t.csv").write_text(f"{start}\n1,0\n1,1\n")
    assert "in its own units" in run("ConvexHulls", "-vec", "t.csv", "-out", "out.gpkg")
    Path("t.prj").write_text("degrees")
    assert "t.prj holds no CRS" in refusal("ConvexHulls", "-vec", "t.csv", "-out", "out.gpkg")


def test_hulls_of_an_image_without_a_crs_say_so(scene, labels):
    run("TrainPNN", "-il", scene, "-labels", labels, "-out", "model.json", *RECIPE)
    classify = ("ClassifyPNN", "-model", "model.json", "-out", "map.tif", "-hulls", "out.gpkg", "-in")
    assert "in its own units" not in run(*classify, scene)
    assert "in its own units" in run(*classify, write("bare.tif", three_textures(), transform=None))
    assert "in its own units" in run("ConvexHulls", "-in", "map.tif", "-out", "out.gpkg")


def test_training_names_a_mistyped_code(scene):
    labels = write_labels("l.geojson", areas(("1", "2", "1O")))
    log = run("TrainPNN", "-il", scene, "-labels", labels, "-out", "model.json", *RECIPE)
    assert "Class '1O' is no number" in log


def test_training_notices_images_on_two_scales(labels):
    images = [write(f"{scale}.tif", three_textures() * np.float32(scale)) for scale in (1, 100)]
    words = ("-labels", labels, "-features", "pixel", "-sigma", 0.3, "-out", "model.json")
    assert "on one scale?" in run("TrainPNN", "-il", *images, *words)
    assert "on one scale?" not in run("TrainPNN", "-il", images[0], images[0], *words)


def test_a_locale_with_decimal_commas_changes_nothing(scene):
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"]).returncode != 0:
        pytest.skip("The German locale cannot be built")
    words = ("TextureFeatures", "-in", scene, "-features", "stats.mean", "-range.min", 0.5, "-out")
    run(*words, "plain.tif")
    run(*words, "german.tif", LOCPATH=os.getcwd(), LC_ALL="de_DE.UTF-8")
    assert Path("german.tif").read_bytes() == Path("plain.tif").read_bytes()
