"""The engine for a cluster: Slurm's own commands, with an array element for each batch."""

import itertools
import math
import os
import re
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import JobError
from ..programs import python_command
from ..records.job import Job
from ..running.worker import MOST_TRIES, Worker, thread_variables
from ..tasks import Batch
from . import UNFINISHED, Entry, Node, State
from .environment import submitters_variables

ARRAY_SIZE = 1000  # within Slurm's default MaxArraySize
NICE_PER_PRIORITY = -100
_STATES: dict[str, State] = {
    "COMPLETED": "done",
    "CANCELLED": "cancelled",
    **dict.fromkeys(
        ("RUNNING", "COMPLETING", "CONFIGURING", "SIGNALING", "STAGE_OUT", "RESIZING"), "running"
    ),
    **dict.fromkeys(("SUSPENDED", "STOPPED", "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD"), "paused"),
    **dict.fromkeys(("FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE"), "failed"),
    "PREEMPTED": "failed",
}
# They would filter what is listed, or name the submitter's GPUs on another machine.
_NOT_PASSED_ON = ("SQUEUE_", "SINFO_", "SCANCEL_", "CUDA_VISIBLE_DEVICES")


class SlurmEngine:
    poll_seconds = 1.0

    def submit(self, job: Job, batches: Sequence[Batch]) -> None:
        if "\\" in str(job.folder):
            raise JobError(f"Slurm cannot write logs in {job.folder}, because of the backslash")
        submitted: list[str] = []
        try:
            for _, wave in itertools.groupby(batches, lambda batch: batch.wave):
                earlier = list(submitted)
                for thousand, array in itertools.groupby(wave, lambda batch: batch.number // ARRAY_SIZE):
                    submitted.append(_submit_array(job, thousand, list(array), earlier))
        except BaseException:
            if submitted:
                _slurm("scancel", *submitted)
            raise

    def entries(self) -> Mapping[str, Mapping[int, Entry]]:
        shown = _slurm(
            "squeue", "--me", "--all", "--array", "--states=all", "--noheader", "--format=%F|%K|%T|%k|%r"
        )
        rows = re.findall(r"^(\d+)\|(\d+)\|(\w+)\|nephos:(\w+):(\d+)\|(.*)$", shown, re.MULTILINE)
        entries: defaultdict[str, dict[int, Entry]] = defaultdict(dict)
        # A retried batch is in several arrays, of which the last counts.
        for array, index, word, token, thousand, reason in sorted(rows, key=lambda row: int(row[0])):
            state = _STATES.get(word, "paused" if "held" in reason.lower() else "queued")
            why = word if state == "failed" else "" if reason == "None" else reason
            entries[token][int(thousand) * ARRAY_SIZE + int(index)] = Entry(state, why, f"{array}_{index}")
        return entries

    def pause(self, job: Job, interrupt: bool) -> None:
        _scontrol("uhold", self._elements(job, ("queued", "running")))
        if interrupt:
            _scontrol("requeue", self._elements(job, ("running",)))
            _scontrol("uhold", self._elements(job, ("queued", "running")))

    def resume(self, job: Job) -> None:
        _scontrol("release", self._elements(job, UNFINISHED))

    def cancel(self, job: Job) -> None:
        if arrays := self._elements(job, UNFINISHED):
            _slurm("scancel", "--quiet", *reversed(arrays))  # last first, or it might start

    def set_priority(self, job: Job, priority: int) -> None:
        held = self._elements(job, ("paused",))
        _scontrol("update", self._elements(job, UNFINISHED), f"Nice={priority * NICE_PER_PRIORITY}")
        _scontrol("uhold", held)  # under priority/basic, the update has released them

    def nodes(self) -> list[Node]:
        columns = ("NodeList", "StateLong", "CPUsState", "CPUsLoad", "Memory", "FreeMem", "Gres", "GresUsed")
        shown = _slurm("sinfo", "--Node", "--noheader", "--Format=" + ",".join(f"{c}:|" for c in columns))
        # A node is listed once for each of its partitions.
        return list({node.name: node for node in map(_node, shown.splitlines())}.values())

    def _elements(self, job: Job, states: Sequence[State]) -> dict[str, list[int]]:
        arrays = defaultdict(list)
        for _, entry in sorted(self.entries().get(job.token, {}).items()):
            if entry.slurm_id and entry.state in states:
                array, index = entry.slurm_id.split("_")
                arrays[array].append(int(index))
        return arrays


def _scontrol(verb: str, arrays: Mapping[str, list[int]], *settings: str) -> None:
    for array, indices in arrays.items():
        elements = f"{array}_[{_ranges(indices)}]"
        try:
            _slurm("scontrol", verb, f"JobId={elements}" if settings else elements, *settings)
        except JobError as error:
            if not all("already finished" in line for line in str(error).split("; ")):
                raise


def main(folder: str, batch: str) -> None:
    """What an array element runs."""
    cpus = os.environ.get("SLURM_CPUS_PER_TASK", "1")
    os.environ.update(thread_variables(cpus))
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")  # or it would take GPUs that are another job's
    srun = ["srun", "--mpi=pmix", "--kill-on-bad-exit", "--export=ALL", f"--cpus-per-task={cpus}"]
    succeeded = Worker(Job(Path(folder)), int(batch), os.environ["SLURMD_NODENAME"], srun).run()
    raise SystemExit(0 if succeeded else 1)


def _submit_array(job: Job, thousand: int, batches: list[Batch], after: list[str]) -> str:
    asked = job.description
    options = [
        "--job-name=" + re.sub(r"[^\w.+-]", "_", asked.title, flags=re.ASCII)[:100],
        f"--ntasks={asked.ranks or 1}",
        f"--cpus-per-task={asked.cpus or 1}",
        f"--nice={job.control.priority * NICE_PER_PRIORITY}",
        "--requeue",
    ]
    if asked.gpus:
        options.append(f"--gres=gpu:{asked.gpus}")
    if megabytes := asked.megabytes():
        options.append(f"--mem={megabytes}M")
    if seconds := asked.seconds():
        # The worker holds each task to the limit; the extra minute lets it say so.
        options.append(f"--time={math.ceil(seconds * max(len(batch.tasks) for batch in batches) / 60) + 1}")
    options += asked.slurm
    if after:  # whatever their end: each task finds out whether its own parts are done
        options.append("--dependency=afterany:" + ":".join(after))
    options += [
        "--parsable",
        "--array=" + _ranges([batch.number % ARRAY_SIZE for batch in batches]),
        f"--comment=nephos:{job.token}:{thousand}",
        f"--chdir={job.folder}",
        f"--output={str(job.folder).replace('%', '%%')}/logs/{thousand}%3a.log",
        "--open-mode=append",
    ]
    worker = shlex.join([*python_command("engines.slurm"), str(job.folder)])
    script = f"""#!/bin/sh
{worker} $(({thousand * ARRAY_SIZE} + SLURM_ARRAY_TASK_ID))
status=$?
# Slurm requeues the batch of a lost node, but not that of a killed worker.
if [ $status = 137 ] && [ "${{SLURM_RESTART_COUNT:-0}}" -lt {MOST_TRIES - 1} ]; then
  scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID"
fi
exit $status
"""
    return _slurm("sbatch", *options, script=script).split(";")[0].strip()


def _ranges(numbers: list[int]) -> str:
    """Ascending 0, 1, 2, 5 as 0-2,5-5."""
    runs = (list(run) for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0][1]}-{run[-1][1]}" for run in runs)


