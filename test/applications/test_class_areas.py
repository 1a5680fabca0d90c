"""ClassAreas, beside NumPy."""

import csv
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from support import GROUND, blobs, box, info, name_classes, read, refusal, run, write, write_labels

PIXEL = (30 * GROUND) ** 2


def table(*words, **variables):
    run("ClassAreas", "-out", "t.csv", "-il", *words, **variables)
    return list(csv.DictReader(Path("t.csv").read_text().splitlines()))


def pixels(rows, *keys):
    return {
        (*(row[key] for key in keys), int(row["class"])): int(row["pixels"])
        for row in rows
        if row["pixels"] != "0"
    }


def counted(values, *keys):
    return {(*keys, code): count for code, count in enumerate(np.bincount(values.ravel())) if code and count}


@pytest.fixture
def season():
    maps = {f"map_202006{day:02}": blobs((40, 50), 4, 2, day) - 1 for day in range(1, 9)}
    for name, values in maps.items():
        write(f"{name}.tif", values, nodata=0)
    return maps


def files(season):
    return [f"{name}.tif" for name in season]


def test_each_map_and_class_has_a_row_in_the_order_given(season):
    rows = table(*files(season))
    assert [(row["scene"], row["class"]) for row in rows] == [
        (name, code) for name in season for code in "123"
    ]
    for row in rows:
        values = season[row["scene"]]
        count = np.sum(values == int(row["class"]))
        assert (row["time"], int(row["pixels"])) == (f"2020-06-{row['scene'][-2:]}", count)
        assert float(row["area"]) == pytest.approx(count * PIXEL, rel=1e-6)
        assert float(row["fraction"]) == pytest.approx(count / np.sum(values > 0), rel=1e-6)
    assert table(*files(season), OMP_NUM_THREADS="1") == table(*files(season), OMP_NUM_THREADS="8") == rows


def test_areas_in_degrees_are_on_the_ground():
    write(
        "globe.tif",
        np.uint8([1, 2, 2]).repeat(60)[:, None].repeat(360, 1),
        transform=(-180, 1, 0, 90, 0, -1),
        epsg=4326,
    )
    north, rest = table("globe.tif")
    assert float(north["area"]) + float(rest["area"]) == pytest.approx(5.10065622e14, rel=1e-4)  # WGS 84
    assert float(north["fraction"]) == pytest.approx(0.2508, abs=2e-4)


def test_an_absent_class_has_a_row_and_names_stay_text():
    name_classes(write("a.tif", np.uint8([[1, 1]])), {1: "=SUM(A1)", 2: 'Sea, "open"'})
    assert [(row["name"], row["fraction"]) for row in table("a.tif")] == [
        ("'=SUM(A1)", "1"),
        ('Sea, "open"', "0"),
    ]


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("crr_20180601T071500", "2018-06-01T07:15:00Z"),
        ("S2A_MSIL2A_20230704T103631_N0509_R008_T32TLT_20230705T120000", "2023-07-04T10:36:31Z"),
        ("LC08_L2SP_224063_20200131_20200823_02_T1", "2020-01-31"),
        ("LT52240631988227CUB02", "1988-08-14"),
        ("MOD02QKM.A2012270.2035.061.2017", "2012-09-26T20:35:00Z"),
        ("MOD09GA.A2008296.h14v17.006.2015181011753", "2008-10-22"),
        ("OR_ABI-L2-ACMM1-M6_G16_s20192091147504_e20192091147562", "2019-07-28T11:47:50Z"),
        ("rain 2021-03-04 05-06", "2021-03-04T05:06:00Z"),
        ("201806010700", "2018-06-01T07:00:00Z"),
        ("ndvi_20200101_20200131", "2020-01-01"),
        ("tile_20190231", ""),
        ("plot_5020190101", ""),
    ],
)
def test_times_are_read_from_names(name, time):
    assert table(write(f"{name}.tif", np.uint8([[1]])))[0]["time"] == time


