"""The command line of nephos-jobs."""

import argparse
import itertools
import json
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn

from .description import Description, Step
from .errors import JobError

_EXAMPLE = """\
examples:
  nephos-jobs submit ClassifyPNN --inputs 'scenes/*.tif' --out-dir maps -- -model model.json
  nephos-jobs submit ClassifyPNN --inputs scenes --out-dir hulls -- -model model.json --then ConvexHulls
  nephos-jobs submit job.json

The application's parameters follow the --. In them, {input} is the scene or the previous step's output,
{scene} the scene, {name} its name, and {out} starts the name of an output: -confidence '{out}_c.tif'."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise JobError(f"{message} (see {self.prog} --help)")


def parse(words: list[str]) -> argparse.Namespace:
    cut = words.index("--") if "--" in words and "submit" in words else len(words)
    own = words[:cut]
    # argparse would take the value in `--slurm --account=a` for an option.
    while "--slurm" in own[:-1]:
        at = own.index("--slurm")
        own[at : at + 2] = [f"--slurm={own[at + 1]}"]
    return _parser().parse_args(own, argparse.Namespace(parameters=words[cut + 1 :]))


def description_of(given: argparse.Namespace) -> Description:
    chosen = {
        f.name: value for f in fields(Description) if (value := getattr(given, f.name, None)) is not None
    }
    options = dict(given.option or [], **({} if given.tile is None else {"tile": given.tile}))
    if given.tile is not None or given.ranks is not None:
        chosen.setdefault("planner", "mpi" if given.tile is None else "tiles")
    if not given.application.lower().endswith(".json"):
        if not given.inputs or not given.out_dir:
            raise JobError("submit needs --inputs and --out-dir")
        return Description(steps=_steps([given.application, *given.parameters]), options=options, **chosen)

    if given.parameters:
        raise JobError(f"The parameters of {given.application} belong in that file")
    stored = Description.load(Path(given.application))
    if given.inputs:  # these start from here, not from the file's folder
        chosen["inputs"] = [str(Path(each).expanduser().absolute()) for each in given.inputs]
    if given.out_dir:
        chosen["out_dir"] = str(Path(given.out_dir).expanduser().absolute())
    return replace(stored, options={**stored.options, **options}, **chosen)


def _steps(words: list[str]) -> list[Step]:
    if words[-1] == "--then":
        raise JobError("--then needs an application after it")
    groups = (list(group) for is_mark, group in itertools.groupby(words, "--then".__eq__) if not is_mark)
    return [Step(application, parameters) for application, *parameters in groups]


def _option(word: str) -> tuple[str, Any]:
    key, _, value = word.partition("=")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nephos-jobs", description="Queues OTB applications on this machine or on Slurm.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parser.set_defaults(engine=None)
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")

    def command(name: str, purpose: str, job: bool = True, engine: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        added.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")
        if job:
            added.add_argument("id", type=int, help="the job")
        if engine:
            added.add_argument("--engine", help="local or slurm (default: NEPHOS_JOBS_ENGINE, or local)")
        return added

    submit = command("submit", "queue a job and print its id", job=False, engine=True)
    submit.epilog, submit.formatter_class = _EXAMPLE, argparse.RawDescriptionHelpFormatter
    add = submit.add_argument
    add("application", help="an OTB application, or a description's .json file")
    add(
        "--inputs",
        nargs="+",
        action="extend",
        metavar="PATH",
        help="files, products, folders or quoted patterns",
    )
    add("--out-dir", metavar="FOLDER")
    add("--name")
    add("--priority", type=int, metavar="N", help="from -100 to 100; higher runs first (default: 0)")
    add("--cpus", type=int, metavar="N", help="for each task, or each MPI rank")
    add("--gpus", type=int, metavar="N", help="for each task")
    add("--memory", metavar="SIZE", help="for each task, such as 4G")
    add("--time-limit", metavar="TIME", help="for each task, such as 30m")
    add("--batch", type=int, metavar="N", help="tasks that one process runs in turn")
    add("--planner", help="scenes (the default), tiles, mpi, once, or one in NEPHOS_PLANNERS")
    add("--option", type=_option, action="append", metavar="KEY=VALUE", help="for the planner")
    add("--tile", type=int, metavar="PIXELS", help="split each scene into tiles, and merge them")
    add("--ranks", type=int, metavar="N", help="run each scene under MPI")
    add("--slurm", action="append", metavar="OPTION", help="for sbatch, such as --slurm=--account=clouds")
    add("--force", action="store_true", help="also do again what is up to date")

    status = command("status", "show the queue, or one job and its tasks", job=False)
    status.add_argument("id", type=int, nargs="?", help="the job")
    status.add_argument("--all", action="store_true", help="every job, or every task")
    wait = command("wait", "wait for a job's end; the exit status is 1 unless every task is done")
    wait.add_argument("--timeout", type=float, metavar="SECONDS", help="give up, with exit status 124")
    pause = command("pause", "start no more of a job's batches")
    pause.add_argument("--now", action="store_true", help="also interrupt and requeue those that run")
    command("resume", "let a paused job go on")
    command("cancel", "stop a job; finished outputs stay")
    command("priority", "change a job's priority").add_argument("priority", type=int)
    command("retry", "queue a job's failed and cancelled tasks again")
    logs = command("logs", "print what a job's applications printed")
    logs.add_argument("task", type=int, nargs="?", help="only this task's batch")
    command("nodes", "show the machines and their load", job=False, engine=True)
    serve = command("serve", "serve a read-only status page", job=False, engine=True)
    serve.add_argument("--host", default="127.0.0.1", help="(default: %(default)s)")
    serve.add_argument("--port", type=int, default=8642, help="0 takes a free one (default: %(default)s)")
    return parser
