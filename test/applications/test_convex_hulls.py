import json
import sqlite3
import xml.etree.ElementTree as xml
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from osgeo_utils.samples import validate_gpkg
from scipy import ndimage
from scipy.spatial import ConvexHull
from support import GROUND, ground, load, read, refusal, run, stored, write, write_labels


def hulls(*words, out="hulls.gpkg"):
    run("ConvexHulls", *words, "-out", out)
    return stored(out)


def points(*coordinates):
    return {"type": "MultiPoint", "coordinates": list(coordinates)}


def corner_hull(mask):
    corners = np.array(
        [ground(col + dx, row + dy) for row, col in np.argwhere(mask) for dx in (0, 1) for dy in (0, 1)]
    )
    ring = [tuple(vertex) for vertex in corners[ConvexHull(corners - corners[0]).vertices].tolist()]
    return ring[ring.index(min(ring)) :] + ring[: ring.index(min(ring))]


@pytest.mark.parametrize("neighbours", [4, 8])
def test_regions_match_scipy(neighbours):
    classes = np.random.default_rng(neighbours).choice(
        np.uint8([0, 1, 2, 9]), (60, 70), p=[0.1, 0.5, 0.3, 0.1]
    )
    expected = []
    for code in (0, 1, 2):
        regions, count = ndimage.label(classes == code, np.ones((3, 3)) if neighbours == 8 else None)
        expected += [(code, (regions == i).sum(), corner_hull(regions == i)) for i in range(1, count + 1)]
    found = hulls("-in", write("classes.tif", classes, nodata=9), "-neighbours", neighbours)
    assert sorted((row["class"], row["count"], row["vertices"]) for row in found) == sorted(expected)
    assert [row["area"] for row in found] == pytest.approx(
        [(30 * GROUND) ** 2 * row["count"] for row in found]
    )


def test_a_region_that_spans_many_strips_is_one():
    comb = np.zeros((2500, 1000), np.uint8)
    comb[:, ::2] = comb[-1] = 1
    (found,) = hulls("-in", write("comb.tif", comb, nodata=0))
    assert (found["count"], len(found["vertices"])) == (comb.sum(), 5)


def test_classes_all_and_the_filters():
    classes = np.uint16([[1, 1, 0, 300], [0, 0, 0, 0], [1, 0, 0, 0]])
    image = write("classes.tif", classes, nodata=0)
    by_class = hulls("-in", image, "-by", "class")
    assert [(row["class"], row["vertices"]) for row in by_class] == [
        (c, corner_hull(classes == c)) for c in (1, 300)
    ]
    assert [row["vertices"] for row in hulls("-in", image, "-by", "all")] == [corner_hull(classes > 0)]
    assert [row["class"] for row in hulls("-in", image, "-classes", 300)] == [300]
    (pair,) = hulls("-in", image, "-minsize", 2)
    measures = {
        "hull_area": 1800 * GROUND**2,
        "perimeter": 180 * GROUND,
        "solidity": 1,
        "length": 60 * GROUND,
        "width": 30 * GROUND,
        "orientation": 90,
    }
    assert {key: pair[key] for key in measures} == pytest.approx(measures)
    assert [pair["centroid_x"], pair["centroid_y"]] == ground(1, 0.5)
    dataset = gdal.OpenEx("hulls.gpkg")
    assert (
        dataset.GetLayer(0).GetGeomType(),
        dataset.GetLayer(0).GetSpatialRef().GetAuthorityCode(None),
    ) == (ogr.wkbPolygon, "32631")


def test_degrees_give_metres_by_geotransform_or_by_control_points_across_the_date_line():
    cell = write("cell.tif", np.ones((50, 50), np.uint8), transform=(179.5, 0.02, 0, 1, 0, -0.02), epsg=4326)
    corners = [(179.5, 1, 0, 0), (-179.5, 1, 50, 0), (179.5, 0, 0, 50), (-179.5, 0, 50, 50)]
    gdal.Translate(
        "swath.tif",
        cell,
        GCPs=[gdal.GCP(x, y, 0, col, row) for x, y, col, row in corners],
        outputSRS="EPSG:4326",
    )
    for image in (cell, "swath.tif"):
        (found,) = hulls("-in", image)
        # A degree square on the equator of WGS 84.
        assert [found[key] for key in ("area", "hull_area", "length", "width")] == pytest.approx(
            [12308.46e6, 12308.46e6, 111315, 110575], rel=1e-5
        )
        assert found["centroid_x"] == pytest.approx(180)


