"""The plugin as it is shipped: its descriptions, dialogs, models and zip."""

import configparser
import gc
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from nephos import dialogs, inputs
from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from processing.tools.dataobjects import createContext
from qgis.core import QgsApplication, QgsProcessingOutputLayerDefinition
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtGui import QImage
from qgis.PyQt.QtWidgets import QWidget
from qgis_support import (
    CLOUD_COLOURS,
    TEMPORARY,
    Log,
    add,
    algorithm,
    colours,
    execute_and_load,
    rows,
    wait_until,
)
from support import BIN, ROOT, box, info, read, three_textures, write, write_labels

DESCRIPTIONS = dialogs.DESCRIPTIONS


def test_the_plugin_is_up_to_date_with_the_applications_and_the_legend():
    assert json.loads(subprocess.check_output([BIN / "nephos", "describe"])) == DESCRIPTIONS, "Do ./run docs"
    legend = (ROOT / "data/cloud_legend.csv").read_text()
    assert (ROOT / "qgis-plugin/nephos/cloud_legend.csv").read_text() == legend, "Do ./run docs"


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_an_applications_keys_are_its_algorithms_parameters(name):
    keys = {each["key"] for each in DESCRIPTIONS[name]["parameters"]}
    own = {"extent", *(each.key for each in dialogs.COMPANIONS.values())}
    made = algorithm(name.lower())
    assert {each.name() for each in made.parameterDefinitions()} - own == keys
    assert dialogs.LAYOUTS.get(name, {}).get("changes", {}).keys() <= keys | own
    for each in DESCRIPTIONS[name]["parameters"]:
        assert not each["choices"] or list(made.dialog[each["key"]].choices) == list(each["choices"])


def test_the_checklist_offers_every_statistic_of_the_reference_page():
    page = re.findall(r"^\| `(\w+\.\w+)`", (ROOT / "docs/statistics.md").read_text(), re.MULTILINE)
    assert algorithm("texturefeatures").parameterDefinition("features").options() == ["pixel", *page]


def test_positions_in_lists_keep_the_meaning_that_saved_models_rely_on():
    features = list(dialogs.TRAIN["features"].choices)
    assert [features[each] for each in (0, 1, 7, 26, 34, 42)] == [
        "pixel",
        "stats.mean",
        "glcm.energy",
        "gldv.mean",
        "sadh.mean",
        "sadh.entropy",
    ]
    assert list(dialogs.HULLS["by"].choices)[:5] == ["auto", "region", "class", "feature", "all"]


def test_help_speaks_of_no_command_line_option(plugin):
    for each in plugin.provider.algorithms():
        assert len(each.shortHelpString()) > 50
        assert not re.findall(r"\s-[a-z]+", each.shortHelpString()), each.id()


def run_dialog(name, parameters):
    """Presses Run with what the dialog holds by itself, and `parameters`."""
    dialog, outcome = AlgorithmDialog(algorithm(name)), []
    dialog.setParameters(parameters)
    dialog.algorithmFinished.connect(lambda succeeded, results: outcome.append((succeeded, results)))
    dialog.runAlgorithm()
    wait_until(lambda: outcome)
    dialog.close()
    assert outcome[0][0]
    return outcome[0][1]


def test_the_one_step_dialog_needs_nothing_but_run(project, scene, labels):
    from processing.core.ProcessingResults import resultsList

    add(scene), add(labels)
    results = run_dialog("trainandclassify", {"patterns": 30})
    assert colours(project.mapLayersByName("Class map")[0]) == CLOUD_COLOURS
    assert np.mean(read(results["out"]) == np.repeat([1, 2, 3], 100)) > 0.9
    assert resultsList.getResults()[-1].filename == results["report"]
    assert algorithm("classifypnn").parameterDefinition("model").defaultValueForGui() == results["model"]


def test_after_a_run_dialogs_still_open_with_the_scene_and_the_labels(project, scene, labels, model):
    image, shapes = add(scene, "Scene"), add(labels, "Labels")
    outputs = dict.fromkeys(("out", "confidence", "hulls"), TEMPORARY)
    for _ in range(2):
        _, _, confidence, *_ = execute_and_load("classifypnn", {"in": image, "model": model, **outputs})

    def chosen(name, key):
        dialog = AlgorithmDialog(algorithm(name))
        return inputs.layer_of(dialog.createProcessingParameters()[key], createContext())

    assert chosen("trainandclassify", "in") == chosen("trainpnn", "il") == image
    assert chosen("trainandclassify", "labels") == chosen("labelnext", "labels") == shapes
    assert chosen("labelnext", "confidence") == confidence


def test_a_run_outlives_its_closed_dialog(project, scene, model):
    add(scene)
    window = QWidget()
    dialog = AlgorithmDialog(algorithm("classifypnn"), parent=window)
    dialog.setParameters({"model": model})
    dialog.runAlgorithm()
    QTimer.singleShot(0, dialog.reject)
    dialog.exec()  # as the Toolbox does
    del dialog
    gc.collect()
    wait_until(lambda: project.mapLayersByName("Class map"))


def test_a_failed_run_loads_nothing_and_shows_only_its_cause(project, scene):
    context, log = createContext(), Log()
    earlier = QgsProcessingOutputLayerDefinition(write("earlier.tif", three_textures()), project)
    _, succeeded = algorithm("texturefeatures").run({"in": scene, "levels": 1, "out": earlier}, context, log)
    assert not succeeded
    assert len(log.errors) == 1
    assert not context.layersToLoadOnCompletion()


def test_the_checklist_and_band_picker_reach_the_application():
    add(write(str(Path("two.tif").absolute()), np.stack([three_textures(0, 30)] * 2)))
    results = run_dialog("texturefeatures", {"features": [1, 0], "bands": [2]})
    assert [band["description"] for band in info(results["out"])["bands"]] == [
        "stats.mean:b2:r10",
        "pixel:b2",
    ]


