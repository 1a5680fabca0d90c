import html.parser
import re
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from support import (
    TRANSFORM,
    areas,
    box,
    ground,
    load,
    point,
    read,
    refusal,
    run,
    three_textures,
    write,
    write_labels,
)

QUICK = ("-features", "stats.stddev:r2", "glcm.correlation:r2:1,0", "-sigma", 0.3, "-patterns", 100)


def train(images, labels, *options, **variables):
    run(
        "TrainPNN",
        "-il",
        *images.split(),
        "-labels",
        *labels.split(),
        "-out",
        "model.json",
        "-figures",
        "figures.json",
        *options,
        **variables,
    )
    return load("model.json")


def figure(key):
    return [each[key] for each in load("figures.json")["classes"]]


def class_raster(codes=(1, 2, 3)):
    raster = np.zeros((300, 300), np.uint16)
    for i, code in enumerate(codes):
        for top in (10, 120, 230):
            raster[top : top + 50, 100 * i + 25 : 100 * i + 75] = code
    return raster


def test_with_no_option_it_maps_an_unseen_scene_as_well_as_it_reports(scene, labels):
    train(scene, labels)
    run(
        "ClassifyPNN",
        "-in",
        write("unseen.tif", three_textures(1)),
        "-model",
        "model.json",
        "-out",
        "map.tif",
    )
    inside = class_raster() > 0
    recall = (read("map.tif")[inside] == class_raster()[inside]).mean()
    assert recall > 0.97
    assert load("figures.json")["mean_recall"] == pytest.approx(recall, abs=0.03)


def test_bands_and_radius_bound_a_committee(labels):
    image = write("two.tif", np.stack([three_textures(), three_textures(1)]))
    committee = train(image, labels, "-bands", 2, "-radius", 3, "-levels", 8, "-sigma", 0.5, "-patterns", 3)[
        "committee"
    ]
    assert [band["band"] for band in committee["bands"]] == [2]
    assert [scale["width"] for scale in load("figures.json")["scales"]] == [1, 4]
    classes = [each for network in committee["networks"] for each in network["classes"]]
    assert {(each["bandwidth"], len(each["weights"])) for each in classes} == {(0.5, 3)}
    assert "change no map" in load("figures.json")["warnings"][0]


def test_the_same_seed_gives_the_same_file_on_any_threads_and_memory(scene, labels):
    first = train(scene, labels, "-patterns", 150, "-seed", 5)
    assert train(scene, labels, "-patterns", 150, "-seed", 5, "-ram", 1, OMP_NUM_THREADS="1") == first
    assert train(scene, labels, "-patterns", 150, "-seed", 6) != first


def test_asking_for_the_gpu_is_answered_with_a_warning(scene, labels):
    assert "runs on the CPU" in run(
        "TrainPNN", "-il", scene, "-labels", labels, "-out", "model.json", *QUICK, "-device", "gpu"
    )


