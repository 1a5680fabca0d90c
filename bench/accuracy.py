"""Scores default maps beside OTB's forest: ./run bench accuracy [suite|stability|clouds|clouds_peer]."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import Word, cloud_scenes, haralick, map_suite, nephos, otb, row, run, table
from numpy.typing import NDArray
from osgeo import gdal
from sklearn.ensemble import RandomForestClassifier

gdal.UseExceptions()
FOLDS = 4
DRAWS = range(1, 6)


def read(path: Path) -> NDArray[np.float32]:
    return np.asarray(gdal.Open(str(path)).ReadAsArray())


def default_map(image: Path, labels: Path, *options: Word) -> NDArray[np.float32]:
    """Its confidence is left beside the labels."""
    model, out, confidence = (labels.with_name(name) for name in ("model.json", "map.tif", "confidence.tif"))
    nephos("TrainPNN", "-il", image, "-labels", labels, "-out", model, *options)
    nephos("ClassifyPNN", "-in", image, "-model", model, "-out", out, "-confidence", confidence)
    return read(out)


def forest_map(image: Path, labels: Path) -> NDArray[np.float32]:
    """OTB's forest on the pixels, with its majority filter."""
    polygons, forest, out, smoothed = (
        labels.with_name(name) for name in ("labels.gpkg", "forest.txt", "forest.tif", "smoothed.tif")
    )
    polygons.unlink(missing_ok=True)
    # It refuses some of the images' CRSs.
    size, placed = gdal.Info(str(image), format="json")["size"], labels.with_name("placed.tif")
    run("gdal_translate", "-a_srs", "EPSG:3857", "-a_ullr", 0, size[1], size[0], 0, image, placed)
    run("gdal_edit.py", "-a_srs", "EPSG:3857", "-a_ullr", 0, size[1], size[0], 0, labels)
    run("gdal_polygonize.py", "-mask", labels, labels, polygons, "labels", "class")
    sampling: list[Word] = ["-sample.vfn", "class", "-sample.bm", 0, "-sample.vtr", 0, "-rand", 1]
    # Its default depth of 5 cannot hold sixteen classes.
    settings: list[Word] = ["-classifier", "rf", "-classifier.rf.max", 25, "-classifier.rf.ra", 0]
    otb(
        "TrainImagesClassifier", "-io.il", placed, "-io.vd", polygons, "-io.out", forest, *sampling, *settings
    )
    otb("ImageClassifier", "-in", placed, "-model", forest, "-out", out)
    otb("ClassificationMapRegularization", "-io.in", out, "-io.out", smoothed, "-ip.radius", 3)
    return read(smoothed)