def test_classifying_writes_the_same_named_hulls(scene, labels):
    Path("legend.csv").write_text("class,name\n1,=calm\n2,rough\n3,striped\n")
    run(
        "TrainPNN",
        "-il",
        scene,
        "-labels",
        labels,
        "-out",
        "model.json",
        "-legend",
        "legend.csv",
        "-radius",
        2,
        "-patterns",
        50,
    )
    run("ClassifyPNN", "-in", scene, "-model", "model.json", "-out", "map.tif", "-hulls", "together.gpkg")
    found = hulls("-in", "map.tif")
    assert stored("together.gpkg") == found
    assert sum(row["count"] for row in found) == read("map.tif").size
    assert {row["name"] for row in hulls("-in", "map.tif", "-classes", "rough")} == {"rough"}
    assert {row["name"] for row in hulls("-in", "map.tif", out="table.csv")} == {"'=calm", "rough", "striped"}


@pytest.fixture
def classify_blobs():
    """The start of a command that maps an image of several strips, with gaps."""
    values = np.random.default_rng(0).integers(0, 4, (40, 100), np.uint8).repeat(15, 0).repeat(30, 1)
    image = "blobs.dat"
    gdal.Translate(image, write("blobs.tif", values, nodata=0), format="ENVI")
    run("TrainPNN", "-il", image, "-labels", image, "-out", "model.json", "-features", "pixel", "-sigma", 0.3)
    return ("ClassifyPNN", "-in", image, "-model", "model.json")


@pytest.mark.parametrize(("ram", "suffix"), [(256, ""), (1, ""), (1, "?&box=70:9:2500:550&nodata=9")])
def test_hulls_follow_the_map_in_any_chunks(classify_blobs, ram, suffix):
    run(*classify_blobs, "-out", f"map.tif{suffix}", "-hulls", "together.gpkg", "-ram", ram)
    found = stored("together.gpkg")
    assert len(found) > 100
    assert found == hulls("-in", "map.tif")


def test_hulls_stay_as_they_were_if_the_map_fails(classify_blobs):
    run("ConvexHulls", "-in", "blobs.tif", "-out", "hulls.gpkg", "-minsize", 5000)
    before = Path("hulls.gpkg").read_bytes()
    # The first fails before any pixel is classified, and the second after the last.
    for name, cause in (("map.jpg", "would change the values"), ("blobs.bil", "blobs.hdr would overwrite")):
        assert cause in refusal(*classify_blobs, "-out", name, "-hulls", "hulls.gpkg")
        assert Path("hulls.gpkg").read_bytes() == before
        assert not list(Path().glob(".nephos-*"))
    Path("folder.csv").mkdir()
    assert "folder.csv" in refusal(*classify_blobs, "-out", "a.tif", "-hulls", "folder.csv")
    assert not Path("a.tif").exists()
    assert "Two outputs" in refusal(
        *classify_blobs, "-out", "a.tif", "-confidence", "b.gpkg", "-hulls", "b.gpkg"
    )


@pytest.mark.parametrize("name", ["layer.geojson", "layer.gpkg"])
@pytest.mark.parametrize("values", [("a", "б", "c"), (7, -1, 2**40), (0.5, 1e-9, 3.0)])
def test_groups_of_a_layer_keep_points_and_lines_in_layers_of_their_own(name, values):
    triangle = {"type": "Polygon", "coordinates": [[[0, 0], [4, 0], [0, 4], [0, 0]]]}
    line = {"type": "LineString", "coordinates": [[9, 9], [7, 7], [8, 8]]}
    shapes = [
        (values[0], triangle),
        (values[1], line),
        (values[2], points([5, 5], [5, 5])),
        (values[0], {"type": "Point", "coordinates": [4, 4]}),
        (None, points([1, 1])),
        (values[1], None),
    ]
    gdal.VectorTranslate("layer.gpkg", write_labels("layer.geojson", shapes))
    assert "1 features have no geometry" in run(
        "ConvexHulls", "-vec", name, "-out", "hulls.gpkg", "-by", "class", "-field", "class"
    )
    assert {
        row["value"]: (row["layer"], row["vertices"], row["count"], row["solidity"])
        for row in stored("hulls.gpkg")
    } == {
        values[0]: ("hulls", [(0, 0), (4, 0), (4, 4), (0, 4)], 4, pytest.approx(0.5)),
        values[1]: ("hulls_lines", [(7, 7), (9, 9)], 3, None),
        values[2]: ("hulls_points", [(5, 5)], 2, None),
        None: ("hulls_points", [(1, 1)], 1, None),
    }
    assert len(hulls("-vec", name, "-by", "feature")) == 5
    assert [row["vertices"] for row in hulls("-vec", name)] == [[(0, 0), (4, 0), (9, 9), (0, 4)]]
    run("ConvexHulls", "-vec", name, "-out", "hulls.shp", "-field", "class")
    assert [len(stored(f"hulls{suffix}.shp")) for suffix in ("", "_lines", "_points")] == [1, 1, 2]


