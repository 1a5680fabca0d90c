"""Maps the clouds of hurricane Miriam, and draws the map beside the image: demo.py FOLDER."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon
from osgeo import gdal

ROOT = Path(__file__).resolve().parent.parent
LABELS = ROOT / "data/miriam_labels.geojson"
# From Debian's python-cartopy-data. The README beside it gives the corners.
PHOTO = "/usr/share/cartopy/data/raster/sample/Miriam.A2012270.2050.2km.jpg"
WEST, EAST, SOUTH, NORTH = -120.6766, -106.321045231, 13.2301484511245, 30.7669


def command(application: str, *words: str | Path) -> None:
    line = [str(word) for word in (ROOT / "build/bin" / f"otbcli_{application}", *words)]
    print("\n$", shlex.join(line), flush=True)
    subprocess.run(line, check=True)


def draw(scene: Path, classes: Path, model: Path, picture: Path) -> None:
    legend = json.loads(model.read_text())["classes"]
    colours = gdal.Translate("", str(classes), format="MEM", rgbExpand="rgb")
    figure = Figure(figsize=(11, 5.8), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, raster in ((left, gdal.Open(str(scene))), (right, colours)):
        axes.imshow(raster.ReadAsArray().transpose(1, 2, 0), extent=(WEST, EAST, SOUTH, NORTH))
        axes.set_xlabel("Longitude")
    for feature in json.loads(LABELS.read_text())["features"]:
        left.add_patch(
            Polygon(feature["geometry"]["coordinates"][0], fill=False, edgecolor="#ff2fd0", linewidth=0.8)
        )
    left.set(title="Hurricane Miriam (NASA MODIS), and the labels", ylabel="Latitude")
    right.set(title="The map")
    keys = [Patch(facecolor=each["colour"], edgecolor="grey", label=each["name"]) for each in legend]
    right.legend(handles=keys, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    figure.savefig(picture, dpi=100)


def main(folder: Path) -> None:
    gdal.UseExceptions()
    folder.mkdir(parents=True, exist_ok=True)
    scene, model, classes = folder / "miriam.tif", folder / "model.json", folder / "classes.tif"
    report, picture = folder / "report.html", folder / "map.png"
    gdal.Translate(str(scene), PHOTO, outputSRS="EPSG:4326", outputBounds=(WEST, NORTH, EAST, SOUTH))
    command("TrainPNN", "-il", scene, "-labels", LABELS, "-out", model, "-report", report)
    command("ClassifyPNN", "-in", scene, "-model", model, "-out", classes)
    draw(scene, classes, model, picture)
    print(f"\nThe map is {classes}, its picture {picture}, and the training report {report}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
