import os
import shutil

import pytest
from jobs_support import GATE, open_gate, processes, until
from nephos_jobs import Client
from nephos_jobs.records.job import job_ids
from support import BIN, areas, run, three_textures, write, write_labels


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Eight small scenes, a model, the maps of direct runs, and the application Gate."""
    folder = tmp_path_factory.mktemp("archive")
    for name in ("scenes", "direct", "bin", "open"):
        (folder / name).mkdir()
    (folder / "started").touch()
    training = ["-il", write(folder / "training.tif", three_textures())]
    training += ["-labels", write_labels(folder / "labels.geojson", areas()), "-patterns", 20, "-sigma", 0.3]
    run("TrainPNN", *training, "-features", "glcm.contrast", "glcm.entropy", "-out", folder / "model.json")
    for seed, letter in enumerate("abcdefgh", 1):
        scene = write(folder / f"scenes/{letter}.tif", three_textures(seed, rows=100))
        run(
            "ClassifyPNN",
            "-in",
            scene,
            "-model",
            folder / "model.json",
            "-out",
            folder / f"direct/{letter}.tif",
        )
    (folder / "bin/otbcli_Gate").write_text(GATE)
    (folder / "bin/otbcli_Gate").chmod(0o755)
    return folder


@pytest.fixture(autouse=True)
def client(archive, tmp_path, monkeypatch):
    """In a copy of the archive, on a machine of two cores and no GPU."""
    shutil.copytree(archive, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "bin"), str(BIN), os.environ["PATH"]]))
    monkeypatch.setenv("NEPHOS_JOBS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NEPHOS_JOBS_ENGINE", "local")
    monkeypatch.setenv("NEPHOS_JOBS_CPUS", "2")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    client = Client()
    yield client
    for job in map(client.job, job_ids(client.home / "jobs")):
        if job.engine == "local":  # a test's Slurm may be gone by now, and no other is to be asked
            client.cancel(job.id)
    open_gate()
    until(lambda: not processes("engines.local_worker", client.home))
