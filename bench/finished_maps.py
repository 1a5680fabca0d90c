"""Times the applications for finished maps beside GDAL and OTB: ./run bench finished_maps."""

import tempfile
from pathlib import Path

from common import Cost, Word, data_folder, nephos, otb, paper_model, row, run, table


def best(application: str, *words: Word) -> Cost:
    return min((nephos(application, *words) for _ in range(3)), key=lambda cost: cost.seconds)


def compare(job: str, peer_name: str, peer: float, ours: Cost) -> None:
    row(job, peer_name, f"{peer:.2f}", f"{ours.seconds:.2f}", f"{peer / ours.seconds:.1f}")


def piled(classes: Path, copies: int) -> Path:
    """That many, one above the other."""
    parts = [classes.with_name(f"part{i}.vrt") for i in range(copies)]
    for i, part in enumerate(parts):
        run("gdal_translate", "-a_ullr", 0, -i * 8120, 5416, -(i + 1) * 8120, classes, part)
    pile = classes.with_name(f"pile{copies}.tif")
    run("gdalbuildvrt", pile.with_suffix(".vrt"), *parts)
    run("gdal_translate", "-co", "TILED=YES", "-co", "COMPRESS=DEFLATE", pile.with_suffix(".vrt"), pile)
    return pile


def main(work: Path) -> None:
    scene, classes, smooth = work / "scene.tif", work / "classes.tif", work / "smooth.tif"
    run("gdal_translate", data_folder() / "paper_scene/scene.vrt", scene)
    model = paper_model(scene)
    nephos("ClassifyPNN", "-in", scene, "-model", model, "-out", classes)
    nephos("ClassifyPNN", "-in", scene, "-model", model, "-out", smooth, "-majority", 3)
    regions: list[Word] = ["-out", work / "regions.gpkg"]
    areas: list[Word] = ["-out", work / "areas.csv"]

    table("Job", "Peer", "Peer, s", "Nephos, s", "Times")
    peer = run("gdal_polygonize.py", "-8", classes, work / "a.gpkg").seconds
    compare("Polygons", "gdal_polygonize", peer, best("OutlineRegions", "-in", classes, *regions))
    compare(
        "With -simplify 1", "The same", peer, best("OutlineRegions", "-in", classes, *regions, "-simplify", 1)
    )
    peer = run("gdal_sieve.py", "-8", "-st", 20, classes, work / "sieved.tif").seconds
    peer += run("gdal_polygonize.py", "-8", work / "sieved.tif", work / "b.gpkg").seconds
    compare(
        "With -minsize 20",
        "After gdal_sieve",
        peer,
        best("OutlineRegions", "-in", classes, *regions, "-minsize", 20),
    )
    peer = otb(
        "ComputeConfusionMatrix", "-in", classes, "-ref.raster.in", smooth, "-out", work / "m.csv"
    ).seconds
    compare(
        "Assessing by a raster",
        "OTB's ComputeConfusionMatrix",
        peer,
        best("AssessMap", "-in", classes, "-labels", smooth),
    )
    peer = run("gdalinfo", "--config", "GDAL_PAM_ENABLED", "NO", "-hist", classes).seconds
    compare(
        "Class areas", "gdalinfo -hist, which only counts", peer, best("ClassAreas", "-il", classes, *areas)
    )
    row(
        "A sample",
        "",
        "",
        f"{best('SampleMap', '-in', classes, '-out', work / 'points.gpkg').seconds:.2f}",
        "",
    )

    table("Job", "Seconds", "MB")
    crop = work / "crop.tif"
    run("gdal_translate", "-srcwin", 0, 0, 2000, 2000, classes, crop)
    for job, application, words in (
        ("Polygons of the map", "OutlineRegions", ["-in", piled(classes, 1), *regions]),
        ("Of ten, one above the other", "OutlineRegions", ["-in", piled(classes, 10), *regions]),
        ("Concave hulls of 4 Mpx", "OutlineRegions", ["-in", crop, "-concave", 0.3, *regions]),
        ("Areas of one map of 4 Mpx", "ClassAreas", ["-il", crop, *areas]),
        ("Of 1,000", "ClassAreas", ["-il", *[crop] * 1000, *areas]),
    ):
        cost = nephos(application, *words)
        row(job, f"{cost.seconds:.2f}", round(cost.megabytes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
