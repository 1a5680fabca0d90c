"""SampleMap and AssessMap."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from support import (
    GROUND,
    blobs,
    box,
    ground,
    load,
    name_classes,
    point,
    read,
    refusal,
    run,
    write,
    write_labels,
)

PIXEL = (30 * GROUND) ** 2


def assess(reference, *words, of="map.tif"):
    log = run("AssessMap", "-in", of, "-labels", reference, "-figures", "f.json", *words)
    figures = load("f.json")
    assert all(warning in log for warning in figures["warnings"])
    return figures


def column(figures, key):
    return [each[key] for each in figures["classes"]]


def warned(figures, *words):
    return any(all(word in warning for word in words) for warning in figures["warnings"])


def sample(*words, of="map.tif", name="points.gpkg"):
    """Each point's fields, with its row and column."""
    run("SampleMap", "-in", of, "-out", name, *words)
    dataset = ogr.Open(name)
    inverse = gdal.InvGeoTransform(gdal.Open(of).GetGeoTransform())
    points = []
    for each in dataset.GetLayer(0):
        col, row = gdal.ApplyGeoTransform(inverse, *each.GetGeometryRef().GetPoint_2D())
        assert (col % 1, row % 1) == pytest.approx((0.5, 0.5))
        points.append({**each.items(), "at": (int(row), int(col))})
    return points


def label(points, truth, name="points.gpkg"):
    dataset = ogr.Open(name, 1)
    layer = dataset.GetLayer(0)
    layer.StartTransaction()
    for each, feature in zip(points, list(layer), strict=False):
        feature["class"] = int(truth[each["at"]])
        layer.SetFeature(feature)
    layer.CommitTransaction()


@pytest.fixture
def stripes():
    """Classes 1, 2 and 3 on 90%, 9% and 1%."""
    values = np.repeat(np.uint8([1, 2, 3]), [90, 9, 1])[None].repeat(200, 0)
    write("map.tif", values)
    name_classes("map.tif", {1: "Forest", 2: "Water", 3: "Town"})
    return values


@pytest.fixture
def olofsson():
    """The map of section 5 in Olofsson and others (2014), in pixels of 9 ha on an equal-area grid."""
    values = np.repeat(np.uint8([1, 2, 3, 4]), [2000, 1500, 32_000, 64_500]).reshape(200, 500)
    write("map.tif", values, transform=(0, 300, 0, 60_000, 0, -300), epsg=6933)
    return values


def test_the_worked_example_of_olofsson_and_others(olofsson):
    counts = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]  # their table 8
    lines = ["x,y,class"]
    for code, row in enumerate(counts, 1):
        for (y, x), true in zip(np.argwhere(olofsson == code), np.repeat([1, 2, 3, 4], row), strict=False):
            lines.append(f"{300 * x + 150},{60_000 - 300 * y - 150},{true}")
    Path("points.csv").write_text("\n".join(lines))
    figures = assess("points.csv", "-probability", 1, "-report", "r.html", "-table", "t.csv")
    hectares = np.array([column(figures, "area"), column(figures, "area_margin")]) / 1e4
    np.testing.assert_allclose(
        hectares, [[21_158, 11_686, 285_770, 581_386], [6158, 3756, 15_510, 16_282]], atol=0.6
    )
    np.testing.assert_allclose(column(figures, "users_accuracy"), [0.88, 0.73, 0.93, 0.96], atol=0.005)
    np.testing.assert_allclose(column(figures, "users_accuracy_margin"), [0.07, 0.10, 0.04, 0.02], atol=0.005)
    np.testing.assert_allclose(column(figures, "producers_accuracy"), [0.75, 0.85, 0.93, 0.96], atol=0.005)
    np.testing.assert_allclose(figures["matrix"][3], [0.0040, 0.0020, 0.0179, 0.6212], atol=5e-5)
    assert (figures["overall_accuracy"], figures["overall_accuracy_margin"]) == pytest.approx(
        (0.95, 0.02), abs=0.005
    )
    assert (figures["counts"], figures["warnings"], figures["probability_sample"]) == (counts, [], True)
    assert "<b>21,158</b><td>6,158" in Path("r.html").read_text()
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert float(rows[0]["area_margin"]) == pytest.approx(figures["classes"][0]["area_margin"])
    assert (rows[-1]["name"], float(rows[-1]["users_accuracy"])) == (
        "Overall",
        pytest.approx(figures["overall_accuracy"]),
    )


