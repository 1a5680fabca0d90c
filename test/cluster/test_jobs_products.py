"""Products as inputs, and StackBands as a step."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from jobs_support import assert_same_image, finish
from nephos_jobs import Description, JobError, Step
from nephos_jobs.planning.scenes import find_scenes
from nephos_jobs.running.stamps import Stamps
from nephos_jobs.tasks import Task
from osgeo import gdal
from support import read, run, three_textures, write

ABI = "OR_ABI-L1b-RadM1-M6C{:02}_G16_s2019209114{}504_e20192091147562_c20192091148025.nc"
JP2 = "S2A_1.SAFE/GRANULE/L1C/IMG_DATA/T31_B02.jp2"
FILES = [
    *(f"LC08_1/LC08_1_{end}" for end in ("B1.TIF", "B2.TIF", "MTL.txt")),
    *(f"flat/LT05_{number}_{end}" for number in (1, 2) for end in ("B1.TIF", "B2.TIF", "MTL.txt")),
    "S2A_1.SAFE/MTD_MSIL1C.xml",
    JP2,
    *(f"scan.1/{ABI.format(channel, 7)}" for channel in (3, 13)),
    *(f"day/{ABI.format(13, minute)}" for minute in (7, 8)),
    "notes/read.txt",
    "MOD021KM.A2020001.hdf",
    "MOD03.A2020001.hdf",
    "plain.tif",
]
ALL = ["LC08_1", "LC08_2", "MOD021KM.A2020001", "S2A_1", "S2B_2", "plain", "scan.1"]


@pytest.fixture
def delivered():
    for name in FILES:
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).touch()
    shutil.make_archive("in/LC08_2", "tar", "in/LC08_1")
    for archive, folder in (("S2A_1", "S2A_1.SAFE"), ("S2B_2.SAFE", "S2A_1.SAFE"), ("notes", "notes")):
        shutil.make_archive(f"in/{archive}", "zip", "in", folder)


def job_of(*inputs, steps=None, **more):
    return Description(steps or [Step("TextureFeatures", ["-features", "pixel"])], inputs, "out", **more)


@pytest.mark.usefixtures("delivered")
@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("in", ALL),
        ("in/*.SAFE", ["S2A_1"]),
        ("in/LC08*", ["LC08_1", "LC08_2"]),
        ("in/S2*.zip", ["S2A_1", "S2B_2"]),
        ("in/LC08_1/", ["LC08_1"]),
        ("in/LC08_1/*", ["LC08_1"]),
        ("in/**/S2A*", ["S2A_1"]),
        ("in/scan.1", ["scan.1"]),
        ("in/flat", ["LT05_1", "LT05_2"]),
        ("in/flat/LT05_1_B?.TIF", ["LT05_1_B1", "LT05_1_B2"]),
        ("in/day", [ABI.format(13, minute).removesuffix(".nc") for minute in (7, 8)]),
    ],
)
def test_a_product_is_one_scene(given, names):
    assert [scene.name for scene in find_scenes(job_of(given))] == names


@pytest.mark.usefixtures("delivered")
@pytest.mark.parametrize(
    ("product", "inside", "outside"),
    [
        ("S2A_1.SAFE", JP2, "plain.tif"),
        ("LC08_1", "LC08_1/LC08_1_B2.TIF", "LC08_1/my_map.tif"),
        ("flat/LT05_1_MTL.txt", "flat/LT05_1_B2.TIF", "flat/LT05_2_B2.TIF"),
        ("scan.1", f"scan.1/{ABI.format(3, 7)}", "scan.1/my_map.tif"),
    ],
)
def test_a_product_is_out_of_date_when_one_of_its_files_changes(product, inside, outside):
    def fingerprint():
        return Stamps(job_of("in")).fingerprint(Task("task", [f"in/{product}"], []))

    before = fingerprint()
    Path("in", outside).write_text("changed")
    assert fingerprint() == before
    Path("in", inside).write_text("changed")
    assert fingerprint() != before


def test_a_product_is_mapped_in_tiles_as_in_one_run(client):
    os.mkdir("LT05_1")
    for band in (1, 2):
        write(f"LT05_1/LT05_1_B{band}.TIF", three_textures(band, rows=30)[:, :100])
    Path("LT05_1/LT05_1_MTL.txt").write_text(
        'GROUP = L1_METADATA_FILE\n  GROUP = PRODUCT_METADATA\n    SPACECRAFT_ID = "LANDSAT_5"\n'
        '    SENSOR_ID = "TM"\n'
        '    FILE_NAME_BAND_1 = "LT05_1_B1.TIF"\n    FILE_NAME_BAND_2 = "LT05_1_B2.TIF"\n'
        "  END_GROUP = PRODUCT_METADATA\nEND_GROUP = L1_METADATA_FILE\nEND\n"
    )
    job = finish(client, client.submit(job_of("LT05_1", planner="tiles", options={"tile": 64})))
    assert job.total == 4
    run("TextureFeatures", "-in", "LT05_1", "-features", "pixel", "-out", "whole.tif")
    assert_same_image("out/LT05_1.tif", "whole.tif")


def test_a_stack_finds_its_sources_once_it_is_in_place(client):
    stack = Step("StackBands", ["-il", "{scene}", "{input}"])
    with pytest.raises(JobError, match="name that to keep it"):
        client.submit(job_of("scenes/a.tif", steps=[Step("TextureFeatures"), stack]))
    texture = Step("TextureFeatures", ["-features", "stats.mean", "-out", "{out}_mean.tif"])
    finish(client, client.submit(job_of("scenes/a.tif", steps=[texture, stack])))
    np.testing.assert_array_equal(read("out/a.vrt"), [read("scenes/a.tif"), read("out/a_mean.tif")])


def test_each_scene_gets_a_table_of_its_texture(client):
    zonal = Step("ZonalTexture", ["-features", "glrl"])
    finish(client, client.submit(job_of("scenes/a.tif", steps=[zonal])))
    dataset = gdal.OpenEx("out/a.gpkg")
    assert [each["texture_pixels"] for each in dataset.GetLayer(0)] == [read("scenes/a.tif").size]


def test_an_archive_is_clustered_and_its_maps_are_tracked_in_one_task_each(client):
    cluster = Step("ClusterTexture", ["-classes", "3"])
    finish(client, client.submit(job_of("scenes", steps=[cluster], planner="once", name="clusters")))
    assert len(json.loads(Path("out/clusters.json").read_text())["classes"]) == 3
    Path("frames").mkdir()
    for day in "123":
        shutil.copy("direct/a.tif", f"frames/2020010{day}.tif")
    finish(
        client, client.submit(job_of("frames", steps=[Step("TrackRegions")], planner="once", name="tracks"))
    )
    dataset = gdal.OpenEx("out/tracks.gpkg")
    assert {each["frames"] for each in dataset.GetLayerByName("tracks")} == {3}


def test_a_finished_map_goes_on_to_its_sample_assessment_polygons_and_areas(client):
    classify = Step("ClassifyPNN", ["-model", "model.json"])
    steps = {
        "SampleMap": ([], "a.gpkg"),
        "AssessMap": (["-labels", "direct/{name}.tif"], "a.html"),
        "OutlineRegions": (["-minsize", "9", "-map", "{out}_sieved.tif"], "a_sieved.tif"),
    }
    for name, (words, output) in steps.items():
        finish(client, client.submit(Description([classify, Step(name, words)], ["scenes/a.tif"], name)))
        assert Path(name, output).exists()
    assert "Overall accuracy 100.0%" in Path("AssessMap/a.html").read_text()
    finish(client, client.submit(job_of("direct", steps=[Step("ClassAreas")], planner="once", name="all")))
    assert {line[0] for line in Path("out/all.csv").read_text().splitlines()[1:]} == set("abcdefgh")
