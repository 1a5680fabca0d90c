"""The local engine. Gate holds each task until the test lets it go, so nothing here depends on timing."""

import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from jobs_support import (
    GATE,
    LAUNCHER,
    as_json,
    assert_direct_maps,
    attempt,
    finish,
    is_alive,
    jobs,
    open_gate,
    order,
    processes,
    refusal,
    starts,
    states,
    submit,
    until,
)
from nephos_jobs import Description, Step
from nephos_jobs.engines import machine
from nephos_jobs.engines.needs import needs_of


def test_tasks_run_by_priority_and_then_arrival(client, monkeypatch):
    monkeypatch.setenv("NEPHOS_JOBS_CPUS", "1")
    first = submit("a")
    starts(1)
    low, early, late = submit("b", "--priority", -1), submit("cd"), submit("e")
    urgent, raised = submit("f", "--priority", 5), submit("g")
    jobs("priority", raised, 9)
    assert [job["id"] for job in as_json("status")] == [raised, urgent, first, early, late, low]
    open_gate()
    finish(client, low)
    assert order() == "agfcdeb"
    assert_direct_maps("abcdefg")


def test_tasks_stay_within_the_cores_and_small_ones_do_not_starve_a_large_one(client):
    submit("ab")
    starts(2)
    large, small = submit("c", "--cpus", 2), submit("d", "--cpus", 1)
    open_gate("a")
    until(lambda: client.nodes()[0].cpus_allocated == 1)
    assert states(client, large) + states(client, small) == ["queued", "queued"]
    open_gate()
    finish(client, small)
    assert [(start["scene"], start["threads"]) for start in starts()[2:]] == [("c", "2"), ("d", "1")]


