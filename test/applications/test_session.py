"""`nephos session`, and what TrainPNN tells the mapping panel."""

import os
import subprocess
from pathlib import Path

import pytest
from support import (
    BIN,
    areas,
    box,
    load,
    read,
    refusal,
    run,
    three_spectra,
    write,
    write_labels,
)


class Session:
    def __init__(self, process):
        self.process = process

    def send(self, *requests):
        self.process.stdin.write(
            b"".join(os.fsencode(str(word)) + b"\0" for words in requests for word in (*words, ""))
        )

    def answer(self):
        return b"".join(iter(lambda: self.process.stdout.read(1).strip(b"\0"), b"")).decode()

    def run(self, *words):
        self.send(words)
        return self.answer()


@pytest.fixture
def session():
    with subprocess.Popen(
        [BIN / "nephos", "session"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        yield Session(process)
    assert process.returncode == 0


def trains_like_the_command(session, *words):
    assert "FATAL" not in session.run("TrainPNN", *words, "-out", "a.json", "-figures", "fa.json")
    run("TrainPNN", *words, "-out", "b.json", "-figures", "fb.json")
    return all(Path(f"{kind}a.json").read_bytes() == Path(f"{kind}b.json").read_bytes() for kind in ("", "f"))


def test_every_round_gives_the_commands_model_whatever_has_changed(session):
    values = three_spectra(noise=400)
    values[:, 130:140] = 0
    words = ("-il", write("scene.tif", values), "-labels", "areas.geojson")
    for shapes in (areas()[::2], areas(), [*areas(), (4, box(0, 70, 300, 90))]):
        write_labels("areas.geojson", shapes)
        assert trains_like_the_command(session, *words)
    for options in (("-nodata", 0), ("-bands", 2, 3), ("-radius", 90), ("-features", "pixel"), ()):
        assert trains_like_the_command(session, *words, *options)
    write("scene.tif", values[::-1] // 2)
    assert trains_like_the_command(session, *words)


def test_a_failure_is_answered_and_the_next_request_is_served(session, scene):
    assert "no application" in session.run("Nothing").lower()
    assert "(FATAL)" in session.run("TextureFeatures", "-in", "absent.tif", "-out", "out.tif")
    assert "100%" in session.run("TextureFeatures", "-in", scene, "-out", "out.tif")


def test_a_request_is_cancelled_by_the_next_and_leaves_no_file(session, scene):
    session.send(*(("TextureFeatures", "-in", scene, "-out", name) for name in ("first.tif", "second.tif")))
    assert "Cancelled" in session.answer()
    assert "100%" in session.answer()
    assert sorted(os.listdir()) == ["scene.tif", "second.tif"]


def test_the_changed_share_is_that_of_the_maps(labels):
    scene = write("spectra.tif", three_spectra())
    run("TrainPNN", "-il", scene, "-labels", labels, "-out", "first.json")
    for shapes, share in ((areas(), 0), (areas((1, 2, 4)), 1 / 3), (areas((2, 1, 3)), 2 / 3)):
        words = ("-il", scene, "-labels", write_labels("next.geojson", shapes), "-previous", "first.json")
        log = run("TrainPNN", *words, "-out", "next.json", "-figures", "f.json")
        assert load("f.json")["changed"] == pytest.approx(share, abs=0.02)
        assert "of the map differs" in log


def test_a_previous_model_must_be_comparable(scene, labels):
    words = ("-labels", labels, "-out", "next.json", "-previous", "first.json")
    run("TrainPNN", "-il", scene, "-labels", labels, "-out", "first.json")
    assert "other bands" in refusal("TrainPNN", "-il", write("spectra.tif", three_spectra()), *words)
    assert "without -features" in refusal("TrainPNN", "-il", scene, *words, "-features", "pixel")


def test_doubtful_places_lie_inside_an_unlabelled_kind_and_not_on_borders():
    values = three_spectra()
    values[:, 180:, :100] = values[:, 180:, :100] // 2 + values[:, 180:, 100:200] // 2
    shapes = [each for number, each in enumerate(areas()) if number != 2]
    words = ("-il", write("scene.tif", values), "-labels", write_labels("areas.geojson", shapes))
    run("TrainPNN", *words, "-out", "model.json", "-figures", "f.json")
    run("ClassifyPNN", "-in", "scene.tif", "-model", "model.json", "-confidence", "sure.tif")
    places = load("f.json")["doubtful_places"]
    assert len(places) == 20
    for place in places[:3]:
        assert place["column"] < 95
        assert place["row"] > 185
        assert read("sure.tif")[place["row"], place["column"]] < 0.8
