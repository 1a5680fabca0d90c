"""For each mosaic, a task for each tile of the output, and one that merges them."""

import hashlib
import itertools
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress

from osgeo import gdal

from ..description import Description, require_integer
from ..errors import JobError
from ..planning.application import find_application
from ..planning.chain import Chain, Link
from ..planning.scenes import Scene
from ..programs import python_command
from ..tasks import PRIVATE, Command, Staged, Task, Word

MOST_TILES = 100_000
# A box is cropped to the output. So the last ones reach its edge, even if it is larger than the input.
TO_THE_EDGE = 1_000_000_000


def plan(description: Description, chain: Chain, scenes: list[Scene], tile: int = 8192) -> Iterator[Task]:
    require_integer("tile", tile, 16)
    link = _only_link(chain)
    step = _sampling_step(link)
    for scene in scenes:
        (whole,) = chain.commands(scene.name, [scene.path])
        try:
            cols, rows = (len(range((step - 1) // 2, side, step)) for side in _size(scene.path))
        except RuntimeError:  # the application will say why, and fail only this scene
            cols = rows = 0
        across, down = _spans(cols, tile), _spans(rows, tile)
        if len(across) * len(down) > MOST_TILES:
            raise JobError(f"{scene.path} would have more than {MOST_TILES:,} tiles of {tile} pixels")
        if len(across) * len(down) <= 1:
            yield Task(scene.name, [scene.path], [whole])
            continue

        layout = hashlib.sha256(ascii((whole, across, down)).encode()).hexdigest()[:16]
        folder = f"{PRIVATE}/tiles-{layout}"
        outputs = [word for word in whole.words if isinstance(word, Staged)]
        surveys, words = [], whole.words
        if _scans_for_ranges(link):
            pixel = Staged(f"{folder}/ranges/pixel.tif", "?&box=0:0:1:1")
            survey = Command([pixel if word in outputs else word for word in words])
            surveys = [Task(f"{scene.name}: ranges", [scene.path], [survey])]
            # By a pattern, as the tiles are named: a file that is later removed must not count as an input.
            found = f"{description.out_folder}/{folder}/ranges/*.tif"
            words = [*python_command("ranges"), found, *_without_ranges(words)]
        parts = list(surveys)
        for y, height in down:
            for x, width in across:
                boxed: dict[Word, Word] = {
                    out: Staged(
                        f"{folder}/{i}/{x}_{y}.tif", f"{out.options or '?'}&box={x}:{y}:{width}:{height}"
                    )
                    for i, out in enumerate(outputs)
                }
                command = Command([boxed.get(word, word) for word in words])
                parts.append(Task(f"{scene.name} at {x},{y}", [scene.path], [command], needs=surveys))
        merges = [
            Command([*python_command("merge"), f"{description.out_folder}/{folder}/{i}/*.tif", out])
            for i, out in enumerate(outputs)
        ]
        yield Task(scene.name, [scene.path], merges, parts)


def _only_link(chain: Chain) -> Link:
    if len(chain.links) > 1:
        raise JobError("The planner 'tiles' takes one application, not a chain")
    (link,) = chain.links
    outputs = {
        key: word for key, words in link.parameters.items() for word in words if word.startswith("{out}")
    }
    if not outputs:
        raise JobError(f"{link.application.name} writes no image to split into tiles")
    for key, word in outputs.items():
        path, _, options = word.partition("?")
        if link.application.kind(key) != "raster output" or not path.lower().endswith((".tif", ".tiff")):
            raise JobError(f"The planner 'tiles' writes only GeoTIFF images, which -{key} {word} is not")
        if "box=" in options:
            raise JobError(f"The planner 'tiles' sets the box of -{key} itself")
    return link


def _scans_for_ranges(link: Link) -> bool:
    given = link.parameters.keys()
    are_fixed = "model" in given or ({"range.min", "range.max"} <= given and "range.spacing" not in given)
    return "range.bands" in link.application.parameters and not are_fixed


def _without_ranges(words: Sequence[Word]) -> Sequence[Word]:
    """The user's own are among those that the first run records."""
    if "-range.bands" not in words:
        return words
    at = words.index("-range.bands")
    return [*words[:at], *itertools.dropwhile(lambda word: not str(word).startswith("-"), words[at + 1 :])]


def _sampling_step(link: Link) -> int:
    word = "".join(link.parameters.get("step", ["1"]))
    return require_integer("-step", int(word) if word.isdecimal() else word, 1)


def _size(path: str) -> tuple[int, int]:
    gdal.UseExceptions()
    with suppress(RuntimeError):
        if (dataset := gdal.Open(path)).RasterCount:
            return dataset.RasterXSize, dataset.RasterYSize
    with tempfile.TemporaryDirectory() as folder:  # Only the applications know a product's grid.
        stack = [find_application("StackBands").launcher, "-il", path, "-out", f"{folder}/scene.vrt"]
        subprocess.run(stack, stdin=subprocess.DEVNULL, capture_output=True)
        dataset = gdal.Open(stack[-1])
        return dataset.RasterXSize, dataset.RasterYSize


def _spans(pixels: int, tile: int) -> list[tuple[int, int]]:
    return [(start, tile if start + tile < pixels else TO_THE_EDGE) for start in range(0, pixels, tile)]
