import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from granules import (
    OFFSETS,
    RADIUS,
    SCALES,
    SWATH,
    Orbit,
    archive_name,
    degrees,
    direction,
    earth,
    granule_arrays,
    sun_zenith,
    write_coarse_granule,
    write_geo,
    write_granule,
    write_hdf,
)
from osgeo import gdal, osr
from scipy.ndimage import binary_dilation, binary_erosion
from scipy.spatial import cKDTree
from support import ROOT, info, load, read, refusal, run, stored, write

NARROW = Orbit(frames=60)
FLAGS = [32768, 40000, 65500, *range(65524, 65536)]


def imported(name, *options):
    run("ImportMODIS", "-in", name, "-out", "out.tif", *options)
    return read("out.tif")


def reflectance(counts):
    return (counts - OFFSETS[:, None, None]) * SCALES[:, None, None]


@pytest.fixture
def flagged():
    """A granule with every flag, and the reflectance that it stands for."""
    counts = NARROW.counts()
    expected = reflectance(counts)
    counts[:, 50, : len(FLAGS)] = FLAGS
    expected[:, 50, : len(FLAGS)] = np.nan
    for flag in (65528, 65529, 65533):
        expected[:, 50, FLAGS.index(flag)] = (32767 - OFFSETS) * SCALES
    expected[0, 50, FLAGS.index(65528)] = np.nan  # which means bright cloud only in band 2
    uncertainty = np.where(counts > 32767, 15, 14).astype(np.uint8)
    uncertainty[0, 90, 7], expected[0, 90, 7] = 15, np.nan
    return {"counts": counts, "uncertainty": uncertainty}, expected


def to_degrees(crs, points):
    wgs84 = osr.SpatialReference(osr.SRS_WKT_WGS84_LAT_LONG)
    for each in (crs, wgs84):
        each.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return np.array(osr.CoordinateTransformation(crs, wgs84).TransformPoints(points))[:, :2].T


def kilometres(a, b):
    return RADIUS * np.linalg.norm(a - b, axis=-1)


@pytest.mark.parametrize("layout", [{}, {"eos": False}, {"compress": True}])
def test_counts_become_reflectance_with_flags_masked_and_saturation_clamped(flagged, layout):
    contents, expected = flagged
    np.testing.assert_array_equal(
        imported(write_granule("g.hdf", NARROW, **layout, **contents), "-ram", 1), expected
    )
    assert info("out.tif")["bands"][1]["noDataValue"] == "NaN"


def test_a_netcdf_granule_is_not_flipped(flagged):
    contents, expected = flagged
    file = gdal.GetDriverByName("netCDF").CreateMultiDimensional("g.nc")
    group = file.GetRootGroup().CreateGroup("Data Fields")
    for name, (values, _, attributes) in granule_arrays(NARROW, **contents).items():
        axes = [group.CreateDimension(f"{name}{i}", None, None, size) for i, size in enumerate(values.shape)]
        kind = {"uint8": gdal.GDT_Byte, "uint16": gdal.GDT_UInt16, "float32": gdal.GDT_Float32}[
            values.dtype.name
        ]
        array = group.CreateMDArray(name, axes, gdal.ExtendedDataType.Create(kind))
        array.Write(values.tobytes())
        for key in attributes.keys() & {"reflectance_scales", "reflectance_offsets"}:
            array.CreateAttribute(key, [2], gdal.ExtendedDataType.Create(gdal.GDT_Float32)).Write(
                attributes[key].tolist()
            )
    del array, axes, group, file
    np.testing.assert_array_equal(imported("g.nc"), expected)
    run("TextureFeatures", "-in", "g.nc", "-features", "pixel", "-out", "pixels.tif")
    np.testing.assert_array_equal(read("pixels.tif"), expected[0])


