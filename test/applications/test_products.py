"""Scenes as their providers deliver them, and StackBands."""

import os
import shutil
import tarfile
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from granules import write_hdf
from osgeo import gdal
from support import (
    STRIPES,
    TRANSFORM,
    info,
    load,
    name_bands,
    pixels,
    read,
    refusal,
    run,
    stored,
    three_spectra,
    write,
)

QUICK = ("-features", "pixel", "-sigma", 0.3, "-patterns", 50)
LEVEL_1, LEVEL_2 = (f"LC08_{level}_190028_20200601_20200824_02_T1" for level in ("L1TP", "L2SP"))


def band_names(image):
    run("StackBands", "-il", image, "-out", "named.vrt")
    return [band["description"] for band in info("named.vrt")["bands"]]


def landsat(scene, files, metadata):
    """`files` has counts by the ending of their name."""
    Path(scene).mkdir()
    for ending, counts in files.items():
        write(f"{scene}/{scene}_{ending}.TIF", counts)
    Path(f"{scene}/{scene}_MTL.txt").write_text("".join(f"  {key} = {value}\n" for key, value in metadata))
    return scene


def level_2():
    counts = three_spectra() * 4 + 7273
    counts[:, :5] = 0
    files = dict(zip(("SR_B2", "SR_B3", "SR_B4", "ST_B10"), counts, strict=True)) | {"QA_PIXEL": counts[0]}
    # The factors of level 1 follow those of level 2, under the same keys.
    factors = [
        (f"REFLECTANCE_{kind}_BAND_{band}", value)
        for pair in ((2.75e-5, -0.2), (2e-5, -0.1))
        for kind, value in zip(("MULT", "ADD"), pair, strict=True)
        for band in (2, 3, 4)
    ]
    heat = [("TEMPERATURE_MULT_BAND_ST_B10", 0.00341802), ("TEMPERATURE_ADD_BAND_ST_B10", 149)]
    expected = np.concatenate([counts[:3] * 2.75e-5 - 0.2, counts[3:] * 0.00341802 + 149])
    return landsat(LEVEL_2, files, [("SUN_ELEVATION", 30), *factors, *heat]), np.where(
        counts > 0, expected, np.nan
    )


def test_landsat_level_2_is_the_same_as_a_folder_an_archive_or_its_mtl():
    folder, expected = level_2()
    for name, mode in (("s.tar", "w"), ("s.tar.gz", "w:gz")):
        with tarfile.open(name, mode) as archive:
            for path in Path(folder).iterdir():
                archive.add(path, path.name)
    for name in (folder, f"{folder}/", f"{folder}/{folder}_MTL.txt", "s.tar", "s.tar.gz"):
        np.testing.assert_allclose(pixels(name), expected, rtol=1e-6, atol=1e-7)
    assert band_names(folder) == ["B2", "B3", "B4", "B10"]
    assert sorted(Path().glob("s.tar*")) == [Path("s.tar"), Path("s.tar.gz")]


def test_landsat_level_1_is_reflectance_under_its_sun_and_brightness_temperature_without_the_pan_band():
    counts = three_spectra() * 4 + 15000
    metadata = {
        "SUN_ELEVATION": 30,
        "REFLECTANCE_MULT_BAND_4": 2e-5,
        "REFLECTANCE_ADD_BAND_4": -0.1,
        "RADIANCE_MULT_BAND_10": 3.342e-4,
        "RADIANCE_ADD_BAND_10": 0.1,
        "K1_CONSTANT_BAND_10": 774.8853,
        "K2_CONSTANT_BAND_10": 1321.0789,
    }
    got = pixels(landsat(LEVEL_1, {"B4": counts[0], "B8": counts[1], "B10": counts[3]}, metadata.items()))
    np.testing.assert_allclose(got[0], (counts[0] * 2e-5 - 0.1) * 2, rtol=1e-6)
    np.testing.assert_allclose(
        got[1], 1321.0789 / np.log(774.8853 / (counts[3] * 3.342e-4 + 0.1) + 1), atol=1e-3
    )
    assert len(got) == 2


