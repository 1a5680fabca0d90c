"""TrackRegions, on cells whose motion is known."""

from pathlib import Path

import cells
import netCDF4
import numpy as np
import pytest
from osgeo import gdal, ogr
from support import GROUND, name_classes, refusal, run, write

ROWS, COLS = np.mgrid[:200, :300]


def discs(*each):
    return np.uint8(
        np.any([np.hypot(COLS - x, ROWS - y) < radius for x, y, radius in each], 0) if each else 0 * ROWS
    )


def save(frames, **options):
    """A quarter of an hour apart. None is a missing file."""
    return [
        write(f"rain_20180601T{7 + i // 4:02}{15 * (i % 4):02}.tif", frame, **{"nodata": 0, **options})
        for i, frame in enumerate(frames)
        if frame is not None
    ]


def layers():
    dataset = ogr.Open("out.gpkg")
    return [
        [{**each.items(), "shape": each.GetGeometryRef().Clone()} for each in dataset.GetLayerByName(name)]
        for name in ("regions", "tracks")
    ]


def track(frames, *words, **options):
    run("TrackRegions", "-il", *reversed(save(frames, **options)), "-out", "out.gpkg", *words)
    return layers()


def test_a_small_fast_cell_keeps_its_track_and_its_measures_are_in_metres_and_seconds():
    regions, (line,) = track([discs((20 + 24 * i, 150 - 18 * i, 3 + i / 2)) for i in range(5)])
    assert [(each["frame"], each["track"]) for each in regions] == [(i, 1) for i in range(5)]
    assert regions[1]["time"] == "2018/06/01 07:15:00+00"
    assert (line["start"], line["end"]) == (regions[0]["time"], regions[-1]["time"])
    assert (line["frames"], line["lifetime"], line["shape"].GetPointCount()) == (5, 3600, 5)
    assert line["speed"] == pytest.approx(30 * 30 * GROUND / 900, 1e-3)
    assert line["direction"] == pytest.approx(np.degrees(np.arctan2(24, 18)), abs=0.1)
    assert line["growth"] == pytest.approx((regions[-1]["area"] - regions[0]["area"]) / 3600)


def test_direction_is_from_true_north_and_speed_is_on_the_ground_across_the_date_line():
    frames = [discs((140 + 10 * i, 100, 5)) for i in range(3)]
    _, (line,) = track(frames, transform=(178.5, 0.01, 0, 61.005, 0, -0.01), epsg=4326)
    assert (line["speed"], line["direction"]) == pytest.approx((5580 / 900, 90), 1e-3)  # a degree is 55.8 km
    _, (line,) = track(frames, transform=(2e6, 100, 0, 10_000, 0, -100), epsg=3413)
    assert line["direction"] == pytest.approx(180, abs=0.1)  # away from the pole


def test_cells_that_pass_each_other_are_not_swapped():
    regions, tracks = track([discs((60 + 20 * i, 94, 4), (230 - 20 * i, 106, 4)) for i in range(9)])
    assert len(tracks) == 2
    assert len({(each["track"], round(each["centroid_y"])) for each in regions}) == 2


def test_a_merge_and_a_split_are_recorded_and_the_larger_cell_goes_on():
    frames = [discs((50 + 12 * i, 100, 12), (50 + 12 * i, 132 - 4 * i, 6)) for i in range(7)]
    small, large = sorted(track(frames)[1], key=lambda each: each["max_area"])
    assert (small["merged_into"], large["merged_into"], large["frames"]) == (large["track"], None, 7)
    assert large["direction"] == pytest.approx(90, abs=4)
    small, large = sorted(track(frames[::-1])[1], key=lambda each: each["max_area"])
    assert (small["split_from"], large["split_from"], large["frames"]) == (large["track"], None, 7)


@pytest.mark.parametrize("lost", [None, discs(), discs((250, 20, 9))])
def test_a_missing_file_an_empty_frame_and_a_missed_cell_are_bridged_unless_the_gap_is_0(lost):
    frames = [lost if i == 3 else discs((20 + 15 * i, 100, 4), (250, 20, 9)) for i in range(7)]
    assert [each["lifetime"] for each in track(frames)[1]] == [5400, 5400]
    assert 1800 in [each["lifetime"] for each in track(frames, "-gap", 0)[1]]


def test_a_cell_that_appears_near_one_that_has_just_died_is_another():
    frames = [
        discs(
            (50 + 2 * i, 40, 4),
            (150 + 2 * i, 40, 4),
            (50 + 2 * i, 140, 4),
            (150 + 2 * i, 140 + 25 * (i > 4), 4),
        )
        for i in range(10)
    ]
    assert sorted(each["frames"] for each in track(frames)[1]) == [5, 5, 10, 10, 10]


def test_neither_the_images_edge_nor_a_merge_passes_for_motion():
    _, (entering,) = track([discs((-25 + 10 * i, 100, 30)) for i in range(9)])
    assert entering["speed"] == pytest.approx(300 * GROUND / 900, 1e-3)
    _, tracks = track([discs((60, 100, radius), (85, 100, radius)) for radius in (10, 13)])
    assert [each["speed"] for each in tracks] == [None, None]


