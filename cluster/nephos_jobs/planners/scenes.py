"""A task for each scene."""

from collections.abc import Iterator

from ..description import Description
from ..planning.chain import Chain
from ..planning.scenes import Scene
from ..tasks import Task


def plan(description: Description, chain: Chain, scenes: list[Scene]) -> Iterator[Task]:
    for scene in scenes:
        yield Task(scene.name, [scene.path], chain.commands(scene.name, [scene.path]))