@pytest.mark.parametrize("extension", ["fgb", "geojson", "gml", "kml", "sqlite", "tab"])
def test_other_formats_hold_every_hull_though_their_types_alternate(extension):
    shapes = [points(*[ground(i, 0), ground(i, 9), ground(i + 5, 3)][: 1 + i % 3]) for i in range(9)]
    run(
        "ConvexHulls",
        "-vec",
        write_labels("in.json", list(enumerate(shapes))),
        "-field",
        "class",
        "-out",
        f"hulls.{extension}",
    )
    found = [row for path in Path().glob(f"hulls*.{extension}") for row in stored(str(path))]
    assert sorted((row["value"], len(row["vertices"])) for row in found) == [(i, 1 + i % 3) for i in range(9)]


def test_a_shapefiles_old_index_goes_with_it(labels):
    Path("hulls.qix").write_text("an index of other shapes")
    assert len(hulls("-vec", labels, "-field", "class", out="hulls.shp")) == 3
    assert not Path("hulls.qix").exists()


def test_a_table_of_coordinates_with_some_that_are_not_finite():
    Path("points.csv").write_text("X;Y\n0;0\n2,5;0\n0;2\n1e999;1\n\n;\n")
    assert "1 features have coordinates that are not finite" in run(
        "ConvexHulls", "-vec", "points.csv", "-out", "hulls.gpkg"
    )
    assert stored("hulls.gpkg")[0]["vertices"] == [(0, 0), (2.5, 0), (0, 2)]


def test_a_group_across_the_date_line_gets_its_narrow_hull():
    Path("pacific.geojson").write_text(json.dumps(points([179, 0], [-179, 0], [-179, 1])))
    assert hulls("-vec", "pacific.geojson")[0]["vertices"] == [(179, 0), (181, 0), (181, 1)]


def test_the_cases_of_jts(data):
    cases = [case for path in sorted((data / "hulls").glob("*.xml")) for case in xml.parse(path).iter("case")]
    shapes = [
        (
            i,
            json.loads(
                ogr.CreateGeometryFromWkt(" ".join(case.find("a").text.split())).ExportToJson(
                    ["SIGNIFICANT_FIGURES=17"]
                )
            ),
        )
        for i, case in enumerate(cases)
    ]
    found = {
        row["value"]: set(row["vertices"])
        for row in hulls("-vec", write_labels("cases.geojson", shapes), "-field", "class")
    }
    assert len(cases) > 10
    for i, case in enumerate(cases):
        expected = ogr.CreateGeometryFromWkt(" ".join(case.find("test/op").text.split()))
        outline = expected.GetGeometryRef(0) if expected.GetGeometryCount() else expected
        assert found.get(i, set()) == (set() if expected.IsEmpty() else set(outline.GetPoints())), i


def test_the_cases_of_kettner_and_others(data):
    cases = load(data / "hulls/kettner.json")
    layer = write_labels("cases.geojson", [(name, points(*case["points"])) for name, case in cases.items()])
    found = {
        row["value"]: [list(vertex) for vertex in row["vertices"]]
        for row in hulls("-vec", layer, "-field", "class")
    }
    assert found == {name: case["hull"] for name, case in cases.items()}