def _node(line: str) -> Node:
    name, state, cpu_states, load, memory, free, gres, gres_used = (
        each.strip() for each in line.split("|")[:8]
    )
    allocated, *_, cpus = map(int, cpu_states.split("/"))
    gpus, gpus_used = _gpus(gres), _gpus(gres_used)
    answers = not state.startswith(("down", "unknown", "future")) and not state.endswith(("*", "~"))
    return Node(
        name=name,
        engine="slurm",
        state=state,
        cpus=cpus,
        cpus_allocated=allocated,
        cpu_load=min(float(load) / cpus, 1) if answers and load != "N/A" else None,
        memory_mb=int(memory),
        memory_load=max(1 - int(free) / int(memory), 0) if answers and free != "N/A" else None,
        gpus=gpus,
        gpus_allocated=gpus_used,
        gpu_load=gpus_used / gpus if answers and gpus else None,
    )


def _gpus(resources: str) -> int:
    """In a list of NAME[:TYPE][:COUNT], each of which may name sockets or devices in brackets."""
    entries = (each.split(":") for each in re.sub(r"\(.*?\)", "", resources).split(","))
    return sum(int(fields[-1]) if fields[-1].isdecimal() else 1 for fields in entries if fields[0] == "gpu")


def _slurm(*words: str, script: str = "") -> str:
    environment = {
        key: value for key, value in submitters_variables().items() if not key.startswith(_NOT_PASSED_ON)
    }
    try:
        done = subprocess.run(
            words, input=script, env=environment, capture_output=True, errors="surrogateescape"
        )
    except FileNotFoundError:
        raise JobError(f"Slurm's {words[0]} is not on PATH") from None
    if done.returncode != 0:
        raise JobError("; ".join(done.stderr.strip().splitlines()) or f"{words[0]} failed")
    return done.stdout
