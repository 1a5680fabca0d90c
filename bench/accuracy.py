"""Scores default training beside OTB's random forest: ./run bench accuracy [landcover|clouds|clouds_peer]."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import Word, data_folder, haralick, nephos, otb, row, run, table
from numpy.typing import NDArray
from osgeo import gdal
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import cohen_kappa_score

gdal.UseExceptions()
FOLDS = 4


def read(path: Path) -> NDArray[np.float32]:
    return np.asarray(gdal.Open(str(path)).ReadAsArray())


def landcover(work: Path) -> None:
    folder = data_folder() / "landcover_nc"
    image, polygons, model, out = (
        folder / "lsat7_2000.tif",
        folder / "landsat96_polygons.shp",
        work / "model.json",
        work / "map.tif",
    )
    truth = read(folder / "strata.tif")
    scored = (truth > 0) & (read(image) > 0).all(axis=0)

    def score(name: str, path: Path = out) -> None:
        row(name, f"{cohen_kappa_score(truth[scored].astype(int), read(path)[scored].astype(int)):.3f}")

    table("landcover_nc, scored on strata.tif", "Kappa")
    for priors, majority in (("equal", 0), ("proportional", 0), ("proportional", 3)):
        nephos(
            "TrainPNN", "-il", image, "-labels", polygons, "-field", "id", "-priors", priors, "-out", model
        )
        nephos("ClassifyPNN", "-in", image, "-model", model, "-out", out, "-majority", majority)
        score(f"Nephos, {priors} priors, -majority {majority}")

    # OTB refuses the polygons until they and the image have the same EPSG code.
    respelt, forest, smoothed = work / "polygons.gpkg", work / "forest.txt", work / "smoothed.tif"
    run("ogr2ogr", "-a_srs", "EPSG:32119", "-where", "id <> 2", respelt, polygons)
    run("gdal_translate", "-a_srs", "EPSG:32119", image, work / "image.tif")
    image = work / "image.tif"
    settings: list[Word] = [
        "-sample.vfn",
        "id",
        "-sample.bm",
        0,
        "-sample.vtr",
        0,
        "-classifier",
        "rf",
        "-rand",
        1,
    ]
    otb("TrainImagesClassifier", "-io.il", image, "-io.vd", respelt, "-io.out", forest, *settings)
    otb("ImageClassifier", "-in", image, "-model", forest, "-out", out)
    score("OTB's random forest")
    otb("ClassificationMapRegularization", "-io.in", out, "-io.out", smoothed, "-ip.radius", 3)
    score("OTB's random forest and majority filter", smoothed)


def cloud_scenes() -> list[tuple[Path, Path]]:
    folder = data_folder() / "cloud_patterns"
    return [(image, folder / "labels" / f"{image.stem}.tif") for image in sorted(folder.glob("images/*.jpg"))]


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
            f"{cost.seconds:.0f}",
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
    parts = {part.__name__: part for part in (landcover, clouds, clouds_peer)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
