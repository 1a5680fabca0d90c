"""Times whole commands beside OTB's, in one run: ./run bench speed [default|job|texture|shapes|memory]."""

import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import (
    BYTE_RANGE,
    Cost,
    Word,
    cloud_scenes,
    data_folder,
    haralick,
    map_suite,
    nephos,
    paper_model,
    row,
    run,
    table,
    ten_scenes,
    ten_times,
)
from osgeo import gdal
from peers import crop, haralick_forest_seconds, pixels

gdal.UseExceptions()


def best(out: Path, command: Callable[[], Cost], runs: int = 2) -> Cost:
    """The fastest of a few runs; the first also warms the page cache."""
    costs = []
    for _ in range(runs):
        out.unlink(missing_ok=True)
        costs.append(command())
    return min(costs, key=lambda cost: cost.seconds)


def features(image: Path, *options: Word, runs: int = 2) -> Cost:
    out = image.with_name("features.tif")
    return best(out, lambda: nephos("TextureFeatures", "-in", image, "-out", out, *options), runs)


def tiled(images: list[Path], out: Path) -> Path:
    """Repeats the images to the size of the paper's scene."""
    first = gdal.Open(str(images[0]))
    bands, kind = first.RasterCount, first.GetRasterBand(1).DataType
    mosaic = gdal.GetDriverByName("GTiff").Create(str(out), 5416, 8120, bands, kind, ["TILED=YES"])
    mosaic.SetGeoTransform(first.GetGeoTransform())
    mosaic.SetProjection(first.GetProjection())
    corners = itertools.product(range(0, 8120, first.RasterYSize), range(0, 5416, first.RasterXSize))
    for (top, left), image in zip(corners, itertools.cycle(images)):
        mosaic.WriteArray(gdal.Open(str(image)).ReadAsArray()[:, : 8120 - top, : 5416 - left], left, top)
    del mosaic
    return out


def default(scene: Path) -> None:
    """Models that were trained with no option, on mosaics of their own images."""
    maps, work = map_suite(), scene.parent
    sets = {"cloud_patterns": cloud_scenes()}
    for name in ("dubai1", "landsat5_clouds", "flevoland"):
        image, train, _ = maps.load(name, 1)
        maps.save_labels(work / f"{name}.tif", train, image)
        sets[name] = [(image, work / f"{name}.tif")]
    model, out = work / "default.json", work / "classes.tif"
    nephos("ClassifyPNN", "-in", scene, "-model", paper_model(scene), "-out", out)
    peer = haralick_forest_seconds(scene, out)
    table(
        f"OTB takes {peer:.0f} s",
        "Training, s",
        "44 Mpx, s",
        "Times OTB",
        "With confidence, s",
        "Peak MB",
        "At 440 Mpx",
    )
    for name, pairs in sets.items():
        images, labels = zip(*pairs, strict=True)
        training = best(model, partial(nephos, "TrainPNN", "-il", *images, "-labels", *labels, "-out", model))
        mosaic = tiled(list(images), work / "mosaic.tif")
        classify = partial(nephos, "ClassifyPNN", "-model", model, "-out", out)
        plain = best(out, partial(classify, "-in", mosaic), 3)
        sure = best(
            work / "confidence.tif",
            partial(classify, "-in", mosaic, "-confidence", work / "confidence.tif"),
            3,
        )
        large = classify("-in", ten_times(mosaic))
        seconds = (f"{cost.seconds:.2f}" for cost in (training, plain))
        row(
            name,
            *seconds,
            round(peer / plain.seconds),
            f"{sure.seconds:.2f}",
            round(plain.megabytes),
            round(large.megabytes),
        )


def job(scene: Path) -> None:
    model, out = paper_model(scene), scene.with_name("classes.tif")
    nephos("ClassifyPNN", "-in", scene, "-model", model, "-out", out)
    peer = haralick_forest_seconds(scene, out) / pixels(scene)
    table("The paper's job", "Seconds", "µs a pixel", "Times OTB", "Peak MB")
    row("OTB: Haralick + random forest", f"{peer * pixels(scene):.0f}", f"{peer * 1e6:.1f}", 1, "")
    extras: dict[str, list[Word]] = {
        "": [],
        " with confidence": ["-confidence", scene.with_name("confidence.tif")],
    }
    for name, extra in extras.items():
        cost = nephos("ClassifyPNN", "-in", scene, "-model", model, "-out", out, *extra)
        each = cost.seconds / pixels(scene)
        row(
            f"ClassifyPNN{name}",
            f"{cost.seconds:.1f}",
            f"{each * 1e6:.3f}",
            round(peer / each),
            round(cost.megabytes),
        )


