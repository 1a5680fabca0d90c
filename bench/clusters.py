"""Scores and times ClusterTexture beside OTB's k-means: ./run bench clusters [suite|speed]."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from accuracy import read
from common import Word, data_folder, map_suite, nephos, otb, row, run, table
from numpy.typing import NDArray


def cluster_and_map(image: Path, out: Path, *options: Word) -> float:
    model = out.with_suffix(".json")
    clustering = nephos("ClusterTexture", "-il", image, "-out", model, *options)
    return clustering.seconds + nephos("ClassifyPNN", "-in", image, "-model", model, "-out", out).seconds


def kappa(clusters: NDArray[np.float32], truth: NDArray[np.uint8]) -> float:
    """Each cluster is named by its commonest true class."""
    named = np.zeros_like(truth)
    for code in np.unique(clusters[(truth > 0) & (clusters > 0)]):
        named[clusters == code] = np.bincount(truth[(clusters == code) & (truth > 0)]).argmax()
    return float(map_suite().score(named, truth)[0])


def suite(work: Path) -> None:
    out, scores = work / "map.tif", []
    table("Image", "Clusters", "Kappa, mean of three seeds", "Clusters that it chooses", "Kappa with those")
    for name in map_suite().SETS:
        image, _, truth = map_suite().load(name, 1)
        count, kappas = max(12, 2 * len(np.unique(truth[truth > 0]))), []
        for options in (*(["-classes", count, "-seed", seed] for seed in range(3)), []):
            cluster_and_map(image, out, *map(str, options))
            kappas.append(kappa(read(out), truth))
        scores.append((sum(kappas[:3]) / 3, kappas[3]))
        row(name, count, f"{scores[-1][0]:.3f}", read(out).max(), f"{kappas[3]:.3f}")
    given, chosen = np.mean(scores, axis=0)
    row("Mean", "", f"{given:.3f}", "", f"{chosen:.3f}")


def speed(work: Path) -> None:
    scene, out = work / "scene.tif", work / "map.tif"
    run("gdal_translate", data_folder() / "paper_scene/scene.vrt", scene)
    table("Clusters", "OTB's KMeansClassification, s", "ClusterTexture and ClassifyPNN, s", "Times")
    for count in (5, 12, 27):
        peer = min(
            otb("KMeansClassification", "-in", scene, "-out", out, "-nc", count).seconds for _ in range(2)
        )
        ours = min(cluster_and_map(scene, out, "-classes", count) for _ in range(2))
        row(count, f"{peer:.2f}", f"{ours:.2f}", f"{peer / ours:.1f}")


if __name__ == "__main__":
    for part in (suite, speed):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
