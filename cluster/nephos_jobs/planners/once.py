"""One task for all scenes together, as for training or a mosaic. Its outputs have the job's name."""

import re
from collections.abc import Iterator

from ..description import Description
from ..errors import JobError
from ..planning.chain import Chain
from ..planning.scenes import Scene
from ..tasks import Task


def plan(description: Description, chain: Chain, scenes: list[Scene]) -> Iterator[Task]:
    first = chain.links[0]
    if len(scenes) > 1 and first.parameters.get("in") == ["{input}"]:
        raise JobError(f"-in of {first.application.name} takes one input, but there are {len(scenes)}")
    name, paths = re.sub(r"^\.|[/?]", "_", description.title), [scene.path for scene in scenes]
    yield Task(name, paths, chain.commands(name, paths))
