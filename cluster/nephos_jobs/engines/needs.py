"""What each of a job's batches takes of this machine, where the description leaves that open."""

import math
from dataclasses import dataclass

from ..description import Description, Step
from ..errors import JobError
from ..planning.application import own_applications

USUAL_MEGABYTES = 512  # an application with the default -ram
SERIAL_SHARE = 0.1  # of a task, roughly: start-up and decoding


@dataclass(frozen=True)
class Needs:
    threads: int  # of each rank
    cpus: int
    megabytes: int
    gpus: int


def needs_of(asked: Description, batches: int, cores: int, megabytes: int, gpus: int) -> Needs:
    """`batches` could run at once on a machine that has so many cores, megabytes and GPUs."""
    ranks = asked.ranks or 1
    # A GPU beats many cores, so a batch does better to wait for one.
    own_gpus = int(gpus > 0 and any(map(_uses_gpu, asked.steps))) if asked.gpus is None else asked.gpus
    own_megabytes = asked.megabytes() or min(USUAL_MEGABYTES * ranks, megabytes)
    for needed, present, what in (
        ((asked.cpus or 1) * ranks, cores, "CPUs"),
        (own_gpus, gpus, "GPUs"),
        (own_megabytes, megabytes, "MB of memory"),
    ):
        if needed > present:
            raise JobError(f"A task needs {needed} {what}, but this machine has {present}")
    most_at_once = min(megabytes // own_megabytes, gpus // own_gpus if own_gpus else batches)

    def duration(threads: int) -> float:
        """Amdahl's law, for each round of batches."""
        rounds = math.ceil(batches / min(cores // (threads * ranks), most_at_once))
        return rounds * (SERIAL_SHARE + (1 - SERIAL_SHARE) / threads)

    threads = asked.cpus or min(range(1, cores // ranks + 1), key=duration)
    return Needs(threads, threads * ranks, own_megabytes, own_gpus)


def _uses_gpu(step: Step) -> bool:
    gpu_inputs = own_applications().get(step.application.removeprefix("otbcli_"), {}).get("gpu_inputs", ())
    return "in" in gpu_inputs and "-device cpu" not in " ".join(step.parameters)
