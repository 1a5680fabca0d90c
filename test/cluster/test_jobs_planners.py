import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from jobs_support import (
    assert_direct_maps,
    assert_same_image,
    finish,
    jobs,
    open_gate,
    starts,
    states,
    submit,
)
from nephos_jobs import Description, Step
from osgeo import gdal
from support import BIN, ROOT, info, load, needs_otb, read, run, three_textures, write


def in_tiles(client, application, scene, *parameters):
    description = Description(
        [Step(application, parameters)], [scene], "out", planner="tiles", options={"tile": 64}, batch=9
    )
    return finish(client, client.submit(description))


def test_tiles_merge_into_the_map_of_a_direct_run(client):
    write("mosaic.tif", three_textures(rows=100)[:, 50:170], transform=(5e5, 30, 4, 4e6, 3, -30))
    parameters = ["-model", "model.json", "-confidence", "{out}_c.tif?&gdal:co:COMPRESS=LZW"]
    job = in_tiles(client, "ClassifyPNN", "mosaic.tif", *parameters)
    assert [len(task.outputs) for task in job.tasks] == [0, 0, 0, 0, 2]
    run(
        "ClassifyPNN",
        "-in",
        "mosaic.tif",
        "-model",
        "model.json",
        "-out",
        "whole.tif",
        "-confidence",
        "c.tif",
    )
    assert_same_image("out/mosaic.tif", "whole.tif")
    confidence = gdal.Open("out/mosaic_c.tif")
    assert confidence.ReadAsArray() == pytest.approx(gdal.Open("c.tif").ReadAsArray(), abs=1e-3)
    assert confidence.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") == "LZW"
    assert os.listdir("out/.nephos-jobs") == ["stamps"]
    assert [task.skipped for task in in_tiles(client, "ClassifyPNN", "mosaic.tif", *parameters).tasks] == [
        True
    ]


def test_tiles_of_sampled_features_keep_a_swaths_control_points_and_no_data(client):
    values = three_textures(rows=40)
    values[10:20, 180:200] = 0
    swath = gdal.Open(write("swath.tif", values, nodata=0, transform=None), gdal.GA_Update)
    corners = [gdal.GCP(x / 100, 50 - y / 100, 0, x, y) for x in (0, 300) for y in (0, 40)]
    swath.SetGCPs(corners, gdal.Open("scenes/a.tif").GetProjection())
    del swath
    assert in_tiles(client, "TextureFeatures", "swath.tif", "-step", "3").total == 4
    run("TextureFeatures", "-in", "swath.tif", "-out", "whole.tif", "-step", 3)
    assert_same_image("out/swath.tif", "whole.tif")


def test_a_mosaics_tiles_are_given_the_cuts_of_the_whole_scene(client):
    write("mosaic.tif", np.float32(three_textures(rows=30)[:, 40:140]) ** 2)
    parameters = ["-range.spacing", "quantile", "-range.min", "0", "-range.max", "70000"]
    in_tiles(client, "TextureFeatures", "mosaic.tif", *parameters)
    run("TextureFeatures", "-in", "mosaic.tif", "-out", "whole.tif", *parameters)
    np.testing.assert_array_equal(read("out/mosaic.tif"), read("whole.tif"))
    found, expected = (info(each)["metadata"][""] for each in ("out/mosaic.tif", "whole.tif"))
    assert found == expected | {"NEPHOS_SPACING_B1": "given"}


