"""Each application's algorithm gives what its command gives."""

import json
from pathlib import Path

import numpy as np
import pytest
from nephos import swaths
from qgis.core import (
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProperty,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QSize
from qgis_support import (
    CLOUD_COLOURS,
    QUICK,
    QUICK_WORDS,
    TEMPORARY,
    Log,
    add,
    colours,
    execute,
    execute_and_load,
    failure,
    rows,
)
from support import areas, ground, info, load, point, read, run, three_textures, write, write_labels


def extent(left, top, right, bottom):
    (west, north), (east, south) = ground(left, top), ground(right, bottom)
    return f"{west},{east},{south},{north} [EPSG:32631]"


def band_names(path):
    return [band["description"] for band in info(path)["bands"]]


def test_running_again_replaces_temporary_layers_of_the_same_scene_only(scene, model):
    other = str(write(Path("other.tif").absolute(), three_textures(1)))
    given = {"model": model, "out": TEMPORARY, "hulls": TEMPORARY}
    first = {each.id() for each in execute_and_load("classifypnn", {"in": scene, **given})}
    second = execute_and_load("classifypnn", {"in": scene, **given})
    assert len(second) == len(first)
    assert not first & {each.id() for each in second}
    second[0].setName("Kept")
    assert len(execute_and_load("classifypnn", {"in": scene, **given})) == len(first) + 1
    assert len(execute_and_load("classifypnn", {"in": other, **given})) == 2 * len(first) + 1


def test_of_many_hulls_the_small_ones_are_drawn_only_when_zoomed_in():
    specks = np.zeros((600, 600), np.uint8)
    specks[::20, ::20] = 1
    (hulls,) = execute_and_load(
        "convexhulls", {"in": write("specks.tif", specks, nodata=0), "out": TEMPORARY}
    )

    def ink(side):
        settings = QgsMapSettings()
        settings.setLayers([hulls])
        settings.setDestinationCrs(hulls.crs())
        settings.setOutputSize(QSize(100, 100))
        settings.setExtent(QgsRectangle(*ground(15, 15 + side), *ground(15 + side, 15)))
        context = QgsExpressionContext()
        context.appendScope(QgsExpressionContextUtils.mapSettingsScope(settings))
        settings.setExpressionContext(context)
        job = QgsMapRendererSequentialJob(settings)
        job.start()
        job.waitForFinished()
        picture = job.renderedImage()
        return sum(picture.pixelColor(x, y).name() != "#ffffff" for x in range(100) for y in range(100))

    assert ink(500) == 0
    assert ink(15) > 0


def test_texture_features_equal_the_commands():
    scene = write("scene.tif", np.stack([three_textures(0, 40), three_textures(1, 40)]))
    parameters = {"features": ["glcm.entropy"], "features.more": "stats.mean:b1:r2, gldv.mean:1,0"}
    parameters |= {"bands": [2], "radius": "3, 5", "levels": 16.0, "range.min": -1.5, "range.max": 300}
    execute("texturefeatures", {"in": scene, "out": "plugin.tif", **parameters})
    words = "-features glcm.entropy stats.mean:b1:r2 gldv.mean:1,0 -bands 2 -radius 3 5 -levels 16"
    run(
        "TextureFeatures",
        "-in",
        scene,
        "-out",
        "command.tif",
        *words.split(),
        "-range.min",
        -1.5,
        "-range.max",
        300,
    )
    assert band_names("plugin.tif") == band_names("command.tif")
    np.testing.assert_array_equal(read("plugin.tif"), read("command.tif"))


def test_scripts_may_give_values_as_on_the_command_line(scene):
    given = {
        "features": "glcm.entropy:r2 pixel",
        "bands": "1",
        "device": "cpu",
        "radius": QgsProperty.fromExpression("1+2"),
    }
    log = Log()
    execute("texturefeatures", {"in": scene, "out": "out.tif", **given}, log)
    assert "-features glcm.entropy:r2 pixel -bands 1 -radius 3 " in log.commands[0]
    assert "-device cpu" in log.commands[0]


def test_training_gives_the_commands_model(scene, labels, model):
    results = execute(
        "trainpnn", {"il": add(scene), "labels": add(labels), "out": "m.json", "report": TEMPORARY, **QUICK}
    )
    assert load("m.json") == load(model)
    assert "Stratocumulus" in Path(results["report"]).read_text()


@pytest.mark.parametrize("as_lists", [False, True])
def test_training_takes_several_images_each_with_its_labels(scene, as_lists):
    second = write("second.tif", three_textures(1))
    shapes = write_labels("first.geojson", areas())
    classes = write("classes.tif", np.repeat(np.uint8([[1, 2, 3]]), 100, 1).repeat(300, 0))
    given = {"il": scene, "il.more": [add(second)], "labels.each": [add(shapes), add(classes)]}
    if as_lists:
        given = {"il": [scene, second], "labels": [shapes, classes]}
    execute("trainpnn", {**given, "out": "plugin.json", **QUICK})
    run("TrainPNN", "-il", scene, second, "-labels", shapes, classes, "-out", "command.json", *QUICK_WORDS)
    assert load("plugin.json") == load("command.json")


def test_a_map_equals_the_commands(scene, model):
    options = {"majority": 2, "unknown.confidence": 0.9, "unknown.novel": True}
    execute("classifypnn", {"in": scene, "model": model, "out": "plugin.tif", **options})
    words = [word for key, value in options.items() for word in (f"-{key}", value + 0)]
    run("ClassifyPNN", "-in", scene, "-model", model, "-out", "command.tif", *words)
    np.testing.assert_array_equal(read("plugin.tif"), read("command.tif"))
    assert set(np.unique(read("plugin.tif"))) == {1, 2, 3, 4}


def test_scripts_may_classify_a_list(scene, model):
    execute(
        "classifypnn", {"il": [scene, write("b.tif", three_textures(1))], "model": model, "outdir": "maps"}
    )
    assert sorted(path.name for path in Path("maps").glob("*.tif")) == ["b.tif", "scene.tif"]


def test_a_preview_is_that_part_of_the_whole_map(scene, model):
    given = {"in": scene, "model": model}
    execute("classifypnn", {**given, "out": "whole.tif"})
    part = {
        "extent": extent(80.5, -20, 220, 50),
        "out": "part.tif",
        "confidence": "sure.tif",
        "hulls": "h.gpkg",
    }
    execute("classifypnn", {**given, **part})
    np.testing.assert_array_equal(read("part.tif"), read("whole.tif")[:50, 80:220])
    assert read("sure.tif").shape == (50, 140)
    assert info("part.tif")["cornerCoordinates"]["upperLeft"] == ground(80, 0)
    assert sum(count for (count,) in rows("h.gpkg", "count")) == 50 * 140


def test_a_preview_counts_in_the_pixels_of_a_stepped_output(scene):
    given = {"in": scene, "features": ["stats.mean"], "step": 7}
    execute("texturefeatures", {**given, "out": "whole.tif"})
    execute("texturefeatures", {**given, "out": "part.tif", "extent": extent(70, 140, 400, 400)})
    np.testing.assert_array_equal(read("part.tif"), read("whole.tif")[20:, 10:])


def test_results_load_styled_and_stacked(project, scene, model):
    outputs = dict.fromkeys(("out", "confidence", "hulls"), TEMPORARY)
    hulls, classes, confidence = execute_and_load("classifypnn", {"in": scene, "model": model, **outputs})
    assert [each.name() for each in (hulls, classes, confidence)] == ["Hulls", "Class map", "Confidence"]
    assert colours(classes) == colours(hulls) == CLOUD_COLOURS
    ramp = confidence.renderer()
    assert (ramp.type(), ramp.classificationMin(), ramp.classificationMax()) == (
        "singlebandpseudocolor",
        0,
        1,
    )
    assert project.layerTreeRoot().checkedLayers() == [hulls, classes]


def test_running_again_into_an_open_file_shows_the_new_result(scene, model):
    given = {"in": scene, "model": model, "out": str(Path("map.tif").absolute())}
    given["hulls"] = str(Path("hulls.gpkg").absolute())
    execute_and_load("classifypnn", given)
    hulls, classes = execute_and_load("classifypnn", {**given, "extent": extent(0, 0, 50, 40)})
    assert (classes.width(), classes.height()) == (50, 40)
    assert [each["count"] for each in hulls.getFeatures()] == [50 * 40]


@pytest.mark.parametrize("with_sidecar", [True, False])
def test_hulls_of_a_map_take_its_colours_and_class_names(scene, model, with_sidecar):
    run("ClassifyPNN", "-in", scene, "-model", model, "-out", "map.tif")
    if not with_sidecar:
        Path("map.tif.aux.xml").unlink()
    given = {"in": "map.tif", "by": "class", "classes": "Cumulus, Stratus", "out": TEMPORARY}
    (hulls,) = execute_and_load("convexhulls", given)
    assert colours(hulls) == {name: CLOUD_COLOURS[name] for name in ("Cumulus", "Stratus")}


@pytest.mark.parametrize("out", ["hulls.gpkg", "hulls.shp"])
def test_hulls_that_are_lines_or_points_are_loaded_too(out):
    places = {"area": [(0, 0), (9, 0), (0, 9)], "line": [(0, 0), (5, 5)], "point": [(7, 7)]}
    stations = write_labels("s.geojson", [(name, point(*each)) for name in places for each in places[name]])
    given = {"vec": add(stations), "field": "class", "by": 2, "out": str(Path(out).absolute())}
    *hulls, _ = execute_and_load("convexhulls", given)
    assert sorted(each["value"] for layer in hulls for each in layer.getFeatures()) == sorted(places)


def test_a_file_of_the_users_is_not_loaded_as_hulls(labels):
    write_labels("out_points.geojson", [("station", point(7, 7))])
    assert (
        len(execute_and_load("convexhulls", {"vec": labels, "out": str(Path("out.geojson").absolute())})) == 1
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, []),
        ({"crs.auto": True, "resolution": 1000}, ["-crs", "auto", "-resolution", 1000]),
        (
            {"crs": "EPSG:6933", "crs.auto": True, "resolution": 900},
            ["-crs", "EPSG:6933", "-resolution", 900],
        ),
    ],
)
def test_a_granule_is_imported_as_by_the_command(given, words):
    granules = pytest.importorskip("granules")
    granule = granules.write_granule("g.hdf", granules.Orbit(frames=60))
    (layer,) = execute_and_load("importmodis", {"in": str(granule), "out": TEMPORARY, **given})
    run("ImportMODIS", "-in", granule, "-out", "command.tif", *words)
    np.testing.assert_array_equal(read(swaths.original(layer.source())), read("command.tif"))
    assert layer.crs().isValid()


