import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import StandardScaler
from support import (
    BIN,
    ROOT,
    TRANSFORM,
    areas,
    info,
    load,
    otb_program,
    point,
    read,
    refusal,
    run,
    three_textures,
    write,
    write_labels,
)

RECIPE = ("-features", "stats.stddev:r2", "glcm.correlation:r2:1,0", "glcm.entropy:r2", "-sigma", 0.3)
TRUTH = np.repeat([1, 2, 3], 100)


@pytest.fixture
def model(scene, labels):
    run("TrainPNN", "-il", scene, "-labels", labels, "-out", "model.json", *RECIPE, "-patterns", 200)
    return "model.json"


def classify(image, *options, model="model.json", **variables):
    run("ClassifyPNN", "-in", image, "-model", model, "-out", "map.tif", *options, **variables)
    return read("map.tif")


def stack(image, model="model.json"):
    run("TextureFeatures", "-in", image, "-model", model, "-out", "stack.tif")
    return read("stack.tif")


def test_posteriors_match_scikit_learn_with_classes_of_unequal_size(scene):
    random = np.random.default_rng(0)
    spots = [
        (code, 100 * (code - 1) + random.integers(100), random.integers(300))
        for code in [1] * 15 + [2] * 120 + [3] * 50
    ]
    points = write_labels("points.geojson", [(code, point(int(col), int(row))) for code, col, row in spots])
    run("TrainPNN", "-il", scene, "-labels", points, "-out", "model.json", *RECIPE)
    labels = classify(scene, "-confidence", "confidence.tif", "-probabilities", "probabilities.tif")
    features = stack(scene).astype(float)

    codes, cols, rows = np.array(spots).T
    scaler = StandardScaler().fit(features[:, rows, cols].T)
    patterns, queries = (
        scaler.transform(features[:, rows, cols].T),
        scaler.transform(features[:, ::10].reshape(3, -1).T),
    )
    scores = np.stack(
        [
            KernelDensity(bandwidth=0.3, leaf_size=999).fit(patterns[codes == code]).score_samples(queries)
            for code in (1, 2, 3)
        ]
    )
    posteriors = np.exp(scores - scores.max(0))
    posteriors /= posteriors.sum(0)
    assert (labels[::10].ravel() == posteriors.argmax(0) + 1).all()
    assert np.abs(read("probabilities.tif")[:, ::10].reshape(3, -1) - posteriors).max() < 1e-3
    assert np.abs(read("confidence.tif")[::10].ravel() - posteriors.max(0)).max() < 1e-3


def test_labels_of_the_papers_job_match_the_oracle(data, oracle):
    folder = data / "paper_scene"
    gdal.Translate("scene.tif", str(folder / "scene.vrt"))
    recipe = (
        "-features",
        (folder / "features.txt").read_text(),
        "-sigma",
        0.3,
        "-range.min",
        0,
        "-range.max",
        256,
    )
    run("TrainPNN", "-il", "scene.tif", "-labels", folder / "samples.geojson", "-out", "model.json", *recipe)
    gdal.Translate("crop.tif", "scene.tif", srcWin=[1900, 1200, 500, 400])
    labels, features = classify("crop.tif")[::7, ::7].ravel(), stack("crop.tif")[:, ::7, ::7].reshape(8, -1).T
    classes = load("model.json")["classes"]
    assert [len(each["patterns"]) for each in classes] == [200] * 27
    patterns = np.concatenate([each["patterns"] for each in classes]).astype(np.float32)
    posteriors = oracle.pnn_posteriors(patterns, np.repeat(np.arange(1, 28), 200), 0.3, features)
    assert (labels == posteriors.argmax(1) + 1).all()
    assert len(set(labels)) > 15


