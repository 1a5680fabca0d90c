"""Times the back ends on models unlike the paper's, beside evaluating every pattern: ./run bench wide."""

import tempfile
from pathlib import Path

from common import BYTE_RANGE, Word, data_folder, kernel_results, nephos, paper_model, row, run, table


def measure(name: str, scene: Path, model: Path) -> None:
    found = kernel_results(scene, model, "^(cpu|cpu_unpruned|gpu)/")
    results = {tuple(each["name"].split("/")[::2]): each for each in found}
    cpu = [("cpu", "labels"), ("cpu", "confidence"), ("cpu_unpruned", "labels")]
    gpu = [key for key in (("gpu", "labels"), ("gpu", "confidence")) if key in results]
    row(
        name,
        *(f"{results[key]['per_pixel'] * 1e9:.0f}" for key in cpu),
        *(f"{results[key]['network_ms']:.1f}" for key in gpu),
    )


def main(work: Path) -> None:
    data, scene, model = data_folder(), work / "scene.tif", work / "model.json"
    run("gdal_translate", data / "paper_scene/scene.vrt", scene)
    paper = paper_model(scene)
    nephos("ClassifyPNN", "-in", scene, "-model", paper, "-out", work / "27.tif")
    # Labels for other numbers of classes: the map's halves, and shades of grey.
    run("gdal_translate", "-scale", 1, 27, 1, 2, "-colorinterp", "gray", work / "27.tif", work / "2.tif")
    run("gdal_translate", "-scale", 20, 240, 1, 200, "-exponent", 1, scene, work / "200.tif")

    eight = (data / "paper_scene/features.txt").read_text().split()
    variants: list[tuple[str, int, int, list[str], float]] = [
        ("Sigma 0.05", 27, 200, eight, 0.05),
        ("Sigma 2", 27, 200, eight, 2),
        ("2 features", 27, 200, eight[:2], 0.3),
        ("32 features", 27, 200, [f"{name}:r{radius}" for radius in (3, 6, 10, 15) for name in eight], 0.3),
        ("2 classes", 2, 2700, eight, 0.3),
        ("200 classes", 200, 27, eight, 0.3),
        ("108 patterns", 27, 4, eight, 0.3),
        ("100,000 patterns", 27, 3704, eight, 0.3),
    ]
    table(
        "Model", "CPU, ns a pixel", "With confidence", "Without pruning", "GPU network, ms", "With confidence"
    )
    measure("The paper's", scene, paper)
    for name, classes, patterns, features, sigma in variants:
        recipe: list[Word] = ["-features", *features, "-sigma", sigma, "-patterns", patterns, *BYTE_RANGE]
        nephos("TrainPNN", "-il", scene, "-labels", work / f"{classes}.tif", "-out", model, *recipe)
        measure(name, scene, model)
    measure("The paper's, on another scene", data / "modis_250m/ne_greenland_20220914_terra.tif", paper)

    image, labels = data / "landcover_nc/lsat7_2000.tif", data / "landcover_nc/strata.tif"
    spectra: list[Word] = ["-features", "pixel", "-bands", *range(1, 7), "-sigma", 0.3, "-patterns", 800]
    nephos("TrainPNN", "-il", image, "-labels", labels, "-out", model, *spectra)
    measure("Landsat spectra", image, model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
