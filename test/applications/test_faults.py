"""Limits, full disks and signals."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from granules import Orbit, write_granule
from osgeo import gdal
from support import ROOT, command, load, needs_otb, point, refusal, run, three_textures, write, write_labels

TRAIN = ("TrainPNN", "-il", "scene.tif", "-labels", "labels.geojson")
RECIPE = ("-features", "stats.stddev:r2", "-sigma", 0.3)


def capped(words, limits):
    def cap():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))

    line, variables = command(*words, "-progress", 0), {**os.environ, "OMP_NUM_THREADS": "2"}
    done = subprocess.run(
        line, preexec_fn=cap, restore_signals=False, capture_output=True, text=True, env=variables
    )
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stdout


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def model_with(change):
    model = load(ROOT / "test/data/model_v1.json")
    change(model)
    Path("model.json").write_text(json.dumps(model))


PAST_A_LIMIT = {
    "radius": (("-radius", 10**6), "255"),
    "levels": (("-levels", 10**9), "256"),
    "features": (
        (
            "-features",
            "all",
            "-radius",
            *range(1, 200),
            "-offsets",
            *(f"d{i}" for i in range(1, 200)),
            "-bands",
            *range(1, 200),
        ),
        "1024",
    ),
}


@pytest.mark.parametrize(
    "what", [*PAST_A_LIMIT, "classes", "patterns", "model size", "model patterns", "model depth"]
)
def test_input_past_a_limit_is_refused_in_little_memory_and_time(scene, labels, what):
    words, limit = ("ClassifyPNN", "-in", scene, "-model", "model.json", "-out", "out.tif"), "250000"
    if what in PAST_A_LIMIT:
        options, limit = PAST_A_LIMIT[what]
        words = ("TextureFeatures", "-in", scene, "-out", "out.tif", *options)
    elif what == "classes":
        write_labels(labels, [(code, point(code % 300, code // 300)) for code in range(5000)])
        words, limit = (*TRAIN, "-out", "out.json"), "1000"
    elif what == "patterns":
        words = (*TRAIN, "-out", "out.json", "-patterns", 10**9)
    elif what == "model size":
        with open("model.json", "wb") as sparse:
            sparse.truncate(1 << 36)
        limit = "512 MiB"
    elif what == "model patterns":
        model_with(lambda model: model["classes"][0].update(patterns=[[1, 2]] * 300_000))
    else:
        Path("model.json").write_text("[" * 50_000_000)
        limit = "nested"
    assert limit in capped(words, {resource.RLIMIT_DATA: 500 << 20, resource.RLIMIT_CPU: 20})


@pytest.mark.parametrize(
    "words",
    [
        ("TextureFeatures", "-in", "scene.tif", "-out", "out.tif"),
        ("TextureFeatures", "-in", "scene.tif", "-out", "out.nc"),
        (*TRAIN, *RECIPE, "-out", "out.json", "-report", "out.html"),
        (
            "ClassifyPNN",
            "-in",
            "scene.tif",
            "-model",
            "model.json",
            "-out",
            "map.tif",
            "-confidence",
            "out.tif",
        ),
        *(
            ("ConvexHulls", "-in", "scene.tif", "-out", f"out.{kind}")
            for kind in ("gpkg", "shp", "geojson", "csv", "fgb")
        ),
        ("ImportMODIS", "-in", "granule.hdf", "-out", "out.tif"),
    ],
    ids=lambda words: f"{words[0]}-{words[-1]}",
)
def test_a_full_disk_leaves_the_earlier_output_and_nothing_else(scene, labels, words):
    run(*TRAIN, *RECIPE, "-out", "model.json")
    write_granule("granule.hdf", Orbit(frames=60))
    Path(words[-1]).write_text("an earlier result")
    before = snapshot()
    assert "Cannot write" in capped(
        words, {resource.RLIMIT_FSIZE: 150_000 if "ConvexHulls" in words else 30_000}
    )
    assert snapshot() == before


@pytest.mark.parametrize("killer", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "words",
    [
        ("TextureFeatures", "-ram", 1, "-features", "glcm.imc2:r40", "-device", "cpu", "-out", "out.tif"),
        ("ConvexHulls", "-out", "out.shp"),
    ],
)
def test_a_signal_to_the_process_group_leaves_the_earlier_output_and_nothing_else(words, killer):
    write("large.tif", three_textures(rows=600).repeat(5, axis=0).repeat(5, axis=1))
    Path(words[-1]).write_text("an earlier result")
    before = snapshot()
    line = command(*words, "-in", "large.tif")
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stdout if "% [" in line and " 0%" not in line)
        os.killpg(process.pid, killer)
        process.stdout.read()  # to its end, which comes when the tidying is done
    assert process.returncode == -killer
    assert snapshot() == before


@pytest.mark.parametrize(
    "name",
    ["scene.tif", "scene.jpg", "scene.png", "labels.gpkg", "labels.shp", "labels.geojson", "model.json"],
)
def test_a_truncated_input_is_refused(scene, labels, name):
    run(*TRAIN, *RECIPE, "-out", "model.json")
    if not Path(name).exists():
        (gdal.Translate if "scene" in name else gdal.VectorTranslate)(
            name, scene if "scene" in name else labels
        )
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: len(whole) // 2])
    if "labels" in name:
        assert name in refusal("TrainPNN", "-il", scene, "-labels", name, "-out", "out.json")
        assert "Cannot" in refusal("ConvexHulls", "-vec", name, "-out", "out.gpkg")
    else:
        image = name if "scene" in name else scene
        assert name in refusal("ClassifyPNN", "-in", image, "-model", "model.json", "-out", "out.tif")


@pytest.mark.parametrize("name", ["project.gpkg", "project.sqlite"])
def test_the_other_layers_of_a_database_are_not_destroyed(labels, name):
    gdal.VectorTranslate(name, labels, layerName="drawn")
    assert "destroy its layer 'drawn'" in refusal("ConvexHulls", "-vec", labels, "-out", name)
    os.remove(name)
    for _ in range(2):
        run("ConvexHulls", "-vec", labels, "-out", name)


def test_an_image_and_hulls_do_not_replace_each_other_in_a_geopackage(scene, labels):
    texture = ("TextureFeatures", "-in", scene, "-features", "pixel", "-out")
    run("ConvexHulls", "-vec", labels, "-out", "vectors.gpkg")
    assert "its layer 'hulls'" in refusal(*texture, "vectors.gpkg")
    for _ in range(2):
        run(*texture, "image.gpkg")
    assert "its layer 'image'" in refusal("ConvexHulls", "-vec", labels, "-out", "image.gpkg")


def test_a_table_of_hulls_does_not_take_the_crs_of_an_earlier_file(labels):
    Path("out.prj").write_text("EPSG:4326")
    assert "a wrong CRS" in refusal("ConvexHulls", "-vec", labels, "-out", "out.csv")


@needs_otb
def test_a_key_with_two_dashes_is_blamed_on_them(labels):
    assert 'not "--"' in refusal("ConvexHulls", "-vec", labels, "-out", "out.gpkg", "--by", "all")