def test_the_sample_size_of_that_example(olofsson):
    points = sample("-error", 0.01, "-expected", 0.7, 0.6, 0.9, 0.95, "-least", 2)
    assert len(points) == pytest.approx(641, abs=1)


def test_a_sample_has_its_size_enough_rare_points_and_no_label(stripes):
    points = sample("-size", 400)
    assert Counter(each["stratum"] for each in points) == {1: 300, 2: 50, 3: 50}
    assert len({each["at"] for each in points}) == 400
    assert all(stripes[each["at"]] == each["stratum"] and each["class"] is None for each in points)
    assert {each["stratum"] for each in points[:40]} == {1, 2, 3}  # in random order
    assert sample("-size", 400, "-ram", 1) == points
    assert {each["at"] for each in sample("-size", 500)} > {each["at"] for each in points}
    assert (
        len({each["at"] for each in sample("-size", 400, "-seed", 1)} & {each["at"] for each in points}) < 40
    )


def test_points_fall_by_area_on_the_ground():
    write("map.tif", np.ones((900, 40), np.uint8), transform=(0, 0.1, 0, 90, 0, -0.1), epsg=4326)
    north_of_30 = np.mean([each["at"][0] < 600 for each in sample("-size", 2000)])
    assert north_of_30 == pytest.approx(0.5, abs=0.035)  # and two thirds of the pixels


def test_a_labelled_sample_is_never_replaced(stripes):
    label(sample()[:1], stripes)
    assert "would be lost" in refusal("SampleMap", "-in", "map.tif", "-out", "points.gpkg")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-size", 5], "too small"),
        (["-size", 100, "-error", 0.01], "either"),
        (["-error", 2], "0.02 for two percentage points"),
        (["-expected", 0.8, 0.9], "3 classes"),
        (["-expected", 80], "between 0 and 1"),
    ],
)
def test_a_design_that_cannot_be_is_refused(stripes, words, cause):
    assert cause in refusal("SampleMap", "-in", "map.tif", "-out", "points.gpkg", *words)


@pytest.mark.parametrize("name", ["points.gpkg", "points.shp", "points.geojson"])
def test_its_own_sample_is_known_to_be_a_probability_sample(stripes, name):
    truth = np.where(np.arange(200)[:, None] < 50, 2, stripes)
    points = sample(name=name)
    assert "label it first" in refusal("AssessMap", "-in", "map.tif", "-labels", name)
    label(points, truth, name)
    figures = assess(name)
    assert (figures["probability_sample"], figures["warnings"]) == (True, [])
    low, high = figures["overall_accuracy_interval"]
    assert low < np.mean(truth == stripes) < high
    assert "map's own answer" in refusal("AssessMap", "-in", "map.tif", "-labels", name, "-field", "stratum")


def test_a_sample_of_another_map_keeps_its_own_strata(stripes):
    points = sample("-size", 300)
    label(points, stripes)
    write("later.tif", np.where(stripes == 3, 1, stripes).astype(np.uint8))
    figures = assess("points.gpkg", of="later.tif")
    # By the later map's classes, the 50 points in the town would make a fifth of the forest wrong.
    assert figures["overall_accuracy"] == pytest.approx(0.99)
    assert warned(figures, "lacks", "'3'")


def test_unlabelled_points_are_counted(stripes):
    label(sample("-size", 300)[:200], stripes)
    figures = assess("points.gpkg")
    assert figures["units"] == 200
    assert warned(figures, "100 of", "no class")
    assert figures["overall_accuracy_interval"][0] < figures["overall_accuracy"] == 1


def some_points(*counts):
    return [
        (code, point(col, row))
        for code, col, count in zip((1, 2, 3), (0, 90, 99), counts, strict=True)
        for row in range(count)
    ]