def test_one_step_gives_what_the_three_commands_give(scene, labels, model):
    outputs = dict.fromkeys(("out", "confidence", "hulls", "report"), TEMPORARY)
    given = {"in": scene, "labels": labels, "majority": 2, "minsize": 500, **QUICK, **outputs}
    hulls, classes, confidence = execute_and_load("trainandclassify", given)
    run(
        "ClassifyPNN",
        "-in",
        scene,
        "-model",
        model,
        "-out",
        "map.tif",
        "-confidence",
        "sure.tif",
        "-majority",
        2,
    )
    run("ConvexHulls", "-in", "map.tif", "-out", "hulls.gpkg", "-minsize", 500)
    np.testing.assert_array_equal(read(classes.source()), read("map.tif"))
    np.testing.assert_array_equal(read(confidence.source()), read("sure.tif"))
    assert rows(hulls.source(), "name", "hull_area") == rows("hulls.gpkg", "name", "hull_area")
    assert colours(classes) == colours(hulls) == CLOUD_COLOURS


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"extent": extent(400, 0, 500, 50)}, "The extent lies outside the image."),
        ({"confidence": "map.tif"}, "“Confidence” would overwrite map.tif, which is “Class map”."),
        ({"hulls": "labels.geojson"}, "“Hulls” would overwrite labels.geojson, which is “Labels”."),
        ({"labels": None}, "Choose a layer for “Labels”."),
        ({"levels": 1}, "“Grey levels” must be"),
        ({"field": "-out"}, "“Class field” cannot be"),
    ],
)
def test_one_step_refuses_before_it_writes_anything(scene, labels, given, cause):
    assert cause in failure(
        "trainandclassify", {"in": scene, "labels": labels, "out": "map.tif", "model": "m.json", **given}
    )


def test_an_error_is_its_one_line_cause_in_the_dialogs_words(scene, labels, model):
    Path("broken.json").write_text(json.dumps({"format": "other"}))
    assert "broken.json" in failure("classifypnn", {"in": scene, "model": "broken.json", "out": "out.tif"})
    assert failure("convexhulls", {"vec": labels, "by": "class", "out": "out.gpkg"}) == (
        "“One hull for each” class needs “Group by field”, the field that holds the class"
    )