def test_the_map_is_tiled_compressed_placed_coloured_and_named(scene):
    names = write_labels("names.geojson", areas(["St", "Cu", "Ci"]))
    run("TrainPNN", "-il", scene, "-labels", names, "-out", "model.json", *RECIPE)
    holed = write("holed.tif", np.where(np.eye(300), 0, three_textures(1)), nodata=0)
    labels = classify(holed, "-confidence", "confidence.tif")
    assert (labels == 4 - TRUTH).mean() > 0.9
    assert ((labels == 0) == np.eye(300)).all()
    assert (np.isnan(read("confidence.tif")) == np.eye(300)).all()
    described = info("map.tif")
    (band,) = described["bands"]
    assert (band["type"], band["block"], band["noDataValue"]) == ("Byte", [256, 256], 0)
    assert band["categories"] == ["", "Cirrus", "Cumulus", "Stratus"]
    assert band["colorTable"]["entries"][1] == [0xB9, 0xDC, 0xF5, 255]
    assert described["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"
    assert tuple(described["geoTransform"]) == TRANSFORM


@pytest.mark.parametrize(
    ("codes", "kind", "nodata"),
    [((0, 1, 2), "Byte", 255), ((1, 2, 333), "UInt16", 0), ((0, 7, 255), "UInt16", 65535)],
)
def test_class_codes_are_kept_apart_from_no_data(scene, codes, kind, nodata):
    run(
        "TrainPNN",
        "-il",
        scene,
        "-labels",
        write_labels("codes.geojson", areas(codes)),
        "-out",
        "model.json",
        *RECIPE,
    )
    assert (classify(scene) == np.repeat(codes, 100)).mean() > 0.9
    (band,) = info("map.tif")["bands"]
    assert (band["type"], band["noDataValue"]) == (kind, nodata)


@pytest.mark.parametrize("options", [(), ("-majority", 2), ("-unknown.confidence", 0.9, "-unknown.novel", 1)])
def test_threads_and_memory_change_no_label(model, options):
    image = write("large.tif", np.tile(three_textures(1, rows=600), 2))
    expected = classify(image, *options)
    assert (classify(image, *options, "-ram", 1, OMP_NUM_THREADS="1") == expected).all()
    assert (
        classify(image, *options, "-ram", 2, "-probabilities", "p.tif", OMP_NUM_THREADS="3") == expected
    ).all()


def test_a_majority_filter_removes_specks_and_keeps_the_confidence(scene, model):
    speckled = classify(scene, "-confidence", "before.tif")
    assert (classify(scene, "-majority", 3, "-confidence", "after.tif") != TRUTH).sum() < (
        speckled != TRUTH
    ).sum() * 0.8
    assert np.abs(read("after.tif") - read("before.tif")).max() < 2e-3


def test_unsure_and_novel_pixels_can_be_unknown(model):
    values = three_textures(1)
    values[:40, :60] = np.indices((40, 60)).sum(0) % 2 * 255
    image = write("odd.tif", values)
    unsure = classify(image, "-unknown.confidence", 0.9, "-confidence", "confidence.tif") == 4
    assert read("confidence.tif")[unsure].max() < 0.901
    assert read("confidence.tif")[~unsure].min() > 0.899
    novel = classify(image, "-unknown.novel", 1) == 4
    assert novel[:35, :55].all()
    assert novel[50:].mean() < 0.05
    assert info("map.tif")["bands"][0]["categories"][4] == "Unknown"


def test_a_list_of_scenes_gives_the_same_maps_as_single_runs(scene, model):
    gdal.Translate("другая сцена.png", write("other.tif", three_textures(1, rows=80)))
    run("ClassifyPNN", "-il", scene, "другая сцена.png", "-model", model, "-outdir", "new/maps")
    assert (read("new/maps/scene.tif") == classify(scene)).all()
    assert (read("new/maps/другая сцена.tif") == classify("other.tif")).all()


def test_the_device_is_named_and_a_missing_gpu_is_an_error(scene, model):
    words = ("ClassifyPNN", "-in", scene, "-model", model, "-out", "map.tif")
    assert "-device gpu needs a GPU" in refusal(*words, "-device", "gpu", CUDA_VISIBLE_DEVICES="")
    assert "Device: CPU" in run(*words)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-in scene.tif -model missing.json -out map.tif", "missing.json: No such file"),
        ("-in scene.tif -model cut.json -out map.tif", "cut.json, which is damaged"),
        ("-in scene.tif -model scene.tif -out map.tif", "not a model"),
        ("-in two.tif -model model.json -out map.tif", "two.tif has 2 bands, but the model has 1"),
        ("-in scene.tif -model model.json -out map.tif -confidence map.tif", "Two outputs"),
        ("-in scene.tif -model model.json -out map.tif -confidence nowhere/c.tif", "nowhere/c.tif"),
        ("-in scene.tif -model model.json -out map.tif?&nodata=2", "the code of class"),
        ("-in scene.tif -model model.json -out map.tif -unknown.confidence 90", "between 0 and 1"),
        ("-in scene.tif -model model.json -out map.jpg", "would change the values"),
        ("-in scene.tif -model model.json -out map.tif -majority 1 3", "takes one value"),
        ("-il scene.tif -model model.json -out map.tif", "Give either"),
        ("-il scene.tif -model model.json -outdir .", "would overwrite an input"),
        ("-il scene.tif ./scene.tif -model model.json -outdir maps", "Two outputs"),
        ("-il scene.tif missing.tif -model model.json -outdir maps", "missing.tif"),
    ],
)
def test_bad_input_gives_one_line_and_touches_nothing(scene, model, words, cause):
    Path("cut.json").write_text(Path(model).read_text()[:2000])
    write("two.tif", np.stack([read(scene)] * 2))
    assert cause in refusal("ClassifyPNN", *words.split())


