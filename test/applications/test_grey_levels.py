"""Even, logarithmic and equal-probability levels, run lengths in models, and netCDF's names."""

from pathlib import Path

import netCDF4
import numpy as np
import pytest
from support import STRIPES, info, load, read, refusal, run, three_textures, write


def radar(seed=0):
    """Speckle on a heavy-tailed background."""
    return np.float32(np.exp((three_textures(seed) - 128.0) / 10))


def levels(values, *words):
    """Each pixel's level, as the mean of a window of equal pixels, with the log and the metadata."""
    image = write("scene.tif", values.repeat(3, 0).repeat(3, 1))
    log = run(
        "TextureFeatures", "-in", image, "-features", "stats.mean:r1", "-step", 3, "-out", "l.tif", *words
    )
    return np.int64(read("l.tif")), log, info("l.tif")["metadata"][""]


def test_equal_probability_levels_are_equally_full_and_their_cuts_can_be_given_again():
    values = np.float32(np.random.default_rng(0).exponential(size=(100, 100)))
    found, _, items = levels(values, "-range.spacing", "quantile", "-levels", 8)
    assert np.bincount(found.ravel()) == pytest.approx([1250] * 8, abs=1)
    cuts = items["NEPHOS_CUTS_B1"].split()
    np.testing.assert_array_equal(found, np.searchsorted(np.float64(cuts), values, "right"))
    again = levels(2 * values, "-levels", 8, "-range.bands", ":".join(["1", "0", *cuts, "99"]))[0]
    np.testing.assert_array_equal(again, np.searchsorted(np.float64(cuts), 2 * values, "right"))


def test_a_common_value_takes_one_level_and_the_others_share_the_rest():
    values = np.float32(np.random.default_rng(0).normal(size=(100, 100)).clip(0.5))
    counts = np.bincount(levels(values, "-range.spacing", "quantile", "-levels", 5)[0].ravel())
    assert counts == pytest.approx([(values == 0.5).sum(), *[(values > 0.5).sum() / 4] * 4], abs=1)


def test_logarithmic_levels_are_even_in_decibels():
    words = ["-range.spacing", "logarithmic", "-levels", 4, "-range.max", 10_000]
    found = levels(np.float32([[-1, 0, 9.9, 10, 99, 100, 1000, 1e6]]), *words, "-range.min", 1)[0]
    assert found.tolist() == [[0, 0, 0, 1, 1, 2, 3, 3]]
    assert "values above 0" in refusal(
        "TextureFeatures", "-in", "scene.tif", *words, "-range.min", 0, "-out", "o.tif"
    )


@pytest.mark.parametrize(("shift", "spacing"), [(0, "logarithmic"), (-1, "quantile")])
def test_levels_that_would_collapse_are_spaced_otherwise_and_the_log_says_so(shift, spacing):
    values = np.float32(np.random.default_rng(0).lognormal(0, 2.5, (100, 100)) + shift)
    values[50, ::3] = 0
    found, log, items = levels(values)
    assert np.bincount(found.ravel()).max() < 0.1 * found.size
    assert spacing in log
    assert items["NEPHOS_SPACING_B1"] == spacing
    assert np.bincount(levels(values, "-range.spacing", "even")[0].ravel()).max() > 0.9 * found.size


@pytest.mark.parametrize(
    "values", [three_textures(), np.uint8(STRIPES > 2) * 9 + 1, np.maximum(three_textures(), 150)]
)
def test_an_ordinary_image_a_mask_and_a_mostly_flat_image_keep_even_levels(values):
    assert "in even steps" in levels(values)[1]


def test_a_model_of_run_lengths_keeps_its_uneven_levels_for_other_scenes(labels):
    words = [
        "-labels",
        labels,
        "-features",
        "glrl.sre:1,0",
        "glrl.lre:0,1",
        "stats.stddev",
        "-out",
        "model.json",
    ]
    assert "steps" in run("TrainPNN", "-il", write("radar.tif", radar()), *words)
    model = load("model.json")
    assert (model["version"], len(model["ranges"][0]["cuts"])) == (4, 31)
    run("ClassifyPNN", "-in", write("other.tif", radar(1)), "-model", "model.json", "-out", "map.tif")
    assert (read("map.tif") == STRIPES).mean() > 0.9
    assert (
        np.float64(info("map.tif")["metadata"][""]["NEPHOS_CUTS_B1"].split()).tolist()
        == model["ranges"][0]["cuts"]
    )


@pytest.mark.parametrize("options", ["", "?&gdal:co:FORMAT=NC4"])
def test_netcdf_variables_have_the_features_names(scene, options):
    words = ["-in", scene, "-features", "glcm.entropy:1,-1", "stats.mean", "stats.mean"]
    run("TextureFeatures", *words, "-out", "out.nc" + options)
    run("TextureFeatures", *words, "-out", "out.tif")
    with netCDF4.Dataset("out.nc") as file:
        names = [name for name, each in file.variables.items() if each.ndim == 2]
        assert names == ["glcm_entropy_b1_r10_1__1", "stats_mean_b1_r10", "stats_mean_b1_r10_3"]
        assert file[names[0]].long_name == "glcm.entropy:b1:r10:1,-1"
        np.testing.assert_array_equal(file[names[0]][::-1], read("out.tif")[0])
    assert not list(Path().glob("out.nc?*"))
