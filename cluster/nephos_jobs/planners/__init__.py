"""A planner is a module here, or in a folder of NEPHOS_PLANNERS, with a function

plan(description, chain, scenes, **options) -> Iterable[Task]
"""

import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from ..description import Description
from ..errors import JobError
from ..planning.chain import Chain
from ..planning.scenes import find_scenes
from ..tasks import Task


def plan_tasks(description: Description) -> list[Task]:
    plan = _find_planner(description.planner)
    arguments = (description, Chain(description), find_scenes(description))
    try:
        inspect.signature(plan).bind(*arguments, **description.options)
    except TypeError as error:
        raise JobError(f"The options of the planner {description.planner!r}: {error}") from error
    tasks = list(plan(*arguments, **description.options))
    if not tasks:
        raise JobError(f"The planner {description.planner!r} made no task")
    if description.ranks and not any(command.mpi for task in tasks for command in task.commands):
        raise JobError(f"The planner {description.planner!r} makes no MPI run, so it takes no ranks")
    return tasks


def _find_planner(name: str) -> Callable[..., Iterable[Task]]:
    folders = [*filter(None, os.environ.get("NEPHOS_PLANNERS", "").split(os.pathsep)), *__path__]
    files = {file.stem: file for folder in reversed(folders) for file in Path(folder).glob("[!_]*.py")}
    spec = (
        importlib.util.spec_from_file_location(f"{__name__}.{name}", files[name]) if name in files else None
    )
    if spec is None or spec.loader is None:
        raise JobError(f"There is no planner {name!r}, only {', '.join(sorted(files))}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, "plan"):
        raise JobError(f"{files[name]} has no function plan()")
    plan: Callable[..., Iterable[Task]] = module.plan
    return plan