@pytest.mark.parametrize("given", [[], ["-range.bands", "2:-3.5:7"], ["-range.min", "-20"]])
def test_a_mosaics_ranges_are_found_once_for_all_its_tiles(client, given):
    rough = three_textures(rows=30)[:, 40:140].astype(np.float32) / 7
    write("mosaic.tif", np.stack([rough, -rough / 3, 0 * rough + 5]))
    parameters = [*given, "-bands", "1", "2", "3", "-features", "glcm.contrast"]
    Path("bin/otbcli_TextureFeatures").write_text(
        f'#!/bin/sh\necho "$@" >>calls\nexec "{BIN}/otbcli_TextureFeatures" "$@"\n'
    )
    Path("bin/otbcli_TextureFeatures").chmod(0o755)
    in_tiles(client, "TextureFeatures", "mosaic.tif", *parameters)
    survey, *tiles = Path("calls").read_text().splitlines()
    assert "box=0:0:1:1" in survey
    assert [len(re.findall(r" \d:\S+:", tile)) for tile in tiles] == [3, 3]
    run("TextureFeatures", "-in", "mosaic.tif", "-out", "whole.tif", *parameters)
    assert_same_image("out/mosaic.tif", "whole.tif")
    assert os.listdir("out/.nephos-jobs") == ["stamps"]
    assert in_tiles(client, "TextureFeatures", "mosaic.tif", *parameters).tasks[0].skipped


@needs_otb
def test_tiles_cover_an_output_that_is_larger_than_its_input(client):
    write("small.tif", three_textures(rows=30)[:, :100])
    twice = ["-transform.type.id.scalex", "2", "-transform.type.id.scaley", "2", "-interpolator", "nn"]
    in_tiles(client, "RigidTransformResample", "small.tif", *twice)
    assert os.system(f"otbcli_RigidTransformResample -in small.tif -out whole.tif {' '.join(twice)}") == 0
    assert_same_image("out/small.tif", "whole.tif")


def test_a_bad_mosaic_fails_only_its_own_merge_until_it_is_mended(client, archive):
    os.truncate("scenes/a.tif", 15_000)
    job = submit("ab", "--tile", 160, application="ClassifyPNN")
    client.wait(job)
    assert states(client, job) == ["failed", "failed", "done", "done", "failed", "done"]
    assert "'a at 0,0' is not done" in client.status(job).tasks[4].error
    shutil.copy(archive / "scenes/a.tif", "scenes")
    client.retry(job)
    finish(client, job)
    assert_direct_maps("ab")


def test_tiles_of_two_models_are_not_merged(client):
    job = submit("a", "--tile", 160, "--cpus", 2)
    starts(1)
    os.utime("model.json")
    open_gate()
    assert "out of date" in client.wait(job).tasks[-1].error
    assert not Path("maps/a.tif").exists()
    client.retry(job)
    assert [task.attempts for task in finish(client, job).tasks] == [2, 1, 2]
    assert_direct_maps("a")


@pytest.mark.skipif(not shutil.which("mpirun"), reason="There is no mpirun")
def test_an_mpi_run_gives_the_map_of_a_direct_run(client):
    job = finish(client, submit("a", "--ranks", 2, application="ClassifyPNN"))
    assert "2 ranks" in client.log(job.id, 0)
    assert_direct_maps("a")


def test_one_task_can_take_every_input(client):
    options = ["-labels", "labels.geojson", "-features", "glcm.contrast", "-sigma", "0.3"]
    shutil.copy("training.tif", "training2.tif")
    description = Description([Step("TrainPNN", options)], ["training*.tif"], "out", "clouds", planner="once")
    finish(client, client.submit(description))
    run("TrainPNN", "-il", "training.tif", "training2.tif", *options, "-out", "direct.json")
    assert load("out/clouds.json") == load("direct.json")


def test_the_manuals_planner_plugs_in(client):
    Path("planners").mkdir()
    source = re.search(
        r"`newest.py`.*?```python\n(.*?)```", (ROOT / "docs/cluster.md").read_text(), re.DOTALL
    )
    Path("planners/newest.py").write_text(source[1])
    os.utime("scenes/c.tif")
    words = ["--inputs", "scenes", "--out-dir", "maps", "--planner", "newest", "--option", "count=1"]
    finish(
        client,
        int(jobs("submit", "ClassifyPNN", *words, "--", "-model", "model.json", NEPHOS_PLANNERS="planners")),
    )
    assert_direct_maps("c")
