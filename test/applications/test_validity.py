"""Which pixels are valid: masks, palettes, untagged fill, and files that are cut short."""

import os

import numpy as np
import pytest
from osgeo import gdal
from scipy import ndimage
from support import (
    STRIPES,
    areas,
    box,
    load,
    pixels,
    read,
    refusal,
    run,
    three_spectra,
    three_textures,
    write,
    write_labels,
)

QUICK = ("-features", "pixel", "-sigma", 0.3, "-patterns", 50)
ROWS, COLS = np.mgrid[:300, :300]
COLLAR = (ROWS + 4 * COLS < 90) | (4 * ROWS + COLS > 1400)


def mapped(image, labels, *options):
    run("TrainPNN", "-il", image, "-labels", labels, *QUICK, *options, "-out", "model.json")
    run("ClassifyPNN", "-in", image, "-model", "model.json", "-out", "map.tif")
    return read("map.tif")


def sea_and_cloud():
    """A colour picture, whose sea is often 0 in red."""
    means = np.array([[2, 14, 35], [120, 120, 130], [235, 235, 240]])[STRIPES - 1].transpose(2, 0, 1)
    return (means + np.random.default_rng(0).normal(0, 5, means.shape)).clip(0, 255).astype(np.uint8)


def test_a_float_that_gdal_masks_is_invalid_though_it_is_not_quite_the_tag():
    values = three_textures().astype(np.float32)
    values[:5], values[7, 7] = np.float32(-1.5) * (1 + np.finfo(np.float32).eps), -1.4999
    dataset = gdal.Open(write("scene.tif", values, nodata=-1.5))
    masked = dataset.GetRasterBand(1).GetMaskBand().ReadAsArray() == 0
    assert masked.sum() == 5 * 300
    np.testing.assert_array_equal(np.isnan(pixels("scene.tif")), masked)


