"""Times whole commands with each -device: ./run bench devices MODEL SCENE..., with the paper's model."""

import sys
import tempfile
from pathlib import Path

from common import PROGRAM, Word, row, run, table

TEXTURES = [
    "",
    "-radius 31",
    "-radius 127",
    "-features sadh -radius 127",
    "-features glcm.entropy -levels 64",
    "-features glcm -levels 256 -step 8",
    "-features glcm.maxprob -levels 256 -radius 50 -offsets 1,0",
    "-features all -step 4",
    "-radius 63 -step 16",
]


def main(model: str, scenes: list[str], work: Path) -> None:
    commands: dict[str, list[Word]] = {
        options or "Default texture": ["TextureFeatures", *options.split()] for options in TEXTURES
    }
    classify: list[Word] = ["ClassifyPNN", "-model", model]
    commands["The paper's job"] = classify
    commands["With -confidence"] = [*classify, "-confidence", work / "confidence.tif"]

    def seconds(command: list[Word], scene: str, device: str) -> float:
        for output in work.iterdir():
            output.unlink()
        return run(PROGRAM, *command, "-in", scene, "-out", work / "out.tif", "-device", device).seconds

    for scene in scenes:
        table(f"Seconds on {Path(scene).name}", "CPU", "GPU", "auto", "auto / the faster")
        for name, command in commands.items():
            cpu, gpu, auto = (
                min(seconds(command, scene, device) for _ in range(2)) for device in ("cpu", "gpu", "auto")
            )
            row(name, *(f"{figure:.2f}" for figure in (cpu, gpu, auto, auto / min(cpu, gpu))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2:], Path(folder))
