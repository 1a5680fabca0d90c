"""ZonalTexture, beside scikit-image, GDAL's rasteriser and plain NumPy."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr, osr
from skimage.feature import graycomatrix, graycoprops
from support import GROUND, box, ground, point, read, refusal, run, three_textures, write, write_labels

BYTES = ("-range.min", 0, "-range.max", 256)
RING = {
    "type": "Polygon",
    "coordinates": [
        [ground(*each) for each in ring]
        for ring in (
            [(20.2, 5.1), (280.4, 60.3), (150.7, 290.6), (20.2, 5.1)],
            [(120, 100), (170, 100), (150, 160.3), (120, 100)],
        )
    ],
}


def zonal(image, *words, out="out.gpkg", **variables):
    run("ZonalTexture", "-in", image, "-out", out, *words, **variables)
    dataset = ogr.Open(out)
    return [each.items() for each in dataset.GetLayer(0)]


def inside(shape, image):
    target = gdal.Translate("", image, format="MEM")
    target.GetRasterBand(1).Fill(0)
    gdal.Rasterize(target, write_labels("one.geojson", [(1, shape)]), burnValues=[1])
    return target.ReadAsArray() > 0


def test_overlapping_zones_with_holes_and_no_data_match_scikit_image():
    values = three_textures()
    values[70:90, 60:200] = 0
    image = write("scene.tif", values, nodata=0)
    shapes = [RING, box(90, 50, 210, 120), box(280, 280, 400, 400)]
    zones = write_labels("zones.geojson", list(enumerate(shapes)))
    for row, shape in zip(
        zonal(image, "-vec", zones, "-features", "glcm", "glcm.mcc", *BYTES), shapes, strict=True
    ):
        mask = inside(shape, image) & (values > 0)
        matrix = graycomatrix(np.where(mask, values // 8, 32), [1], np.pi * np.arange(4) / 4, 33, True)[
            :32, :32
        ]
        assert row["texture_pixels"] == mask.sum()
        for ours, theirs in (("energy", "ASM"), ("contrast", "contrast"), ("correlation", "correlation")):
            assert row[f"glcm_{ours}_b1_d1"] == pytest.approx(graycoprops(matrix, theirs).mean(), 1e-9)
        roots = []
        for counts in matrix[:, :, 0].transpose(2, 0, 1):
            p = counts[counts.any(0)][:, counts.any(0)] / counts.sum()
            haralicks_q = (p / p.sum(1, keepdims=True)) @ (p / p.sum(0)).T
            roots.append(np.sqrt(np.sort(np.linalg.eigvals(haralicks_q).real)[-2]))
        assert row["glcm_mcc_b1_d1"] == pytest.approx(np.mean(roots), 1e-7)


def test_runs_end_at_the_zones_border_and_at_its_holes():
    levels = three_textures() // 64
    image = write("scene.tif", levels * 64 + 1)
    words = [
        "-vec",
        write_labels("z.geojson", [(1, RING)]),
        "-features",
        "glrl",
        "-offsets",
        "0,1",
        "-levels",
        4,
    ]
    (row,) = zonal(image, *words, *BYTES)
    columns = np.where(inside(RING, image), levels + 1, 0).T
    g, length = np.array(
        [(g, len(list(run))) for line in columns for g, run in itertools.groupby(line) if g], float
    ).T
    assert row["glrl_lrlge_b1_0_1"] == pytest.approx((length**2 / g**2).mean())
    assert row["glrl_rlnu_b1_0_1"] == pytest.approx((np.bincount(np.int64(length)) ** 2).sum() / len(g))


def test_the_whole_image_is_a_window_that_covers_it_whatever_the_memory_and_threads():
    image = write("scene.tif", np.tile(three_textures(rows=250), (1, 1))[:, 25:275].repeat(2, 0).repeat(2, 1))
    words = ["-features", "all", "glrl", "-offsets", "d2"]
    (row,) = zonal(image, *words)
    assert zonal(image, *words, "-ram", 1, OMP_NUM_THREADS="3") == [row]
    run("TextureFeatures", "-in", image, *words, "-radius", 255, "-out", "w.tif?&box=250:250:1:1")
    assert list(row.values())[1:] == pytest.approx(read("w.tif").ravel(), rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("degrees", [False, True])
def test_a_buffer_is_in_metres_on_the_ground_around_points_and_lines_in_any_crs(scene, degrees):
    line = {"type": "LineString", "coordinates": [ground(50.5, 100.5), ground(150.5, 100.5)]}
    zones = write_labels("zones.geojson", [(1, point(150, 150)), (2, line), (3, point(-45, 150))])
    if degrees:
        gdal.VectorTranslate("zones.gpkg", zones, dstSRS="EPSG:4326")
    rows = zonal(scene, "-vec", "zones.gpkg" if degrees else zones, "-buffer", 50.4 * 30 * GROUND)
    y, x = np.mgrid[:300, :300]
    distances = np.hypot(x - 150, y - 150), np.hypot(x - x.clip(50, 150), y - 100), np.hypot(x + 45, y - 150)
    assert [row["texture_pixels"] for row in rows] == [(each < 50.4).sum() for each in distances]


def test_a_buffer_on_a_grid_in_degrees_is_round_on_the_ground():
    image = write("scene.tif", three_textures(), transform=(10, 0.001, 0, 60.15, 0, -0.001), epsg=4326)
    Path("plots.csv").write_text("lon,lat\n10.15,60\n")
    (row,) = zonal(image, "-vec", "plots.csv", "-buffer", 5000)
    assert row["texture_pixels"] == pytest.approx(np.pi * 5000**2 / (55.8 * 111.41), 0.005)


@pytest.mark.parametrize(
    ("shape", "buffer"), [("LINESTRING(10 50,10 70)", 1e4), ("POLYGON((9 50,9 70,10 70,10 50,9 50))", -1e4)]
)
def test_a_long_buffer_keeps_its_width_where_the_pixels_shrink(shape, buffer):
    values = np.random.default_rng(0).integers(1, 99, (1000, 400), np.uint8)
    values[100:900] = 0
    Path("long.csv").write_text(f'WKT,id\n"{shape}",1\n')
    for rows, latitude in ((slice(900, None), 64.5), (slice(100), 55.5)):
        half = values.copy()
        half[rows] = 0
        image = write("scene.tif", half, transform=(8.5, 0.005, 0, 65, 0, -0.01), epsg=4326, nodata=0)
        (row,) = zonal(image, "-vec", "long.csv", "-buffer", buffer)
        width = 2 * buffer / (0.005 * 111_600 * np.cos(np.radians(latitude)))
        assert row["texture_pixels"] == pytest.approx(100 * (width + 200 * (buffer < 0)), 0.01)


def test_fields_of_every_folder_and_of_one_name_are_all_kept(scene):
    x, y = ground(50, 50)
    Path("twice.csv").write_text(f"Name,x,y,name\na,{x},{y},b\n")
    assert zonal(scene, "-vec", "twice.csv", "-buffer", 99)[0].items() >= {("Name", "a"), ("name_2", "b")}
    folders = "".join(
        f'<Folder><name>{name}</name><Placemark><ExtendedData><Data name="{field}"><value>5</value></Data>'
        "</ExtendedData><Point><coordinates>3.01,36.13</coordinates></Point></Placemark></Folder>"
        for name, field in (("Oak", "height"), ("Pine", "age"))
    )
    Path("plots.kml").write_text(
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{folders}</Document></kml>'
    )
    rows = zonal(scene, "-vec", "plots.kml", "-buffer", 99)
    assert [(row["layer"], row["height"], row["age"]) for row in rows] == [
        ("Oak", "5", None),
        ("Pine", None, "5"),
    ]


def test_zones_without_a_pair_get_null_and_are_counted(scene):
    zones = write_labels(
        "z.geojson", [(1, box(0, 0, 9, 9)), (2, point(5, 5)), (3, box(400, 0, 409, 9)), (4, None)]
    )
    words = ["-vec", zones, "-features", "glcm.mean", "stats.mean"]
    assert "3 of 4 zones have no pair" in run("ZonalTexture", "-in", scene, *words, "-out", "out.csv")
    rows = zonal(scene, *words)
    assert [row["glcm_mean_b1_d1"] is None for row in rows] == [False, True, True, True]
    assert [row["stats_mean_b1"] is None for row in rows] == [False, False, True, True]
    assert [
        bool(row["glcm_mean_b1_d1"]) for row in csv.DictReader(Path("out.csv").read_text().splitlines())
    ] == [True, False, False, False]


def test_the_copy_keeps_ids_geometries_and_fields_of_every_type_and_records_the_levels(scene):
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource("plots.gpkg")
    layer = dataset.CreateLayer(
        "plots",
        osr.SpatialReference(osr.GetUserInputAsWKT("EPSG:32631")),
        ogr.wkbPolygon25D,
        ["FID=id", "GEOMETRY_NAME=shape"],
    )
    given = {
        "fid": (ogr.OFTString, "=1+1 Лес"),
        "geom": (ogr.OFTInteger64, 2**60 + 1),
        "day": (ogr.OFTDate, "2020/02/29"),
        "seen": (ogr.OFTDateTime, "2020/02/29 10:11:12.500+00"),
        "photo": (ogr.OFTBinary, None),
        "height": (ogr.OFTReal, -0.1),
    }
    for name, (kind, _) in given.items():
        layer.CreateField(ogr.FieldDefn(name, kind))
    feature = ogr.Feature(layer.GetLayerDefn())
    for name, (_, value) in given.items():
        feature[name] = value
    feature.SetFieldBinaryFromHexString("photo", "00FF")
    feature.SetFID(77)
    feature.SetGeometry(
        ogr.CreateGeometryFromWkt("POLYGON Z ((500000 4e6 1, 501000 4e6 2, 501000 3999000 3, 500000 4e6 1))")
    )
    layer.CreateFeature(feature)
    layer = dataset = None
    zonal(scene, "-vec", "plots.gpkg", *BYTES, out="first.gpkg")
    (row,) = zonal(scene, "-vec", "first.gpkg", *BYTES)
    assert (len(row), row["id"]) == (len(given) + 10, 77)
    assert row.items() >= feature.items().items()
    dataset = ogr.Open("out.gpkg")
    assert (
        dataset.GetLayer(0).GetFeature(77).GetGeometryRef().ExportToIsoWkt()
        == feature.GetGeometryRef().ExportToIsoWkt()
    )
    assert dataset.GetLayer(0).GetMetadataItem("NEPHOS_RANGE_B1") == "0 256"
    assert zonal(scene, "-vec", "plots.gpkg", out="out.csv")[0]["fid"] == "'=1+1 Лес"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-out", "out.shp"], "ten letters"),
        (["-out", "labels.geojson"], "overwrite"),
        (["-out", "o.csv", "-features", "pixel"], "no one pixel"),
        (["-out", "o.csv", "-features", "glrl:0,0"], "needs a direction"),
    ],
)
def test_what_cannot_be_done_is_refused(scene, labels, words, cause):
    assert cause in refusal("ZonalTexture", "-in", scene, "-vec", labels, *words)
