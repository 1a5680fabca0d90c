import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from ranked import CLASSIFY, JOBS, assert_same, finish, mpirun, results, succeed
from support import command, load, read, refusal, run, stored, three_textures, write


# Seven ranks are more than the classes, and than the strips of either image.
@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
@pytest.mark.parametrize("job", JOBS)
def test_results_are_those_of_a_single_process(job, ranks, expected):
    assert_same(results(job, lambda *words: succeed(mpirun(ranks, *words))), expected[job])


def test_the_automatic_range_is_that_of_the_whole_image():
    ramp = write("ramp.tif", np.arange(3000.0 * 1000).reshape(3000, 1000))  # three strips
    words = ("TextureFeatures", "-in", ramp, "-features", "stats.mean", "-step", 50, "-out", "out.tif")
    alone = re.search("levels from .*", run(*words))[0]
    assert re.findall("levels from .*", succeed(mpirun(3, *words))) == [alone]


@pytest.mark.parametrize("split", ["rows", "classes"])
def test_a_list_of_scenes_is_shared_out(split):
    names = [write(f"{seed}.tif", three_textures(seed, rows=40 + seed)) for seed in range(5)]
    words = ("ClassifyPNN", "-il", *names, "-model", "model.json", "-split", split, "-outdir")
    run(*words, "alone")
    succeed(mpirun(2, *words, "together"))
    for name in names:
        np.testing.assert_array_equal(read(f"together/{name}"), read(f"alone/{name}"))


def test_training_and_vector_hulls_are_done_once():
    train = ("TrainPNN", "-il", "scene.tif", "-labels", "points.geojson", "-features", "stats.mean", "-out")
    hulls = ("ConvexHulls", "-vec", "points.geojson", "-field", "class", "-out")
    for words, reader, extension in ((train, load, "json"), (hulls, stored, "gpkg")):
        run(*words, f"alone.{extension}")
        succeed(mpirun(2, *words, f"together.{extension}"))
        assert reader(f"together.{extension}") == reader(f"alone.{extension}")


def test_there_is_one_log_and_one_progress_bar_and_the_cores_are_shared():
    log = succeed(mpirun(2, *CLASSIFY, "-device", "cpu"))
    assert log.count("Device: ") == log.count("100%") == 1
    ranks = re.findall(r"(\d+) ranks? on CPU \((\d+) thread", log)
    assert sum(int(count) * int(threads) for count, threads in ranks) == max(len(os.sched_getaffinity(0)), 2)


def test_an_error_that_all_ranks_meet_is_told_once():
    done = finish(mpirun(3, *CLASSIFY[:2], "absent.tif", *CLASSIFY[3:]))
    assert done.returncode != 0
    assert done.stdout.count("Cannot open absent.tif") == 1


def two_commands(first, second, folder="."):
    """Not by mpirun's own colon, on which Open MPI 5.0.7 crashes."""
    script = (
        f'[ "$OMPI_COMM_WORLD_RANK" = 0 ] && exec {shlex.join(first)}; cd {folder}; exec {shlex.join(second)}'
    )
    return ["mpirun", "--oversubscribe", "-n", "2", "sh", "-c", script]


def test_an_error_on_one_rank_ends_all_with_its_cause():
    Path("elsewhere").mkdir()
    Path("elsewhere/model.json").symlink_to("../model.json")
    before = sorted(Path().rglob("*"))
    done = finish(two_commands(command(*CLASSIFY), command(*CLASSIFY), "elsewhere"))
    assert done.returncode != 0
    assert re.search(r"Cannot open scene.tif.* \(rank 1 on ", done.stdout)
    assert sorted(Path().rglob("*")) == before


def test_ranks_with_different_commands_are_refused_unless_they_are_independent():
    other = ("TextureFeatures", "-in", "scene.tif", "-out", "features.tif")
    line = two_commands(command(*CLASSIFY), command(*other))
    assert "NEPHOS_MPI=0" in finish(line).stdout
    assert not Path("map.tif").exists()
    assert finish(line, env={**os.environ, "NEPHOS_MPI": "0"}).returncode == 0
    assert Path("map.tif").exists()
    assert Path("features.tif").exists()


@pytest.mark.parametrize(
    "variables",
    [{"PMI_SIZE": "4", "PMI_RANK": "0"}, {"SLURM_STEP_NUM_TASKS": "4"}, {"OMPI_COMM_WORLD_SIZE": "4"}],
)
def test_copies_from_another_launcher_write_nothing(variables):
    assert "4 copies" in refusal(*CLASSIFY, **variables)


@pytest.mark.parametrize("victim", [0, 1])
def test_a_killed_rank_ends_the_job_and_leaves_the_earlier_output(victim):
    large = write("large.tif", np.tile(three_textures(), (20, 20)))
    Path("out.tif").write_text("earlier")
    before = sorted(Path().rglob("*"))
    words = ("TextureFeatures", "-in", large, "-features", "glcm.entropy:r60", "-out", "out.tif")
    with subprocess.Popen(mpirun(2, *words), stdout=subprocess.PIPE, text=True) as job:
        next(line for line in job.stdout if "%" in line and " 0%" not in line)
        ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        os.kill(int(ranks[victim]), signal.SIGKILL)
        assert job.wait(60) != 0
    for _ in range(100):
        if list(Path().glob(".nephos-*")):
            time.sleep(0.1)
    assert sorted(Path().rglob("*")) == before
    assert Path("out.tif").read_text() == "earlier"
