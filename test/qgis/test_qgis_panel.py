"""The mapping panel, under the mouse and the keyboard."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from nephos import swaths
from osgeo import gdal
from painting import CONTROL, LEFT
from qgis.core import QgsCoordinateReferenceSystem, QgsRectangle, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis_support import add, colours, wait_until
from support import (
    STRIPES,
    areas,
    ground,
    load,
    read,
    run,
    three_spectra,
    three_textures,
    write,
    write_labels,
)

NAMES = ("Лес", "Rough <b>", "Stripes")


def paint_stripes(user, keys="123"):
    for key in keys:
        user.press(key)
        for top in (20, 130, 240):
            left = 100 * int(key) - 70
            user.stroke((left, top), (left + 40, top), (left + 40, top + 30), (left, top + 30))
    user.settle()


@pytest.fixture
def painted(user, scene):
    user.drop(scene)
    user.add_classes(*NAMES)
    paint_stripes(user)
    return user


def layers(project):
    return [(node.name(), node.isVisible()) for node in project.layerTreeRoot().findLayers()]


def preview(user):
    return read(swaths.original(user.panel.rounds.preview.layer().source()))


def saved_areas():
    """In pixels, by class."""
    found = {}
    for each in QgsVectorLayer("scene_labels.gpkg").getFeatures():
        found[each["class"]] = found.get(each["class"], 0) + each.geometry().area() / 900
    return {name: round(area) for name, area in found.items()}


def make_map(user):
    user.click(user.panel.final.make)
    assert user.panel.final.progress.isVisible()
    wait_until(lambda: user.panel.final.task is None)


def look_at(user, left, top, right, bottom):
    user.canvas.setExtent(QgsRectangle(*ground(left, bottom), *ground(right, top)))
    user.settle()


def test_strokes_give_one_translucent_preview_under_the_labels(painted, project):
    assert layers(project) == [("scene_labels", True), ("Preview", True), ("scene", True)]
    layer = painted.panel.rounds.preview.layer()
    assert layer.opacity() == 0.5
    assert colours(layer) == {each.name: each.colour.name() for each in painted.panel.labels.classes()}
    names = {int(each.value): each.label for each in layer.renderer().classes()}
    assert (np.vectorize(names.get)(preview(painted)) == np.array(NAMES)[STRIPES - 1]).mean() > 0.95
    for (key, name, pixels, recall), number in zip(painted.table(), range(3), strict=True):
        assert (key, name) == (str(number + 1), NAMES[number])
        assert int(pixels.replace(",", "")) == pytest.approx(saved_areas()[name], rel=0.15)
        assert int(recall.rstrip("%")) > 80


def test_the_preview_is_the_final_map_and_making_it_again_replaces_its_layers(painted, project):
    final = painted.panel.final
    shown = preview(painted)
    final.outlines.setCurrentText("Convex hulls")
    make_map(painted)
    assert np.array_equal(read("scene_map/map.tif"), shown)
    assert final.least.value() == 90
    assert min(each["count"] for each in QgsVectorLayer("scene_map/hulls.gpkg").getFeatures()) >= 90
    assert dict(layers(project)) == {
        "scene_labels": True,
        "Preview": False,
        "scene hulls": True,
        "scene map": True,
        "scene": True,
    }

    painted.press("1")
    painted.stroke((130, 90), (170, 90), (170, 110), (130, 110))
    painted.settle()
    assert {name for name, visible in layers(project) if visible} == {"scene_labels", "Preview", "scene"}
    final.outlines.setCurrentText("Polygons")
    shown, before = preview(painted), shown
    make_map(painted)
    assert sorted(dict(layers(project))) == [
        "Preview",
        "scene",
        "scene map",
        "scene polygons",
        "scene_labels",
    ]
    assert len(layers(project)) == 5
    assert not np.array_equal(shown, before)
    run("ClassifyPNN", "-in", "scene.tif", "-model", "scene_map/model.json", "-out", "again.tif")
    assert np.array_equal(read("again.tif"), shown)
    assert np.array_equal(read("scene_map/map.tif"), shown)


def test_a_stroke_while_the_map_is_made_keeps_the_preview_in_front(painted, project):
    painted.click(painted.panel.final.make)
    painted.stroke((250, 90))
    wait_until(lambda: painted.panel.final.task is None)
    assert "latest strokes" in painted.panel.final.message.text()
    assert {name for name, visible in layers(project) if visible} == {"scene_labels", "Preview", "scene"}


def test_removing_the_labels_cancels_the_map(painted, project):
    painted.click(painted.panel.final.make)
    project.removeMapLayer(painted.panel.labels.layer)
    wait_until(lambda: painted.panel.final.task is None)
    assert layers(project) == [("scene", True)]


def test_a_stroke_that_was_discarded_is_not_undone(painted):
    before = saved_areas()
    painted.panel.labels.layer.startEditing()
    painted.stroke((250, 10), (250, 150))
    painted.panel.labels.layer.rollBack()
    painted.settle()
    painted.press("z", CONTROL)
    assert "cannot be undone" in painted.panel.status.text()
    assert saved_areas() == before


def test_dropping_a_scene_again_returns_to_it_and_its_labels(painted, project, scene):
    before = painted.table()
    painted.drop(write(Path("other.tif").absolute(), three_textures(1)))
    painted.drop(scene)
    painted.settle()
    assert painted.table() == before
    assert dict(layers(project)) == {"scene_labels": True, "Preview": True, "other": False, "scene": True}


def test_a_round_says_how_much_of_the_map_it_changed(painted):
    before = preview(painted)
    painted.press("P")
    painted.press("1")
    painted.polygon((105, 0), (195, 0), (195, 300), (105, 300))
    painted.press("2")
    painted.polygon((140, 140), (150, 140), (150, 150), (140, 150))
    painted.settle()
    changed = painted.panel.rounds.figures["changed"]
    assert changed == pytest.approx((preview(painted) != before).mean(), abs=0.08)
    assert changed > 0.1
    assert f"changed about {changed:.1%}" in painted.panel.findings.text()


def test_painting_over_erasing_and_undoing_are_saved_at_once(user, scene):
    user.drop(scene)
    user.add_classes("a", "b")
    user.press("P")
    user.press("1")
    user.polygon((0, 0), (100, 0), (100, 100), (0, 100))
    user.press("2")
    user.polygon((50, 0), (150, 0), (150, 100), (50, 100))
    both = saved_areas()
    assert both == pytest.approx({"a": 5000, "b": 10_000}, rel=0.03)
    user.press("E")
    user.stroke((100, 0), (100, 100))
    erased = saved_areas()
    assert erased == pytest.approx({"a": both["a"], "b": both["b"] - 750}, rel=0.02)
    user.press("z", CONTROL)
    assert saved_areas() == both
    user.click(user.panel.undo)
    assert saved_areas() == pytest.approx({"a": 10_000}, rel=0.03)
    user.press("y", CONTROL)
    user.press("y", CONTROL)
    assert saved_areas() == erased
    user.click(user.panel.remove)
    assert list(saved_areas()) == ["a"]
    user.press("z", CONTROL)
    assert saved_areas() == erased
    assert [row[1] for row in user.table()] == ["a", "b"]


def test_a_class_is_renamed_with_its_labels_but_not_to_a_name_that_is_taken(painted):
    table = painted.panel.table

    def rename(name):
        at = table.visualItemRect(table.item(1, 1)).center()
        QTest.mouseClick(table.viewport(), LEFT, pos=at)
        QTest.mouseDClick(table.viewport(), LEFT, pos=at)
        painted.type_name(name)

    rename("лес")
    assert "already" in painted.panel.status.text()
    rename("Waves")
    painted.settle()
    assert set(saved_areas()) == set(colours(painted.panel.rounds.preview.layer())) == {*NAMES[::2], "Waves"}
    assert [row[1] for row in painted.table()] == [NAMES[0], "Waves", NAMES[2]]


def test_a_new_class_gets_the_colour_that_its_name_suggests(user, scene):
    user.drop(scene)
    user.add_classes("Forest", "Open water")
    assert [each.colour.name() for each in user.panel.labels.classes()] == ["#1e6e32", "#2864c8"]


def test_keys_hide_the_preview_and_show_the_uncertainty(painted, project):
    painted.press("H")
    assert ("Preview", False) in layers(project)
    painted.press("U")
    painted.settle()
    assert ("Preview", True) in layers(project)
    run("ClassifyPNN", "-in", "scene.tif", "-model", painted.panel.rounds.model, "-confidence", "sure.tif")
    assert np.array_equal(preview(painted), read("sure.tif"))
    painted.press("U")
    painted.settle()
    assert set(np.unique(preview(painted))) == {1, 2, 3}


def test_n_goes_from_one_doubtful_place_to_the_next(painted):
    for place in painted.panel.rounds.figures["doubtful_places"][:2]:
        painted.press("N")
        centre = painted.canvas.center()
        assert (centre.x(), centre.y()) == pytest.approx((place["x"], place["y"]))


def test_only_the_view_is_classified_and_panning_fills_in(user):
    user.drop(write(Path("scene.tif").absolute(), np.tile(three_textures(), (4, 1))))
    user.add_classes(*NAMES)
    look_at(user, 0, 0, 300, 300)
    paint_stripes(user)
    assert preview(user)[:300].all()
    assert not preview(user)[400:].any()
    look_at(user, 0, 900, 300, 1200)
    run("ClassifyPNN", "-in", "scene.tif", "-model", user.panel.rounds.model, "-out", "whole.tif")
    for rows in (slice(300), slice(900, None)):
        assert np.array_equal(preview(user)[rows], read("whole.tif")[rows])
    assert not preview(user)[400:800].any()


def test_a_stroke_during_a_round_replaces_that_round(painted):
    painted.stroke((250, 90))
    wait_until(lambda: painted.panel.rounds.training)
    painted.stroke((150, 90), (150, 110))
    painted.settle()
    run("TrainPNN", "-il", "scene.tif", "-labels", "scene_labels.gpkg", "-out", "model.json")
    assert load(painted.panel.rounds.model)["committee"] == load("model.json")["committee"]


def test_the_next_stroke_starts_a_process_that_has_died_again(painted):
    process = painted.panel.rounds.session.process
    process.kill()
    process.waitForFinished()
    painted.stroke((250, 90))
    painted.settle()
    assert "up to date" in painted.panel.status.text()


def test_with_one_class_left_the_preview_goes(painted, project):
    for key in "32":
        painted.press(key)
        painted.click(painted.panel.remove)
    painted.settle()
    assert "two classes" in painted.panel.status.text()
    assert "Preview" not in dict(layers(project))
    assert not painted.panel.final.make.isEnabled()


def test_a_saved_project_has_the_labels_but_no_preview(painted, project):
    before = painted.table()
    project.writeEntryBool("Paths", "/Absolute", True)
    assert project.write()
    assert bytes(painted.panel.rounds.folder) not in zipfile.ZipFile("project.qgz").read("project.qgs")
    assert project.read()
    assert layers(project) == [("scene_labels", True), ("scene", True)]
    painted.panel.start()
    painted.settle()
    assert painted.table() == before


def test_labels_that_exist_with_numbers_for_classes_are_painted_on(user, scene, project):
    add(scene, "scene")
    shapes = add(str(write_labels(Path("old.geojson").absolute(), areas((10, 20, 30)))), "old")
    user.panel.start()
    user.canvas.setDestinationCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    user.canvas.setLayers([user.panel.scene.layer])
    user.canvas.zoomToFullExtent()
    user.panel.label_layers.set_layer(None)
    QTest.keyClick(user.panel.label_layers, Qt.Key.Key_Down)
    user.press("2")
    user.stroke((150, 90))
    user.settle()
    assert sorted(each["class"] for each in QgsVectorLayer(shapes.source()).getFeatures()).count(20) == 4
    assert (preview(user) == 10 * STRIPES).mean() > 0.95
    for top in (20, 130, 240):
        user.stroke((50, top), (50, top + 20))
    for _ in range(4):
        user.press("z", CONTROL)
    found = (
        (each["class"], round(each.geometry().area() / 900))
        for each in QgsVectorLayer(shapes.source()).getFeatures()
    )
    assert sorted(found) == [(code, 2500) for code in (10, 20, 30) for _ in range(3)]


def test_the_cloud_legend_is_taken_with_its_names_and_colours(user, scene):
    user.drop(scene)
    user.panel.clouds.menu().actions()[0].trigger()
    names = [row[1] for row in user.table()]
    assert "Cumulus" in names
    assert "Cumulus humilis" not in names
    paint_stripes(user, "12")
    assert set(colours(user.panel.rounds.preview.layer())) == set(names[:2])


def test_a_folder_of_bands_is_dropped_as_one_scene(user):
    Path("product").mkdir()
    for number, band in enumerate(three_spectra(), 1):
        write(f"product/site_B{number}.tif", band)
    user.drop(Path("product").absolute())
    assert user.panel.scene.layer.bandCount() == 4
    user.add_classes("a", "b", "c")
    paint_stripes(user)
    assert (preview(user) == STRIPES).mean() > 0.99


def test_a_swath_is_painted_and_previewed_in_its_own_pixels(user):
    image = gdal.Open(str(write("swath.tif", three_textures(), transform=None)), gdal.GA_Update)
    nodes = [(x, y) for x in range(0, 301, 30) for y in range(0, 301, 30)]
    points = [gdal.GCP(3 + x / 1e3 + y * y / 2e6, 40 - y / 1e3 + x / 4e3, 0, x, y) for x, y in nodes]
    image.SetGCPs(points, QgsCoordinateReferenceSystem("EPSG:4326").toWkt())
    del image
    user.drop(Path("swath.tif").absolute())
    user.add_classes("a", "b", "c")
    paint_stripes(user)
    assert (preview(user) == STRIPES).mean() > 0.95
    drawn = (
        each.extent().toRectF().getCoords()
        for each in (user.panel.rounds.preview.layer(), user.panel.scene.layer)
    )
    assert np.allclose(*drawn, rtol=0, atol=1e-4)  # a tenth of a pixel


def test_a_modis_granule_is_imported_when_it_is_dropped(user):
    granules = pytest.importorskip("granules", reason="This Python has no pyhdf")
    path = Path(granules.archive_name("MOD02QKM")).absolute()
    granules.write_granule(path, granules.Orbit(frames=100))
    user.drop(path)
    assert (user.panel.scene.width, user.panel.scene.height) == (400, 160)


def test_a_file_that_is_no_scene_is_refused_by_name(user):
    Path("notes.txt").write_text("no pixels")
    user.drop(Path("notes.txt").absolute())
    assert "notes.txt" in user.panel.status.text()
    assert user.panel.scene is None