def test_a_map_carries_its_scenes_time_whatever_its_name(scene, labels):
    gdal.Translate(
        "scene_19990101.tif", scene, metadataOptions=["time_coverage_start=2020-05-01T01:30:00+02:00"]
    )
    run(
        "TrainPNN",
        "-il",
        scene,
        "-labels",
        labels,
        "-out",
        "m.json",
        "-features",
        "stats.stddev",
        "-sigma",
        1,
    )
    run("StackBands", "-il", "scene_19990101.tif", "-out", "stack.vrt")
    run("ClassifyPNN", "-in", "stack.vrt", "-model", "m.json", "-out", "classes.tif")
    assert table("classes.tif")[0]["time"] == "2020-04-30T23:30:00Z"


def test_maps_of_one_name_are_told_apart_by_their_folders():
    for folder in "ab":
        Path(folder).mkdir()
        write(f"{folder}/map.tif", np.uint8([[1]]))
    assert [row["scene"] for row in table("a/map.tif", "b/map.tif")] == ["a/map.tif", "b/map.tif"]


def test_zones_may_overlap_be_in_parts_and_have_another_crs(season):
    name, values = next(iter(season.items()))
    zones = [
        ("west", box(-9, 0, 30, 40)),
        ("east", box(20, 0, 40, 40)),
        ("east", box(35, 0, 50, 40)),
        ("far", box(90, 0, 99, 9)),
    ]
    gdal.VectorTranslate("zones.gpkg", write_labels("zones.geojson", zones), dstSRS="EPSG:4326")
    log = run("ClassAreas", "-il", f"{name}.tif", "-out", "t.csv", "-vec", "zones.gpkg", "-field", "class")
    assert "no row: 'far'" in log
    rows = table(f"{name}.tif", "-vec", "zones.gpkg", "-field", "class")
    assert pixels(rows, "zone") == counted(values[:, :30], "west") | counted(values[:, 20:], "east")
    assert {row["zone"] for row in table(f"{name}.tif", "-vec", "zones.gpkg")} == {"1", "2", "3"}


def test_zones_that_meet_on_pixel_centres_share_no_pixel():
    write("a.tif", np.ones((9, 9), np.uint8))
    ends = [(0, 4.5), (4.5, 9)]
    write_labels(
        "zones.geojson", [(1, box(left, top, right, bottom)) for left, right in ends for top, bottom in ends]
    )
    assert sum(pixels(table("a.tif", "-vec", "zones.geojson"), "zone").values()) == 81