def calibration_error(confidence: NDArray[np.float32], right: NDArray[np.bool_]) -> float:
    """The mean gap between confidence and the share that is right, in ten bins of confidence."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(bins))


def suite(work: Path) -> None:
    """Nephos on five draws of the labels, and OTB, which takes minutes, on the first."""
    maps, labels, scores = map_suite(), work / "labels.tif", []
    table(
        "Image",
        "Kappa",
        "Mean recall",
        "Calibration error",
        "First draw: kappa",
        "OTB's kappa",
        "OTB's recall",
    )
    for name in maps.SETS:
        draws = []
        for draw in reversed(DRAWS):
            image, train, test = maps.load(name, draw)
            maps.save_labels(labels, train, image)
            classes = default_map(image, labels)
            confidence = np.nan_to_num(read(work / "confidence.tif")[test > 0])
            draws.append(
                (*maps.score(classes, test), calibration_error(confidence, (classes == test)[test > 0]))
            )
        scores.append((*np.mean(draws, axis=0), draws[-1][0], *maps.score(forest_map(image, labels), test)))
        row(name, *(f"{score:.3f}" for score in scores[-1]))
    row("Mean", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))


def stability(work: Path) -> None:
    maps, labels = map_suite(), work / "labels.tif"
    table("Image", "Share of the map that another seed changes")
    for name in maps.SETS:
        image, train, _ = maps.load(name, 1)
        maps.save_labels(labels, train, image)
        first, *others = (default_map(image, labels, "-seed", seed) for seed in range(4))
        row(name, f"{np.mean([(other != first)[first > 0].mean() for other in others]):.1%}")

    table("Flevoland", "Kappa in dB", "In linear power")
    for draw in DRAWS:
        image, train, test = maps.load("flevoland", draw)
        maps.save_labels(labels, train, image)
        values = read(image).astype(np.float32)
        values[:3] = 10 ** (values[:3] / 1000)
        gdal.Translate(str(work / "linear.tif"), str(image), outputType=gdal.GDT_Float32).WriteArray(values)
        kappas = (maps.score(default_map(each, labels), test)[0] for each in (image, work / "linear.tif"))
        row(f"Draw {draw}", *(f"{kappa:.3f}" for kappa in kappas))


def clouds(work: Path) -> None:
    """Every labelled pixel is scored, by a model that was trained without its scene."""
    scenes, model, figures = cloud_scenes(), work / "model.json", work / "figures.json"
    truths, labels, estimates = [], [], []
    table("cloud_patterns", "Training, s", "Estimate in the report", "Mean recall on the unseen scenes")
    for fold in range(FOLDS):
        images, rasters = zip(*(scene for i, scene in enumerate(scenes) if i % FOLDS != fold), strict=True)
        cost = nephos("TrainPNN", "-il", *images, "-labels", *rasters, "-out", model, "-figures", figures)
        nephos(
            "ClassifyPNN",
            "-il",
            *(image for image, _ in scenes[fold::FOLDS]),
            "-model",
            model,
            "-outdir",
            work,
        )
        truth = np.concatenate([read(raster).ravel() for _, raster in scenes[fold::FOLDS]])
        label = np.concatenate([read(work / raster.name).ravel() for _, raster in scenes[fold::FOLDS]])
        truths.append(truth[truth > 0])
        labels.append(label[truth > 0])
        estimates.append(json.loads(figures.read_text())["mean_recall"])
        row(
            f"Fold {fold + 1}",
            f"{cost.seconds:.1f}",
            f"{estimates[-1]:.3f}",
            mean_recall(truths[-1], labels[-1]),
        )
    row("All", "", f"{np.mean(estimates):.3f}", mean_recall(np.concatenate(truths), np.concatenate(labels)))


def mean_recall(truth: NDArray[np.float32], labels: NDArray[np.float32]) -> str:
    return f"{np.mean([np.mean(labels[truth == code] == code) for code in np.unique(truth)]):.3f}"


def clouds_peer(work: Path) -> None:
    """OTB's 18 Haralick bands at 21x21, on every 32nd pixel, with a forest in the same folds."""
    step, stack = 32, work / "stack.tif"
    tables, truths = [], []
    for image, raster in cloud_scenes():
        bands = []
        for texture in ("simple", "advanced"):
            haralick(image, stack, 10, 32, texture, step)
            bands.append(read(stack))
        values = np.nan_to_num(np.concatenate(bands))
        truth = read(raster)[(step - 1) // 2 :: step, (step - 1) // 2 :: step][
            : values.shape[1], : values.shape[2]
        ]
        tables.append(values[:, : truth.shape[0], : truth.shape[1]][:, truth > 0].T)
        truths.append(truth[truth > 0])
    fold = np.concatenate([np.full(len(truth), i % FOLDS) for i, truth in enumerate(truths)])
    features, truth = np.concatenate(tables), np.concatenate(truths)
    labels = np.zeros_like(truth)
    for held in (fold == each for each in range(FOLDS)):
        forest = RandomForestClassifier(
            min_samples_leaf=20, class_weight="balanced", random_state=0, n_jobs=-1
        )
        labels[held] = forest.fit(features[~held], truth[~held]).predict(features[held])
    table("cloud_patterns", "Mean recall")
    row("OTB's Haralick and a random forest", mean_recall(truth, labels))


def main() -> None:
    parts = {part.__name__: part for part in (suite, stability, clouds, clouds_peer)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