def test_batch_mode_maps_each_row_and_styles_it(project, scene, model):
    dialog = BatchAlgorithmDialog(algorithm("classifypnn"))
    table = dialog.mainWidget()
    table.addRow()
    for row, image in enumerate((scene, write(str(Path("b.tif").absolute()), three_textures(1, 50)))):
        given = {"in": image, "model": model, "out": str(Path(f"map{row}.tif").absolute())}
        for key, value in given.items():
            column = table.parameter_to_column[key]
            if key == "out":
                table.tblParameters.cellWidget(row + 1, column).setValue(value)
            else:
                wrapper = next(
                    each for each in table.wrappers[row] if each.parameterDefinition().name() == key
                )
                wrapper.setParameterValue(value, createContext())
    table.checkLoadLayersOnCompletion.setChecked(True)
    dialog.runAlgorithm()
    wait_until(lambda: project.count() == 2 and not QgsApplication.taskManager().countActiveTasks())
    assert sorted(layer.height() for layer in project.mapLayers().values()) == [50, 300]
    assert all(colours(layer) == CLOUD_COLOURS for layer in project.mapLayers().values())


def test_the_model_that_trains_and_maps_runs(scene):
    # The model searches for features, which is quick on few pixels.
    few = [
        (name, box(x, y, x + 7, y + 7))
        for name, x in (("Cu", 40), ("Sc", 140), ("St", 240))
        for y in (40, 140, 240)
    ]
    labels = write_labels("few.geojson", few)
    assert algorithm("Train on one scene and map another").validate() == (True, [])
    other = write("other.tif", three_textures(5))
    given = {
        "labelled": scene,
        "labels": labels,
        "field": "class",
        "scene": other,
        "classify:Class map": TEMPORARY,
    }
    (classes,) = execute_and_load("Train on one scene and map another", given)
    assert colours(classes) == CLOUD_COLOURS
    assert np.mean(read(classes.source()) == np.repeat([1, 2, 3], 100)) > 0.7


@pytest.fixture
def zones():
    return str(
        write_labels(
            Path("zones.geojson").absolute(), [("a", box(10, 0, 40, 10)), ("b", box(240, 0, 260, 20))]
        )
    )


def test_the_model_that_feeds_a_native_algorithm_runs(scene, model, zones):
    assert algorithm("Count classes in zones").validate() == (True, [])
    given = {"scene": scene, "model": model, "zones": zones, "count:Zones with counts": "counts.gpkg"}
    given["classify:Class map"] = TEMPORARY
    execute_and_load("Count classes in zones", given)
    assert rows("counts.gpkg", "class", "class_1", "class_3") == [("a", 300, 0), ("b", 0, 400)]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """As Nephos's build makes it."""
    top = tmp_path_factory.mktemp("zip")
    lines = [
        "cmake_minimum_required(VERSION 3.25)",
        "project(Top NONE)",
        f'set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "{BIN}")',
    ]
    (top / "CMakeLists.txt").write_text("\n".join([*lines, f'add_subdirectory("{ROOT}/qgis-plugin" plugin)']))
    for words in (["-G", "Ninja", "-S", top, "-B", top / "build"], ["--build", top / "build"]):
        subprocess.run(["cmake", *words], check=True, capture_output=True)
    return zipfile.ZipFile(top / "build/nephos-qgis.zip")


def test_the_zip_has_what_the_plugin_repository_requires(archive):
    assert all(name.startswith("nephos/") and "__pycache__" not in name for name in archive.namelist())
    metadata = configparser.ConfigParser()
    metadata.read_string(archive.read("nephos/metadata.txt").decode())
    general = metadata["general"]
    for key in (
        "name",
        "description",
        "about",
        "qgisMinimumVersion",
        "author",
        "email",
        "tracker",
        "repository",
        "homepage",
    ):
        assert general[key]
    assert f"project(Nephos VERSION {general['version']} " in (ROOT / "CMakeLists.txt").read_text()
    assert not QImage.fromData(archive.read(f"nephos/{general['icon']}")).isNull()
    assert b"GNU GENERAL PUBLIC LICENSE" in archive.read("nephos/LICENSE")


def test_qgis_process_runs_the_zipped_plugin_which_finds_its_build(archive, scene, model, zones):
    # Debian's wrapper of this program passes it an option that it refuses.
    program = shutil.which("qgis_process.bin", path=f"{sys.prefix}/bin") or f"{sys.prefix}/bin/qgis_process"
    profile = Path("profile").absolute()
    archive.extractall(profile / "plugins")
    variables = {
        **os.environ,
        "QGIS_CUSTOM_CONFIG_PATH": str(profile),
        "QGIS_PLUGINPATH": str(profile / "plugins"),
    }
    del variables["NEPHOS_BIN"]

    def qgis_process(*words):
        return subprocess.run([program, *words], env=variables, capture_output=True, text=True)

    assert qgis_process("plugins", "enable", "nephos").returncode == 0
    given = [f"scene={scene}", f"model={model}", f"zones={zones}", "count:Zones with counts=counts.gpkg"]
    given.append("classify:Class map=map.tif")
    done = qgis_process("run", "nephos:Count classes in zones", "--", *given)
    assert done.returncode == 0, done.stdout + done.stderr
    assert rows("counts.gpkg", "class_1") == [(300,), (0,)]
    done = qgis_process(
        "run", "nephos:texturefeatures", "--", f"in={scene}", "features=glcm.nothing", "out=o.tif"
    )
    assert done.returncode != 0
    assert "glcm.nothing" in done.stderr
    assert "Traceback" not in done.stderr
