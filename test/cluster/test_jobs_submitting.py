"""From what the user types to the files that come out."""

import glob
import json
import os
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from jobs_support import (
    as_json,
    assert_direct_maps,
    assert_same_image,
    attempt,
    finish,
    jobs,
    refusal,
    states,
    submit,
)
from nephos_jobs import Client, Description, JobError, Step
from nephos_jobs.cli import main
from nephos_jobs.planning.application import find_application
from nephos_jobs.records.history import History, Sample
from osgeo import gdal, ogr
from support import ROOT, needs_otb, read, run, three_textures, write

MODEL = ["-model", "model.json"]
SAMPLES = Path(__file__).parent / "samples"


def classify(client, *inputs, parameters=MODEL, out="maps", **more):
    return client.submit(Description([Step("ClassifyPNN", parameters)], inputs, out, **more))


def hulls(name):
    layers = ogr.Open(name)
    return sorted((hull["class"], hull.GetGeometryRef().ExportToWkt()) for hull in layers.GetLayer("hulls"))


def test_one_line_maps_an_archive_as_direct_runs_do():
    bare = {"PATH": "/usr/bin:/bin", "PYTHONHOME": "/nowhere"}
    words = [
        "submit",
        "ClassifyPNN",
        "--inputs",
        "scenes/*.tif",
        "--out-dir",
        "maps",
        "--batch",
        4,
        "--",
        *MODEL,
    ]
    assert jobs(*words, **bare) == "1\n"
    assert "is done: 8 of 8 done" in jobs("wait", 1)
    assert_direct_maps("abcdefgh")
    task = as_json("status", 1)["tasks"][1]
    assert (task["state"], task["attempts"]) == ("done", 1)
    assert (task["inputs"], task["outputs"]) == (
        [os.path.abspath("scenes/b.tif")],
        [os.path.abspath("maps/b.tif")],
    )
    assert [(job["id"], job["counts"]["done"]) for job in as_json("status")] == [(1, 8)]
    assert [log["log"].count("otbcli_ClassifyPNN") for log in as_json("logs", 1)] == [1, 1]  # start-ups


@pytest.mark.parametrize("kept_bytes", [3, 15_000], ids=["unreadable", "truncated"])
def test_a_bad_scene_fails_only_itself_and_a_retry_runs_only_that(client, archive, kept_bytes):
    os.truncate("scenes/b.tif", kept_bytes)
    job = submit("abc", "--batch", 3, application="ClassifyPNN")
    waited = attempt("wait", job)
    assert waited.returncode == 1
    assert "scenes/b.tif" in waited.stdout
    assert states(client, job) == ["done", "failed", "done"]
    assert_direct_maps("ac")
    assert "(FATAL)" in jobs("logs", job, 1)

    before = client.status(job).tasks
    shutil.copy(archive / "scenes/b.tif", "scenes")
    jobs("retry", job)
    after = finish(client, job).tasks
    assert [new.attempts - old.attempts for old, new in zip(before, after, strict=True)] == [0, 1, 0]
    assert_direct_maps("abc")


def test_a_map_that_cannot_be_put_in_place_fails_only_itself(client):
    Path("maps/a.tif").mkdir(parents=True)
    first, second = client.wait(classify(client, "scenes/[ab].tif", batch=2)).tasks
    assert "not a regular file" in first.error
    assert second.state == "done"


@pytest.mark.parametrize(("extension", "is_image"), [("gpkg", False), ("gpkg", True), ("sqlite", False)])
def test_an_output_does_not_destroy_the_layers_of_a_database(client, extension, is_image):
    drawn = Path(f"direct/a.{extension}")
    if is_image:
        gdal.Translate(str(drawn), "scenes/a.tif", creationOptions=["RASTER_TABLE=drawn"])
    else:
        gdal.VectorTranslate(str(drawn), "labels.geojson", layerName="drawn")
    before = drawn.read_bytes()
    words = [
        "--inputs",
        "direct/[ab].tif",
        "--out-dir",
        "direct",
        "--force",
        "--",
        "-out",
        f"{{out}}.{extension}",
    ]
    for _ in range(2):  # the second time, b's own hulls are replaced
        refused, written = client.wait(int(jobs("submit", "ConvexHulls", *words))).tasks
        assert (refused.state, written.state) == ("failed", "done")
        assert "destroy its layer 'drawn'" in refused.error
        assert drawn.read_bytes() == before