def test_satpy_reads_the_same_reflectance(flagged):
    if "NEPHOS_SATPY" not in os.environ:
        pytest.skip("NEPHOS_SATPY does not name a Python with satpy")
    counts = Orbit().counts()
    counts[:, 50, : len(FLAGS)] = FLAGS
    name = write_granule(archive_name("MOD02QKM"), Orbit(), counts=counts)
    subprocess.run([os.environ["NEPHOS_SATPY"], ROOT / "bench/satpy_peer.py", name, "peer.npy"], check=True)
    ours, peers = imported(name), np.load("peer.npy")
    ours[:, 50, [FLAGS.index(65528), FLAGS.index(65529)]] = peers[
        :, 50, [FLAGS.index(65528), FLAGS.index(65529)]
    ]  # satpy reads these two otherwise
    np.testing.assert_allclose(ours, peers, rtol=1e-6)


def test_the_other_applications_calibrate_a_granule_however_it_is_named(flagged):
    contents, expected = flagged
    write_granule("g.hdf", NARROW, **contents)
    counts = f'HDF4_EOS:EOS_SWATH:"g.hdf":{SWATH}:EV_250_RefSB'
    for name in ("g.hdf", "g.hdf?&sdataidx=0", counts):
        run("TextureFeatures", "-in", name, "-features", "pixel", "-bands", 1, 2, "-out", "out.tif")
        np.testing.assert_array_equal(read("out.tif"), expected)
    run("TextureFeatures", "-in", "g.hdf?&bands=2", "-features", "pixel", "-out", "out.tif")
    np.testing.assert_array_equal(read("out.tif"), expected[1])
    gdal.Translate("copy.tif", counts)  # which has no uncertainties
    run("TextureFeatures", "-in", "copy.tif", "-features", "pixel:b2", "-out", "out.tif")
    np.testing.assert_allclose(read("out.tif"), expected[1], rtol=1e-5)


@pytest.mark.parametrize("copy", ["copy.tif", "copy.vrt"])
def test_a_reordered_copy_of_counts_is_calibrated_by_its_own_bands_or_refused(copy):
    write_granule("g.hdf", NARROW)
    gdal.Translate(copy, f'HDF4_EOS:EOS_SWATH:"g.hdf":{SWATH}:EV_250_RefSB', bandList=[2, 1])
    words = ("TextureFeatures", "-in", copy, "-features", "pixel", "-bands", 1, 2, "-out", "out.tif")
    run(*words)
    np.testing.assert_allclose(read("out.tif"), reflectance(NARROW.counts())[::-1], rtol=1e-5)
    if copy.endswith(".tif"):
        os.remove("g.hdf")
        assert "does not say which band" in refusal(*words)


