import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import BIN, HAS_OTB, ROOT, needs_otb, read, run, stored, three_textures, write

SYSTEM = {"PATH": "/usr/bin:/bin"}


def succeed(*words, **options):
    done = subprocess.run([str(word) for word in words], text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    succeed("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "a prefix")


def test_the_tutorial_runs_from_an_installation_with_no_variable_set(prefix, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    shutil.copy(prefix / "share/nephos/miriam_labels.geojson", tmp_path)
    variables = {"PATH": f"{prefix}/bin:{SYSTEM['PATH']}", "HOME": str(tmp_path)}
    succeed("bash", "-e", "-c", "".join(blocks), cwd=tmp_path, env=variables)
    storms = stored(str(tmp_path / "storms.gpkg"))
    assert {storm["name"] for storm in storms} == {"Cumulonimbus"}
    assert max(storm["length"] for storm in storms) > 200_000
    assert read(tmp_path / "maps/b.tif").shape == read(tmp_path / "classes.tif").shape


def test_nothing_installed_points_into_the_checkout(prefix):
    for binary in (prefix / "lib/nephos/nephos", *prefix.glob("lib/otb/*/*.so")):
        assert str(prefix) in succeed("ldd", binary, env=SYSTEM)
    files = [
        path
        for part in ("bin", "lib/cmake", "share")
        for path in (prefix / part).rglob("*")
        if path.is_file()
    ]
    assert [path for path in files if f"{ROOT}/".encode() in path.read_bytes()] == []


@needs_otb
def test_another_project_links_the_filters(prefix, tmp_path):
    source = Path(__file__).with_name("consumer")
    succeed("cmake", "-S", source, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", tmp_path)
    scene, out = write(tmp_path / "scene.tif", three_textures()), tmp_path / "out.tif"
    run("TextureFeatures", "-in", scene, "-features", "stats.entropy:r5", "-out", out)
    assert float(succeed(tmp_path / "entropy", scene)) == pytest.approx(read(out)[10, 20], rel=1e-5)


def test_the_debian_package_holds_every_part_and_names_what_it_needs(tmp_path):
    if HAS_OTB and "OTB_DIR:PATH=/usr/lib" not in (BIN.parent / "CMakeCache.txt").read_text():
        pytest.skip("The package is for Debian's own OTB")
    succeed("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("nephos_*.deb")
    contents = succeed("dpkg-deb", "--contents", package)
    for part in (
        "bin/otbcli_ImportMODIS",
        "bin/nephos",
        "bin/nephos-jobs",
        f"share/nephos/python/nephos_jobs/__pycache__/cli.{sys.implementation.cache_tag}.pyc",
        "share/qgis/python/plugins/nephos/metadata.txt",
    ):
        assert f"./usr/{part}\n" in contents
    needs = succeed("dpkg-deb", "--field", package, "Depends")
    for name in ("libgdal", "libopenmpi", "libhwy", "python3-flask", "python3-psutil"):
        assert name in needs
    assert ("otb-bin" in needs) == ("libotbapplicationengine" in needs) == HAS_OTB