def test_points_of_unknown_origin_are_not_called_a_probability_sample(stripes):
    figures = assess(write_labels("p.geojson", some_points(5, 5, 5)))
    assert figures["probability_sample"] is None
    assert warned(figures, "not a probability sample")


@pytest.mark.parametrize(("count", "words"), [(0, "No point"), (1, "Only one point")])
def test_a_stratum_of_under_two_points_is_named_and_widens_the_intervals(stripes, count, words):
    figures = assess(write_labels("p.geojson", some_points(5, count, 5)), "-report", "r.html")
    assert warned(figures, words, "'Water'", "9%")
    assert figures["overall_accuracy_margin"] >= 0.09 - 1e-6
    assert figures["classes"][0]["users_accuracy_margin"] == 0
    assert (figures["classes"][1]["users_accuracy"] is None) == (count == 0)
    assert words in Path("r.html").read_text()


def test_names_match_in_any_case_and_one_that_the_map_lacks_is_named(stripes):
    shapes = [
        ("forest", point(0, 0)),
        ("FOREST ", point(0, 1)),
        ("<b>Ice", point(0, 2)),
        ("Water", point(500, 0)),
    ]
    figures = assess(write_labels("p.geojson", shapes + some_points(0, 2, 2)), "-report", "r.html")
    assert column(figures, "name") == ["Forest", "Water", "Town", "<b>Ice"]
    assert figures["classes"][3]["area"] == pytest.approx(0.3 * stripes.size * PIXEL, rel=1e-4)
    assert warned(figures, "lacks", "Ice")
    assert warned(figures, "1 of 8 points", "outside")
    assert "<b>Ice" not in Path("r.html").read_text()


def test_a_legend_names_the_codes_of_a_map_without_names():
    write("map.tif", np.uint8([[1, 1, 2, 2]]))
    write_labels(
        "p.geojson", [(name, point(col, 0)) for col, name in enumerate(["Sea", "Sea", "Sea", "Land"])]
    )
    assert "-legend" in refusal("AssessMap", "-in", "map.tif", "-labels", "p.geojson")
    Path("legend.csv").write_text("class,name\n1,Sea\n2,Land\n")
    assert assess("p.geojson", "-legend", "legend.csv")["counts"] == [[2, 0], [1, 1]]


def test_cloud_labels_match_the_names_that_training_gave_them():
    name_classes(write("map.tif", np.uint8([[1, 1, 2, 2]])), {1: "Cumulus", 2: "Stratus"})
    write_labels("p.geojson", [(name, point(col, 0)) for col, name in enumerate(["Cu", "Cu", "St", "St"])])
    assert assess("p.geojson")["overall_accuracy"] == 1


def test_a_reference_that_misses_the_map_is_refused(stripes):
    write_labels("p.geojson", [(1, point(-50, 0))])
    assert "misses the map: p.geojson" in refusal(
        "AssessMap", "-in", "map.tif", "-labels", "p.geojson", "-report", "r.html"
    )
    write("far.tif", stripes, transform=(0, 30, 0, 0, 0, -30))
    assert "misses the map: far.tif" in refusal("AssessMap", "-in", "map.tif", "-labels", "far.tif")


def test_a_raster_is_a_census_on_any_grid():
    values, truth = blobs((60, 80), 3, 2) - 1, blobs((60, 80), 3, 2.5) - 1  # 0 is a class
    write("map.tif", values)
    write("fine.tif", truth.repeat(3, 0).repeat(3, 1), transform=(500_000, 10, 0, 4_000_000, 0, -10))
    for reference in (write("truth.tif", truth), "fine.tif"):
        figures = assess(reference)
        assert figures["counts"] == np.histogram2d(values.ravel(), truth.ravel(), 3)[0].tolist()
        assert figures["overall_accuracy"] == pytest.approx(np.mean(values == truth))
        np.testing.assert_allclose(column(figures, "area"), np.bincount(truth.ravel()) * PIXEL, rtol=1e-6)
        assert (column(figures, "area_margin"), figures["warnings"]) == ([0, 0, 0], [])


