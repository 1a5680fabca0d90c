import os
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from skimage.feature import graycomatrix, graycoprops
from support import TRANSFORM, info, needs_otb, read, refusal, run, three_textures, write

BYTES = ("-range.min", 0, "-range.max", 256)


def features(image, *options, out="out.tif", **variables):
    run("TextureFeatures", "-in", image, "-out", out, *options, **variables)
    return read(out.split("?")[0])


def same(a, b):
    return a.shape == b.shape and a.tobytes() == b.tobytes()


def test_glcm_statistics_match_scikit_image(scene):
    theirs = {
        "energy": "ASM",
        "contrast": "contrast",
        "dissimilarity": "dissimilarity",
        "homogeneity": "homogeneity",
        "correlation": "correlation",
    }
    got = features(scene, "-features", *(f"glcm.{name}" for name in theirs), "-radius", 6, *BYTES)
    levels = read(scene) // 8
    for row, col in np.random.default_rng(0).integers(0, 300, (40, 2)).tolist() + [[0, 0], [299, 299]]:
        window = levels[max(row - 6, 0) : row + 7, max(col - 6, 0) : col + 7]
        matrix = graycomatrix(window, [1], np.pi * np.arange(4) / 4, 32, symmetric=True, normed=True)
        expected = [graycoprops(matrix, name).mean() for name in theirs.values()]
        assert got[:, row, col] == pytest.approx(expected, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("radius", "offset", "levels"), [((10, 10), "d1", 32), ((3, 7), "-2,1", 256), ((255, 255), "d9", 5)]
)
def test_every_statistic_matches_the_oracle_on_a_real_scene(data, oracle, radius, offset, levels):
    gdal.Translate("crop.tif", str(data / "goes16/band3.tif"), srcWin=[400, 300, 90, 70])
    band = (dataset := gdal.Open("crop.tif")).GetRasterBand(1)
    got = features(
        "crop.tif",
        "-features",
        "all",
        "-radius",
        "{}x{}".format(*radius),
        "-offsets",
        offset,
        "-levels",
        levels,
    )
    described = info("out.tif")
    low, high = map(float, described["metadata"][""]["NEPHOS_RANGE_B1"].split())
    stored = dataset.ReadAsArray()
    physical = np.where(
        stored == band.GetNoDataValue(), np.nan, stored * (band.GetScale() or 1.0) + (band.GetOffset() or 0.0)
    )
    grey = oracle.quantise(physical, low, high, levels)
    assert grey.max() == levels - 1
    for row, col in [(0, 0), (69, 89), (35, 44), (5, 80)]:
        expected = oracle.window_features(grey, col, row, radius, offset)
        wanted = [expected.get(each["description"].split(":")[0], np.nan) for each in described["bands"]]
        assert got[:, row, col] == pytest.approx(wanted, rel=1e-5, abs=1e-5, nan_ok=True)


def test_bands_are_named_in_the_order_asked_for_and_the_recipe_is_recorded():
    image = write("two.tif", np.stack([three_textures(), three_textures(1)]))
    features(
        image,
        "-features",
        "pixel:b2",
        "stats.mean",
        "gldv.entropy:r3x2",
        "-offsets",
        "-1,1",
        "d2",
        "-levels",
        9,
        *BYTES,
    )
    described = info("out.tif")
    names = ["pixel:b2", "stats.mean:b1:r10", "gldv.entropy:b1:r3x2:-1,1", "gldv.entropy:b1:r3x2:d2"]
    assert [band["description"] for band in described["bands"]] == names
    assert {band["noDataValue"] for band in described["bands"]} == {"NaN"}
    assert described["metadata"][""].items() >= {"NEPHOS_LEVELS": "9", "NEPHOS_RANGE_B1": "0 256"}.items()
    assert tuple(described["geoTransform"]) == TRANSFORM
    assert 'ID["EPSG",32631]' in described["coordinateSystem"]["wkt"]


