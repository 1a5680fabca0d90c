"""The nephos-jobs command."""

import json
import signal
import sqlite3
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from . import wording
from .arguments import description_of, parse
from .client import Client
from .errors import JobError
from .status import JobStatus
from .wording import printable

TASKS_SHOWN = 30


def main(words: list[str]) -> int:
    try:
        given = parse(words)
        status = _run(Client(engine=given.engine), given)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as into `head`
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # or Python would complain as it leaves
        return 128 + signal.SIGPIPE
    except (JobError, OSError, sqlite3.Error) as error:
        print(f"nephos-jobs: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _run(client: Client, given: Namespace) -> int:
    match given.command:
        case "submit":
            job_id = client.submit(description_of(given), given.force)
            print(json.dumps({"id": job_id}) if given.json else job_id)
        case "status" if given.id is None:
            _show_jobs(client.jobs(None) if given.all else client.jobs(), given.json)
        case "status":
            _show_job(client.status(given.id), given.json, given.all)
        case "wait":
            job = client.wait(given.id, given.timeout)
            _show_job(job, given.json, every_task=False)
            return 0 if job.state == "done" else 1 if job.has_ended else 124
        case "logs":
            _show_logs(client, given)
        case "nodes":
            _show_nodes(client, given.json)
        case "serve":
            from .web.server import serve  # only this needs Flask

            serve(client, given.host, given.port, lambda url, token: _announce(url, token, given.json))
        case _:
            _control(client, given)
    return 0


def _control(client: Client, given: Namespace) -> None:
    match given.command:
        case "pause":
            client.pause(given.id, given.now)
        case "resume":
            client.resume(given.id)
        case "cancel":
            client.cancel(given.id)
            client.wait(given.id, timeout=10)
        case "priority":
            client.set_priority(given.id, given.priority)
        case "retry":
            if not client.retry(given.id):
                print(f"Job {given.id} has no failed task whose batch has ended", file=sys.stderr)
    job = client.status(given.id)
    print(json.dumps(job.summary()) if given.json else _headline(job))


def _announce(url: str, token: str, as_json: bool) -> None:
    print(json.dumps({"url": url, "token": token}) if as_json else f"Serving {url}", flush=True)


def _headline(job: JobStatus) -> str:
    skipped = sum(task.skipped for task in job.tasks)
    line = f"Job {job.id}, {job.name}, is {job.state}{f' ({job.reason})' if job.reason else ''}: "
    line += wording.progress(job) + (f", {skipped:,} up to date already" if skipped else "")
    return printable(line + (f"; ends {wording.end(job)}" if job.estimated_end else ""))


def _show_jobs(jobs: list[JobStatus], as_json: bool) -> None:
    if as_json:
        print(json.dumps([job.summary() for job in jobs]))
        return
    _table(
        ("ID", "NAME", "ENGINE", "STATE", "PRIORITY", "TASKS", "SUBMITTED", "END"),
        (
            (
                j.id,
                j.name,
                j.engine,
                j.state,
                j.priority,
                wording.progress(j),
                wording.clock(j.submitted),
                wording.end(j),
            )
            for j in jobs
        ),
    )


def _show_job(job: JobStatus, as_json: bool, every_task: bool) -> None:
    if as_json:
        print(json.dumps(job, default=vars))
        return
    print(_headline(job))
    if job.slurm_ids:
        print("In Slurm:", *job.slurm_ids)
    tasks = [task for task in job.tasks if every_task or task.state in ("failed", "running")]
    shown = tasks if every_task else tasks[:TASKS_SHOWN]
    if shown:
        _table(
            ("TASK", "NAME", "STATE", "ATTEMPTS", "NODE", "ERROR"),
            ((t.id, t.name, t.state, t.attempts, t.node or "", t.error or "") for t in shown),
        )
    if len(shown) < len(tasks):
        print(f"and {len(tasks) - len(shown):,} more: nephos-jobs status {job.id} --all")


def _show_logs(client: Client, given: Namespace) -> None:
    batches = sorted({task.batch for task in client.status(given.id).tasks if given.task in (None, task.id)})
    if not batches:
        raise JobError(f"Job {given.id} has no task {given.task}")
    logs = ((batch, text) for batch in batches if (text := client.log(given.id, batch)))
    if given.json:
        print(json.dumps([{"batch": batch, "log": text} for batch, text in logs]))
        return
    for batch, text in logs:
        print(f"== Batch {batch} ==", *(printable(line.expandtabs()) for line in text.splitlines()), sep="\n")


def _show_nodes(client: Client, as_json: bool) -> None:
    nodes = client.nodes()
    if as_json:
        print(json.dumps(nodes, default=vars))
        return
    _table(
        ("NODE", "STATE", "CPUS", "CPU LOAD", "MEMORY", "MEMORY LOAD", "GPUS", "GPU LOAD"),
        (
            (
                node.name,
                node.state,
                f"{node.cpus_allocated}/{node.cpus}",
                wording.percent(node.cpu_load),
                f"{node.memory_mb / 1024:.1f}G",
                wording.percent(node.memory_load),
                f"{node.gpus_allocated}/{node.gpus}",
                wording.percent(node.gpu_load),
            )
            for node in nodes
        ),
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