@pytest.mark.parametrize("extension", ["geojson", "shp"])
def test_hulls_that_are_points_do_not_replace_a_file_of_the_users(client, extension):
    for name in "ab":
        Path(f"{name}.csv").write_text("x,y\n0,0\n")
    own = Path(f"direct/a_points.{extension}")
    gdal.VectorTranslate(str(own), "labels.geojson")
    before = own.read_bytes()
    words = ["--inputs", "[ab].csv", "--out-dir", "direct", "--force", "--", "-vec", "{input}", "-out"]
    for _ in range(2):  # the second time, b's own points are replaced
        job = int(jobs("submit", "ConvexHulls", *words, f"{{out}}.{extension}"))
        refused, written = client.wait(job).tasks
        assert (refused.state, written.state) == ("failed", "done")
        assert "holds something else" in refused.error
        assert own.read_bytes() == before


def test_submitting_again_does_only_what_is_out_of_date(client):
    def done_again():
        return "".join(
            t.name
            for t in finish(client, classify(client, "scenes/[a-e].tif", batch=5)).tasks
            if not t.skipped
        )

    assert done_again() == "abcde"
    gdal.Info("maps/a.tif", stats=True)  # as a GIS does, which changes the sidecar
    assert done_again() == ""
    os.utime("scenes/a.tif")
    os.remove("maps/b.tif")
    os.truncate("maps/c.tif", 100)
    Path("scenes/d.tif.aux.xml").write_text("<PAMDataset/>")
    assert done_again() == "abcd"
    assert_direct_maps("abcde")
    os.utime("model.json")
    assert done_again() == "abcde"
    assert not finish(client, submit("a", "--force", application="ClassifyPNN")).tasks[0].skipped
    assert (
        not finish(client, classify(client, "scenes/a.tif", parameters=[*MODEL, "-majority", "1"]))
        .tasks[0]
        .skipped
    )


def test_a_virtual_mosaic_is_out_of_date_when_a_source_changes(client):
    gdal.BuildVRT("inner.vrt", ["scenes/a.tif"]).FlushCache()
    gdal.BuildVRT("mosaic.vrt", ["inner.vrt"]).FlushCache()
    finish(client, classify(client, "mosaic.vrt"))
    assert client.status(classify(client, "mosaic.vrt")).tasks[0].skipped
    shutil.copy("scenes/b.tif", "scenes/a.tif")
    finish(client, classify(client, "mosaic.vrt"))
    np.testing.assert_array_equal(read("maps/mosaic.tif"), read("direct/b.tif"))


def test_sidecars_in_capitals_and_subdatasets_count_as_inputs(client):
    gdal.Translate("mask.nc", "scenes/a.tif", creationOptions=["FORMAT=NC4"])
    masked = [*MODEL, "-mask", 'NETCDF:"mask.nc":Band1']
    finish(client, classify(client, "scenes/a.tif", parameters=masked))
    for changed in ("scenes/a.TFW", "mask.nc"):
        assert client.status(classify(client, "scenes/a.tif", parameters=masked)).tasks[0].skipped
        Path(changed).touch()
        assert not finish(client, classify(client, "scenes/a.tif", parameters=masked)).tasks[0].skipped


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_what_only_an_earlier_run_wrote_goes(client, options):
    parameters = ["--", "-vec", "{input}", "-out", "{out}.geojson"]
    for rows, names in (("0,0", ["p.geojson", "p_points.geojson"]), ("0,0\n1,0\n1,1", ["p.geojson"])):
        Path("p.csv").write_text(f"x,y\n{rows}\n")
        finish(
            client,
            int(jobs("submit", "ConvexHulls", "--inputs", "p.csv", "--out-dir", "h", *options, *parameters)),
        )
        assert sorted(glob.glob("*", root_dir="h")) == names


def test_a_new_map_keeps_the_old_ones_permissions_unless_they_protect_it(client):
    Path("maps").mkdir()
    for name, mode in (("a", 0o640), ("b", 0o444)):
        Path(f"maps/{name}.tif").write_text("old")
        Path(f"maps/{name}.tif").chmod(mode)
    a, b = client.wait(classify(client, "scenes/[ab].tif")).tasks
    assert (a.state, os.stat("maps/a.tif").st_mode & 0o777) == ("done", 0o640)
    assert "write-protected" in b.error
    assert Path("maps/b.tif").read_text() == "old"


def test_a_world_file_goes_with_its_map_but_not_if_it_may_be_another_images(client):
    Path("maps").mkdir()
    for name in ("a.tif", "a.tfw", "a.WLD", "b.tif", "b.tfw", "b.jpg", "b.wld"):
        Path("maps", name).touch()
    finish(client, classify(client, "scenes/[ab].tif"))
    assert [name for name in os.listdir("maps") if "w" in name.lower()] == ["b.wld"]