@pytest.mark.parametrize("transform", [(500_010, 30, 0, 4_000_020, 0, -30), (5e5, 28, 9, 4e6, 9, -28)])
def test_cells_lie_on_multiples_of_their_size(transform):
    values = blobs((40, 50), 3, 2)
    write("a.tif", values, transform=transform)
    row, col = np.indices(values.shape) + 0.5
    x, y = ((transform[i] + col * transform[i + 1] + row * transform[i + 2]) // 400 * 400 for i in (0, 3))
    expected = {}
    for west, south in set(zip(x.ravel(), y.ravel(), strict=True)):
        expected |= counted(values[(x == west) & (y == south)], f"{west:.0f}", f"{south:.0f}")
    assert pixels(table("a.tif", "-cell", 400), "cell_x", "cell_y") == expected
    run("ClassAreas", "-il", "a.tif", "-cell", 400, "-out", "cells.gpkg")
    dataset = ogr.Open("cells.gpkg")
    for each in dataset.GetLayer("areas"):
        assert each.GetGeometryRef().GetEnvelope() == (
            each["cell_x"],
            each["cell_x"] + 400,
            each["cell_y"],
            each["cell_y"] + 400,
        )


def test_frequencies_are_of_the_times_that_a_pixel_had_a_class_whatever_the_memory():
    maps = np.array([blobs((300, 700), 4, 3, seed) - 1 for seed in range(5)])
    maps[:, :5] = 0
    names = [write(f"{i}.tif", values, nodata=0) for i, values in enumerate(maps)]
    name_classes(names[0], {1: "Ice", 2: "Sea"})
    with np.errstate(invalid="ignore"):
        expected = [np.sum(maps == code, 0) / np.sum(maps > 0, 0) for code in (1, 2, 3)]
    for ram in (1, 256):
        table(*names, "-frequency", "f.tif", "-ram", ram)
        np.testing.assert_allclose(read("f.tif"), expected, rtol=1e-6)
    assert [band["description"] for band in info("f.tif")["bands"]] == ["Ice", "Sea", "3"]


def test_a_map_on_another_grid_is_resampled_for_the_frequencies():
    write("a.tif", np.uint8([[1, 1, 1, 1]]))
    write("b.tif", np.uint8([[2]]), transform=(500_060, 90, 0, 4_000_000, 0, -90))
    assert "resampled: 'b'" in run(
        "ClassAreas", "-il", "a.tif", "b.tif", "-out", "t.csv", "-frequency", "f.tif"
    )
    assert read("f.tif")[1].tolist() == [[0, 0, 0.5, 0.5]]


def test_the_plot_has_a_curve_for_each_class_and_a_bar_for_each_map_and_zone(season):
    write_labels("zones.geojson", [("<i>", box(0, 0, 50, 40))])
    table(*files(season), "-vec", "zones.geojson", "-field", "class", "-plot", "p.html")
    page = Path("p.html").read_text()
    assert (page.count("<circle"), page.count("<rect"), "<i>" in page) == (3 * 8, 3 * 9, False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a.tif", "missing.tif"], "missing.tif"),
        (["a.tif", "heights.tif"], "heights.tif holds 2.5"),
        (["a.tif", "-cell", 1], "smaller than a pixel"),
        (["degrees.tif", "-cell", 1000], "in degrees"),
        (["a.tif", "degrees.tif", "-cell", 100], "degrees.tif is in another CRS"),
        (["a.tif", "-vec", "far.geojson"], "outside a.tif"),
        (["a.tif", "b.tif", "-frequency", "f.tif"], "Code 1 is 'Ice' in a.tif, but 'Sea' in b.tif"),
        (["a.tif", "-frequency", "a.tif"], "would overwrite an input"),
    ],
)
def test_bad_input_is_refused_by_name(words, cause):
    name_classes(write("a.tif", np.uint8([[1]])), {1: "Ice"})
    name_classes(write("b.tif", np.uint8([[1]])), {1: "Sea"})
    write("heights.tif", np.float32([[2.5]]))
    write("degrees.tif", np.uint8([[1]]), transform=(0, 1, 0, 0, 0, -1), epsg=4326)
    write_labels("far.geojson", [(1, box(50, 50, 60, 60))])
    assert cause in refusal("ClassAreas", "-out", "t.csv", "-il", *words)


def test_a_class_that_appears_later_has_a_row_of_zeros_in_earlier_maps():
    maps = [write(f"{code}.tif", np.full((4, 4), code, np.uint8)) for code in (1, 2)]
    rows = [(row["scene"], row["class"], row["pixels"]) for row in table(*maps)]
    assert rows == [("1", "1", "16"), ("1", "2", "0"), ("2", "1", "0"), ("2", "2", "16")]


def test_cells_match_across_the_date_line_and_on_pixel_centres():
    ones = np.ones((10, 10), np.uint8)
    east = write("east.tif", ones, transform=(189.95, 0.1, 0, 10.05, 0, -0.1), epsg=4326)
    west = write("west.tif", ones, transform=(-170.05, 0.1, 0, 10.05, 0, -0.1), epsg=4326)
    rows = table(east, west, "-cell", 0.1)
    assert {row["pixels"] for row in rows} == {"1"}
    assert len({(round(float(row["cell_x"]), 6), row["cell_y"]) for row in rows}) == 100


def test_the_folders_of_a_kml_file_hold_different_zones():
    image = write("map.tif", np.ones((10, 10), np.uint8), transform=(0, 1, 0, 10, 0, -1), epsg=4326)
    square = "<Folder><name>{0}</name><Placemark><Polygon><outerBoundaryIs><LinearRing><coordinates>"
    square += "{0},0 {1},0 {1},2 {0},2 {0},0</coordinates>"
    square += "</LinearRing></outerBoundaryIs></Polygon></Placemark></Folder>"
    Path("z.kml").write_text(f"<kml><Document>{square.format(0, 2)}{square.format(5, 8)}</Document></kml>")
    assert pixels(table(image, "-vec", "z.kml"), "zone") == {("1", 1): 4, ("2", 1): 6}
    assert "no geometries" in refusal("ClassAreas", "-il", image, "-out", "table.shp")
