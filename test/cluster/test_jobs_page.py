"""The status page, as served, and in Chromium."""

import json
import os
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from jobs_support import LAUNCHER, as_json, finish, open_gate, refusal, starts, submit, until
from nephos_jobs import Description, Step
from nephos_jobs.records.history import History
from nephos_jobs.web.app import create_app
from nephos_jobs.web.monitor import Monitor
from nephos_jobs.web.thumbnails import thumbnail
from osgeo import gdal
from support import write

MARKUP = "<img src=x onerror=\"document.title='hacked'\">{{7*7}}"


@contextmanager
def server():
    with subprocess.Popen([LAUNCHER, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline()), process
        finally:
            process.terminate()


def fetch(url, **request):
    """The status and the body."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, **request)) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def visitor(client):
    page = create_app(Monitor(client), "secret").test_client()
    page.get("/?token=secret")
    return page


def pixels(png):
    Path("fetched.png").write_bytes(png)
    return gdal.Open("fetched.png").ReadAsArray()


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not shutil.which("chromedriver"):
        pytest.skip("There is no chromedriver")
    options = webdriver.ChromeOptions()
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
    ):
        options.add_argument(argument)
    # The page must do without the internet, and the browser is to call nobody.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        yield driver


def test_the_page_follows_a_job_in_chromium(client, browser):
    def of(selector, value="innerText"):
        return browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => e.{value})", selector
        )

    def follow(selector):
        browser.get(of(selector, "href")[0])

    (node,) = client.nodes()
    for minutes_ago, load in ((200, 0.9), (120, 0.25), (119, 0.75)):
        History(client.home).record([replace(node, cpu_load=load)], time.time() - minutes_ago * 60)
    Path(f"scenes/{MARKUP}.tif").write_text("no image")
    open_gate(["a", MARKUP])
    job = submit(["a", MARKUP, "b"], "--name", MARKUP, "--cpus", 2)
    starts(3)

    with server() as (printed, process):
        browser.get(printed["url"])
        assert of("#queue a") == [MARKUP]
        assert "1 of 3 done, 1 running, 1 failed" in of("#queue")[0]
        assert node.name in of("#nodes")[0]
        assert "2 of 2 allocated" in of("#nodes")[0]
        start = of(".trace path:not(.hours)", "getPointAtLength(0)")[0]
        assert (start["x"], start["y"]) == (pytest.approx(120, abs=8), 75)  # two of three hours ago

        follow("#queue a")
        assert of("#name") == [MARKUP]
        assert of("#end")[0].startswith("about ")
        assert f"{MARKUP}.tif" in of("#tasks .error")[0]
        browser.execute_script("document.querySelector('#tasks img').kept = true")
        open_gate()
        until(lambda: of("#tasks img", "naturalWidth") == [256, 256])
        assert of("#tasks .badge") == ["done", "failed", "done"]
        assert of("#tasks img", "kept") == [True, None]  # it was updated in place

        follow("a[href='?state=failed']")
        assert of("#tasks .badge") == ["failed"]
        follow("#tasks a[href*=logs]")
        assert of("#attempts .badge") == ["ended"]
        assert of("pre", "textContent") == [client.log(job, 1)]
        assert of("img") == []
        assert browser.get_log("browser") == []

        process.terminate()
        until(lambda: of("#offline", "hidden") == [False])


def test_the_server_gives_json_on_loopback_and_only_reads(client):
    job = finish(client, submit("a", application="ClassifyPNN")).id
    with server() as (printed, process):
        url, token = printed["url"].split("/?token=")
        assert token == printed["token"]
        assert token not in " ".join(psutil.Process(process.pid).cmdline())
        assert not any(path.is_file() and token.encode() in path.read_bytes() for path in Path().rglob("*"))
        assert fetch(url)[0] == 403
        get = partial(fetch, headers={"Authorization": f"token {token}"})
        assert json.loads(get(f"{url}/api/jobs/{job}")[1]) == as_json("status", job)
        assert json.loads(get(f"{url}/api/jobs")[1]) == as_json("status")
        assert [json.loads(get(f"{url}/api/jobs/{job}/logs/0")[1])] == as_json("logs", job)
        (sample, *_) = until(lambda: json.loads(get(f"{url}/api/nodes")[1])[0]["history"])
        assert 0 < sample["memory_load"] < 1
        listening = [
            each.laddr.ip for each in psutil.Process(process.pid).connections() if each.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        assert get(f"{url}/api/jobs/{job}", method="DELETE")[0] == 405
        assert fetch(printed["url"], headers={"Host": "localhost.example"})[0] == 403
        assert "Cannot listen" in refusal("serve", "--port", url.rpartition(":")[2])


def test_every_address_needs_the_token_or_the_cookie_that_it_gives(client):
    job = finish(client, submit("a", application="ClassifyPNN")).id
    app = create_app(Monitor(client), "secret")
    parts = {"job_id": job, "batch": 0, "task_id": 0, "filename": "page.css"}
    addresses = [rule.build(parts, append_unknown=False)[1] for rule in app.url_map.iter_rules()]
    page = app.test_client()
    for query in ("", "?token=", "?token=secre", "?token=sécret"):
        assert {page.get(address + query).status_code for address in addresses} == {403}
    assert "HttpOnly" in page.get("/?token=secret").headers["Set-Cookie"]
    assert {page.get(address).status_code for address in addresses} == {200}


def test_no_file_outside_a_jobs_own_is_served(client):
    job = finish(client, submit("ab", application="ClassifyPNN")).id
    page = visitor(client)
    assert page.get(f"/jobs/{job}/thumbnails/0.png").status_code == 200
    os.remove("maps/a.tif")
    os.symlink("../scenes/c.tif", "maps/a.tif")
    gdal.Translate("maps/b.tif", os.path.abspath("scenes/c.tif"), format="VRT").FlushCache()
    client.job(job).log_file(0).unlink()
    client.job(job).log_file(0).symlink_to(os.path.abspath("model.json"))
    addresses = [
        f"/jobs/{job}/{rest}"
        for rest in ("thumbnails/0.png", "thumbnails/1.png", "thumbnails/2.png", "logs/2")
    ]
    addresses += ["/jobs/9", "/static/../app.py", "/static/%2e%2e/app.py", f"/jobs/{job}/logs/..%2fjob.json"]
    assert {page.get(address).status_code for address in addresses} == {404}
    assert page.get(f"/api/jobs/{job}/logs/0").json["log"] == ""


def test_a_thumbnail_has_the_legends_colours_and_ignores_sidecars(tmp_path):
    colours = gdal.Open("direct/a.tif")
    legend = colours.GetRasterBand(1).GetColorTable()
    shown = pixels(thumbnail(tmp_path / "direct/a.tif", tmp_path))
    assert set(map(tuple, shown.reshape(4, -1).T)) == {legend.GetColorEntry(code) for code in (1, 2, 3)}

    ramp = np.tile(np.arange(1024, dtype=np.float32), (64, 1))
    ramp[:, :100] = np.nan
    write("ramp.tif", ramp)
    write("ramp.tif.ovr", np.zeros((16, 256), np.float32))
    grey, alpha = pixels(thumbnail(tmp_path / "ramp.tif", tmp_path))
    assert (grey[0, 25], grey[0, -1], alpha[0, 24], alpha[0, 25]) == (0, 255, 0, 255)
    assert (np.diff(grey[0].astype(int)) >= 0).all()


def test_a_long_job_comes_in_pages_whatever_its_files_are_called(client):
    Path("many").mkdir()
    for number in range(60):
        os.link("scenes/a.tif", os.fsdecode(b"many/%02d\xe9.tif" % number))
    job = client.submit(Description([Step("Gate", ["-model", "model.json"])], ["many"], "maps"))
    page = visitor(client).get(f"/jobs/{job}?page=2").text
    assert "page 2 of 2" in page
    assert [rf"{number}\udce9" in page for number in (49, 50, 59)] == [False, True, True]