def test_every_country_matches_the_oracle(data, oracle):
    path = data / "hulls/ne_110m_admin_0_countries.geojson"
    found = {row["feature"]: row["vertices"] for row in hulls("-vec", path, "-by", "feature")}
    for i, feature in enumerate(load(path)["features"]):
        shape = feature["geometry"]
        polygons = shape["coordinates"] if shape["type"] == "MultiPolygon" else [shape["coordinates"]]
        bridged = max(x for x, _ in found[i]) > 181 or feature["properties"]["NAME"] == "Fiji"
        assert bridged == (feature["properties"]["NAME"] in ("Russia", "Fiji"))
        assert found[i] == oracle.convex_hull(
            (x + 360 * (bridged and x < 0), y) for polygon in polygons for x, y in polygon[0]
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-out hulls.gpkg", "Give either"),
        ("-in fractions.tif -out hulls.gpkg", "holds 0.5"),
        ("-in scene.tif -out hulls.gpkg -neighbours 6", "4 or 8"),
        ("-in scene.tif -out hulls.gpkg -by feature", "does not apply"),
        ("-in scene.tif -out hulls.gpkg -classes cirrus", "no class named 'cirrus'"),
        ("-in scene.tif -out hulls.xlsx", "holds no geometries"),
        ("-in scene.tif -out hulls.what", "no format is known"),
        ("-vec labels.geojson -out hulls.gpkg -by class", "needs -field"),
        ("-vec labels.geojson -out hulls.gpkg -field kind", "no field 'kind'"),
        ("-vec labels.geojson -out labels.geojson", "would overwrite an input"),
        ("-vec labels.geojson -out hulls.gpkg -device gpu", "needs a GPU"),
    ],
)
def test_bad_input_gives_one_line_and_touches_nothing(scene, labels, words, cause):
    write("fractions.tif", np.full((2, 2), 0.5))
    assert cause in refusal("ConvexHulls", *words.split(), CUDA_VISIBLE_DEVICES="")


def test_the_packed_spatial_index_is_sound_and_follows_edits():
    classes = np.random.default_rng(0).integers(1, 9, (70, 90)).astype(np.uint8)
    rows = hulls("-in", write("classes.tif", classes))
    assert len(rows) > 51 * 51  # three levels
    validate_gpkg.check("hulls.gpkg")
    dataset = ogr.Open("hulls.gpkg", update=True)
    layer = dataset.GetLayer("hulls")
    assert layer.TestCapability(ogr.OLCFastSpatialFilter)
    layer.SetSpatialFilterRect(*ground(20.3, 40.6), *ground(41.2, 9.9))
    window = layer.GetSpatialFilter().Clone()
    found = sorted(feature.GetFID() for feature in layer)
    layer.SetSpatialFilter(None)
    assert found == [feature.GetFID() for feature in layer if feature.GetGeometryRef().Intersects(window)]
    layer.DeleteFeature(found[0])
    del layer, dataset
    check = "SELECT rtreecheck('rtree_hulls_geom'), count(*) FROM rtree_hulls_geom"
    assert sqlite3.connect("hulls.gpkg").execute(check).fetchone() == ("ok", len(rows) - 1)


@pytest.mark.parametrize("neighbours", [4, 8])
def test_regions_are_the_same_in_one_strip_and_in_many(neighbours):
    classes = np.random.default_rng(1).choice([1, 2, 3], (60, 70), p=[0.5, 0.4, 0.1]).astype(np.uint8)
    found = []
    for cols in (70, 80_000, 600_000):  # strips of all the rows, of six and of one
        name = write("classes.tif", np.pad(classes, ((0, 0), (0, cols - 70))), nodata=0)
        found.append(sorted(hulls("-in", name, "-neighbours", neighbours), key=lambda row: row["vertices"]))
    exact = [[(row["class"], row["count"], row["vertices"]) for row in rows] for rows in found]
    assert exact[0] == exact[1] == exact[2]
    for rows in found[1:]:  # the map's scale is interpolated over each image's own extent
        assert [row["area"] for row in rows] == pytest.approx([row["area"] for row in found[0]], rel=2e-4)


def test_an_earlier_runs_file_of_points_goes_but_one_of_the_users_stays(labels):
    write_labels("one.geojson", [(1, points([1, 2]))])
    hulls("-vec", "one.geojson", out="out.geojson")
    assert Path("out_points.geojson").exists()
    write_labels("out_lines.geojson", [(1, points([1, 2]))])
    hulls("-vec", labels, out="out.geojson")
    assert sorted(path.name for path in Path().glob("out*")) == ["out.geojson", "out_lines.geojson"]


def test_a_file_of_the_users_is_not_replaced_by_hulls_that_are_points():
    write_labels("one.geojson", [(1, points([1, 2]))])
    write_labels("out_points.geojson", [(1, points([3, 4]))])
    assert "holds something else" in refusal("ConvexHulls", "-vec", "one.geojson", "-out", "out.geojson")