def test_a_raster_of_part_of_the_map_describes_that_part(stripes):
    figures = assess(write("truth.tif", np.where(np.arange(100) < 25, stripes, 0).astype(np.uint8)))
    assert warned(figures, "25%", "not a probability sample")
    assert warned(figures, "'Water', 'Town'")
    assert figures["area"] == pytest.approx(5000 * PIXEL, rel=1e-4)


def test_rasters_match_by_name_before_code(stripes):
    name_classes(write("truth.tif", 4 - stripes), {3: "forest", 2: "Lake", 1: "Town"})
    figures = assess("truth.tif")
    assert figures["overall_accuracy"] == pytest.approx(1)
    assert warned(figures, "'Lake' is taken for", "'Water'")


def test_a_polygon_is_one_observation_however_many_pixels_it_has(stripes):
    def margin(side):
        shapes = [(1 + (i > 7), box(0, 20 * i, side, 20 * i + side)) for i in range(10)]
        shapes += [(code, box(x, y, x + 1, y + 9)) for code, x in ((2, 90), (3, 99)) for y in (0, 50)]
        figures = assess(write_labels("p.geojson", shapes))
        assert figures["probability_sample"] is False
        assert warned(figures, "not a probability sample")
        assert figures["classes"][0]["users_accuracy"] == pytest.approx(0.8)
        return figures["classes"][0]["users_accuracy_margin"]

    assert [margin(1), margin(20)] == pytest.approx([1.96 * np.sqrt(0.8 * 0.2 / 9)] * 2)


def test_polygons_that_cover_the_map_are_a_census_without_their_conflicts(stripes):
    shapes = [
        (1, box(0, 0, 60, 200)),
        (1, box(50, 0, 90, 200)),
        (2, box(90, 0, 100, 200)),
        (3, box(0, 0, 2, 2)),
    ]
    figures = assess(write_labels("p.geojson", shapes))
    assert figures["counts"] == [[17_996, 0, 0], [0, 1800, 0], [0, 200, 0]]
    assert figures["reference_kind"] == "census"
    assert warned(figures, "4 pixels", "different classes")


def test_no_output_replaces_an_input(stripes):
    write_labels("p.geojson", some_points(2, 2, 2))
    words = ["-in", "map.tif", "-labels", "p.geojson", "-report", "r.html", "-figures", "p.geojson"]
    assert "would overwrite an input" in refusal("AssessMap", *words)


def test_north_carolina_is_scored_as_numpy_scores_it(data):
    folder = data / "landcover_nc"
    image, labels = folder / "lsat7_2000.tif", folder / "landsat96_polygons.shp"
    log = run(
        "TrainPNN", "-il", image, "-labels", labels, "-field", "id", "-out", "m.json", "-report", "t.html"
    )
    assert "not the map's accuracy" in log
    assert "AssessMap" in Path("t.html").read_text()
    run("ClassifyPNN", "-in", image, "-model", "m.json", "-out", "map.tif")
    values, truth = read("map.tif"), read(folder / "strata.tif")
    both = (values > 0) & (truth > 0)
    exact = assess(folder / "strata.tif")["overall_accuracy"]
    assert exact == pytest.approx(np.mean(values[both] == truth[both]), abs=1e-5)
    label(sample(), truth.clip(1))
    low, high = assess("points.gpkg")["overall_accuracy_interval"]
    assert low < exact < high


@pytest.fixture
def halves():
    """Two classes side by side, and a sample of them that is all right."""
    values = np.repeat(np.uint8([1, 2]), 50)[None].repeat(200, 0)
    write("map.tif", values, nodata=0)
    label(sample("-size", 200), values)
    return values


def rewritten(select, name="again.gpkg"):
    gdal.VectorTranslate(name, "points.gpkg", SQLStatement=select, SQLDialect="SQLite", layerName="sample")
    return name


