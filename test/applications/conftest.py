import importlib.util
import os
from pathlib import Path

import pytest
from support import areas, three_textures, write, write_labels


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scene():
    return write("scene.tif", three_textures())


@pytest.fixture
def labels():
    return write_labels("labels.geojson", areas())


@pytest.fixture(scope="session")
def data():
    if "NEPHOS_DATA" not in os.environ:
        pytest.skip("NEPHOS_DATA does not name the folder of real scenes")
    return Path(os.environ["NEPHOS_DATA"])


@pytest.fixture(scope="session")
def oracle(data):
    path = data.parent / "reference/oracle.py"
    if not path.exists():
        pytest.skip("There is no reference/oracle.py beside NEPHOS_DATA")
    spec = importlib.util.spec_from_file_location("oracle", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
