"""The nephos program, beside the otbcli launchers."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import BIN, needs_otb, read, run

TEXTURE = ("TextureFeatures", "-in", "scene.tif", "-out", "out.tif")


def nephos(*words, status=0, **options):
    done = subprocess.run([BIN / "nephos", *words], text=True, capture_output=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_it_takes_the_words_of_otbcli_and_writes_the_same(scene):
    words = (
        "-in",
        scene,
        "-features",
        "glcm.contrast",
        "-offsets",
        "-1,1",
        "-range.min",
        "-5",
        "-keepfill",
        "1",
    )
    assert "100% [" in nephos("TextureFeatures", *words, "-out", "a.tif?&box=3:4:50:60", "double")
    run("TextureFeatures", *words, "-out", "b.tif?&box=3:4:50:60", "double")
    assert read("a.tif").dtype == np.float64
    assert Path("a.tif").read_bytes() == Path("b.tif").read_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("Texture",), "no application 'Texture'"),
        (TEXTURE[:3], "Missing mandatory parameter -out"),
        ((*TEXTURE, "-level", "8"), "-level does not exist"),
        ((*TEXTURE, "-levels", "2.7"), "-levels needs a whole number"),
        ((*TEXTURE, "-levels"), "-levels needs a value"),
        ((*TEXTURE, "-levels", "8", "16"), "'16' is a second"),
        ((*TEXTURE, "-in", "scene.tif"), "-in is given twice"),
        ((*TEXTURE, "-device", "tpu"), "one of auto, cpu, gpu"),
    ],
)
def test_wrong_words_are_refused_with_their_cause(scene, words, cause):
    assert cause in nephos(*words, status=1)
    assert not Path("out.tif").exists()


def test_the_help_names_every_parameter_that_is_described():
    for name, application in json.loads(nephos("describe")).items():
        shown = nephos(name, "-help")
        assert name in nephos("-help")
        assert all(f"  -{each['key']} <" in shown for each in application["parameters"])


@needs_otb
def test_otb_is_given_the_parameters_that_are_declared():
    folder = {"OTB_APPLICATION_PATH": str(BIN.parent / "lib/otb/applications")}
    for name, declared in json.loads(nephos("describe")).items():
        seen = json.loads(subprocess.check_output([BIN.parent / "lib/nephos/describe-otb", name], env=folder))
        facts = [
            [(p["key"], p["kind"], p["help"]) for p in each["parameters"]] for each in (declared, seen[name])
        ]
        assert facts[0] == facts[1]


def test_a_legend_is_printed_with_the_colours_that_training_would_add():
    Path("legend.csv").write_bytes("\ufeffCode;Label;Color\r\n1;Forêt;#00ff00\r\n2;Water;\r\n".encode())
    assert json.loads(nephos("legend", "legend.csv")) == [
        ["1", "Forêt", "#00ff00"],
        ["2", "Water", "#2864c8"],
    ]


def test_publishing_replaces_sidecars_and_moves_nothing_if_one_file_is_protected():
    for name in ("new/a.tif", "new/b.tif", "old/a.tif", "old/a.tfw", "old/b.tif"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(name)
    Path("old/b.tif").chmod(0o444)
    assert "write-protected" in nephos("publish", input="new\0old\0a.tif\0b.tif\0\0")
    assert Path("old/a.tif").read_text() == "old/a.tif"
    assert nephos("publish", input="new\0old\0a.tif\0\0") == "\0"
    assert {path.name: path.read_text() for path in Path("old").iterdir()} == {
        "a.tif": "new/a.tif",
        "b.tif": "old/b.tif",
    }
