"""What a model knows of its input, and estimates that never test on the ground that they trained on."""

import json
import os
import resource
import stat
import subprocess
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from support import (
    STRIPES,
    TRANSFORM,
    areas,
    attempt,
    box,
    command,
    load,
    name_bands,
    read,
    refusal,
    run,
    three_spectra,
    three_textures,
    write,
    write_labels,
)

QUICK = ("-features", "pixel", "-sigma", 0.3, "-patterns", 100)
NAMES = ["B02", "B03", "B04", "B08"]
ELSEWHERE = (600_000, *TRANSFORM[1:])


def training(images, labels, *options):
    return (
        "TrainPNN",
        "-il",
        *images.split(),
        "-labels",
        *labels.split(),
        *(options or QUICK),
        "-out",
        "model.json",
        "-figures",
        "figures.json",
    )


def classifying(image):
    return ("ClassifyPNN", "-in", image, "-model", "model.json", "-out", "map.tif")


def as_format_1():
    model = load("model.json")
    del model["input"]
    Path("model.json").write_text(json.dumps(model | {"version": 1}))


def test_bands_are_matched_by_name_in_training_and_in_classifying(labels):
    first = name_bands(write("a.tif", three_spectra()), NAMES)
    reordered = name_bands(
        write("b.tif", three_spectra(1)[[3, 2, 0, 1, 1]]), ["b8", "B4", "SR_B2", "B3", "B5"]
    )
    run(*training(f"{first} {reordered}", labels))
    run(*classifying(reordered))
    np.testing.assert_array_equal(read("map.tif"), STRIPES)
    run(*classifying(name_bands(write("words.tif", three_spectra(2)), ["blue", "green", "red", "nir"])))
    other = name_bands(write("c.tif", three_spectra(2)), ["B02", "B03", "B04", "B05"])
    assert "c.tif lacks the band 'B08'" in refusal(*classifying(other))


def test_another_unit_or_sun_correction_is_refused(labels):
    def image(name, unit, corrected):
        dataset = gdal.Open(name_bands(write(name, three_spectra()), NAMES, unit), gdal.GA_Update)
        dataset.SetMetadataItem("NEPHOS_SUN_CORRECTED", corrected)
        return name

    run(*training(image("a.tif", "K", "YES"), labels))
    run(*classifying(image("b.tif", "kelvin", "YES")))
    assert "is in 'degC'" in refusal(*classifying(image("c.tif", "degC", "YES")))
    assert "The sun correction of d.tif is 'NO'" in refusal(*classifying(image("d.tif", "K", "NO")))
    assert "The sun correction of d.tif" in refusal(*training("a.tif d.tif", labels))
    run(*classifying("d.tif"), "-force", 1)


def test_a_model_remembers_nodata(labels):
    bands = three_spectra()
    bands[:, :, 44:46] = 7
    run(*training(write("a.tif", bands), labels), "-nodata", 7)
    run(*classifying("a.tif"))
    np.testing.assert_array_equal(read("map.tif") == 0, (bands == 7).all(0))


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        (lambda v: v + 1000, True),
        (lambda v: v * 10, True),
        (lambda v: v[::-1], True),
        (lambda v: v * 1.1, False),
        (lambda v: v[:, :, :100], False),
    ],
)
def test_a_scene_that_is_mostly_unlike_the_training_images_is_refused_in_validation_too(
    labels, change, refused
):
    run(*training(write("a.tif", three_spectra()), labels))
    values = change(three_spectra(1)).astype(np.uint16)
    other = write("b.tif", values, transform=ELSEWHERE)
    truth = write("truth.tif", STRIPES[:, : values.shape[2]].astype(np.uint8), transform=ELSEWHERE)
    for words in (
        classifying(other),
        (*training("a.tif", labels), "-valid.il", other, "-valid.labels", truth),
    ):
        done = attempt(*words)
        assert (done.returncode, "is unlike any pixel" in done.stdout) == (refused, refused)


def test_other_real_cloud_scenes_pass_a_model_of_one(data):
    images = sorted((data / "cloud_patterns/images").glob("*.jpg"))
    halves = np.repeat(np.uint8([1, 2]), 1050)[None].repeat(1400, 0)
    run(*training(str(images[0]), write("halves.tif", halves, transform=None)))
    for image in images[1::5]:
        run(*classifying(image)[:-1], "map.tif?&box=0:0:8:8")


def test_web_mercator_is_not_refused_for_its_scale_factor(scene, labels):
    run(*training(scene, labels, "-features", "stats.stddev:r2", "-sigma", 0.3))
    at_60_north = (0, 60, 0, 8_400_000, 0, -60)
    run(*classifying(write("web.tif", three_textures(1), transform=at_60_north, epsg=3857)))
    assert "has pixels of 59.6 m" in refusal(
        *classifying(write("web.tif", three_textures(1), transform=(0, 60, 0, 0, 0, -60), epsg=3857))
    )