@pytest.mark.parametrize("name", ["step{}.nc", "d_202006010{}.tif", "d_20200601_0{}.tif"])
def test_a_time_coordinate_and_an_hour_in_a_name_are_read(name):
    for hour in (1, 2):
        if name.endswith("tif"):
            write(name.format(hour), discs((50, 50, 9)))
            continue
        with netCDF4.Dataset(name.format(hour), "w") as file:
            for axis, values in (("time", [60 * hour + 30]), ("y", ROWS[:, 0]), ("x", COLS[0])):
                file.createDimension(axis, len(values))
                file.createVariable(axis, "f8", axis)[:] = values
            file["time"].units = "minutes since 2020-5-31 23:30"
            file.createVariable("rain", "f4", ("time", "y", "x"))[0] = discs((50, 50, 9))
    run("TrackRegions", "-il", name.format(1), name.format(2), "-above", 0, "-out", "out.gpkg")
    assert [each["time"] for each in layers()[0]] == ["2020/06/01 01:00:00+00", "2020/06/01 02:00:00+00"]


def test_a_long_pause_ends_the_tracks_with_a_warning():
    names = save([None if 2 < i < 6 else discs((100, 100, 9)) for i in range(9)])
    assert f"before '{names[3]}', so all tracks start anew" in run(
        "TrackRegions", "-il", *names, "-out", "out.gpkg"
    )
    assert [each["frames"] for each in layers()[1]] == [3, 3]
    assert all(
        each["shape"].IsValid() and each["speed"] == 0 and each["direction"] is None for each in layers()[1]
    )


def test_regions_are_linked_only_within_a_class_and_the_classes_keep_their_names():
    names = [
        name_classes(each, {1: "low", 2: "high"})
        for each in save([discs((50, 50, 9)) * c for c in (1, 1, 2)])
    ]
    run("TrackRegions", "-il", *names, "-out", "out.gpkg")
    assert sorted((each["name"], each["frames"]) for each in layers()[1]) == [("high", 1), ("low", 2)]


def test_the_regions_of_a_frame_are_those_of_convex_hulls():
    frames = [np.float32(np.random.default_rng(seed).normal(size=(60, 80))) for seed in range(2)]
    regions, _ = track(frames, "-below", -1, "-minsize", 2)
    run("ConvexHulls", "-in", save(frames)[1], "-below", -1, "-minsize", 2, "-out", "hulls.gpkg")
    dataset = ogr.Open("hulls.gpkg")
    hulls = [each.items() for each in dataset.GetLayer(0)]
    mine = [{key: each[key] for key in hulls[0]} for each in regions if each["frame"] == 1]
    assert sorted(map(str, mine)) == sorted(map(str, hulls))


def test_nearly_all_links_are_right_among_cells_that_shear_grow_merge_and_split():
    right = true = found = 0
    for seed in range(4):
        frames = list(cells.simulate(seed))
        links = cells.found_links(frames, *track([np.uint16(each[0]) for each in frames], "-above", 0))
        truth = cells.true_links(frames)
        right, true, found = right + len(links & truth), true + len(truth), found + len(links)
    assert min(right / true, right / found) >= 0.98


def test_threads_change_nothing_and_an_earlier_output_is_replaced():
    names = save([np.uint16(each[0] > 0) for each in cells.simulate(9)])
    results = []
    for threads in ("1", "3"):
        run("TrackRegions", "-il", *names, "-out", "out.gpkg", OMP_NUM_THREADS=threads)
        results.append(
            [[{**row, "shape": row["shape"].ExportToWkb()} for row in layer] for layer in layers()]
        )
    assert results[0] == results[1]


def test_frames_on_other_grids_or_with_equal_or_unreadable_times_are_refused_by_name():
    frame = discs((50, 50, 9))
    names = save([frame, frame])
    for name, options, cause in (
        ("moved_20180601T0800.tif", {"transform": (500_030, 30, 0, 4e6, 0, -30)}, "is not on the grid of"),
        ("zone_20180601T0800.tif", {"epsg": 32632}, "is not on the grid of"),
        ("again_2018-06-01T07:15.tif", {}, "have the same time"),
        ("latest.tif", {}, "Cannot tell the time"),
    ):
        line = refusal("TrackRegions", "-il", *names, write(name, frame, **options), "-out", "out.gpkg")
        assert name in line
        assert cause in line
    assert "two frames" in refusal("TrackRegions", "-il", names[0], "-out", "out.gpkg")
    assert "must end in .gpkg" in refusal("TrackRegions", "-il", *names, "-out", "out.shp")


def test_a_time_in_the_metadata_comes_before_that_in_the_name():
    names = save([discs((50, 50, 9)), discs((55, 50, 9))])
    gdal.Open(names[0], gdal.GA_Update).SetMetadataItem("time_coverage_start", "2018-06-01T08:15:00Z")
    run("TrackRegions", "-il", *names, "-out", "out.gpkg")
    assert layers()[1][0]["direction"] == pytest.approx(270, abs=0.1)
    assert not list(Path().glob("out.gpkg?*"))
