"""OutlineRegions, beside SciPy's labelling, GDAL's rasteriser and GEOS's validity."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from scipy import ndimage
from support import GROUND, TRANSFORM, blobs, info, name_classes, read, refusal, run, stored, write

UNIT = (0, 1, 0, 0, 0, -1)


def outline(values, *words, transform=TRANSFORM, nodata=0):
    write("map.tif", values, nodata=nodata, transform=transform)
    run("OutlineRegions", "-in", "map.tif", "-out", "out.gpkg", *words)
    return regions()


def regions(name="out.gpkg"):
    dataset = ogr.Open(name)
    return [{**each.items(), "shape": each.GetGeometryRef().Clone()} for each in dataset.GetLayer(0)]


def burnt(name="out.gpkg", like="map.tif"):
    target = gdal.Translate("", like, format="MEM", outputType=gdal.GDT_Int32, noData="none")
    target.GetRasterBand(1).Fill(0)
    gdal.Rasterize(target, name, attribute="class")
    return target.ReadAsArray()


def sizes(values, neighbours=8):
    """The size of each pixel's region, and of all regions."""
    structure = np.ones((3, 3)) if neighbours == 8 else None
    of_pixel, found = np.zeros(values.shape, int), []
    for code in set(np.unique(values)) - {0}:
        labels, _ = ndimage.label(values == code, structure)
        counts = np.bincount(labels.ravel())
        of_pixel += np.where(labels > 0, counts[labels], 0)
        found += [(code, count) for count in counts[1:]]
    return of_pixel, sorted(found)


def assert_coverage(found, area=None):
    """Valid polygons without an overlap, and with `area` without a gap."""
    assert all(each["shape"].IsValid() for each in found)
    parts = ogr.Geometry(ogr.wkbMultiPolygon)
    for each in found:
        for part in each["shape"]:
            assert part.GetArea() > 0
            parts.AddGeometry(part)
    assert parts.UnionCascaded().GetArea() == pytest.approx(parts.GetArea(), rel=1e-9)
    assert area is None or parts.GetArea() == pytest.approx(area, rel=1e-9)


def vertices(found):
    return sum(ring.GetPointCount() for each in found for part in each["shape"] for ring in part)


@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize(("classes", "smooth"), [(2, 0), (3, 0), (3, 1), (5, 3)])
def test_polygons_are_valid_and_burn_back_to_the_map(neighbours, classes, smooth):
    values = blobs((70, 90), classes + 1, smooth) - 1
    found = outline(values, "-neighbours", neighbours)
    assert sorted((each["class"], each["count"]) for each in found) == sizes(values, neighbours)[1]
    assert all(each["shape"].GetArea() == 900 * each["count"] for each in found)
    assert_coverage(found)
    np.testing.assert_array_equal(burnt(), values)


def wide(values):
    """So wide that a strip has eight rows, and most regions cross a seam."""
    return np.pad(values, ((0, 0), (0, 2**16 - values.shape[1])))


@pytest.mark.parametrize("smooth", [0, 2])
def test_regions_are_joined_across_strips_whatever_the_threads(smooth):
    values = blobs((60, 80), 2, smooth)
    found = outline(wide(values))
    assert sorted((each["class"], each["count"]) for each in found) == sizes(values)[1]
    assert_coverage(found, 900 * values.size)
    np.testing.assert_array_equal(burnt()[:, :80], values)
    run("OutlineRegions", "-in", "map.tif", "-out", "one.gpkg", "-ram", 1, OMP_NUM_THREADS="1")
    assert [each["shape"].ExportToWkb() for each in regions("one.gpkg")] == [
        each["shape"].ExportToWkb() for each in found
    ]


def test_a_hole_that_touches_the_shell_is_a_ring_of_its_own():
    (region,) = outline(np.uint8([[1, 1, 0], [1, 0, 1], [1, 1, 1]]), transform=UNIT)
    ((shell, hole),) = region["shape"]
    assert set(shell.GetPoints()) == {(0, 0), (0, -3), (3, -3), (3, -1), (2, -1), (2, 0)}
    assert set(hole.GetPoints()) == {(1, -1), (2, -1), (2, -2), (1, -2)}


