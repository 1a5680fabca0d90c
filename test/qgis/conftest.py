"""One real, headless QGIS with the plugin, for all the tests of this folder."""

import gc
import importlib.util
import os
import sys
from pathlib import Path

import pytest
from support import BIN, ROOT, areas, run, three_textures, write, write_labels

sys.path.insert(0, str(ROOT / "qgis-plugin"))
if importlib.util.find_spec("qgis"):
    # Where QGIS keeps its Processing plugin.
    sys.path.append(str(Path(sys.prefix, "share/qgis/python/plugins")))
else:
    collect_ignore_glob = ["test_*.py"]

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.line("SKIPPED test/qgis: this Python has no PyQGIS", yellow=True)


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    import nephos
    from processing.core.Processing import Processing
    from qgis.core import QgsApplication
    from qgis.PyQt.QtCore import QEvent

    before = dict(os.environ)
    profile = tmp_path_factory.mktemp("profile")
    os.environ.update(QT_QPA_PLATFORM="offscreen", QGIS_CUSTOM_CONFIG_PATH=str(profile), NEPHOS_BIN=str(BIN))
    application = QgsApplication([], True)
    application.initQgis()
    Processing.initialize()
    loaded = nephos.classFactory(None)
    loaded.initProcessing()
    yield loaded
    loaded.unload()
    for window in application.topLevelWidgets():
        window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()  # A layer that outlived QGIS would crash Python.
    application.exitQgis()
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(autouse=True)
def project(plugin, tmp_path, monkeypatch):
    """An empty project, in a folder with an awkward name."""
    from qgis.core import QgsProject

    folder = tmp_path / "облака 雲 $(x) 'a' &b"
    folder.mkdir()
    monkeypatch.chdir(folder)
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def user(project):
    from painting import Painter

    project.setFileName(str(Path("project.qgz").absolute()))
    painter = Painter()
    yield painter
    painter.close()


@pytest.fixture
def setting():
    from processing.core.ProcessingConfig import ProcessingConfig

    with pytest.MonkeyPatch.context() as patch:
        yield lambda name, value: patch.setattr(ProcessingConfig.settings[name], "value", value)


@pytest.fixture
def scene():
    return str(write(Path("scene.tif").absolute(), three_textures()))


@pytest.fixture
def labels():
    return str(write_labels(Path("labels.geojson").absolute(), areas(("Cu", "Sc", "St"))))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    image = write(folder / "scene.tif", three_textures())
    shapes = write_labels(folder / "labels.geojson", areas(("Cu", "Sc", "St")))
    quick = ["-features", "stats.stddev", "glcm.contrast:1,0", "-sigma", 0.3, "-patterns", 50]
    run("TrainPNN", "-il", image, "-labels", shapes, "-out", folder / "model.json", *quick)
    return str(folder / "model.json")
