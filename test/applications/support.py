"""Runs the applications as users do, on files made on the spot."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, gdal_array, osr
from scipy import ndimage

gdal.UseExceptions()
ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("NEPHOS_BIN", ROOT / "build/bin"))
HAS_OTB = (BIN.parent / "lib/libnephos_otb.so").exists()
needs_otb = pytest.mark.skipif(not HAS_OTB, reason="This build has no OTB")
TRANSFORM = (500_000, 30, 0, 4_000_000, 0, -30)

GROUND = 1 / 0.9996  # metres on the ground in one of UTM's, on the central meridian where TRANSFORM starts

# Under nohup, or in the background, the programs that tests signal would inherit that those are ignored.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


def otb_program(name):
    """From the OTB that Nephos was built with, since another version's would crash on its libraries."""
    if not HAS_OTB:
        pytest.skip("This build has no OTB")
    launcher = re.search(r"^OTB_LAUNCHER:FILEPATH=(.*)", (BIN.parent / "CMakeCache.txt").read_text(), re.M)[1]
    if not Path(launcher).with_name(name).exists():
        pytest.skip(f"This OTB has no {name}")
    return Path(launcher).with_name(name)


def command(application, *words):
    return [str(word) for word in (BIN / f"otbcli_{application}", *words)]


def attempt(application, *words, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        command(application, *words),
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def run(application, *words, **variables):
    done = attempt(application, *words, **variables)
    assert done.returncode == 0, done.stdout
    return done.stdout


def refusal(application, *words, **variables):
    """The one line that says why. Nothing in the working folder may have changed."""
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    done = attempt(application, *words, "-progress", 0, **variables)
    assert done.returncode == 1, done.stdout
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before
    (line,) = (line for line in done.stdout.splitlines() if "(INFO)" not in line and "(WARNING)" not in line)
    return line


def write(name, values, *, nodata=None, transform=TRANSFORM, epsg=32631, options=(), scale=None):
    bands = values.reshape(-1, *values.shape[-2:])
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype)
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(name), bands.shape[2], bands.shape[1], len(bands), kind, list(options)
    )
    if transform:
        dataset.SetGeoTransform(transform)
        dataset.SetProjection(osr.GetUserInputAsWKT(f"EPSG:{epsg}"))
    for number, plane in enumerate(bands, 1):
        band = dataset.GetRasterBand(number)
        band.WriteArray(plane)
        if nodata is not None:
            band.SetNoDataValue(nodata)
        if scale:
            band.SetScale(scale[0])
            band.SetOffset(scale[1])
    return name


def read(name):
    return gdal.Open(str(name)).ReadAsArray()


def pixels(image, *options):
    """Every band as the applications read it: physical values, and NaN where it is invalid."""
    run("StackBands", "-il", image, "-out", "counted.vrt")
    bands = range(1, gdal.Open("counted.vrt").RasterCount + 1)
    run(
        "TextureFeatures",
        "-in",
        image,
        "-features",
        "pixel",
        "-bands",
        *bands,
        "-out",
        "pixels.tif",
        *options,
    )
    return read("pixels.tif")


def name_bands(name, names, unit=""):
    dataset = gdal.Open(str(name), gdal.GA_Update)
    for number, text in enumerate(names, 1):
        dataset.GetRasterBand(number).SetDescription(text)
        dataset.GetRasterBand(number).SetUnitType(unit)
    return name


def blobs(shape, classes, smooth, seed=0):
    """A map of classes from 1, whose regions are about `smooth` pixels wide; 0 gives noise."""
    fields = np.random.default_rng(seed).normal(size=(classes, *shape))
    return np.uint8(1 + ndimage.gaussian_filter(fields, (0, smooth, smooth)).argmax(0))


def name_classes(name, names, colours=None):
    dataset = gdal.Open(str(name), gdal.GA_Update)
    band = dataset.GetRasterBand(1)
    if colours:
        palette = gdal.ColorTable()
        for code, colour in colours.items():
            palette.SetColorEntry(code, colour)
        band.SetColorTable(palette)
        dataset.FlushCache()  # or GDAL would drop the names
    band.SetCategoryNames([names.get(code, "") for code in range(max(names) + 1)])
    return name


def info(name):
    return gdal.Info(str(name), format="json")


def load(name):
    return json.loads(Path(name).read_text())


def stored(name):
    """Each hull's fields, with its layer and its vertices."""
    dataset, rows = gdal.OpenEx(name), []
    for layer in (dataset.GetLayer(i) for i in range(dataset.GetLayerCount())):
        for feature in layer:
            shape = feature.GetGeometryRef()
            vertices = (
                shape.GetGeometryRef(0).GetPoints()[:-1] if shape.GetDimension() == 2 else shape.GetPoints()
            )
            rows.append({**feature.items(), "layer": layer.GetName(), "vertices": vertices})
    return rows


def ground(col, row):
    return [TRANSFORM[0] + TRANSFORM[1] * col, TRANSFORM[3] + TRANSFORM[5] * row]


def box(left, top, right, bottom):
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    return {"type": "Polygon", "coordinates": [[ground(*corner) for corner in corners]]}


def point(col, row):
    return {"type": "Point", "coordinates": ground(col + 0.5, row + 0.5)}


def write_labels(name, shapes):
    """`shapes` are pairs of a class and a geometry."""
    features = [
        {"type": "Feature", "properties": {"class": value}, "geometry": shape} for value, shape in shapes
    ]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32631"}}
    Path(name).write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return name


def three_textures(seed=0, rows=300):
    """Equally bright, 100 columns each: smooth, rough, and rough in horizontal stripes."""
    random = np.random.default_rng(seed)
    stripes = random.normal(0, 30, (rows, 1)) + random.normal(0, 4, (rows, 100))
    values = np.hstack([random.normal(0, 8, (rows, 100)), random.normal(0, 30, (rows, 100)), stripes])
    return (128 + values).clip(1, 255).astype(np.uint8)


STRIPES = np.repeat([1, 2, 3], 100)[None].repeat(300, 0)


def three_spectra(seed=0, noise=60):
    """Four bands of counts, in the stripes of three_textures()."""
    means = np.array([[400, 600, 400, 3500], [900, 1200, 1500, 2400], [600, 500, 300, 300]])
    values = means[STRIPES - 1].transpose(2, 0, 1) + np.random.default_rng(seed).normal(
        0, noise, (4, 300, 300)
    )
    return values.clip(1).astype(np.uint16)


def areas(classes=(1, 2, 3)):
    """Three squares in each of the three textures."""
    return [
        (value, box(100 * i + 25, top, 100 * i + 75, top + 50))
        for i, value in enumerate(classes)
        for top in (10, 120, 230)
    ]
