"""An MPI run for each scene."""

from collections.abc import Iterator

from ..description import Description
from ..errors import JobError
from ..planning.application import own_applications
from ..planning.chain import Chain
from ..planning.scenes import Scene
from ..tasks import Command, Task


def plan(description: Description, chain: Chain, scenes: list[Scene]) -> Iterator[Task]:
    # Each rank of any other application would write the whole output, over the others.
    shared = [name for name, each in own_applications().items() if each["shared_by_ranks"]]
    parallel = [link.application.name in shared for link in chain.links]
    if not any(parallel):
        raise JobError(f"Only {', '.join(shared)} run under MPI")
    if description.ranks is None:
        raise JobError("The planner 'mpi' needs a number of ranks")
    for scene in scenes:
        commands = zip(chain.commands(scene.name, [scene.path]), parallel, strict=True)
        yield Task(scene.name, [scene.path], [Command(command.words, mpi) for command, mpi in commands])
