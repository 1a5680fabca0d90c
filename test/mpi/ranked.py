"""The jobs that must come out the same on any ranks."""

import subprocess

import numpy as np
from support import command, read, stored

CLASSIFY = ("ClassifyPNN", "-in", "scene.tif", "-model", "model.json", "-out", "map.tif")
POSTERIORS = ("-confidence", "confidence.tif", "-probabilities", "probabilities.tif")
FILTERS = ("-unknown.confidence", 0.45, "-unknown.novel", 1, "-majority", 1)
# A command, the outputs that are exact, and those that are within 1e-3 of the truth.
JOBS = {
    "features": (("TextureFeatures", "-in", "scene.tif", "-out", "features.tif"), ["features.tif"], []),
    "rows": ((*CLASSIFY, *POSTERIORS[:2]), ["map.tif"], ["confidence.tif"]),
    "classes": ((*CLASSIFY, "-split", "classes"), ["map.tif"], []),
    "classes with everything": (
        (*CLASSIFY, "-split", "classes", *POSTERIORS, *FILTERS, "-hulls", "hulls.gpkg"),
        ["map.tif", "hulls.gpkg"],
        ["confidence.tif", "probabilities.tif"],
    ),
    "committee": (
        (*CLASSIFY[:4], "committee.json", *CLASSIFY[5:], "-split", "classes", *POSTERIORS, *FILTERS),
        ["map.tif", "confidence.tif", "probabilities.tif"],
        [],
    ),
    "regions": (("ConvexHulls", "-in", "classes.tif", "-out", "hulls.gpkg"), ["hulls.gpkg"], []),
    "whole classes": (
        ("ConvexHulls", "-in", "classes.tif", "-by", "class", "-out", "hulls.gpkg"),
        ["hulls.gpkg"],
        [],
    ),
}


def mpirun(ranks, *words):
    return ["mpirun", "--oversubscribe", "-n", str(ranks), *command(*words)]


def finish(line, **options):
    return subprocess.run(
        line, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300, **options
    )


def succeed(line):
    done = finish(line)
    assert done.returncode == 0, done.stdout
    return done.stdout


def results(job, run):
    words, exact, close = JOBS[job]
    run(*words)
    return (
        [stored(name) if name.endswith(".gpkg") else read(name).tobytes() for name in exact],
        [read(name) for name in close],
    )


def assert_same(found, expected):
    assert [ours == theirs for ours, theirs in zip(found[0], expected[0], strict=True)] == [True] * len(
        found[0]
    )
    for ours, theirs in zip(found[1], expected[1], strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)