def test_classes_that_only_location_tells_apart_are_reported_as_chance():
    # Smooth noise: a pixel's neighbours are like it, so testing on them would give a recall near 1.
    field = np.random.default_rng(0).normal(size=(2, 16, 16))
    gdal.Translate(
        "field.tif",
        write("coarse.tif", field, transform=(TRANSFORM[0], 1500, 0, TRANSFORM[3], 0, -1500)),
        width=800,
        height=800,
        resampleAlg="cubic",
    )
    shapes = [
        ((x + y) // 100 % 2 + 1, box(x + 5, y + 5, x + 45, y + 45))
        for x in range(0, 800, 100)
        for y in range(0, 800, 100)
    ]
    train("field.tif", write_labels("arbitrary.geojson", shapes))
    assert load("figures.json")["mean_recall"] < 0.68


def test_scenes_are_held_out_whole_and_separate_validation_is_used(scene, labels):
    """Four scenes, one below the other, and one file of labels for them all."""
    places = [(*TRANSFORM[:3], TRANSFORM[3] - 9000 * i, *TRANSFORM[4:]) for i in (1, 2, 3, 4)]
    images = " ".join(
        write(f"{i}.tif", three_textures(i + 1), transform=place) for i, place in enumerate(places)
    )
    tops = [300 * i + top for i in (1, 2, 3, 4) for top in (10, 120)]
    write_labels(
        labels, [(c + 1, box(100 * c + 25, top, 100 * c + 75, top + 50)) for c in range(3) for top in tops]
    )
    train(images, labels, *QUICK)
    assert (load("figures.json")["validation"], figure("regions")) == ("held-out scenes", [4, 4, 4])
    swapped = write_labels("swapped.geojson", areas((2, 1, 3)))
    train(images, labels, *QUICK, "-valid.il", scene, "-valid.labels", swapped)
    assert figure("recall") == pytest.approx([0, 0, 1], abs=0.05)


def test_classes_that_look_the_same_are_reported_as_chance(labels):
    train(write("saturated.tif", np.full((300, 300), 255, np.uint8)), labels)
    assert figure("recall") == [1, 0, 0]


def test_two_scenes_are_enough_to_hold_one_out(scene, labels):
    train(f"{scene} {write('other.tif', three_textures(1))}", labels, "-patterns", 100)
    assert load("figures.json")["mean_recall"] > 0.95


def test_validation_labels_do_not_renumber_the_classes(scene):
    ours, theirs = write_labels("ours.geojson", areas("bcd")), write_labels("theirs.geojson", areas("acd"))
    words = ("-il", scene, "-labels", ours, "-valid.il", scene, "-valid.labels", theirs, "-out", "model.json")
    assert "'a' is only in the validation labels" in run("TrainPNN", *words, *QUICK)
    assert [each["code"] for each in load("model.json")["classes"]] == [1, 2, 3]


def test_a_validation_raster_may_name_classes_that_were_only_codes(scene, labels):
    elsewhere = (600_000, *TRANSFORM[1:])
    dataset = gdal.Open(write("named.tif", class_raster(), transform=elsewhere), gdal.GA_Update)
    dataset.GetRasterBand(1).SetCategoryNames(["", "water", "forest"])
    del dataset
    other = write("other.tif", three_textures(1), transform=elsewhere)
    train(scene, labels, *QUICK, "-valid.il", other, "-valid.labels", "named.tif")
    assert load("figures.json")["mean_recall"] > 0.9


def test_the_report_draws_patches_when_alpha_is_among_three_bands(labels):
    bands = np.stack([three_textures(seed) for seed in range(4)])
    image = write("rgba.tif", bands, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    train(image, labels, *QUICK, "-bands", 1, 2, 4, "-report", "report.html")
    assert "data:image/png" in Path("report.html").read_text()


def test_a_model_too_large_to_read_is_refused_before_training(scene):
    labels = write("all.tif", np.ones((300, 300), np.uint8) + (np.arange(300, dtype=np.uint8) > 99))
    words = ("-il", scene, "-labels", labels, "-features", "all", "-radius", *range(1, 7), "-patterns", 45000)
    assert "the limit is 67460" in refusal("TrainPNN", *words, "-out", "model.json")


def test_class_rasters_must_agree_on_their_names(scene):
    for name, categories in (("a.tif", ["", "water", "forest"]), ("b.tif", ["", "forest", "water"])):
        dataset = gdal.Open(write(name, class_raster()), gdal.GA_Update)
        dataset.GetRasterBand(1).SetCategoryNames(categories)
        del dataset
    assert "Code 1 is 'forest' in b.tif" in refusal(
        "TrainPNN", "-il", scene, scene, "-labels", "a.tif", "b.tif", "-out", "model.json"
    )


def test_labels_give_the_same_model_however_they_are_stored(scene, labels):
    expected = train(scene, labels, *QUICK)
    gdal.VectorTranslate("degrees.gpkg", labels, dstSRS="EPSG:4326")
    gdal.VectorTranslate(
        "respelt.shp", labels, dstSRS="+proj=utm +zone=31 +ellps=WGS84 +towgs84=0,0,0", reproject=False
    )
    gdal.VectorTranslate(
        "table.csv", labels, layerCreationOptions=["GEOMETRY=AS_WKT", "SEPARATOR=SEMICOLON", "WRITE_BOM=YES"]
    )
    write_labels("texts.geojson", areas((" 1", "2.0", "3 ")))
    write("raster.tif", class_raster())
    gdal.Translate("finer.tif", "raster.tif", width=600, height=600)
    write("nodata.tif", np.where(class_raster() == 0, 9, class_raster()), nodata=9)
    for name in (
        "degrees.gpkg",
        "respelt.shp",
        "table.csv",
        "texts.geojson",
        "raster.tif",
        "finer.tif",
        "nodata.tif",
    ):
        assert train(scene, name, *QUICK) == expected, name


def test_points_become_patterns_whether_in_a_layer_or_a_table(scene):
    spots = [(1, 10, 20), (1, 30, 250), (2, 150, 7), (2, 160, 200)]
    model = train(
        scene,
        write_labels("points.geojson", [(code, point(col, row)) for code, col, row in spots]),
        "-features",
        "pixel",
    )
    assert [each["patterns"] for each in model["classes"]] == [
        [[read(scene)[row, col]] for c, col, row in spots if c == code] for code in (1, 2)
    ]
    Path("points.csv").write_text(
        "X,Y,Class\n"
        + "".join("{},{},{}\n".format(*ground(col + 0.5, row + 0.5), code) for code, col, row in spots)
    )
    assert train(scene, "points.csv", "-features", "pixel") == model


def test_untidy_polygons_are_used_as_far_as_they_make_sense():
    values = three_textures()
    values[280:, 280:] = 0
    bow_tie = {
        "type": "Polygon",
        "coordinates": [[ground(*xy) for xy in ((210, 100.5), (250, 140.5), (250, 100.5), (210, 140.5))]],
    }
    shapes = [
        ("half outside", box(-20, 0, 20, 10)),
        ("overlapped", box(110, 0, 130, 10)),
        ("overlapping", box(125, 0, 150, 10)),
        ("bow tie", bow_tie),
        ("in a gap", box(285, 285, 295, 295)),
        ("elsewhere", box(900, 900, 950, 950)),
        (None, box(50, 50, 60, 60)),
    ]
    log = run(
        "TrainPNN",
        "-il",
        write("gap.tif", values, nodata=0),
        "-labels",
        write_labels("untidy.geojson", shapes),
        "-out",
        "model.json",
        "-figures",
        "figures.json",
    )
    assert dict(zip(figure("name"), figure("labelled_pixels"), strict=True)) == pytest.approx(
        {"bow tie": 800, "half outside": 200, "overlapped": 150, "overlapping": 200}, rel=0.06
    )
    assert figure("code") == [1, 3, 5, 6]
    for warning in (
        "'in a gap' has no valid sample",
        "'elsewhere' has no valid sample",
        "50 pixels lie in areas of more",
        "1 features without",
    ):
        assert warning in log
    assert load("figures.json")["mean_recall"] is None
    assert all(figure("needs_more_labels"))


def test_the_accuracy_of_one_class_does_not_pass_for_that_of_all(scene):
    labels = write_labels("few.geojson", [*areas()[:4], areas()[6]])
    log = run(
        "TrainPNN", "-il", scene, "-labels", labels, "-out", "m.json", "-figures", "figures.json", *QUICK
    )
    assert [recall is not None for recall in figure("recall")] == [True, False, False]
    assert re.search(r"Mean recall \S+ for the 1 of 3 classes that could be tested, on ", log)


def test_priors_are_equal_proportional_or_given(scene):
    uneven = write_labels("uneven.geojson", [(1, box(0, 0, 30, 100)), (2, box(120, 0, 130, 100))])
    for words, expected in (
        ((), [1, 1]),
        (("-priors", "proportional"), [0.75, 0.25]),
        (("-priors", 2, 0.5), [2, 0.5]),
    ):
        assert [each["prior"] for each in train(scene, uneven, *QUICK, *words)["classes"]] == expected


def test_a_legend_of_ones_own_names_and_colours_the_classes(scene, labels):
    Path("legend.csv").write_text('\ufeffCode;Name;Color\r\n2;"Water; deep";#0000FF\r\n\r\n3;Wood;\r\n')
    classes = train(scene, labels, *QUICK, "-legend", "legend.csv")["classes"]
    assert [each["name"] for each in classes] == ["1", "Water; deep", "Wood"]
    assert classes[1]["colour"] == "#0000ff"


def test_one_abbreviation_does_not_make_a_cloud_legend(scene):
    classes = train(scene, write_labels("other.geojson", areas(("AS", "FOREST", "LAKE"))), *QUICK)["classes"]
    assert classes[0]["name"] == "AS"


def test_the_report_is_self_contained_and_class_names_stay_text(scene):
    names = ("<script>alert(1)</script>", '"><img src=x>', "a & b")
    train(scene, write_labels("names.geojson", areas(names)), *QUICK, "-report", "report.html")
    tags, words = [], []

    class Reader(html.parser.HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes)))

        def handle_data(self, data):
            words.append(data.strip())

    Reader().feed(Path("report.html").read_text())
    assert set(names) <= set(words)
    assert f"{load('figures.json')['mean_recall']:.2f}" in words
    assert not {"script", "link"} & {tag for tag, _ in tags}
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert len(sources) == 3 * 6 + 2
    assert all(source.startswith("data:image/png;base64,iVBOR") for source in sources)