def test_the_measures_are_those_of_convex_hulls_but_for_its_own_perimeter_and_centroid():
    write("map.tif", blobs((50, 50), 3, 2))
    name_classes("map.tif", {1: "Forest", 2: "=Water"})
    run("OutlineRegions", "-in", "map.tif", "-out", "out.gpkg")
    run("ConvexHulls", "-in", "map.tif", "-out", "hulls.gpkg")
    for region, hull in zip(regions(), stored("hulls.gpkg"), strict=True):
        for key in (
            "class",
            "name",
            "count",
            "area",
            "hull_area",
            "solidity",
            "length",
            "width",
            "orientation",
        ):
            assert region[key] == hull[key]
        assert region["perimeter"] == pytest.approx(region["shape"].Boundary().Length() * GROUND, rel=1e-5)
        assert (region["centroid_x"], region["centroid_y"]) == pytest.approx(
            region["shape"].Centroid().GetPoint_2D(), abs=1e-4
        )


def test_a_perimeter_in_degrees_is_in_metres():
    write("map.tif", np.ones((100, 100), np.uint8), transform=(10, 0.01, 0, 61, 0, -0.01), epsg=4326)
    run("OutlineRegions", "-in", "map.tif", "-out", "out.gpkg")
    # Two meridian arcs and the parallels at 60° and 61°, on WGS 84.
    assert regions()[0]["perimeter"] == pytest.approx(2 * 111_421 + 55_800 + 54_107, rel=1e-4)


@pytest.mark.parametrize("transform", [(5e5, 30, 0, 4e6, 0, 30), (5e5, 28.3, 9.7, 4e6, 9.7, -28.3)])
def test_a_mirrored_or_rotated_map_gives_counter_clockwise_shells_without_slivers(transform):
    values = blobs((40, 40), 4, 1)
    found = outline(values, transform=transform)
    assert_coverage(found, values.size * abs(transform[1] * transform[5] - transform[2] * transform[4]))
    for each in found:
        x, y = (np.array(each["shape"].GetGeometryRef(0).GetGeometryRef(0).GetPoints()) - (5e5, 4e6)).T
        assert x[:-1] @ y[1:] > x[1:] @ y[:-1]
    np.testing.assert_array_equal(burnt(), values)


@pytest.mark.parametrize("tolerance", [0, 1])
def test_a_swath_is_covered_without_a_gap(tolerance):
    write("plain.tif", blobs((600, 120), 3, 5), transform=None)
    points = [
        gdal.GCP(10 + x / 100 + (y / 600) ** 2, 50 - y / 100 + (x / 200) ** 2, 0, x, y)
        for x in range(0, 121, 30)
        for y in range(0, 601, 100)
    ]
    gdal.Translate("map.tif", "plain.tif", GCPs=points, outputSRS="EPSG:4326")
    run("OutlineRegions", "-in", "map.tif", "-out", "out.gpkg", "-simplify", tolerance)
    found = regions()
    assert_coverage(found)
    whole = found[0]["shape"]
    for each in found:
        whole = whole.Union(each["shape"])
    assert (whole.GetGeometryName(), whole.GetGeometryCount()) == ("POLYGON", 1)


@pytest.mark.parametrize("tolerance", [0.8, 1, 3, 100])
@pytest.mark.parametrize(("classes", "smooth"), [(2, 0), (4, 0), (2, 1), (4, 1.5), (3, 4)])
def test_simplified_neighbours_have_no_gap_and_no_overlap(tolerance, classes, smooth):
    values = blobs((300, 24), classes, smooth)
    exact = outline(wide(values)[:, :2100], transform=UNIT)  # a strip of 256 rows, and the rest
    found = outline(wide(values)[:, :2100], "-simplify", tolerance, transform=UNIT)
    assert vertices(found) < vertices(exact)
    assert_coverage(found)
    found = outline(values, "-simplify", tolerance, transform=UNIT)
    assert_coverage(found, values.size)
    for before, after in zip(outline(values, transform=UNIT), found, strict=True):
        border, corner = after["shape"].Boundary(), ogr.Geometry(ogr.wkbPoint)
        for x, y in (point for part in before["shape"] for ring in part for point in ring.GetPoints()):
            corner.SetPoint_2D(0, x, y)
            assert border.Distance(corner) <= tolerance + 1e-9


def test_simplifying_straightens_a_staircase():
    values = np.uint8(1 + (np.arange(90)[None] > 3 * np.arange(30)[:, None] + 2))
    assert vertices(outline(values, "-simplify", 1)) <= 12


@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize(("smooth", "least"), [(0, 5), (0, 300), (1, 20), (2, 100)])
def test_small_regions_merge_into_neighbours_and_large_ones_stay(neighbours, smooth, least):
    values = blobs((70, 60), 4, smooth)
    found = outline(wide(values), "-minsize", least, "-map", "sieved.tif", "-neighbours", neighbours)
    sieved = read("sieved.tif")
    np.testing.assert_array_equal(burnt(), sieved)
    assert not sieved[:, 60:].any()
    assert sieved[:, :60].all()
    assert min(each["count"] for each in found) >= least
    large = sizes(values, neighbours)[0] >= least
    np.testing.assert_array_equal(sieved[:, :60][large], values[large])


