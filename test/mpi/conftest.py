import os
from contextlib import chdir

import numpy as np
import pytest
from ranked import JOBS, results
from support import point, run, three_textures, write, write_labels

os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A scene with a gap, six overlapping classes of which two are the same, and a map of several strips."""
    with chdir(folder := tmp_path_factory.mktemp("inputs")):
        values = np.tile(three_textures(rows=560), 2)
        values[300:330, 200:400] = 0
        write("scene.tif", values, nodata=0)
        random = np.random.default_rng(0)
        spots = [
            (code, 100 * (code % 3) + int(random.integers(100)), int(random.integers(290)))
            for code in range(5)
            for _ in range(20 + 15 * code)
        ]
        spots += [(9, col, row) for code, col, row in spots if code == 0]
        write_labels("points.geojson", [(code, point(col, row)) for code, col, row in spots])
        features = ("stats.stddev:r2", "glcm.correlation:r2:1,0", "glcm.entropy:r3")
        recipe = ("-features", *features, "-sigma", 0.3)
        run("TrainPNN", "-il", "scene.tif", "-labels", "points.geojson", "-out", "model.json", *recipe)
        run("TrainPNN", "-il", "scene.tif", "-labels", "points.geojson", "-out", "committee.json")
        blocks = random.choice([1, 2, 3], (60, 60), p=[0.5, 0.3, 0.2]).astype(np.uint8)
        write(
            "classes.tif",
            blocks.repeat(23, axis=0).repeat(40, axis=1),
            transform=(5, 1e-3, 0, 9, 0, -1e-3),
            epsg=4326,
        )
    return folder


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch, inputs):
    monkeypatch.chdir(tmp_path)
    for path in inputs.iterdir():
        (tmp_path / path.name).symlink_to(path)


@pytest.fixture(scope="session")
def expected(inputs, tmp_path_factory):
    """What a single process gives for each job."""
    with chdir(tmp_path_factory.mktemp("expected")):
        for path in inputs.iterdir():
            os.symlink(path, path.name)
        return {job: results(job, run) for job in JOBS}
