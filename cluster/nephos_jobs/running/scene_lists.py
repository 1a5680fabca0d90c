"""Several tasks as one `ClassifyPNN -il`."""

from collections.abc import Sequence
from pathlib import Path

from ..planning.companions import is_companion
from ..tasks import SCRATCH, Command, Staged, Task, Word

_MAPS = f"{SCRATCH}/maps"


def list_command(tasks: Sequence[Task]) -> Command | None:
    """None unless the tasks differ only in their scenes, and -outdir would name their maps as they do."""
    plain = [found for task in tasks if (found := _scene_and_rest(task))]
    scenes, rests = [scene for scene, _ in plain], {rest for _, rest in plain}
    if len(tasks) < 2 or len({Path(scene).stem for scene in scenes}) < len(tasks) or len(rests) > 1:
        return None
    return Command([*rests.pop(), "-il", *scenes, "-outdir", Staged(_MAPS), "-progress", "0"])


def take_map(staging: Path, task: Task) -> bool:
    """Moves the task's map to where its own command would write it, if ClassifyPNN has finished that."""
    place = staging / task.outputs[0]
    if not (staging / _MAPS / place.name).exists():  # it appears whole, and after its companions
        return False
    place.parent.mkdir(parents=True, exist_ok=True)
    for file in (staging / _MAPS).iterdir():
        if file.name == place.name or (file.name.startswith(place.name + ".") and is_companion(file.name)):
            file.replace(place.with_name(file.name))
    return True


def _scene_and_rest(task: Task) -> tuple[str, tuple[Word, ...]] | None:
    if len(task.commands) != 1 or task.commands[0].mpi or task.parts or len(task.outputs) != 1:
        return None
    match task.commands[0].words:
        case [str(launcher), "-in", str(scene), *rest, "-out", Staged(path, ""), "-progress", "0"]:
            if Path(launcher).name == "otbcli_ClassifyPNN" and Path(path).name == Path(scene).stem + ".tif":
                return scene, (launcher, *rest)
    return None
