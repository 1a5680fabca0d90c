"""Points in the least certain areas of a map, spread apart."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeedback,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingUtils,
    QgsSpatialIndex,
    QgsVectorLayer,
)

from .. import inputs, styles
from ..dialogs import Dialog, Parameter
from ..failure import Failure
from ..loading import when_loaded
from ..process import check_cancel
from ..roles import Role
from ..values import Values
from .base import Algorithm

MOST_CELLS = 250_000
DEVIATIONS = 3  # chosen on the suite of docs/performance.md
Cell = tuple[int, int]


class LabelNext(Algorithm):
    identifier = "labelnext"
    needs_applications = False
    dialog = Dialog(
        "Where to label next",
        "Marks the areas in which a map is least certain, spread apart and numbered from the least certain.\n"
        "Where you can tell the class at a point, draw an area there. Then map again.",
        [
            Parameter(
                "confidence",
                "raster",
                "Confidence",
                "The confidence layer of a map.",
                optional=False,
                role=Role.CONFIDENCE,
            ),
            Parameter(
                "labels",
                "vector",
                "Labels so far",
                "No point is put in an area that is labelled.",
                role=Role.LABELS,
            ),
            Parameter("count", "integer", "Number of points", "At most.", default="20", limits=(1, 10_000)),
            Parameter(
                "size",
                "integer",
                "Width of an area in pixels",
                "Squares this wide must be doubtful throughout: single pixels are uncertain on any border.",
                default="21",
                limits=(1, 10_000),
                advanced=True,
            ),
            Parameter(
                "spacing",
                "integer",
                "Least distance between points, in pixels",
                "Default: half of what it would be with the points spread evenly.",
                advanced=True,
            ),
            Parameter(
                "out", "points output", "Where to label", "With rank and mean confidence.", optional=False
            ),
        ],
    )

    def execute(self, values: Values) -> dict[str, Any]:
        image = inputs.open_raster(inputs.raster_name(values.layer("confidence")))
        placement = inputs.placement_of(values.layer("confidence"), values.feedback)
        crs, path = placement.crs, values.outputs()["out"]
        width, height, wanted = image.RasterXSize, image.RasterYSize, values.integer("count")
        size = max(values.integer("size"), math.ceil(math.sqrt(width * height / MOST_CELLS)))
        size = min(size, width, height)
        band = image.GetRasterBand(1)
        means = _averages(band, size, gdal.GRIORA_Average, values.feedback)
        if not means or not all(0 <= mean <= 1.001 for mean in means.values()) or image.RasterCount > 1:
            raise Failure("-confidence must be one band of values from 0 to 1, as a map's is.")

        def place(cell: Cell) -> tuple[float, float]:
            column, row = (each * size + size // 2 + 0.5 for each in cell)
            return placement.drawn_at([(column, row)])[0]

        labelled = _labelled_areas(values, crs)
        roots = _averages(band, size, gdal.GRIORA_RMS, values.feedback)

        def certainty(cell: Cell) -> float:
            """On a border the mean is low too, but confidence varies: both sides are sure."""
            return means[cell] + DEVIATIONS * math.sqrt(max(roots[cell] ** 2 - means[cell] ** 2, 0))

        cells = iter(sorted(means, key=certainty))
        spacing = (
            values.integer("spacing") / size if values.all("spacing") else math.sqrt(len(means) / wanted) / 2
        )

        chosen = _spread(cells, spacing, lambda cell: not _covers(labelled, place(cell)))

        layout = QgsVectorLayer("Point?field=rank:integer&field=confidence:double", "", "memory")
        sink, _ = QgsProcessingUtils.createFeatureSink(
            path, values.context, layout.fields(), layout.wkbType(), crs
        )
        for rank, cell in enumerate(islice(chosen, wanted), 1):
            point = QgsFeature(layout.fields())
            point.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*place(cell))))
            point.setAttributes([rank, round(means[cell], 3)])
            sink.addFeature(point)
        when_loaded(path, values.context, styles.suggestions, Role.SUGGESTIONS)
        return {"out": path}


def _averages(band: gdal.Band, size: int, kind: int, feedback: QgsFeedback) -> dict[Cell, float]:
    """Of the squares whose centre is classified."""
    columns, rows = band.XSize // size, band.YSize // size
    means = {}
    for row in range(rows):
        check_cancel(feedback)
        feedback.setProgress(100 * row / rows)
        strip = (0, row * size, columns * size, size, columns, 1)
        averages = array("f", band.ReadRaster(*strip, gdal.GDT_Float32, resample_alg=kind))
        valid = band.GetMaskBand().ReadRaster(*strip)
        for column, mean in enumerate(averages):
            if valid[column] and not math.isnan(mean):
                means[column, row] = mean
    return means


def _labelled_areas(values: Values, crs: QgsCoordinateReferenceSystem) -> QgsSpatialIndex:
    index = QgsSpatialIndex(QgsSpatialIndex.Flag.FlagStoreFeatureGeometries)
    if values.all("labels"):
        source = values.algorithm.parameterAsSource(values.given, "labels", values.context)
        if source is None:
            raise Failure("-labels must be a vector layer.")
        request = (
            QgsFeatureRequest().setNoAttributes().setDestinationCrs(crs, values.context.transformContext())
        )
        index.addFeatures(source.getFeatures(request, inputs.ANY_GEOMETRY))
    return index


def _covers(areas: QgsSpatialIndex, place: tuple[float, float]) -> bool:
    point = QgsGeometry.fromPointXY(QgsPointXY(*place))
    return any(areas.geometry(each).intersects(point) for each in areas.intersects(point.boundingBox()))


def _spread(cells: Iterator[Cell], spacing: float, is_free: Callable[[Cell], bool]) -> Iterator[Cell]:
    """The free ones that are at least `spacing` from all that came before."""
    spacing = max(spacing, 1)
    taken: dict[Cell, list[Cell]] = {}
    for cell in cells:
        x, y = int(cell[0] / spacing), int(cell[1] / spacing)
        near = (
            other for key in product((x - 1, x, x + 1), (y - 1, y, y + 1)) for other in taken.get(key, ())
        )
        if all(math.dist(cell, other) >= spacing for other in near) and is_free(cell):
            taken.setdefault((x, y), []).append(cell)
            yield cell