def test_a_small_region_goes_to_its_longest_border_and_an_island_in_no_data_stays():
    values = np.uint8(
        [
            [1, 1, 1, 1, 1, 1, 0, 0],
            [1, 1, 1, 3, 2, 2, 0, 4],
            [1, 1, 2, 3, 2, 2, 0, 0],
            [1, 1, 2, 2, 2, 2, 0, 0],
        ]
    )
    outline(values, "-minsize", 3)
    np.testing.assert_array_equal(burnt(), np.where(values == 3, 2, values))
    assert {path.name for path in Path().iterdir()} == {"map.tif", "out.gpkg"}


def test_the_sieved_map_keeps_legend_and_time_and_takes_any_codes():
    write("map_20200131.tif", blobs((30, 30), 2, 1) - 1)
    name_classes("map_20200131.tif", {0: "Sea", 1: "Land"}, {0: (0, 0, 200), 1: (0, 150, 0)})
    run("OutlineRegions", "-in", "map_20200131.tif", "-out", "out.gpkg", "-minsize", 9, "-map", "sieved.tif")
    (band,) = info("sieved.tif")["bands"]
    assert (band["categories"], band["noDataValue"]) == (["Sea", "Land"], 255)
    assert band["colorTable"]["entries"][1] == [0, 150, 0, 255]
    assert info("sieved.tif")["metadata"][""]["NEPHOS_TIME"] == "2020-01-31"
    found = outline(np.int32([[-5, -5, 7, 70_000, 70_000, 70_000]]), "-minsize", 2, "-map", "sieved.tif")
    assert [(each["class"], each["count"]) for each in found] == [(-5, 2), (70_000, 4)]
    assert read("sieved.tif").tolist() == [[-5, -5, 70_000, 70_000, 70_000, 70_000]]


@pytest.mark.parametrize("ratio", [0.001, 0.3, 1])
def test_a_concave_hull_lies_between_the_region_and_its_convex_hull(ratio):
    values = blobs((60, 60), 3, 1.5)
    exact, shrunk = outline(values, transform=UNIT), 0
    for region, hull in zip(exact, outline(values, "-concave", ratio, transform=UNIT), strict=True):
        convex = region["shape"].ConvexHull()
        assert hull["shape"].IsValid()
        assert hull["shape"].Contains(region["shape"])
        assert convex.Contains(hull["shape"])
        shrunk += convex.GetArea() - hull["shape"].GetArea()
    assert (shrunk > 100) == (ratio < 1)


@pytest.mark.parametrize("name", ["out.shp", "out.geojson", "out.fgb"])
def test_other_formats_hold_the_same_regions(name):
    values = blobs((30, 30), 3, 1)
    write("map.tif", values)
    run("OutlineRegions", "-in", "map.tif", "-out", name, "-classes", 1, 3)
    np.testing.assert_array_equal(burnt(name), np.where(values == 2, 0, values))


def test_the_spatial_index_finds_every_region_of_many():
    values = np.uint8(1 + np.indices((420, 420)).sum(0) % 2)  # more than three batches of the index
    write("map.tif", values, transform=UNIT)
    run("OutlineRegions", "-in", "map.tif", "-out", "out.gpkg", "-neighbours", 4)
    dataset = ogr.Open("out.gpkg")
    assert dataset.ExecuteSQL("SELECT rtreecheck('rtree_regions_geom')").GetNextFeature().GetField(0) == "ok"
    layer = dataset.GetLayer(0)
    layer.SetSpatialFilterRect(100.5, -419.5, 102.5, -0.5)
    assert len(list(layer)) == 3 * 420


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-simplify", -1], "-simplify must be between"),
        (["-concave", 0.5, "-simplify", 1], "either -simplify or -concave"),
        (["-minsize", 5, "-map", "map.tif"], "would overwrite an input"),
        (["-minsize", 5, "-map", "missing/map.tif"], "missing"),
        (["-classes", "Ice"], "no class named 'Ice'"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_lost(words, cause):
    outline(blobs((20, 20), 2, 1))
    assert cause in refusal("OutlineRegions", "-in", "map.tif", "-out", "out.gpkg", *words)


def test_measurements_are_refused_and_an_empty_map_has_no_region():
    write("heights.tif", np.float32([[1, 2.5]]))
    assert "no class raster" in refusal("OutlineRegions", "-in", "heights.tif", "-out", "out.gpkg")
    assert outline(np.zeros((5, 5), np.uint8), "-minsize", 3, "-simplify", 1) == []
