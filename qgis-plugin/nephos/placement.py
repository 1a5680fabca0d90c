"""Where an image's pixels lie: as the applications place them, or as QGIS alone would draw them."""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Iterable
from functools import cached_property
from itertools import product

from osgeo import gdal, osr
from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsLineString, QgsPointXY, QgsRectangle

Point = tuple[float, float]
FEWEST_FOR_A_SPLINE = 10
# A spline's cost grows with the cube of its points.
NODES_A_SIDE = 31
NODES_OF_A_PART = 11
STEPS_A_SIDE = 64
NOWHERE = (float("nan"), float("nan"))


def is_swath(image: gdal.Dataset) -> bool:
    """Whether it is placed by a spline or by geolocation arrays."""
    return _method(image) in ("GCP_TPS", "GEOLOC_ARRAY")


class Placement:
    """`method` is GDAL's, in place of the one that the applications use. With "NONE" it is unreferenced."""

    def __init__(self, image: gdal.Dataset, method: str = "") -> None:
        self.image, self.size = image, (image.RasterXSize, image.RasterYSize)
        self.method = method or _method(image)
        self.wkt = _wkt(image, self.method)
        self.crs = QgsCoordinateReferenceSystem.fromWkt(self.wkt)
        # The transformer gives coordinates that `slant` takes to the ground.
        self.source, self.slant = image, (0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
        if self.method == "GCP_TPS":
            self._square_up(image)
        elif self.method == "GEOLOC_ARRAY":
            self.source = gdal.Translate("", image, format="VRT")
            self.source.SetMetadata(_geolocation(image), "GEOLOCATION")
        elif self.method == "NONE":
            self.slant = (0, 1, 0, 0, 0, -1)
        rpc = image.GetMetadata("RPC")
        height = rpc.get("HEIGHT_DEFAULT", rpc.get("HEIGHT_OFF", "0"))
        options = [f"METHOD={self.method}", f"RPC_HEIGHT={height}"]
        self._transformer = None if self.method == "NONE" else gdal.Transformer(self.source, None, options)

    def copy_to(self, other: gdal.Dataset, left: int, top: int) -> None:
        """Places a part of the image alike. Only of a swath may it start elsewhere than at the corner."""
        if self.method == "GEOTRANSFORM":
            other.SetGeoTransform(self.image.GetGeoTransform())
            other.SetProjection(self.wkt)
        elif self.method == "GCP_POLYNOMIAL":
            other.SetGCPs(self.image.GetGCPs(), self.wkt)
        elif self.method == "RPC":
            other.SetMetadata(self.image.GetMetadata("RPC"), "RPC")
        elif self.method != "NONE":
            # A few points place a part about as well as the whole spline does, and are drawn much faster.
            shares = [
                (1 - math.cos(math.pi * node / (NODES_OF_A_PART - 1))) / 2 for node in range(NODES_OF_A_PART)
            ]
            nodes = [(x * other.RasterXSize, y * other.RasterYSize) for x, y in product(shares, shares)]
            places = self.drawn_at([(left + x, top + y) for x, y in nodes])
            pairs = zip(places, nodes)  # noqa: B905
            other.SetGCPs([gdal.GCP(*at, 0, *node) for at, node in pairs if not math.isnan(at[0])], self.wkt)

    def to_ground(self, pixels: list[Point]) -> list[Point]:
        return _applied(self.slant, self._transform(pixels, inverse=False))

    def to_pixels(self, places: list[Point]) -> list[Point]:
        if self.method == "GCP_TPS" and self.crs.isGeographic():
            places = [(_near(x, self._middle), y) for x, y in places]
        return self._transform(_applied(gdal.InvGeoTransform(self.slant), places), inverse=True)

    def drawn_at(self, pixels: list[Point]) -> list[Point]:
        """The places that to_pixels() takes to these. GDAL fits each direction apart, and draws by that."""
        aims = pixels
        for _ in range(8 if self.method.startswith("GCP") else 0):
            hits = self.to_pixels(self.to_ground(aims))
            aims = [(x + u - i, y + v - j) for (x, y), (u, v), (i, j) in zip(aims, pixels, hits)]  # noqa: B905
        return self.to_ground(aims)

    @cached_property
    def bounds(self) -> QgsRectangle:
        return _line(self.to_ground(self._lattice())).boundingBox()

    def fine_pixel(self) -> float:
        """The width on the ground that a tenth of the pixels are below, such as those at nadir."""
        pixels = self._lattice()
        neighbours = [(x + 1, y) for x, y in pixels] + [(x, y + 1) for x, y in pixels]
        steps = map(math.dist, self.to_ground(pixels) * 2, self.to_ground(neighbours))
        return statistics.quantiles((step for step in steps if step > 0), n=10)[0]

    def _lattice(self) -> list[Point]:
        xs, ys = ([side * step / STEPS_A_SIDE for step in range(STEPS_A_SIDE + 1)] for side in self.size)
        return list(product(xs, ys))

    def window(self, area: QgsRectangle) -> QgsRectangle:
        """Around the image's pixels that lie in the area."""
        ring = QgsGeometry.fromRect(area.intersect(self.bounds)).densifyByCount(STEPS_A_SIDE)
        pixels = _line(self.to_pixels([(each.x(), each.y()) for each in ring.vertices()]))
        covered = QgsGeometry.fromPolygonXY([[QgsPointXY(each) for each in pixels.points()]]).makeValid()
        return covered.intersection(QgsGeometry.fromRect(QgsRectangle(0, 0, *self.size))).boundingBox()

    def _square_up(self, image: gdal.Dataset) -> None:
        """A spline from the ground to pixels is accurate only if both have about the same axes and scales."""
        points = _thinned(image.GetGCPs())
        self._middle = points[len(points) // 2].GCPX
        for point in points if self.crs.isGeographic() else ():
            point.GCPX = _near(point.GCPX, self._middle)
        self.slant = gdal.GCPsToGeoTransform(points) or self.slant
        to_square = gdal.InvGeoTransform(self.slant)
        for point in points:
            point.GCPX, point.GCPY = gdal.ApplyGeoTransform(to_square, point.GCPX, point.GCPY)
        self.source = gdal.Translate("", image, format="VRT")
        self.source.SetGCPs(points, "")

    def _transform(self, points: list[Point], *, inverse: bool) -> list[Point]:
        if self._transformer is None or not points:
            return points
        moved, placed = self._transformer.TransformPoints(inverse, points)
        return [(x, y) if is_placed else NOWHERE for (x, y, _), is_placed in zip(moved, placed)]  # noqa: B905


def _method(image: gdal.Dataset) -> str:
    if image.GetGeoTransform(can_return_null=True):
        return "GEOTRANSFORM"
    if image.GetGCPCount():
        return "GCP_TPS" if image.GetGCPCount() >= FEWEST_FOR_A_SPLINE else "GCP_POLYNOMIAL"
    if image.GetMetadata("RPC"):
        return "RPC"
    return "GEOLOC_ARRAY" if _geolocation(image) else "NONE"


def _geolocation(image: gdal.Dataset) -> dict[str, str]:
    """GDAL knows a netCDF variable's latitudes and longitudes only if that names them."""
    if (known := image.GetMetadata("GEOLOCATION")) or image.GetDriver().ShortName != "netCDF":
        return dict(known)
    arrays = {}
    for name, _ in gdal.Open(image.GetFileList()[0]).GetSubDatasets():
        if re.search("lat|lon", name.rpartition(":")[2], re.IGNORECASE):
            array = gdal.Open(name)
            if (array.RasterXSize, array.RasterYSize) == (image.RasterXSize, image.RasterYSize):
                arrays[array.GetRasterBand(1).GetUnitType()] = name
    if not {"degrees_east", "degrees_north"} <= arrays.keys():
        return {}
    return {
        "X_DATASET": arrays["degrees_east"],
        "Y_DATASET": arrays["degrees_north"],
        "GEOREFERENCING_CONVENTION": "PIXEL_CENTER",
        "SRS": osr.SRS_WKT_WGS84_LAT_LONG,
        **dict.fromkeys(("X_BAND", "Y_BAND", "PIXEL_STEP", "LINE_STEP"), "1"),
        **dict.fromkeys(("PIXEL_OFFSET", "LINE_OFFSET"), "0"),
    }


def _wkt(image: gdal.Dataset, method: str) -> str:
    if method in ("RPC", "GEOLOC_ARRAY"):
        return str(image.GetMetadata("GEOLOCATION").get("SRS") or osr.SRS_WKT_WGS84_LAT_LONG)
    return str(image.GetGCPProjection() if method.startswith("GCP") else image.GetProjection())


def _thinned(points: tuple[gdal.GCP, ...]) -> list[gdal.GCP]:
    """If they are too many, the nearest to each node of a lattice that is finer at the edges."""
    if len(points) <= 1000:
        return list(points)

    def in_lattice(values: list[float]) -> list[float]:
        low, high = min(values), max(values)
        shares = ((value - low) / (high - low or 1) for value in values)
        return [(share + 2 * math.acos(1 - 2 * share) / math.pi) / 3 * (NODES_A_SIDE - 1) for share in shares]

    xs, ys = in_lattice([each.GCPPixel for each in points]), in_lattice([each.GCPLine for each in points])
    order = sorted(range(len(points)), key=lambda i: -abs(xs[i] - round(xs[i])) - abs(ys[i] - round(ys[i])))
    return [points[i] for i in sorted({(round(xs[i]), round(ys[i])): i for i in order}.values())]


def _near(longitude: float, other: float) -> float:
    return longitude + 360 * round((other - longitude) / 360) if abs(longitude) <= 360 else longitude


def _applied(transform: tuple[float, ...], points: Iterable[Point]) -> list[Point]:
    x, xx, xy, y, yx, yy = transform
    return [(x + i * xx + j * xy, y + i * yx + j * yy) for i, j in points]


def _line(points: list[Point]) -> QgsLineString:
    return QgsLineString([QgsPointXY(x, y) for x, y in points if not math.isnan(x)])