def test_the_north_carolina_polygons_train_despite_their_crs(data):
    folder = data / "landcover_nc"
    words = (
        "-il",
        folder / "lsat7_2000.tif",
        "-labels",
        folder / "landsat96_polygons.shp",
        "-field",
        "id",
        "-out",
        "model.json",
    )
    # Class 2 lies in a gap of one band, which only a committee does without.
    assert "Class '2' has no valid sample" in run("TrainPNN", *words, "-features", "pixel")
    run("TrainPNN", *words)
    assert [each["code"] for each in load("model.json")["classes"]] == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-il scene.tif -labels missing.gpkg", "missing.gpkg: No such file"),
        (
            "-il scene.tif -labels labels.geojson -field kind",
            "no field 'kind'; choose with -field among: class",
        ),
        ("-il scene.tif -labels labels.geojson -sigma 0,3", "'0,3'"),
        ("-il scene.tif -labels labels.geojson -sigma -1", "-sigma must be between"),
        ("-il scene.tif -labels labels.geojson -priors 1 2", "3 numbers"),
        ("-il scene.tif -labels labels.geojson -features glcm.mean:r1:5,0", "offset larger than its window"),
        ("-il scene.tif -labels labels.geojson -report labels.geojson", "would overwrite an input"),
        ("-il scene.tif -labels labels.geojson labels.geojson", "2 label files for 1 images"),
        ("-il scene.tif two.tif -labels labels.geojson", "two.tif has 2 bands"),
        ("-il scene.tif -labels labels.geojson -valid.il scene.tif", "go together"),
        ("-il scene.tif -labels one.geojson", "between 2 and 1000, not 1"),
        ("-il scene.tif -labels negative.geojson", "not -4"),
        ("-il scene.tif -labels no_prj.shp", "has no CRS"),
        ("-il scene.tif -labels layers.gpkg", "-layer: a, b"),
    ],
)
def test_bad_input_gives_one_line_and_touches_nothing(scene, labels, words, cause):
    write("two.tif", np.stack([read(scene)] * 2))
    write_labels("one.geojson", areas((1,)))
    write_labels("negative.geojson", areas((1, -4)))
    gdal.VectorTranslate("no_prj.shp", labels, dstSRS="EPSG:4326")
    Path("no_prj.prj").unlink()
    gdal.VectorTranslate("layers.gpkg", labels, layerName="a")
    gdal.VectorTranslate("layers.gpkg", labels, layerName="b", accessMode="update")
    assert cause in refusal("TrainPNN", *words.split(), "-out", "model.json")