def test_band_files_are_one_scene_in_training_and_in_a_list_to_classify(labels):
    folder, _ = level_2()
    files = sorted(Path(folder).glob("*_B*.TIF"), reverse=True)
    run("TrainPNN", "-il", *files, "-labels", labels, *QUICK, "-out", "model.json")
    assert load("model.json")["input"]["band_names"] == ["B2", "B3", "B4", "B10"]
    run("ClassifyPNN", "-in", folder, "-model", "model.json", "-out", "map.tif")
    run("ClassifyPNN", "-il", *files, "-model", "model.json", "-outdir", "maps")
    assert os.listdir("maps").count(f"{folder}.tif") == 1
    np.testing.assert_array_equal(read(f"maps/{folder}.tif"), read("map.tif"))
    np.testing.assert_array_equal(read("map.tif")[5:], STRIPES[5:])
    assert not read("map.tif")[:5].any()


def test_files_named_like_bands_of_different_places_stay_scenes(labels):
    counts = three_spectra()
    images = [
        write("site_B1.tif", counts[3]),
        write("site_B2.tif", counts[3], transform=(503_000, *TRANSFORM[1:])),
    ]
    run("TrainPNN", "-il", *images, "-labels", labels, *QUICK, "-out", "model.json")
    assert load("model.json")["image_bands"] == 1


def test_a_folder_of_two_scenes_is_refused():
    folder, _ = level_2()
    for path in list(Path(folder).iterdir()):
        shutil.copy(path, str(path).replace("_20200601_20200824_02_T1_", "_20200701_20200824_02_T1_"))
    assert "holds 2 scenes" in refusal("TextureFeatures", "-in", folder, "-out", "out.tif")


