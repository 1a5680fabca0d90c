"""Times KeOps and glcm-cupy beside the GPU's kernels: gpu_peers.py SCENE MODEL, which are the paper's.

It needs a Python with torch, pykeops, cupy, glcm-cupy and tifffile. The data is already on the GPU.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import tifffile
import torch
from common import PROGRAM, kernel_results, row, run, table
from glcm_cupy import GLCM, Direction
from pykeops.torch import LazyTensor


def milliseconds(work: Callable[[], object]) -> float:
    """The best of three runs, of which the first compiles."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def keops(scene: Path, model_file: Path, work: Path) -> tuple[float, float]:
    """Its time, and the share of its labels that are the exact ones."""
    run(PROGRAM, "TextureFeatures", "-in", scene, "-model", model_file, "-out", work / "features.tif")
    run(PROGRAM, "ClassifyPNN", "-in", scene, "-model", model_file, "-out", work / "classes.tif")
    model = json.loads(model_file.read_text())
    centre, scale = (torch.tensor(model[key], device="cuda") for key in ("centre", "scale"))

    def scaled(values: Any) -> Any:
        return ((values.cuda() - centre) / (scale * model["sigma"] * 2**0.5)).contiguous()

    pixels = LazyTensor(
        scaled(torch.from_numpy(tifffile.imread(work / "features.tif")).flatten(1).T)[:, None]
    )
    classes = [(each, LazyTensor(scaled(torch.tensor(each["patterns"]))[None])) for each in model["classes"]]

    def classify() -> Any:
        densities = [
            (-pixels.sqdist(patterns)).exp().sum(1)[:, 0] * (each["prior"] / len(each["patterns"]))
            for each, patterns in classes
        ]
        return torch.stack(densities).argmax(0)

    codes = torch.tensor([each["code"] for each in model["classes"]])[classify().cpu()]
    exact = torch.from_numpy(tifffile.imread(work / "classes.tif")).flatten()
    return milliseconds(classify), float((codes == exact).double().mean())


def glcm_cupy(scene: Path) -> float:
    """Its seven statistics at one offset, on the middle 1000 x 1000 windows, scaled to the scene."""
    image = tifffile.imread(scene)
    top, left = (side // 2 - 511 for side in image.shape)
    part = cupy.asarray(image[top : top + 1022, left : left + 1022, None])
    glcm = GLCM(
        radius=10,
        bin_from=256,
        bin_to=32,
        directions=[Direction.EAST],
        max_partition_size=100_000,
        verbose=False,
    )
    return float(milliseconds(lambda: glcm.run(part)) * image.size / 1000**2)


def main(scene: Path, model: Path, work: Path) -> None:
    ours = kernel_results(scene, model, "^gpu(/.*/labels|_texture/r10/32)")
    network, texture = ours[0]["network_ms"], ours[1]["texture_ms"]
    theirs, agreement = keops(scene, model, work)
    table("Work", "Peer", "Its ms", "Nephos, ms", "Times")
    row(
        "The network",
        f"KeOps, {agreement:.4%} exact",
        round(theirs),
        f"{network:.1f}",
        round(theirs / network),
    )
    theirs = glcm_cupy(scene)
    row("Texture at 21×21", "glcm-cupy", round(theirs), f"{texture:.1f}", round(theirs / texture))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