def test_tasks_stay_within_the_memory(client):
    job = submit("ab", "--cpus", 1, "--memory", machine.megabytes() * 2 // 3)
    starts(1)
    assert client.nodes()[0].cpus_allocated == 1
    open_gate()
    finish(client, job)


def test_each_task_has_a_gpu_to_itself_and_work_without_one_goes_past(client, monkeypatch):
    """The GPUs are stand-ins: two lines from a script."""
    Path("bin/nvidia-smi").write_text("#!/bin/sh\necho 20; echo 80\n")
    Path("bin/nvidia-smi").chmod(0o755)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("NEPHOS_JOBS_CPUS", "4")
    on_gpus, any_device = submit("abc", "--gpus", 1, "--cpus", 1), submit("d", "--cpus", 1)
    assert {start["scene"]: start["gpus"] for start in starts(3)} == {"a": "0", "b": "1", "d": ""}
    (node,) = as_json("nodes")
    assert (node["gpus"], node["gpus_allocated"], node["gpu_load"]) == (2, 2, 0.5)
    open_gate("b")
    assert starts(4)[3]["gpus"] == "1"
    open_gate()
    finish(client, on_gpus, any_device)
    assert finish(client, submit("e", application="ClassifyPNN")).attempts[0].gpus == "0"
    assert_direct_maps("abcde")


@pytest.mark.parametrize(
    ("step", "batches", "gpus", "expected"),
    [
        ("ClassifyPNN", 1, 0, (16, 0)),
        ("ClassifyPNN", 10, 0, (3, 0)),  # two rounds of five, rather than six idle cores
        ("ClassifyPNN", 625, 0, (1, 0)),
        ("ClassifyPNN", 625, 2, (8, 1)),
        ("ClassifyPNN -device cpu", 625, 2, (1, 0)),
        ("Smoothing", 625, 2, (1, 0)),
    ],
)
def test_by_default_a_job_fills_sixteen_cores_and_takes_gpus_if_it_can_use_them(
    step, batches, gpus, expected
):
    application, *parameters = step.split()
    needs = needs_of(
        Description([Step(application, parameters)], ["scenes"], "maps"), batches, 16, 64_000, gpus
    )
    assert (needs.cpus, needs.gpus) == expected


def test_pause_lets_running_tasks_finish_unless_it_is_now(client):
    job = submit("abc", "--cpus", 1)
    starts(2)
    jobs("pause", job)
    open_gate("a")
    until(lambda: states(client, job) == ["done", "running", "paused"])
    jobs("pause", job, "--now")
    until(lambda: states(client, job) == ["done", "paused", "paused"])
    assert attempt("wait", job, "--timeout", 0.1).returncode == 124
    assert sorted(order()) == ["a", "b"]
    open_gate()
    jobs("resume", job)
    assert [task.attempts for task in finish(client, job).tasks] == [1, 2, 1]
    assert_direct_maps("abc")


def test_cancel_ends_the_applications_and_keeps_what_is_finished(client):
    open_gate("a")
    job = submit("abcd", "--batch", 2, "--cpus", 2)
    application = psutil.Process(int(starts(2)[1]["pid"]))
    jobs("cancel", job)
    assert attempt("wait", job).returncode == 1
    assert states(client, job) == ["done", "cancelled", "cancelled", "cancelled"]
    assert not is_alive(application)
    assert_direct_maps("a")
    assert "has ended" in refusal("resume", job)
    open_gate()
    assert client.retry(job) == 3
    finish(client, job)
    assert_direct_maps("abcd")


def test_a_task_past_its_time_limit_fails_and_its_batch_goes_on(client):
    job = client.wait(submit("ab", "--batch", 2, "--time-limit", "0.3s"))
    assert [task.error for task in job.tasks] == ["Ran past its time limit of 0.3s"] * 2
    assert not any(psutil.pid_exists(int(start["pid"])) for start in starts())


def test_a_killed_application_runs_again_but_not_for_ever(client):
    job = submit("a")
    for count in (1, 2, 3):
        os.kill(int(starts(count)[-1]["pid"]), signal.SIGKILL)
    (task,) = client.wait(job).tasks
    assert (task.state, task.attempts, task.error) == ("failed", 3, "Ended by a signal: Killed")


def test_a_killed_workers_batch_goes_on_where_it_was(client):
    open_gate("a")
    job = submit("abc", "--batch", 3)
    orphan = psutil.Process(int(starts(2)[1]["pid"]))
    orphan.parent().kill()
    starts(3)
    until(lambda: not is_alive(orphan))
    open_gate()
    assert [attempt.state for attempt in finish(client, job).attempts] == ["lost", "ended"]
    assert order() == "abbc"
    assert_direct_maps("abc")


def test_the_queue_goes_on_by_itself_after_its_runner_is_killed(client):
    job = submit("abcd")
    starts(2)
    (runner,) = processes("engines.runner", client.home)
    runner.kill()
    until(lambda: not is_alive(runner))
    open_gate()
    until(lambda: all(Path(f"maps/{scene}.tif").exists() for scene in "abcd"))  # with no command given
    finish(client, job)
    assert sorted(order()) == list("abcd")
    assert_direct_maps("abcd")
    until(lambda: not processes("engines.runner", client.home))


def test_nothing_is_lost_when_every_process_is_killed(client):
    job = submit("abc", "--cpus", 1)
    applications = [psutil.Process(int(start["pid"])) for start in starts(2)]
    victims = [
        *processes("engines.runner", client.home),
        *(each.parent() for each in applications),
        *applications,
    ]
    for victim in victims:
        victim.kill()
    until(lambda: not any(map(is_alive, victims)))
    open_gate()
    jobs("wait", job)
    assert_direct_maps("abc")


def test_a_job_outlives_its_terminal(client):
    line = f"{LAUNCHER} submit Gate --inputs scenes/a.tif --out-dir maps -- -model model.json; sleep 1000"
    with subprocess.Popen(["sh", "-c", line], start_new_session=True) as terminal:
        application = psutil.Process(int(starts(1)[0]["pid"]))
        os.killpg(terminal.pid, signal.SIGHUP)
    assert terminal.pid not in map(
        os.getsid, [application.pid, processes("engines.runner", client.home)[0].pid]
    )
    open_gate()
    assert finish(client, 1).tasks[0].attempts == 1


def test_concurrent_submitters_lose_nothing_and_keep_their_own_variables(client):
    open_gate()
    submitters = [
        subprocess.Popen(
            [
                LAUNCHER,
                "submit",
                "Gate",
                "--inputs",
                f"scenes/{scene}.tif",
                "--out-dir",
                "maps",
                "--",
                "-model",
                "model.json",
            ],
            env={**os.environ, "NOTE": f"secret-{scene}"},
            stdout=subprocess.PIPE,
        )
        for scene in "abcdef"
    ]
    ids = [int(submitter.communicate()[0]) for submitter in submitters]
    assert sorted(ids) == [1, 2, 3, 4, 5, 6]
    finish(client, *ids)
    assert sorted((start["scene"], start["note"]) for start in starts()) == [
        (s, f"secret-{s}") for s in "abcdef"
    ]
    assert_direct_maps("abcdef")
    until(lambda: not processes("engines.runner", client.home))
    assert not any(b"secret-" in file.read_bytes() for file in client.home.rglob("*") if file.is_file())


def test_two_jobs_at_once_on_one_output_leave_it_whole(client):
    twins = [submit("a", "--cpus", 1), submit("a", "--cpus", 1)]
    starts(2)
    open_gate()
    finish(client, *twins)
    assert_direct_maps("a")


def test_a_task_gets_slurms_settings_but_not_the_submitters_allocation(client):
    Path("bin/otbcli_Gate").write_text(
        GATE.replace("$NOTE", "$SLURM_CONF$SLURM_PTY_PORT$SLURM_STEP_NUM_TASKS")
    )
    open_gate()
    finish(client, submit("a", SLURM_CONF="site.conf", SLURM_PTY_PORT="40405", SLURM_STEP_NUM_TASKS="4"))
    assert [start["note"] for start in starts()] == ["site.conf"]