def test_a_model_of_format_1_gives_its_old_map_or_says_to_train_again(labels):
    bands = three_spectra()
    bands[:, :, :15] = 0
    run(*training(write("a.tif", bands), labels), "-keepfill", 1)
    run(*classifying("a.tif"))
    with_fill = read("map.tif")
    as_format_1()
    assert "train again to leave it out" in run(*classifying("a.tif"))
    np.testing.assert_array_equal(read("map.tif"), with_fill)
    naip = write("naip.tif", (three_spectra() // 16).astype(np.uint8))
    assert "train it again with TrainPNN" in refusal(*classifying(naip), "-force", 1)


def test_a_class_in_one_place_does_not_make_everything_familiar(labels):
    bands = three_spectra()
    run(*training(write("a.tif", bands), write_labels(labels, areas()[:7])))
    bands[:, 60:80, 140:160] = np.uint16([900, 600, 1500, 3400])[:, None, None]
    run(*classifying(write("odd.tif", bands)), "-unknown.novel", 1)
    assert (read("map.tif")[60:80, 140:160] == 4).all()


def test_overlapping_scenes_do_not_test_each_other_and_chance_is_said_plainly():
    noise = np.random.default_rng(0).normal(500, 60, (4, 300, 300)).astype(np.uint16)
    gdal.Translate("b.tif", write("a.tif", noise), srcWin=[3, 2, 290, 290])
    small = [
        (c + 1, box(100 * c + 25, top, 100 * c + 33, top + 8)) for c in range(3) for top in (10, 120, 230)
    ]
    log = run(
        *training("a.tif b.tif", write_labels("labels.geojson", small), "-features", "pixel", "-sigma", 0.05),
        "-report",
        "report.html",
    )
    figures = load("figures.json")
    assert (figures["validation"], figures["mean_recall"] < 0.45) == ("held-out areas", True)
    assert [each["regions"] for each in figures["classes"]] == [3, 3, 3]
    page = Path("report.html").read_text()
    assert all("little better than chance" in text for text in (log, page))
    assert ("a.tif, b.tif" in page, "chosen without it" in page, "grey levels" in page) == (
        True,
        False,
        False,
    )


def test_validation_leaves_out_the_ground_that_was_trained_on(scene, labels):
    texture = ("-features", "stats.stddev:r2", "-sigma", 0.3)
    assert "The accuracy is unknown" in run(
        *training(scene, labels, *texture), "-valid.il", scene, "-valid.labels", labels
    )
    assert load("figures.json")["mean_recall"] is None
    # Of these, the first lies in a training area and the second beside none.
    others = write_labels("others.geojson", [(1, box(30, 20, 40, 30)), (1, box(30, 80, 40, 90))])
    gdal.Translate("crop.tif", scene, srcWin=[10, 5, 150, 150])
    run(*training(scene, labels, *texture), "-valid.il", "crop.tif", "-valid.labels", others)
    assert load("figures.json")["samples"] == 100


def test_text_classes_in_validation_are_matched_by_a_rasters_names_or_refused():
    image, other = (
        write("a.tif", three_spectra()),
        write("b.tif", three_spectra(1), transform=(*TRANSFORM[:3], 3_991_000, 0, -30)),
    )
    names = ["water", "forest", "barren"]
    below = write_labels(
        "below.geojson", [(name, box(100 * c + 25, 320, 100 * c + 75, 350)) for c, name in enumerate(names)]
    )
    words = (
        *training(image, write("truth.tif", STRIPES.astype(np.uint8))),
        "-valid.il",
        other,
        "-valid.labels",
        below,
    )
    assert "cannot be matched" in refusal(*words)
    dataset = gdal.Open("truth.tif", gdal.GA_Update)
    dataset.GetRasterBand(1).SetCategoryNames(["", *names])
    del dataset
    run(*words)
    assert load("figures.json")["mean_recall"] == 1


def limited(words, megabytes):
    limit = (megabytes << 20,) * 2
    return subprocess.run(
        command(*words),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit),
    )


def test_a_noisy_label_raster_takes_bounded_memory_and_keeps_its_rare_class():
    codes = np.random.default_rng(0).integers(1, 5, (3500, 3500), np.uint8)
    codes[5, 5] = 9
    done = limited((*training(write("a.tif", codes * 20), write("labels.tif", codes)), "-ram", 16), 300)
    assert done.returncode == 0, done.stdout
    assert [each["labelled_pixels"] for each in load("figures.json")["classes"]] == np.unique(
        codes, return_counts=True
    )[1].tolist()


@pytest.mark.parametrize("unit", ["0,", "[],", '"",', "{},", "9", " "])
def test_a_large_malformed_model_is_refused_in_little_more_than_its_size(scene, unit):
    Path("model.json").write_text("[" + unit * (60_000_000 // len(unit)))
    done = limited(classifying(scene), 300)
    assert (done.returncode, "damaged or not a model" in done.stdout) == (1, True)


def test_replacing_an_output_keeps_its_permissions_and_drops_its_world_file(scene):
    words = (
        "TextureFeatures",
        "-in",
        write("bare.tif", read(scene), transform=None),
        "-features",
        "pixel",
        "-out",
        "out.tif",
    )
    os.chmod(write("out.tif", read(scene), options=["TFW=YES"]), 0o640)
    run(*words)
    assert stat.S_IMODE(os.stat("out.tif").st_mode) == 0o640
    assert gdal.Open("out.tif").GetGeoTransform(can_return_null=True) is None
    os.chmod("out.tif", 0o444)
    assert "write-protected" in refusal(*words)