def gdal_write_seconds(like: Path) -> float:
    """To merely write as many float bands of that size, from memory."""
    model, out = gdal.Open(str(like)), like.with_name("written.tif")
    width, height = model.RasterXSize, model.RasterYSize
    rows = model.ReadRaster(0, 0, width, 256)
    start = time.perf_counter()
    options = ["INTERLEAVE=BAND", "TILED=YES"]
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(out), width, height, model.RasterCount, gdal.GDT_Float32, options
    )
    for top in range(0, height, 256):
        dataset.WriteRaster(0, top, width, min(256, height - top), rows)
        dataset.FlushCache()
    del dataset
    seconds = time.perf_counter() - start
    out.unlink()
    return seconds


def texture(scene: Path) -> None:
    table(
        "Eight statistics, one offset",
        "OTB, µs a pixel",
        "Seconds",
        "µs a pixel",
        "Times OTB",
        "GDAL writing, s",
    )
    for radius, levels, side in ((2, 8, 2000), (10, 32, 700), (31, 64, 300)):
        part = crop(scene, side)
        peer = haralick(part, scene.with_name("stack.tif"), radius, levels).seconds / pixels(part)
        seconds = features(
            scene, "-radius", radius, "-levels", levels, "-offsets", "1,0", *BYTE_RANGE
        ).seconds
        each, writing = seconds / pixels(scene), gdal_write_seconds(scene.with_name("features.tif"))
        name = f"{2 * radius + 1}×{2 * radius + 1}, {levels} levels"
        row(
            name,
            f"{peer * 1e6:.1f}",
            f"{seconds:.2f}",
            f"{each * 1e6:.3f}",
            round(peer / each),
            f"{writing:.2f}",
        )

    table(
        "Seconds on 3000×3000, one offset", "Radius 2", "Radius 10", "Radius 31", "Radius 127", "Radius 255"
    )
    part = crop(scene, 3000)
    without_histogram = [
        "glcm.correlation",
        "glcm.homogeneity",
        "glcm.contrast",
        "glcm.shade",
        "glcm.prominence",
    ]
    for name, names in [
        ("Five without a histogram", without_histogram),
        *((f, [f]) for f in ("stats", "gldv", "sadh", "glcm")),
    ]:
        costs = [
            features(part, "-features", *names, "-offsets", "1,0", "-radius", r, runs=1)
            for r in (2, 10, 31, 127, 255)
        ]
        row(name, *(f"{cost.seconds:.2f}" for cost in costs))


def shapes(scene: Path) -> None:
    table("Default options", "Seconds", "µs a pixel and band")
    part = crop(scene, 3000)
    variants: dict[str, list[Word]] = {
        "200×200": ["-srcwin", 0, 0, 200, 200],
        "3000×3000, Byte, strips": [],
        "Tiled and deflated": ["-co", "TILED=YES", "-co", "COMPRESS=DEFLATE"],
        "UInt16": ["-ot", "UInt16", "-scale", 0, 255, 0, 30000],
        "Float32": ["-ot", "Float32", "-scale", 0, 255, 0, 1],
        "1000×1000, 12 bands": ["-srcwin", 0, 0, 1000, 1000, *["-b", "1"] * 12],
    }
    for name, options in variants.items():
        image = scene.with_name("variant.tif")
        run("gdal_translate", *options, part, image)
        bands = range(1, gdal.Open(str(image)).RasterCount + 1)
        seconds = features(image, "-bands", *bands, runs=1).seconds
        row(name, f"{seconds:.2f}", f"{seconds / pixels(image) / len(bands) * 1e6:.3f}")


def memory(scene: Path) -> None:
    large, out = ten_scenes(scene), scene.with_name("classes.tif")
    model = paper_model(scene)
    table("Command", "Scenes' worth", "-ram", "Seconds", "Peak MB")
    for image, ram in ((scene, 16), (scene, 256), (large, 256)):
        costs = {
            "TextureFeatures": features(image, "-offsets", "1,0", "-ram", ram, runs=1),
            "ClassifyPNN": nephos("ClassifyPNN", "-in", image, "-model", model, "-out", out, "-ram", ram),
        }
        for name, cost in costs.items():
            row(name, pixels(image) // pixels(scene), ram, f"{cost.seconds:.1f}", round(cost.megabytes))


def main() -> None:
    parts = {part.__name__: part for part in (default, job, texture, shapes, memory)}
    mosaic = data_folder() / "paper_scene/scene.vrt"
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder) / "scene.tif"
        run("gdal_translate", mosaic, scene)
        for name in sys.argv[1:] or parts:
            parts[name](scene)


if __name__ == "__main__":
    main()