def test_a_new_map_does_not_keep_the_old_ones_overviews(client):
    Path("maps").mkdir()
    gdal.Open(shutil.copy("direct/b.tif", "maps/a.tif")).BuildOverviews("NEAREST", [2])
    assert Path("maps/a.tif.ovr").exists()
    finish(client, classify(client, "scenes/a.tif"))
    assert_direct_maps("a")


@pytest.mark.parametrize("batch", [1, 9], ids=["alone", "in a list"])
def test_names_of_files_stay_text(client, batch):
    names = [
        "-rf",
        "{out} {input}",
        "x'; DROP TABLE jobs; -- $(touch hacked) 50%",
        "облака [1].v2",
        os.fsdecode(b"caf\xe9"),
    ]
    Path("odd [x]").mkdir()
    for name in names:
        shutil.copy("scenes/a.tif", f"odd [x]/{name}.tif")
    job = finish(client, classify(client, "odd [x]/*", out="the maps", batch=batch))
    assert sorted(task.name for task in job.tasks) == sorted(names)
    for name in names:
        assert Path(f"the maps/{name}.tif").read_bytes() == Path("direct/a.tif").read_bytes()
    assert r"caf\udce9" in jobs("status", job.id, "--all")
    assert not Path("hacked").exists()


def test_a_pattern_keeps_its_folders_and_leaves_out_sidecars_and_outputs(client):
    for year, scene in (("2023", "a"), ("2024", "b")):
        Path("years", year).mkdir(parents=True)
        shutil.copy(f"scenes/{scene}.tif", f"years/{year}/B1.tif")
    gdal.Info("years/2023/B1.tif", stats=True)
    for _ in range(2):
        job = finish(client, classify(client, "years/**", out="years/maps", batch=2))
        assert [task.name for task in job.tasks] == ["2023/B1", "2024/B1"]
    assert_same_image("years/maps/2024/B1.tif", "direct/b.tif")


def test_a_folder_gives_its_images(client):
    Path("few").mkdir()
    shutil.copy("scenes/a.tif", "few/a.TIF")
    Path("few/notes.txt").touch()
    Path("few/._a.TIF").touch()
    finish(client, classify(client, "few/"))
    assert_direct_maps("a")


def test_a_chain_keeps_only_the_outputs_that_are_named(client):
    steps = [*MODEL, "-confidence", "{out}_c.tif", "--then", "ConvexHulls", "-minsize", 50]
    job = int(jobs("submit", "ClassifyPNN", "--inputs", "scenes/a.tif", "--out-dir", "out", "--", *steps))
    assert [Path(output).name for output in finish(client, job).tasks[0].outputs] == ["a.gpkg", "a_c.tif"]
    assert sorted(glob.glob("out/*")) == ["out/a.gpkg", "out/a_c.tif"]
    run("ConvexHulls", "-in", "direct/a.tif", "-out", "direct.gpkg", "-minsize", 50)
    assert hulls("out/a.gpkg") == hulls("direct.gpkg") != []


@needs_otb
def test_a_stock_application_runs(client):
    step = Step("BandMath", ["-exp", "-im1b1 * 2", "-out", "{out}.tif", "int16"])
    finish(client, client.submit(Description([step], ["scenes/a.tif"], "out")))
    np.testing.assert_array_equal(read("out/a.tif"), read("scenes/a.tif").astype(np.int16) * -2, strict=True)


def test_a_description_as_windows_saves_it_runs_from_its_own_folder(client, monkeypatch):
    text = (SAMPLES / "description_v1.json").read_text().replace("\n", "\r\n")
    Path("job.json").write_text(text, encoding="utf-8-sig")
    monkeypatch.chdir("direct")
    job = finish(client, json.loads(jobs("submit", "../job.json", "--priority", 3, "--json"))["id"])
    monkeypatch.chdir("..")
    assert (job.name, job.priority) == ("Régions", 3)
    assert_same_image("regions/a_map.tif", "direct/a.tif")
    assert hulls("regions/a.gpkg")