def test_ground_that_a_later_map_gains_is_not_hidden_by_what_it_loses():
    values, rows = np.repeat(np.uint8([1, 2]), 50)[None].repeat(200, 0), np.arange(200)[:, None]
    write("map.tif", values * (rows >= 100), nodata=0)
    label(sample("-size", 400), values)
    write("later.tif", values * (rows >= 50) * (rows < 150), nodata=0)
    figures = assess("points.gpkg", of="later.tif")
    assert warned(figures, "not drawn from")
    assert figures["probability_sample"] is False
    assert figures["area"] == pytest.approx(5000 * PIXEL, rel=0.15)


def test_an_unlabelled_stratum_is_not_handed_to_the_other_classes(halves):
    figures = assess(rewritten("SELECT * FROM sample WHERE stratum = 2"))
    assert column(figures, "area") == pytest.approx([0, 10_000 * PIXEL], rel=1e-3)
    assert column(figures, "area_margin")[0] == pytest.approx(10_000 * PIXEL, rel=1e-3)
    assert figures["probability_sample"] is False


@pytest.mark.parametrize("shape", ["geom", "ST_Buffer(geom, 10)"])
def test_points_and_plots_keep_their_strata_on_another_map_with_the_same_areas(shape):
    truth = np.repeat(np.uint8([1, 2]), [10, 90])[None].repeat(100, 0)
    write("map.tif", truth)
    label(sample("-size", 200, "-least", 100), truth)
    write("other.tif", truth.T)
    moved = rewritten(f"SELECT {shape} AS geom, class, stratum, strat_area FROM sample")
    assert column(assess(moved, of="other.tif"), "area") == pytest.approx(
        [1000 * PIXEL, 9000 * PIXEL], rel=1e-3
    )


def test_strata_without_their_areas_are_named(halves):
    assert warned(
        assess(rewritten("SELECT geom, class, stratum FROM sample"), "-probability", 1), "strat_area"
    )


def test_repeated_points_count_once_and_must_agree(halves):
    fields = "SELECT geom, stratum, strat_area, {} AS class FROM sample"
    figures = assess(rewritten(f"{fields.format('class')} UNION ALL {fields.format('class')}"))
    assert figures["units"] == 200
    assert warned(figures, "200 points repeat")
    at_odds = rewritten(f"{fields.format('class')} UNION ALL {fields.format(1)}", "odds.gpkg")
    assert "two classes" in refusal("AssessMap", "-in", "map.tif", "-labels", at_odds)


@pytest.mark.parametrize("area", ["9,007E+06", "9,01E+06"])
def test_a_sample_that_a_spreadsheet_has_rounded_and_left_gaps_in(halves, area):
    points = sample("-size", 20, name="few.gpkg")
    lines = ["x;y;stratum;strat_area;class"]
    for number, each in enumerate(points):
        x, y = ground(each["at"][1] + 0.5, each["at"][0] + 0.5)
        lines.append(f"{x:.0f};{y:.0f};{each['stratum']};{area};{each['stratum'] if number else 'NA'}")
    Path("few.csv").write_text("\n".join(lines))
    figures = assess("few.csv")
    assert (figures["units"], figures["overall_accuracy"], len(figures["warnings"])) == (19, 1, 1)


def test_a_name_that_two_classes_have_is_refused(halves):
    name_classes("map.tif", {1: "Forest", 2: "Forest"})
    named = write_labels("named.geojson", [("Forest", point(5, 5)), ("Forest", point(80, 5))])
    assert "Several classes" in refusal("AssessMap", "-in", "map.tif", "-labels", named)


def test_labels_in_a_field_of_the_users_own_are_not_replaced(halves):
    own = rewritten("SELECT geom, stratum, NULL AS class, 'Forest' AS truth FROM sample")
    assert "'truth'" in refusal("SampleMap", "-in", "map.tif", "-out", own)


@pytest.mark.parametrize("name", ["points.gpkg", "points.geojson"])
def test_a_map_without_a_crs_is_assessed_by_its_own_sample(name):
    values = blobs((50, 50), 2, 3)
    gdal.Open(str(write("map.tif", values)), gdal.GA_Update).SetProjection("")
    label(sample("-size", 20, name=name), values, name)
    assert assess(name)["overall_accuracy"] == 1
