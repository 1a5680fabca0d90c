"""-below and -above, beside SciPy's labelling."""

import numpy as np
import pytest
from osgeo import ogr
from scipy import ndimage
from support import name_bands, refusal, run, write


def measures(application, image, *words):
    run(application, "-in", image, "-out", "out.gpkg", *words)
    dataset = ogr.Open("out.gpkg")
    return sorted((each["count"], each["extreme"], each["mean"]) for each in dataset.GetLayer(0))


@pytest.mark.parametrize("application", ["ConvexHulls", "OutlineRegions"])
@pytest.mark.parametrize(("above", "below"), [(None, 220), (230, None), (215, 220)])
def test_regions_have_their_mean_and_extreme_in_physical_values(application, above, below):
    # It is two strips high, and many of its pixels equal the thresholds.
    stored = (
        np.int16(ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(900, 700)), 6) * 200) * 100
        + 7500
    )
    stored[100:110] = -1
    image = write(
        "kelvin.tif", np.stack([0 * stored, stored]), nodata=-1, scale=(np.float32(0.01).item(), 150)
    )
    values = stored / 100 + 150
    labels, count = ndimage.label(
        (stored >= 0) & (values > (above or 0)) & (values < (below or 999)), np.ones((3, 3))
    )
    each = range(1, count + 1)
    extreme = (ndimage.minimum if below else ndimage.maximum)(values, labels, each)
    rows = zip(np.bincount(labels.ravel())[1:], extreme, ndimage.mean(values, labels, each), strict=True)
    words = [*(["-above", above] if above else []), *(["-below", below] if below else [])]
    found = measures(application, image, "-band", 2, "-minsize", 5, *words)
    np.testing.assert_allclose(found, sorted(row for row in rows if row[0] >= 5), 1e-6)


def test_a_band_is_found_by_name_and_leaving_it_out_is_warned_of():
    image = name_bands(write("two.tif", np.float32([[[1, 0.1]], [[0.1, 5]]])), ["C02", "C13"])
    assert measures("ConvexHulls", image, "-above", 0.1, "-band", "c13") == [(1, 5, 5)]
    assert "first of the 2 bands" in run("ConvexHulls", "-in", image, "-above", 0, "-out", "out.gpkg")
    assert "but 'C02', 'C13'" in refusal(
        "ConvexHulls", "-in", image, "-above", 0, "-band", "C7", "-out", "o.gpkg"
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-above", 5, "-below", 5], "No value is above 5 and below 5"),
        (["-band", 1], "-band goes with"),
        (["-above", 5, "-band", 2], "has only 1"),
        (["-above", 5, "-classes", 1], "-classes is for a class raster"),
        (["-above", 5, "-map", "m.tif"], "-map is for a class raster"),
    ],
)
def test_options_that_contradict_are_refused(scene, words, cause):
    assert cause in refusal("OutlineRegions", "-in", scene, "-out", "out.gpkg", *words)