def test_a_fourth_band_is_alpha_only_if_it_holds_a_mask(labels):
    bands = (three_spectra() // 16).astype(np.uint8)
    bands[3, :, 200:] //= 30  # water, which is 0 here and there
    assert gdal.Info(write("naip.tif", bands), format="json")["bands"][3]["colorInterpretation"] == "Alpha"
    np.testing.assert_array_equal(pixels("naip.tif"), bands)
    bands[3] = ndimage.uniform_filter(np.where(COLLAR, 0, 255.0), 9).round()  # a feathered edge
    np.testing.assert_array_equal(pixels(write("rgba.tif", bands)), np.where(bands[3] > 0, bands[:3], np.nan))


def test_empty_bands_are_left_out_and_a_scene_that_lacks_a_needed_one_is_refused(labels):
    bands = three_spectra()
    bands[1] = 0
    np.testing.assert_array_equal(mapped(write("scene.tif", bands, nodata=0), labels), STRIPES)
    assert load("model.json")["features"] == ["pixel:b1", "pixel:b3", "pixel:b4"]
    bands[2] = 0
    other = write("other.tif", bands, nodata=0)
    assert "Band 3 of other.tif is empty" in refusal(
        "ClassifyPNN", "-in", other, "-model", "model.json", "-out", "o.tif"
    )


def test_a_palette_gives_its_colours_unless_it_names_classes():
    indices, palette = STRIPES.astype(np.uint8), gdal.ColorTable()
    colours = np.array([(0, 0, 0, 255), (9, 8, 7, 255), (200, 100, 50, 255), (1, 2, 3, 255)])
    for index, colour in enumerate(colours):
        palette.SetColorEntry(index, tuple(map(int, colour)))
    dataset = gdal.Open(write("picture.tif", indices, nodata=3), gdal.GA_Update)
    dataset.GetRasterBand(1).SetColorTable(palette)
    dataset.FlushCache()
    np.testing.assert_array_equal(
        pixels("picture.tif"), np.where(indices < 3, colours[indices].transpose(2, 0, 1)[:3], np.nan)
    )
    dataset.GetRasterBand(1).SetCategoryNames(["", "sea", "cloud"])
    del dataset
    np.testing.assert_array_equal(pixels("picture.tif"), np.where(indices < 3, indices, np.nan))


@pytest.mark.parametrize("through", ["scene.bil", "scene.vrt"])
def test_a_raw_file_that_is_cut_short_is_refused(through):
    gdal.Translate("scene.bil", write("scene.tif", three_spectra()), format="ENVI")
    gdal.Translate("scene.vrt", "scene.bil")
    os.truncate("scene.bil", os.path.getsize("scene.bil") - 2)
    assert "scene.bil is cut short" in refusal("TextureFeatures", "-in", through, "-out", "out.tif")


def test_a_compressed_file_of_one_strip_is_read():
    values = np.tile(three_textures(), (7, 7))
    np.testing.assert_array_equal(
        pixels(write("strip.tif", values, options=["COMPRESS=LZW", "BLOCKYSIZE=2100"])), values
    )


@pytest.mark.parametrize(
    ("kind", "fill", "bands"),
    [
        (np.uint16, 0, 4),
        (np.uint16, 0, 1),
        (np.uint16, 65535, 4),
        (np.int16, -9999, 1),
        (np.int16, -32768, 4),
        (np.float32, 0, 1),
        (np.float32, -999, 4),
        (np.float32, 9.969209968386869e36, 1),
    ],
)
def test_an_untagged_collar_is_as_a_tagged_one_in_any_tiling(kind, fill, bands):
    values = three_spectra()[:bands].astype(kind)
    values[:, COLLAR] = fill
    texture = ("TextureFeatures", "-features", "glcm.entropy", "-radius", 3, "-in")
    run(*texture, write("tagged.tif", values, nodata=fill), "-out", "expected.tif")
    np.testing.assert_array_equal(np.isnan(read("expected.tif")), COLLAR)
    assert "Untagged fill" in run(*texture, write("bare.tif", values), "-out", "whole.tif")
    np.testing.assert_array_equal(read("whole.tif"), read("expected.tif"))
    run(*texture, "bare.tif", "-out", "part.tif?&box=15:9:20:25")
    np.testing.assert_array_equal(read("part.tif"), read("expected.tif")[9:34, 15:35])
    assert not np.isnan(pixels("bare.tif", "-keepfill", 1)).any()


def test_true_zeros_and_true_depths_are_data():
    random = np.random.default_rng(0)
    rain = (ndimage.gaussian_filter(random.normal(0, 1, (300, 300)), 4) * 900 - 40).clip(0).astype(np.uint16)
    depths = random.integers(-3000, 0, (300, 300)).astype(np.int16)
    mask = (STRIPES == 2).astype(np.uint8) * 200
    assert ((rain == 0).mean() > 0.5, (depths == -999).any()) == (True, True)
    for values in (rain, depths, mask):
        np.testing.assert_array_equal(pixels(write("scene.tif", values)), values)


@pytest.mark.parametrize(
    ("name", "options"), [("scene.tif", ()), ("scene.jpg", ()), ("scene.tif", ("-nodata", 0))]
)
def test_a_black_gap_gets_no_class_and_dark_sea_no_pinholes(labels, name, options):
    picture, gap = sea_and_cloud(), abs(COLS - 85 - ROWS // 20) < 12
    picture[:, gap] = 0
    write("scene.tif", picture)
    gdal.Translate("scene.jpg", "scene.tif")
    classes = mapped(name, labels, *options)
    assert (picture[0] == 0)[~gap].mean() > 0.1
    assert not classes[ndimage.binary_erosion(gap, iterations=3) if name.endswith("jpg") else gap].any()
    assert classes[~ndimage.binary_dilation(gap, iterations=6)].all()


def test_fill_is_data_for_a_model_that_has_a_class_for_it():
    bands = three_spectra()
    bands[:, :, :15] = 0
    image = write("scene.tif", bands)
    overhanging = write_labels("a.geojson", [*areas(), (1, box(10, 70, 60, 100))])
    assert not mapped(image, overhanging)[:, :15].any()
    named = write_labels("b.geojson", [*areas(), (9, box(2, 20, 12, 90))])
    assert (mapped(image, named)[:, :15] == 9).all()


def test_the_real_swath_gaps_are_left_out_and_nothing_far_from_them(data):
    for image in sorted((data / "cloud_patterns/images").glob("*.jpg"))[::13]:
        gap = ndimage.binary_opening(read(image).max(0) <= 3, np.ones((5, 5)))
        run("TextureFeatures", "-in", image, "-features", "pixel", "-out", "out.tif")
        invalid = np.isnan(read("out.tif"))
        assert invalid[gap].mean() > 0.999, image
        assert invalid[~ndimage.maximum_filter(gap, 41)].mean() < 0.001, image