def sentinel2(folder, offset):
    """Level 2A with two bands of 10 m and one of 20 m, and the reflectance that it stands for."""
    counts = three_spectra()[:3, :64, 80:144]
    counts[2] = counts[2, ::2, ::2].repeat(2, 0).repeat(2, 1)
    stored_counts = counts + np.uint16(offset)
    stored_counts[:, :6] = 0
    for band, metres, plane in (("B02", 10, 0), ("B8A", 20, 2), ("B04", 10, 1), ("B04", 20, 0)):
        name = Path(
            f"{folder}/GRANULE/L2A_T31/IMG_DATA/R{metres}m/T31SEA_20230601T100000_{band}_{metres}m.jp2"
        )
        name.parent.mkdir(parents=True, exist_ok=True)
        plain = write(
            "band.tif",
            stored_counts[plane, :: metres // 10, :: metres // 10],
            transform=(5e5, metres, 0, 4e6, 0, -metres),
        )
        gdal.Translate(
            str(name), plain, format="JP2OpenJPEG", creationOptions=["REVERSIBLE=YES", "QUALITY=100"]
        )
    offsets = "".join(
        f'<BOA_ADD_OFFSET band_id="{i}">{-offset}</BOA_ADD_OFFSET>' for i in range(13 if offset else 0)
    )
    Path(f"{folder}/MTD_MSIL2A.xml").write_text(
        '<n1:Level-2A_User_Product xmlns:n1="urn:x"><PRODUCT_TYPE>S2MSI2A</PRODUCT_TYPE>'
        '<BOA_QUANTIFICATION_VALUE unit="none">10000</BOA_QUANTIFICATION_VALUE>'
        f"{offsets}</n1:Level-2A_User_Product>"
    )
    return np.where(stored_counts > 0, counts / 1e4, np.nan)


@pytest.mark.parametrize("offset", [0, 1000])
def test_sentinel2_is_reflectance_at_10_m_whatever_its_baseline(offset):
    expected = sentinel2("S2A.SAFE", offset)
    shutil.make_archive("S2A", "zip", base_dir="S2A.SAFE")
    for name in ("S2A.SAFE", "S2A.SAFE/MTD_MSIL2A.xml", "S2A.zip"):
        np.testing.assert_allclose(pixels(name), expected, atol=1e-7)
    assert band_names("S2A.zip") == ["B2", "B4", "B8A"]


def test_a_reordered_copy_from_gdals_sentinel2_driver_keeps_its_offset_and_names():
    dataset = gdal.Open(write("copy.tif", np.uint16([[[1500, 0]], [[3000, 0]]])), gdal.GA_Update)
    dataset.SetMetadata({"PRODUCT_TYPE": "S2MSI2A", "PROCESSING_BASELINE": "05.09"})
    for number, name in enumerate(("B8", "B2"), 1):
        dataset.GetRasterBand(number).SetMetadataItem("BANDNAME", name)
    del dataset
    np.testing.assert_allclose(pixels("copy.tif"), [[[0.05, np.nan]], [[0.2, np.nan]]])
    assert band_names("copy.tif") == ["B8", "B2"]


def test_real_landsat_5_is_radiance_and_trains(data):
    folder = data / "products/landsat5"
    counts = read(next(folder.glob("*_B4.TIF")))
    np.testing.assert_allclose(pixels(folder)[3], counts * 0.876 - 2.38602, atol=1e-4)
    files, polygons = sorted(folder.glob("*_B?.TIF")), data / "products/landsat5_polygons.geojson"
    run(
        "TrainPNN",
        "-il",
        *files,
        "-labels",
        polygons,
        *QUICK,
        "-out",
        "model.json",
        "-figures",
        "figures.json",
    )
    assert (load("model.json")["image_bands"], load("figures.json")["mean_recall"] > 0.9) == (7, True)


def test_real_abi_is_reflectance_and_brightness_temperature_on_its_finest_grid(data):
    folder = data / "products/goes_abi"
    with netCDF4.Dataset(next(folder.glob("*C03*"))) as file:
        reflectance = file["Rad"][:] * file["kappa0"][:]
    with netCDF4.Dataset(next(folder.glob("*C13*"))) as file:
        fk1, fk2, bc1, bc2 = (float(file[f"planck_{name}"][:]) for name in ("fk1", "fk2", "bc1", "bc2"))
        kelvin = (fk2 / np.log(fk1 / file["Rad"][:] + 1) - bc1) / bc2
    got = pixels(folder)
    np.testing.assert_allclose(got[0], reflectance.filled(np.nan), atol=1e-6)
    np.testing.assert_allclose(got[1], kelvin.filled(np.nan).repeat(2, 0).repeat(2, 1), atol=1e-3)
    np.testing.assert_array_equal(
        pixels(shutil.copy(next(folder.glob("*C13*")), "renamed.nc")), got[1, ::2, ::2]
    )
    run("ConvexHulls", "-in", next(folder.glob("*ACM*")), "-by", "class", "-out", "hulls.gpkg")
    assert [row["name"] for row in stored("hulls.gpkg")] == [
        "clear_or_probably_clear",
        "cloudy_or_probably_cloudy",
    ]


def netcdf(name, variables, form="NETCDF4"):
    """`variables` has stored values and attributes by name, on a grid in degrees."""
    with netCDF4.Dataset(name, "w", format=form) as file:
        rows, cols = next(iter(variables.values()))[0].shape
        for axis, unit, values in (
            ("lat", "north", 40 - 0.1 * np.arange(rows)),
            ("lon", "east", 0.1 * np.arange(cols)),
        ):
            file.createDimension(axis, len(values))
            file.createVariable(axis, "f8", (axis,)).units = f"degrees_{unit}"
            file[axis][:] = values
        for key, (values, attributes) in variables.items():
            variable = file.createVariable(key, values.dtype, ("lat", "lon"))
            variable.set_auto_maskandscale(False)
            variable.setncatts(attributes)
            variable[:] = values
    return name


def test_netcdf_variables_are_bands_with_their_own_scales_and_valid_ranges():
    counts = np.arange(-10, 110, dtype=np.int16).reshape(10, 12)
    variables = {
        "stored_range": (counts, {"scale_factor": 0.01, "valid_range": np.int16([0, 100])}),
        "physical_range": (
            counts,
            {"scale_factor": 0.5, "add_offset": 200.0, "valid_min": 200.0, "valid_max": 250.0},
        ),
        "sun": (counts, {"units": "degree"}),
        "quality": (counts, {"flag_values": np.int16([0, 1]), "flag_meanings": "good bad"}),
    }
    valid = np.where((counts >= 0) & (counts <= 100), counts, np.nan)
    np.testing.assert_allclose(pixels(netcdf("two.nc", variables)), [valid / 100, valid / 2 + 200], rtol=1e-6)
    assert band_names("two.nc") == ["stored_range", "physical_range"]


@pytest.mark.parametrize("kind", [np.int8, np.int16, np.float32])
def test_a_classic_netcdf_file_is_refused_only_if_it_is_cut_short(kind):
    values = (three_spectra()[0] // 20).astype(kind)
    name = netcdf("one.nc", {"v": (values, {})}, "NETCDF3_CLASSIC")
    np.testing.assert_array_equal(pixels(name), values)
    os.truncate(name, os.path.getsize(name) * 9 // 10)
    assert "is cut short" in refusal("TextureFeatures", "-in", name, "-out", "out.tif")


@pytest.mark.parametrize(
    ("product", "scale", "offset", "expected"),
    [
        ("MOD09GA", 10000, 0, 0.5),
        ("MYD13Q1", 10000, 0, 0.5),
        ("MOD06_L2", 0.01, -15000, 200),
        ("MOD11A1", 0.002, 0.49, 10.49),
    ],
)
def test_each_modis_product_has_its_own_convention_for_scale(product, scale, offset, expected):
    attributes = {
        "scale_factor": np.float32(scale),
        "add_offset": np.float32(offset),
        "valid_range": np.int16([0, 16000]),
    }
    counts = np.int16([[5000, 5000], [5000, 20000]])
    got = pixels(write_hdf("tile.hdf", product, {"v": (counts, ("y", "x"), attributes)}))
    np.testing.assert_allclose(got, [[expected, expected], [expected, np.nan]], rtol=1e-5)


def test_a_stack_lays_other_grids_on_the_first_and_keeps_scales_names_and_no_data():
    counts = three_spectra()[:2, :60, :80].copy()
    counts[0, 3, 4] = 7
    name_bands(write("bands.tif", counts, nodata=7, scale=(1e-4, 0)), ["red", "nir"])
    coarse = np.arange(30 * 40, dtype=np.int16).reshape(30, 40)
    write("ndvi.tif", coarse, transform=(5e5, 60, 0, 4e6, 0, -60))
    # Heights that are the easting in metres, in degrees, and only under the western half.
    east = np.tile(np.arange(-20, 12) * 100 + 50, (90, 1)).astype(np.float32)
    gdal.Warp(
        "dem.tif",
        write("east.tif", east, transform=(498_000, 100, 0, 4_003_000, 0, -100)),
        dstSRS="EPSG:4326",
        resampleAlg="bilinear",
        dstNodata=-9999,
    )
    run("StackBands", "-il", "bands.tif", "ndvi.tif", "dem.tif", "-out", "scene.vrt")
    assert band_names("scene.vrt") == ["red", "nir", "ndvi", "dem"]
    assert "would overwrite" in refusal("StackBands", "-il", "scene.vrt", "-out", "scene.vrt")

    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    got = pixels("../scene.vrt")
    np.testing.assert_allclose(got[:2], np.where(counts == 7, np.nan, counts / 1e4), rtol=1e-6)
    np.testing.assert_array_equal(got[2], coarse.repeat(2, 0).repeat(2, 1))
    np.testing.assert_allclose(got[3, :, :30], np.tile(np.arange(30) * 30 + 15, (60, 1)), atol=1)
    assert np.isnan(got[3, :, 45:]).all()
    np.testing.assert_array_equal(pixels("../scene.vrt", "-ram", 1), got)


def test_a_stack_keeps_the_order_given_and_takes_names():
    folder, expected = level_2()
    files = [f"{folder}/{folder}_SR_B{band}.TIF" for band in (4, 2)]
    run("StackBands", "-il", *files, "-out", "scene.vrt", "-names", "red", "<blue>")
    np.testing.assert_allclose(pixels("scene.vrt"), expected[[2, 0]], atol=1e-7)
    assert band_names("scene.vrt") == ["red", "<blue>"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-il scene.tif -out s.tif", "must end in .vrt"),
        ("-il scene.tif -out s.vrt -names a b", "2 names for 1 bands"),
        ("-il scene.tif far.tif -out s.vrt", "lies outside"),
        ("-il scene.tif nowhere.tif -out s.vrt", "only if both are maps"),
    ],
)
def test_a_stack_that_cannot_be_made_says_why(scene, words, cause):
    write("far.tif", read(scene), transform=(700_000, *TRANSFORM[1:]))
    write("nowhere.tif", read(scene)[:50], transform=None)
    assert cause in refusal("StackBands", *words.split())