def test_a_home_of_format_1_opens(tmp_path):
    home = shutil.copytree(SAMPLES / "home_v1", tmp_path / "old")
    for dump in home.rglob("*.sql"):
        with sqlite3.connect(dump.with_suffix(".sqlite")) as database:
            database.executescript(dump.read_text())
    (job,) = Client(home).jobs()
    assert (job.state, job.priority) == ("paused", -5)
    assert [(task.state, task.skipped) for task in job.tasks] == [
        ("done", False),
        ("failed", False),
        ("paused", False),
        ("done", True),
    ]
    assert job.tasks[0].outputs == ["/data/maps/b.tif"]
    assert History(home).samples(now=1798789200) == {("local", "n1"): [Sample(1798789140, 0.5, 0.25, None)]}

    stored = home / "jobs/2/job.json"
    stored.write_text(stored.read_text().replace('"format": 1', '"format": 2', 1))
    with pytest.raises(JobError, match="Job 2 has format 2"):
        Client(home).status(2)


PLAIN = "ClassifyPNN --inputs scenes/a.tif --out-dir maps"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("Classify --inputs scenes --out-dir maps", "no application 'Classify'"),
        ("ClassifyPNN --out-dir maps", "needs --inputs"),
        (
            "ClassifyPNN --inputs none/*.tif --out-dir maps -- -model model.json",
            "No input matches 'none/*.tif'",
        ),
        ("ClassifyPNN --inputs scenes --out-dir scenes -- -model model.json", "would overwrite an input"),
        (f"{PLAIN} --inputs direct/a.tif -- -model model.json", "would both be written to"),
        (PLAIN, "needs -model"),
        (f"{PLAIN} -model model.json", "unrecognized arguments"),
        (f"{PLAIN} -- -model modle.json", "modle.json: there is no such file"),
        (f"{PLAIN} -- -modle model.json", "has no parameter -modle"),
        (f"{PLAIN} -- -model model.json --gpus 1", "options go before the --"),
        (f"{PLAIN} -- -model model.json -confidence c.tif", "-confidence must start with {out}"),
        (f"{PLAIN} -- -model model.json -hulls h.gpkg", "-hulls must start with {out}"),
        (f"{PLAIN} -- -model model.json -in scenes/b.tif", "-in '{input}'"),
        (f"{PLAIN} -- -model model.json -out {{out}}/../../a.tif", "is outside"),
        (f"{PLAIN} --tile 64 -- -model model.json -hulls {{out}}.gpkg", "only GeoTIFF"),
        (f"{PLAIN} --option size=3 -- -model model.json", "'size'"),
        (f"{PLAIN} --planner best -- -model model.json", "only mpi, once, scenes, tiles"),
        (f"{PLAIN} --cpus 3 -- -model model.json", "needs 3 CPUs, but this machine has 2"),
        (f"{PLAIN} --gpus 1 -- -model model.json", "needs 1 GPUs, but this machine has 0"),
        (f"{PLAIN} --slurm --account=a -- -model model.json", "need --engine slurm"),
        (f"{PLAIN} --time-limit 30", "like 90s, 30m or 2h"),
        (f"{PLAIN} --memory lots", "like 500M or 4G"),
        (f"{PLAIN} --priority 101", "from -100 to 100"),
        ("StackBands --inputs scenes --out-dir maps --ranks 2", "run under MPI"),
    ],
)
def test_a_mistake_is_refused_in_one_line(client, capsys, words, cause):
    assert main(["submit", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert client.jobs() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"steps": [}', "line 1 column 12"),
        ("[]", "must be an object"),
        ('{"format": 2}', "has format 2"),
        ('{"gpu": 1}', "no field 'gpu'"),
        ('{"cpus": 1, "cpus": 2}', "'cpus' is given twice"),
        ('{"steps": [{"application": "A"}], "inputs": "a.tif", "out_dir": "o"}', "inputs must be a list"),
        ('{"steps": [{"application": "A"}], "inputs": ["a"], "out_dir": "o", "cpus": 1.5}', "whole number"),
    ],
)
def test_a_faulty_description_is_refused(text, cause):
    Path("job.json").write_text(text)
    with pytest.raises(JobError, match=cause):
        Description.load(Path("job.json"))


def test_every_output_of_our_applications_is_known_to_be_one():
    for name, described in json.loads((ROOT / "qgis-plugin/nephos/applications.json").read_text()).items():
        outputs = [each["key"] for each in described["parameters"] if each["kind"].endswith("output")]
        assert outputs
        assert list(filter(find_application(name).writes, outputs)) == outputs


def test_an_unknown_job_is_an_error():
    assert "There is no job 7" in refusal("status", 7)


def test_a_large_archive_makes_few_batches(client):
    write("tiny.tif", three_textures(rows=1))
    Path("many").mkdir()
    for number in range(2000):
        os.link("tiny.tif", f"many/{number}.tif")
    job = client.status(client.submit(Description([Step("Gate", MODEL)], ["many"], "maps")))
    assert (job.total, job.tasks[-1].batch) == (2000, 124)