@pytest.mark.parametrize(("metres", "bands"), [(500, 7), (1000, 38)])
def test_coarser_granules_give_all_their_bands_in_their_place(metres, bands):
    orbit = Orbit(heading=180)
    name, expected = write_coarse_granule("g.hdf", orbit, metres)
    got = imported(name)
    names = [band["description"] for band in info("out.tif")["bands"]]
    assert (len(names), names[2], names[-1]) == (
        bands,
        "reflectance, MODIS band 3",
        "reflectance, MODIS band 7" if metres == 500 else "radiance, MODIS band 36",
    )
    np.testing.assert_allclose(got, [expected[text.split()[-1]] for text in names], rtol=1e-5)

    got = imported(name, "-crs", "auto")
    dataset = gdal.Open("out.tif")
    west, width, _, north, _, height = dataset.GetGeoTransform()
    rows, cols = np.nonzero(~np.isnan(got[0, :, got.shape[2] // 2 - 50 : got.shape[2] // 2 + 50]))
    cols += got.shape[2] // 2 - 50
    places = direction(
        *to_degrees(
            dataset.GetSpatialRef(), np.c_[west + (cols + 0.5) * width, north + (rows + 0.5) * height]
        )
    )
    assert width == metres
    # The ground changes by at most 0.1 a kilometre, and the nearest pixel is within 0.75 of its side.
    assert np.abs(got[0, rows, cols] - earth(places)[0]).max() < 0.075 * metres / 1000


def test_the_sun_is_corrected_for_up_to_88_degrees_and_night_is_no_data():
    orbit, sun = Orbit(), (80, -20)
    got = imported(write_granule("g.hdf", orbit), "-geo", write_geo("geo.hdf", orbit, sun))
    zenith = np.vstack([sun_zenith(orbit.pixels(scan), sun) for scan in range(orbit.scans)])
    expected = reflectance(orbit.counts()) / np.cos(np.radians(zenith.clip(0, 88)))
    day, night = zenith < 89.98, zenith > 90.02
    assert (zenith.min() < 85, night.any()) == (True, True)
    np.testing.assert_allclose(got[:, day], expected[:, day], rtol=5e-3)  # angles are stored to 0.01°
    assert np.isnan(got[:, night]).all()


PLACES = {
    "Europe": Orbit(),
    "date line, northwards": Orbit(179, -10, 348),
    "north pole": Orbit(40, 82, 270),
    "south pole": Orbit(-170, -82, 270),
}


@pytest.mark.parametrize(
    ("place", "crs", "options"),
    [
        ("Europe", "EPSG:32632", ()),
        ("Europe", "auto", ("-interpolator", "bilinear")),
        ("Europe", "EPSG:4326", ("-resolution", 3000)),
        ("date line, northwards", "EPSG:4326", ()),
        ("north pole", "EPSG:3413", ("-resolution", 500)),
        ("north pole", "EPSG:4326", ("-resolution", 1000)),
        ("south pole", "auto", ()),
    ],
)
def test_a_map_shows_the_ground_whole_and_in_its_place(place, crs, options):
    orbit = PLACES[place]
    got = imported(write_granule("g.hdf", orbit), "-crs", crs, *options)
    dataset, random = gdal.Open("out.tif"), np.random.default_rng(0)
    west, width, _, north, _, height = dataset.GetGeoTransform()
    rows, cols = (random.integers(size, size=100_000) for size in got.shape[1:])
    points = np.c_[west + (cols + 0.5) * width, north + (rows + 0.5) * height]
    places, values = direction(*to_degrees(dataset.GetSpatialRef(), points)), got[:, rows, cols]

    pixels = np.vstack([orbit.pixels(scan) for scan in range(orbit.scans)])
    gaps, nearest = cKDTree(pixels.reshape(-1, 3)).query(places, distance_upper_bound=0.8 / RADIUS)
    seen = ~np.isnan(values[0])
    assert np.isfinite(gaps[seen]).all()
    row, col = np.divmod(nearest, pixels.shape[1])
    inner = (row > 0) & (row < len(pixels) - 1) & (col > 0) & (col < pixels.shape[1] - 1)
    assert seen[inner].all()
    # Half a pixel's diagonal is 0.18 km at nadir and 0.66 km at the edge.
    errors = np.abs(values - earth(places))
    assert errors[:, seen].max() < 0.066
    nadir = inner & (np.abs(col - 2708) < 500)
    assert errors[:, nadir].max() < (0.008 if "bilinear" in options else 0.019)
    area = sum(kilometres(pixels[20, 1:], pixels[20, :-1])) * 10 * orbit.scans
    if "4326" not in crs:
        assert seen.mean() * got[0].size * width**2 / 1e6 == pytest.approx(area, rel=0.15)


def test_a_scan_without_geolocation_leaves_a_gap_and_memory_changes_nothing():
    orbit = Orbit(scans=7, heading=180)
    whole = imported(write_granule("g.hdf", orbit), "-crs", "auto")
    np.testing.assert_array_equal(imported("g.hdf", "-crs", "auto", "-ram", 1), whole)
    holed = imported(write_granule("g.hdf", orbit, lost_scans=[3]), "-crs", "auto")
    nadir = whole.shape[2] // 2
    assert np.isnan(holed[0, :, nadir]).sum() - np.isnan(whole[0, :, nadir]).sum() == pytest.approx(40, abs=1)


@pytest.mark.parametrize("place", PLACES)
def test_labels_find_their_pixels_in_a_granule_and_hulls_their_place(place):
    orbit = PLACES[place]
    counts = np.full((2, 160, 5416), 1000, np.uint16)
    spots = [(code, scan, col) for scan in (0, 2, 3) for code, col in enumerate((150, 1500, 2800, 5200), 1)]
    for code, scan, col in spots:
        counts[:, 40 * scan + 17 : 40 * scan + 24, col - 3 : col + 4] = 5000 * code
    write_granule("g.hdf", orbit, counts=counts)
    features = [
        {
            "type": "Feature",
            "properties": {"class": code},
            "geometry": {"type": "Point", "coordinates": degrees(orbit.pixels(scan)[20, col])},
        }
        for code, scan, col in spots
    ]
    Path("spots.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    run(
        "TrainPNN",
        "-il",
        "g.hdf",
        "-labels",
        "spots.geojson",
        "-features",
        "pixel",
        "-sigma",
        0.1,
        "-out",
        "m.json",
    )
    for each in load("m.json")["classes"]:
        assert each["patterns"] == [pytest.approx((5000 * each["code"] - OFFSETS) * SCALES)] * 3
    assert load("m.json")["pixel_size"]["min"] == pytest.approx(250, rel=0.1)

    run("ClassifyPNN", "-in", "g.hdf", "-model", "m.json", "-out", "map.tif", "-force", 1)
    run("ConvexHulls", "-in", "map.tif", "-classes", 4, "-out", "hulls.gpkg")
    centres = [(hull["centroid_x"], hull["centroid_y"]) for hull in stored("hulls.gpkg")]
    found = direction(*to_degrees(gdal.Open("map.tif").GetGCPSpatialRef(), centres))
    assert kilometres(found, [orbit.pixels(scan)[20, 5200] for scan in (0, 2, 3)]).max() < 1.5


def test_a_class_raster_on_a_map_labels_the_swath():
    counts = np.full((2, 160, 5416), 5000, np.uint16)
    counts[:, :, 600:1400] = 15000
    bright = (
        imported(write_granule("g.hdf", Orbit(), counts=counts), "-crs", "EPSG:32632", "-resolution", 1000)[0]
        > 0.5
    )
    codes = np.where(binary_erosion(bright, iterations=3), 2, ~binary_dilation(bright, iterations=3))
    write("labels.tif", codes.astype(np.uint8), transform=gdal.Open("out.tif").GetGeoTransform(), epsg=32632)
    recipe = ("-features", "pixel:b1", "-sigma", 0.1, "-patterns", 5000)
    run("TrainPNN", "-il", "g.hdf", "-labels", "labels.tif", "-out", "m.json", *recipe)
    dark, light = (np.array(each["patterns"]) for each in load("m.json")["classes"])
    assert (light > 0.5).all()
    assert (dark < 0.5).mean() > 0.98  # the map's corners beyond the swath count as dark


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("-in", "plain.tif"), "is no MODIS level 1B granule"),
        (("-in", "geo.hdf"), "is no MODIS level 1B granule"),
        (("-in", "absent.hdf"), "No such file"),
        (("-in", "cut.hdf"), "cut.hdf"),
        (("-in", "unplaced.hdf", "-crs", "auto"), "give its MOD03 file"),
        (("-geo", "g.hdf"), "is no MOD03 or MYD03 file"),
        (("-geo", "elsewhere.hdf"), "is of another swath"),
        (("-crs", "EPSG:99999"), "no known map coordinate system"),
        (("-crs", "auto", "-resolution", 0.0025), "between 50 and 25000"),
        (("-resolution", 500), "give its -crs"),
        (("-in", "wide.hdf", "-crs", "EPSG:3857", "-resolution", 50), "try -crs auto"),
    ],
)
def test_bad_input_gives_one_line_and_touches_nothing(options, cause):
    write_granule("g.hdf", NARROW)
    write("plain.tif", np.ones((2, 2), np.uint8))
    write_geo("geo.hdf", NARROW)
    write_geo("elsewhere.hdf", Orbit(lat=41, frames=60))
    Path("cut.hdf").write_bytes(Path("g.hdf").read_bytes()[:100_000])
    write_hdf("unplaced.hdf", "MOD02QKM", {"EV_250_RefSB": granule_arrays(NARROW)["EV_250_RefSB"]})
    if "wide.hdf" in options:
        write_granule("wide.hdf", PLACES["date line, northwards"])
    given = options if "-in" in options else ("-in", "g.hdf", *options)
    assert cause in refusal("ImportMODIS", *given, "-out", "out.tif")
