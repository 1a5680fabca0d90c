"""Checks a planner's tasks against each other, and groups them into batches."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..description import Description
from ..errors import JobError
from ..running.stamps import Stamps
from ..tasks import Batch, Task


def with_parts(tasks: Sequence[Task]) -> Iterator[Task]:
    for task in tasks:
        yield from with_parts(task.parts)
        yield task


def require_distinct(description: Description, tasks: Sequence[Task], stamps: Stamps) -> None:
    """Names differ, and no output may be another task's, an input, or outside the output folder."""
    folder = description.out_folder
    writers: dict[str, Task] = {}
    for task in with_parts(tasks):
        for output in map(os.path.normpath, task.outputs):
            if output.startswith(("/", "../")):
                raise JobError(f"The output {output} is outside {folder}")
            if (other := writers.setdefault(output, task)) is not task:
                both = " and ".join(each.inputs[0] if each.inputs else each.name for each in (other, task))
                raise JobError(f"{both} would both be written to {folder / output}")
    name, count = Counter(task.name for task in with_parts(tasks)).most_common(1)[0]
    if count > 1:
        raise JobError(f"{count} tasks would be called {name!r}")
    existing = {found: output for output in writers if (found := _identity(f"{folder}/{output}"))}
    for task in tasks if existing else ():
        for path in (path for each in with_parts([task]) for path in stamps.files_read(each)):
            if (found := _identity(path)) and found in existing:
                raise JobError(f"The output {folder / existing[found]} would overwrite an input")


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino


def make_batches(description: Description, groups: Sequence[Sequence[Task]]) -> list[Batch]:
    """No batch has tasks of two groups, or parts of two tasks. Parts and needs are in earlier waves."""
    waves: defaultdict[int, list[Sequence[Task]]] = defaultdict(list)
    wave_of: dict[str, int] = {}

    def add(tasks: Sequence[Task]) -> None:
        by_wave = defaultdict(list)
        for task in tasks:
            add(task.parts)
            awaited = (wave_of[each.name] + 1 for each in (*task.needs, *task.parts))
            wave_of[task.name] = max(awaited, default=0)
            by_wave[wave_of[task.name]].append(task)
        for wave, members in by_wave.items():
            size = description.batch or _batch_size(len(members))
            waves[wave] += (members[start : start + size] for start in range(0, len(members), size))

    for group in groups:
        add(group)
    batches: list[Batch] = []
    first_task = 0
    for wave in sorted(waves):
        for tasks in waves[wave]:
            batches.append(Batch(len(batches), wave, first_task, tasks))
            first_task += len(tasks)
    return batches


def _batch_size(tasks: int) -> int:
    """Small enough to spread out and let an urgent job in; large enough to be at most a thousand."""
    return max(min(math.isqrt(tasks) // 2, 16), math.ceil(tasks / 1000))
