"""The page's addresses. They hold only numbers, so no request names a file."""

import json
import math
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flask import Flask, abort, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, NotFound

from .. import wording
from ..errors import JobError
from ..records.history import KEPT_SECONDS, SAMPLE_SECONDS, History, Sample
from ..status import TaskStatus
from .access import require_token
from .monitor import Monitor
from .thumbnails import EXTENSIONS, thumbnail

TASKS_PER_PAGE = 50
LOG_BYTES = 256_000
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


def create_app(monitor: Monitor, token: str, only_loopback: bool = True) -> Flask:
    app, client = Flask(__name__), monitor.client
    app.jinja_options = {"finalize": _encodable, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(wording=wording, trace=_trace, picture_of=_picture_of)
    require_token(app, token)

    @app.before_request
    def refuse_other_names() -> None:
        # Or a site could point its own name at this machine, and read the page through the user's browser.
        if only_loopback and not _LOOPBACK.fullmatch(request.host):
            abort(403, "Open this page as localhost")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        return response

    @app.errorhandler(JobError)
    def no_such_job(error: JobError) -> HTTPException:
        return NotFound(_encodable(str(error)))

    def nodes_with_history() -> list[dict[str, Any]]:
        samples = History(client.home).samples(time.time())
        return [{**vars(node), "history": samples[node.engine, node.name]} for node in monitor.nodes()[0]]

    def log_of(job_id: int, batch: int) -> str:
        if batch > monitor.job(job_id).tasks[-1].batch:
            abort(404)
        return client.log(job_id, batch, LOG_BYTES)

    @app.get("/")
    def overview() -> str:
        problems = monitor.nodes()[1]
        return render_template(
            "overview.html", nodes=nodes_with_history(), problems=problems, jobs=monitor.jobs()
        )

    @app.get("/jobs/<int:job_id>")
    def job_page(job_id: int) -> str:
        job, state = monitor.job(job_id), request.args.get("state")
        tasks = [task for task in job.tasks if state in (None, task.state)]
        pages = max(math.ceil(len(tasks) / TASKS_PER_PAGE), 1)
        page = min(max(request.args.get("page", 1, type=int), 1), pages)
        return render_template(
            "job.html",
            job=job,
            steps=client.job(job_id).description.steps,
            tasks=tasks[(page - 1) * TASKS_PER_PAGE : page * TASKS_PER_PAGE],
            logged={attempt.batch for attempt in job.attempts},
            state=state,
            page=page,
            pages=pages,
        )

    @app.get("/jobs/<int:job_id>/logs/<int:batch>")
    def log_page(job_id: int, batch: int) -> str:
        job = monitor.job(job_id)
        attempts = [attempt for attempt in job.attempts if attempt.batch == batch]
        return render_template("log.html", job=job, batch=batch, attempts=attempts, log=log_of(job_id, batch))

    @app.get("/jobs/<int:job_id>/thumbnails/<int:task_id>.png")
    def picture(job_id: int, task_id: int) -> Response:
        job = monitor.job(job_id)
        output = _picture_of(job.tasks[task_id]) if task_id < job.total else None
        png = (output and thumbnail(Path(output), Path(job.out_dir))) or abort(404)
        return Response(png, mimetype="image/png", headers={"Cache-Control": "private, max-age=600"})

    @app.get("/api/nodes")
    def nodes_json() -> Response:
        return _json(nodes_with_history())

    @app.get("/api/jobs")
    def jobs_json() -> Response:
        return _json([job.summary() for job in monitor.jobs()])

    @app.get("/api/jobs/<int:job_id>")
    def job_json(job_id: int) -> Response:
        return _json(monitor.job(job_id))

    @app.get("/api/jobs/<int:job_id>/logs/<int:batch>")
    def log_json(job_id: int, batch: int) -> Response:
        return _json({"batch": batch, "log": log_of(job_id, batch)})

    return app


def _json(value: object) -> Response:
    return Response(json.dumps(value, default=vars), mimetype="application/json")


def _encodable(value: Any) -> Any:
    """A file's name need not be UTF-8."""
    return value.encode(errors="backslashreplace").decode() if type(value) is str else value


def _picture_of(task: TaskStatus) -> str | None:
    images = (output for output in task.outputs if output.lower().endswith(EXTENSIONS))
    return next(images, None) if task.state == "done" else None


def _trace(history: Sequence[Sample], load: str) -> str:
    """An SVG path in a box of 360 by 100, with now at the right, and gaps where nothing was sampled."""
    now, previous, path = time.time(), 0, []
    for sample in history:
        if (value := getattr(sample, load)) is not None:
            point = f"{360 * (1 - (now - sample.time) / KEPT_SECONDS):.1f} {100 * (1 - value):.0f}"
            path.append(f"L{point}" if sample.time - previous <= 3 * SAMPLE_SECONDS else f"M{point}h0")
            previous = sample.time
    return "".join(path)