def stock(application, *words):
    environment = {**os.environ, "ITK_AUTOLOAD_PATH": str(BIN.parent / "lib/otb/plugins")}
    done = subprocess.run(
        [otb_program(f"otbcli_{application}"), *words], env=environment, text=True, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


def test_the_stock_classifiers_run_a_model_on_its_features(scene, labels):
    run("TrainPNN", "-il", scene, "-labels", labels, "-out", "model.json", *RECIPE[:-2])
    expected, features = classify(scene, "-probabilities", "ours.tif"), stack(scene)
    outputs = ("-out", "stock.tif", "-probamap", "theirs.tif", "-nbclasses", "3")
    stock("ImageClassifier", "-in", "stack.tif", "-model", "model.json", *outputs)
    assert (read("stock.tif") == expected).all()
    assert np.abs(read("theirs.tif") - 1000 * read("ours.tif")).max() < 3

    rows = "".join(
        f'"POINT ({col} 0)",{",".join(map(repr, features[:, 9, col].tolist()))}\n' for col in range(300)
    )
    Path("samples.csv").write_text("WKT,a,b,c\n" + rows)
    gdal.VectorTranslate("samples.gpkg", gdal.OpenEx("samples.csv", open_options=["AUTODETECT_TYPE=YES"]))
    stock(
        "VectorClassifier",
        "-in",
        "samples.gpkg",
        "-model",
        "model.json",
        "-feat",
        *"abc",
        "-out",
        "classified.sqlite",
    )
    classified = gdal.OpenEx("classified.sqlite")
    assert [feature["predicted"] for feature in classified.GetLayer(0)] == expected[9].tolist()


def test_the_stock_classifier_runs_a_committee_without_its_smoothing(scene, labels):
    run("TrainPNN", "-il", scene, "-labels", labels, "-out", "model.json")
    expected = classify(scene, "-smooth", 0)
    stack(scene)
    assert info("stack.tif")["bands"][1]["description"] == "network2.axis1"
    stock("ImageClassifier", "-in", "stack.tif", "-model", "model.json", "-out", "stock.tif")
    assert (read("stock.tif") == expected).mean() > 0.98


def test_the_demo_leaves_a_map_of_six_classes_and_a_picture():
    subprocess.run([sys.executable, ROOT / "demo/demo.py", "demo"], check=True)
    labels, names = read("demo/classes.tif"), info("demo/classes.tif")["bands"][0]["categories"]
    # Outside the labelled areas: the storm's shield, the desert, and the deck of cloud in the north-west.
    assert [names[labels[row, col]] for row, col in ((310, 200), (35, 425), (200, 15))] == [
        "Cirrostratus",
        "Clear land",
        "Stratocumulus",
    ]
    assert len(np.unique(labels)) == 6
    assert info("demo/map.png")["size"][0] > 1000
