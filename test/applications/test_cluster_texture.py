"""ClusterTexture, on stripes that differ only in texture or in colour."""

from pathlib import Path

import numpy as np
import pytest
from support import STRIPES, info, load, read, refusal, run, three_spectra, three_textures, write


def mapped(image, model="model.json"):
    run("ClassifyPNN", "-in", image, "-model", model, "-out", "map.tif")
    return read("map.tif")


def purity(classes):
    return sum(np.bincount(STRIPES[classes == code]).max() for code in np.unique(classes)) / classes.size


def test_equally_bright_textures_are_parted_and_mean_the_same_in_another_scene(scene):
    run("ClusterTexture", "-il", scene, "-classes", 6, "-out", "model.json")
    first = mapped(scene)
    names = np.array(
        [0, *(np.bincount(STRIPES[first == code], minlength=1).argmax() for code in range(1, 7))]
    )
    assert (names[mapped(write("other.tif", three_textures(1)))] == STRIPES).mean() > 0.9


def test_it_finds_the_number_of_clear_kinds_and_numbers_them_from_dark_to_bright():
    image = write("scene.tif", three_spectra())
    assert "3 clusters" in run(
        "ClusterTexture", "-il", image, "-out", "model.json", "-figures", "figures.json"
    )
    classes = mapped(image)
    assert purity(classes) > 0.99
    assert classes[150, 250] == 1
    for cluster in load("figures.json")["clusters"]:
        assert cluster["share"] == pytest.approx(1 / 3, abs=0.03)
        assert {classes[each["row"], each["column"]] for each in cluster["typical"]} == {cluster["code"]}


def test_a_kind_that_only_one_scene_of_an_archive_has_gets_a_cluster():
    values = three_spectra()
    images = [
        write("a.tif", values[..., :200]),
        write("b.tif", values[..., 200:], transform=(6e5, 30, 0, 4e6, 0, -30)),
    ]
    run("ClusterTexture", "-il", *images, "-classes", 3, "-out", "model.json")
    assert purity(np.hstack([mapped(each) for each in images])) > 0.99


@pytest.mark.parametrize(("radius", "parts_them"), [(0, False), (8, True), (100, True)])
def test_the_radius_sets_the_scale_of_the_patterns(radius, parts_them):
    """Both halves are equally bright, and their pixels have the same values."""
    rows, cols = np.mgrid[:600, :1200]
    values = np.where(cols < 600, rows + cols, rows // 6 + cols // 6) % 2 * 100 + 50
    image = write("scene.tif", np.uint8(values + np.random.default_rng(0).integers(0, 9, values.shape)))
    run("ClusterTexture", "-il", image, "-classes", 2, "-radius", radius, "-out", "model.json")
    assert (abs(((mapped(image) == 1) == (cols < 600)).mean() - 0.5) > 0.4) == parts_them


def test_the_same_seed_gives_the_same_file_on_any_threads_and_memory(scene):
    files = []
    for seed, threads, ram in ((1, "1", 1), (1, "3", 256), (2, "3", 256)):
        run(
            "ClusterTexture",
            "-il",
            scene,
            "-seed",
            seed,
            "-ram",
            ram,
            "-out",
            "m.json",
            OMP_NUM_THREADS=threads,
        )
        files.append(Path("m.json").read_bytes())
    assert files[0] == files[1] != files[2]


def test_a_legend_names_and_merges_and_the_report_shows_patches_and_keeps_names_as_text():
    image = write("scene.tif", three_spectra())
    Path("legend.csv").write_text("class,name,colour\n1,<b>water,#0000ff\n2,land,#00ff00\n3,land,\n")
    run(
        "ClusterTexture",
        "-il",
        image,
        "-classes",
        3,
        "-legend",
        "legend.csv",
        "-out",
        "model.json",
        "-report",
        "r.html",
    )
    assert (mapped(image) == np.where(STRIPES == 3, 1, 2)).mean() > 0.99
    assert info("map.tif")["bands"][0]["categories"][1:3] == ["<b>water", "land"]
    page = Path("r.html").read_text()
    assert (page.count("<img"), page.count("<b>water")) == (3 * 6 + 2, 0)
    Path("legend.csv").write_text("class,name\n4,ice\n")
    assert "from 1 to 3" in refusal(
        "ClusterTexture", "-il", image, "-classes", 3, "-legend", "legend.csv", "-out", "m.json"
    )


def test_no_data_gets_no_cluster():
    values = three_spectra()
    values[:, :120] = 0
    run("ClusterTexture", "-il", write("scene.tif", values, nodata=0), "-classes", 3, "-out", "model.json")
    assert [len(np.unique(part)) for part in np.split(mapped("scene.tif"), [120])] == [1, 3]


@pytest.mark.parametrize(
    ("values", "cause"),
    [(np.full((50, 50), 7), "same everywhere"), (np.arange(9).reshape(3, 3) + 1, "only 9 valid")],
)
def test_an_image_without_clusters_is_refused(values, cause):
    assert cause in refusal(
        "ClusterTexture", "-il", write("scene.tif", np.uint8(values)), "-out", "model.json"
    )
