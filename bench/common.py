"""What the benchmarks share: where things are, and how a command is timed."""

import importlib
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Word = str | int | float | Path
PROGRAM = ROOT / "build/bin/nephos"
BYTE_RANGE: list[Word] = ["-range.min", 0, "-range.max", 256]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def data_folder() -> Path:
    if "NEPHOS_DATA" not in os.environ:
        print("Skipped: set NEPHOS_DATA to the folder of scenes (see docs/performance.md).")
        sys.exit(0)
    return Path(os.environ["NEPHOS_DATA"]).resolve()


def map_suite() -> ModuleType:
    """The definition of the suite's labels and score, which comes with its images."""
    sys.dont_write_bytecode = True
    sys.path.append(str(data_folder().parent / "reference"))
    return importlib.import_module("map_suite")


def cloud_scenes() -> list[tuple[Path, Path]]:
    """Each image with its labels."""
    folder = data_folder() / "cloud_patterns"
    return [(image, folder / "labels" / f"{image.stem}.tif") for image in sorted(folder.glob("images/*.jpg"))]


def run(*words: Word) -> Cost:
    """Runs a command to its end. Its output is shown only if it fails."""
    command = [str(word) for word in words]
    start = time.perf_counter()
    # GNU time gives the peak memory: a child of this process would start from this process's own peak.
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
    return Cost(time.perf_counter() - start, int(done.stderr.splitlines()[-1]) / 1024)


def peer_script(name: str, *words: Word) -> str:
    """The last line that a script of this folder prints, in the Python that has the peers."""
    if "NEPHOS_PEERS" not in os.environ:
        print(f"Skipped: set NEPHOS_PEERS to a Python that can run bench/{name}.")
        sys.exit(0)
    command = [os.environ["NEPHOS_PEERS"], str(ROOT / "bench" / name), *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout.splitlines()[-1]


def kernel_results(scene: Path, model: Path, names: str) -> list[dict[str, Any]]:
    """Of the benchmarks in bench_kernels that match a regular expression."""
    options = [f"--benchmark_filter={names}", "--benchmark_min_time=0.1", "--benchmark_format=json"]
    output = subprocess.run(
        [ROOT / "build/bin/bench_kernels", *options, scene, model], capture_output=True, check=True
    )
    return list(json.loads(output.stdout)["benchmarks"])


def launcher(application: str) -> Path:
    return ROOT / "build/bin" / f"otbcli_{application}"


def nephos(application: str, *words: Word) -> Cost:
    return run(launcher(application), *words, "-progress", 0)


def otb(application: str, *words: Word) -> Cost:
    return run("otbcli", application, *words, "-progress", 0)


def haralick(
    image: Path, out: Path, radius: int, levels: int, texture: str = "simple", step: int = 1
) -> Cost:
    settings = {"xrad": radius, "yrad": radius, "xoff": 1, "yoff": 0, "min": 0, "max": 255, "nbbin": levels}
    words: list[Word] = [
        word for key, value in settings.items() for word in (f"-parameters.{key}", str(value))
    ]
    return otb(
        "HaralickTextureExtraction", "-in", image, "-out", out, "-texture", texture, "-step", step, *words
    )


def paper_model(scene: Path) -> Path:
    folder, model = data_folder() / "paper_scene", scene.with_name("paper.json")
    names = (folder / "features.txt").read_text().split()
    labels = folder / "samples.geojson"
    nephos(
        "TrainPNN",
        "-il",
        scene,
        "-labels",
        labels,
        "-out",
        model,
        "-features",
        *names,
        "-sigma",
        0.3,
        *BYTE_RANGE,
    )
    return model


def ten_times(scene: Path) -> Path:
    """A virtual mosaic, five across and two down."""
    copies = [scene.with_name(f"copy{i}.vrt") for i in range(10)]
    for i, copy in enumerate(copies):
        left, top = i % 5 * 5416, -(i // 5) * 8120
        run("gdal_translate", "-a_ullr", left, top, left + 5416, top - 8120, scene, copy)
        run("gdal_edit.py", "-a_srs", "", copy)
    run("gdalbuildvrt", scene.with_name("ten.vrt"), *copies)
    return scene.with_name("ten.vrt")


def ten_scenes(scene: Path) -> Path:
    mosaic = ten_times(scene)
    run("gdal_translate", mosaic, mosaic.with_suffix(".tif"))
    return mosaic.with_suffix(".tif")


def table(*header: str) -> None:
    print()
    row(*header)
    row(*["---"] * len(header))


def row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)
