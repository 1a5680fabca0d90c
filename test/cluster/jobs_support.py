"""Runs nephos-jobs as users do, and watches it through the API, which is cheaper to poll."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
from support import BIN, info, read

LAUNCHER = BIN / "nephos-jobs"
PATIENCE = 180  # seconds, which only a failing test uses up
GATE = """#!/bin/sh
# ClassifyPNN, once open/SCENE, open/PID or open/all exists. It notes each start in the file `started`.
scene=$(basename "$2" .tif)
echo "$scene,$$,$OMP_NUM_THREADS,${CUDA_VISIBLE_DEVICES-all},$NOTE" | tr , '\\t' >>started
until [ -e "open/$scene" ] || [ -e open/$$ ] || [ -e open/all ]; do sleep 0.1; done
exec otbcli_ClassifyPNN "$@"
"""


def attempt(*words, **variables):
    command = [LAUNCHER, *map(str, words)]
    return subprocess.run(
        command, env={**os.environ, **variables}, capture_output=True, text=True, timeout=PATIENCE
    )


def jobs(*words, **variables):
    done = attempt(*words, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_json(*words):
    return json.loads(jobs(*words, "--json"))


def refusal(*words, **variables):
    """The one line that says why. No job may have been made."""
    before = list(Path(os.environ["NEPHOS_JOBS_HOME"]).glob("jobs/*"))
    done = attempt(*words, **variables)
    assert (done.returncode, done.stdout) == (1, "")
    assert list(Path(os.environ["NEPHOS_JOBS_HOME"]).glob("jobs/*")) == before
    (line,) = done.stderr.splitlines()
    return line


def submit(scenes, *options, application="Gate", out="maps", **variables):
    """`scenes` are letters: "ab" is scenes/a.tif and scenes/b.tif."""
    inputs = [f"scenes/{letter}.tif" for letter in scenes]
    words = ["--inputs", *inputs, "--out-dir", out, *options, "--", "-model", "model.json"]
    return int(jobs("submit", application, *words, **variables))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never came about"
        time.sleep(0.15)
    return found


def open_gate(scenes=("all",)):
    for scene in scenes:
        Path("open", scene).touch()


def starts(at_least=0):
    """What Gate noted, once it has started so often."""
    until(lambda: len(Path("started").read_text().splitlines()) >= at_least)
    rows = (line.split("\t") for line in Path("started").read_text().splitlines())
    return [dict(zip(("scene", "pid", "threads", "gpus", "note"), row, strict=True)) for row in rows]


def order():
    return "".join(start["scene"] for start in starts())


def states(client, job):
    return [task.state for task in client.status(job).tasks]


def finish(client, *ids):
    for job in ids:
        status = client.wait(job, PATIENCE)
        assert status.state == "done", [
            status.reason,
            *(client.log(job, task.batch) for task in status.tasks),
        ]
    return status


def processes(module, home):
    """Ours that run the module for this test's jobs."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if any(f"nephos_jobs.{module} import" in word for word in process.info["cmdline"] or [])
        and any(Path(word).is_relative_to(home) for word in process.info["cmdline"])
    ]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def assert_same_image(found, expected):
    np.testing.assert_array_equal(read(found), read(expected))
    assert _described(found) == _described(expected)


def assert_direct_maps(scenes, out="maps"):
    """The maps are those of direct runs, and nothing else is left."""
    names = {f"{scene}.tif{suffix}" for scene in scenes for suffix in ("", ".aux.xml")}
    assert set(os.listdir(out)) == names | {".nephos-jobs"}
    assert os.listdir(f"{out}/.nephos-jobs") == ["stamps"]
    for scene in scenes:
        assert_same_image(f"{out}/{scene}.tif", f"direct/{scene}.tif")


def _described(image):
    facts = info(image)
    bands = [{key: str(value) for key, value in band.items() if key != "block"} for band in facts["bands"]]
    place = [facts.get(key) for key in ("size", "coordinateSystem", "geoTransform", "gcps")]
    return bands, place, facts["metadata"].get("")