def test_threads_memory_and_file_layout_change_no_bit():
    values = np.tile(three_textures(rows=700), 3)
    plain = features(write("strips.tif", values))
    tiled = write(
        "tiles.tif", values, options=["TILED=YES", "COMPRESS=DEFLATE", "BLOCKXSIZE=48", "BLOCKYSIZE=80"]
    )
    assert same(features(tiled, "-ram", 1, OMP_NUM_THREADS="1"), plain)
    assert same(
        features(
            tiled,
            OMP_NUM_THREADS="5",
            out="out.tif?&gdal:co:TILED=NO&gdal:co:INTERLEAVE=PIXEL&gdal:co:COMPRESS=LZW",
        ),
        plain,
    )
    assert info("out.tif")["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "LZW"


@pytest.mark.parametrize("dtype", [np.int16, np.uint16, np.int32, np.uint32, np.float32, np.float64])
def test_any_pixel_type_gives_the_same_texture_in_physical_values(scene, dtype):
    stored = write("typed.tif", read(scene).astype(dtype) * 4 + 100, scale=(0.25, -25))
    options = ("-features", "glcm.entropy", "stats.mean", "pixel")
    assert same(features(stored, *options), features(scene, *options))


def test_signed_bytes_are_signed():
    values = np.array([[-5, 100]], np.int8)
    if hasattr(gdal, "GDT_Int8"):  # from GDAL 3.7 on
        write("signed.tif", values)
    else:
        write("signed.tif", values.view(np.uint8), options=["PIXELTYPE=SIGNEDBYTE"])
    assert features("signed.tif", "-features", "pixel").tolist() == [[-5, 100]]


def test_every_way_to_mark_a_gap_gives_the_same_result():
    values = three_textures()
    gap = np.random.default_rng(0).random(values.shape) < 0.1
    holed, valid = np.where(gap, 0, values), (~gap * 255).astype(np.uint8)
    expected = features(write("tag.tif", holed, nodata=0), "-radius", 2)
    assert (np.isnan(expected) == gap).all()
    assert same(features(write("plain.tif", holed), "-radius", 2, "-nodata", 0), expected)
    assert same(
        features(write("nan.tif", np.where(gap, np.nan, values).astype(np.float32)), "-radius", 2), expected
    )
    assert same(
        features(write("whole.tif", values), "-radius", 2, "-mask", write("mask.tif", valid)), expected
    )
    assert same(
        features(write("alpha.tif", np.stack([values, valid]), options=["ALPHA=YES"]), "-radius", 2), expected
    )


def test_the_default_range_ignores_rare_outliers():
    values = np.random.default_rng(0).uniform(0, 0.3, (200, 200)).astype(np.float32)
    values[0, :5] = 1e6
    features(write("reflectance.tif", values))
    assert [
        float(end) for end in info("out.tif")["metadata"][""]["NEPHOS_RANGE_B1"].split()
    ] == pytest.approx([0, 0.3], abs=0.002)


@pytest.mark.parametrize("step", [2, 7, 50])
def test_a_step_samples_the_full_result_and_centres_each_pixel(step):
    rotated = (1000, 3, 1, 2000, 2, -4)
    image = write("rotated.tif", three_textures(), transform=rotated)
    first = (step - 1) // 2
    assert same(features(image)[:, first::step, first::step], features(image, "-step", step))
    centre = gdal.ApplyGeoTransform(info("out.tif")["geoTransform"], 1.5, 2.5)
    assert centre == pytest.approx(
        gdal.ApplyGeoTransform(rotated, first + step + 0.5, first + 2 * step + 0.5)
    )


def test_control_points_follow_a_box(scene):
    points = [gdal.GCP(10, 50, 0, 0, 0), gdal.GCP(11, 50, 0, 300, 0), gdal.GCP(10, 49, 0, 0, 300)]
    gdal.Translate("swath.tif", scene, GCPs=points, outputSRS="EPSG:4326")
    assert same(features("swath.tif")[:, 20:70, 10:40], features("swath.tif", out="out.tif?&box=10:20:30:50"))
    assert [(each["pixel"], each["line"], each["x"]) for each in info("out.tif")["gcps"]["gcpList"]][1] == (
        290,
        -20,
        11,
    )


def test_extended_names_choose_bands_and_the_no_data_value(scene):
    write(
        "three.tif",
        np.stack([three_textures(1), np.where(np.eye(300), 0, read(scene)), three_textures(2)]),
        nodata=0,
    )
    got = features("three.tif?&bands=2", "-features", "pixel", out="out.tif?&nodata=-9")
    assert (got == np.where(np.eye(300), -9, read(scene).astype(int))).all()
    assert info("out.tif")["bands"][0]["noDataValue"] == -9


@needs_otb
def test_saved_parameters(scene):
    expected = features(scene, "-radius", 3, "-range.min", 0.1234567891, "-outxml", "saved.xml")
    Path("out.tif").unlink()
    run("TextureFeatures", "-inxml", "saved.xml")
    assert same(read("out.tif"), expected)
    run("TextureFeatures", "-inxml", "saved.xml", "-out", "other.img")
    assert same(read("other.img"), expected)


def test_the_extension_chooses_the_format(scene):
    run("TextureFeatures", "-in", scene, "-out", "other.img")
    assert info("other.img")["driverShortName"] == "HFA"
    assert same(read("other.img"), features(scene))


def test_progress_comes_through_a_pipe_unless_switched_off():
    words = ("-in", write("tall.tif", three_textures(rows=1000)), "-out", "out.tif", "-ram", 1)
    assert run("TextureFeatures", *words).count("% [") > 3
    assert "%" not in run("TextureFeatures", *words, "-progress", 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("-levels", "2.7"), "-levels needs a whole number, not '2.7'"),
        (("-levels", 257), "between 2 and 256"),
        (("-radius", "abc"), "'abc'"),
        (("-range.min", "0,5"), "'0,5'"),
        (("-range.max", "nan"), "range"),
        (("-range.min", 5, "-range.max", 5), "minimum must be below"),
        (("-step", 0), "between 1 and 256"),
        (("-ram", "lots"), "'lots'"),
        (("-bands", 2), "scene.tif has only 1"),
        (("-features", "glcm.energi"), "Unknown feature"),
        (("-mask", "small.tif"), "small.tif is 3x2 pixels"),
        (("-mask", "shifted.tif"), "does not lie on the pixels"),
        (("-in", "missing.tif"), "missing.tif: No such file"),
        (("-in", "cut.tif"), "Cannot read cut.tif"),
        (("-in", "scene.tif?&resol=1"), "'resol'"),
        (("-in", "scene.tif", "small.tif"), "takes one value"),
        (("-out", "./scene.tif"), "would overwrite an input"),
        (("-out", "nowhere/out.tif"), "No such file"),
        (("-out", "out.tif", "uint8"), "float or double"),
        (("-out", "out.png"), "no Float32 pixels"),
        (("-out", "out.tif?&streaming:type=none"), "not supported"),
        (("-out", "out.tif?&gdal:co:COMPRESS=ZIP"), "COMPRESS"),
        (("-out", "out.tif?&box=900:0:5:5"), "lies outside"),
    ],
)
def test_bad_input_gives_one_line_and_touches_nothing(scene, options, cause):
    write("small.tif", np.ones((2, 3), np.uint8))
    write("shifted.tif", read(scene), transform=(0, 30, 0, 0, 0, -30))
    Path("cut.tif").write_bytes(Path(scene).read_bytes()[:40_000])
    Path("out.tif").write_text("an earlier result")
    defaults = [
        word
        for key, value in (("-in", scene), ("-out", "out.tif"))
        if key not in options
        for word in (key, value)
    ]
    assert cause in refusal("TextureFeatures", *defaults, *options)


def test_an_outputs_sidecar_may_not_replace_an_inputs(scene):
    gdal.Translate("scene.dat", scene, format="ENVI")
    assert "scene.hdr would overwrite an input" in refusal(
        "TextureFeatures", "-in", "scene.dat", "-out", "scene.bil"
    )


def test_a_container_takes_the_index_of_a_subdataset(scene):
    gdal.Translate(
        "two.nc", write("two.tif", np.stack([three_textures(1), read(scene)])), creationOptions=["FORMAT=NC4"]
    )
    assert "has no subdataset 2" in refusal("TextureFeatures", "-in", "two.nc?&sdataidx=2", "-out", "out.tif")
    assert (features("two.nc?&sdataidx=1", "-features", "pixel") == read(scene)).all()


def test_stale_sidecars_go_with_the_old_output(scene):
    for suffix in (".aux.xml", ".ovr"):
        Path(f"out.tif{suffix}").write_text("<PAMDataset/>")
    features(scene)
    assert sorted(os.listdir()) == ["out.tif", scene]
