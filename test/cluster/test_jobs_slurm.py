"""The experiments of Tang, Zhang and Huang (2015), on real Slurm. The GPUs are stand-ins."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from jobs_support import (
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
from nephos_jobs import Client
from nephos_jobs.engines import slurm
from slurm_cluster import slurm_cluster
from support import ROOT


@pytest.fixture(autouse=True)
def client(client, monkeypatch):
    monkeypatch.setenv("NEPHOS_JOBS_ENGINE", "slurm")
    monkeypatch.setenv("NEPHOS_JOBS_HOME", os.path.abspath("my %j home"))  # a pattern, to sbatch
    return Client()


def nodes_of(job):
    return [task.node for task in job.tasks]


def hasten(cluster, client, job):
    """Slurm makes a requeued batch wait two minutes. A node refuses it only in the second that it left."""
    until(lambda: client.status(job).state == "queued")
    cluster.slurm("scontrol", "update", f"JobId={client.status(job).slurm_ids[0]}", "StartTime=now+2")


class TestPriority:
    @pytest.fixture(scope="class")
    def cluster(self):
        with slurm_cluster("priority", ["cpu1", "cpu2", "gpu1"]) as cluster:
            yield cluster

    @pytest.fixture(autouse=True)
    def _empty_queue(self, cluster):
        yield
        cluster.slurm("scancel", "--partition=all")
        until(lambda: not cluster.slurm("squeue", "--noheader"))

    def test_priorities_are_honoured(self, client):
        one_node = "--slurm=--nodelist=cpu1"
        submit("a", one_node)
        starts(1)
        low, _, _ = submit("b", one_node, "--priority", -1), submit("c", one_node), submit("d", one_node)
        submit("e", one_node, "--priority", 5)
        jobs("priority", submit("f", one_node, "--priority", -9), 9)
        open_gate()
        finish(client, low)
        assert order() == "afecdb"
        assert_direct_maps("abcdef")

    def test_nodes_with_and_without_a_gpu_give_the_same_maps(self, client):
        on_gpus = submit("ab", "--gpus", 1, out="gpu", CUDA_VISIBLE_DEVICES="7")
        on_cpus = submit("ab", out="cpu", CUDA_VISIBLE_DEVICES="7")
        assert sorted(start["gpus"] for start in starts(4)) == ["", "", "0", "1"]
        nodes = {
            node["name"]: (node["cpus_allocated"], node["gpus"], node["gpu_load"])
            for node in as_json("nodes")
        }
        assert nodes == {"cpu1": (1, 0, None), "cpu2": (1, 0, None), "gpu1": (2, 2, 1)}
        open_gate()
        assert nodes_of(finish(client, on_gpus)) == ["gpu1", "gpu1"]
        assert sorted(nodes_of(finish(client, on_cpus))) == ["cpu1", "cpu2"]
        assert_direct_maps("ab", "gpu")
        assert_direct_maps("ab", "cpu")

    def test_a_merge_waits_for_its_tiles(self, client):
        job = submit("a", "--tile", 160)
        starts(2)
        assert states(client, job) == ["running", "running", "queued"]
        open_gate()
        finish(client, job)
        assert_direct_maps("a")

    def test_an_mpi_run_spans_nodes(self, client, monkeypatch):
        monkeypatch.setenv("OMPI_MCA_btl", "self,tcp")
        monkeypatch.setenv("OMPI_MCA_btl_tcp_if_include", "lo")  # the only network that these nodes have
        job = finish(client, submit("a", "--ranks", 2, "--slurm=--nodes=2", application="ClassifyPNN"))
        assert "2 ranks" in client.log(job.id, 0)
        assert_direct_maps("a")

    def test_an_mpi_run_is_not_confused_by_the_allocation_that_submits_it(self, client):
        inherited = {"SLURM_MEM_PER_CPU": "100", "SLURM_PTY_PORT": "40405", "SLURM_NTASKS_PER_NODE": "8"}
        options = ["--ranks", 2, "--memory", "1G", "--slurm=--nodelist=gpu1"]
        job = finish(client, submit("a", *options, application="ClassifyPNN", **inherited))
        assert "2 ranks" in client.log(job.id, 0)
        assert_direct_maps("a")

    def test_a_bad_scene_fails_only_itself_and_can_be_retried(self, client, archive):
        os.truncate("scenes/b.tif", 3)
        job = submit("abc", "--batch", 2, "--name", "a|b\n$(x) %j", application="ClassifyPNN")
        assert attempt("wait", job).returncode == 1
        assert states(client, job) == ["done", "failed", "done"]
        assert "(FATAL)" in jobs("logs", job, 1)
        shutil.copy(archive / "scenes/b.tif", "scenes")
        client.retry(job)
        finish(client, job)
        assert_direct_maps("abc")

    def test_a_job_is_paused_resumed_and_cancelled(self, client):
        job = submit("abc", "--slurm=--nodelist=cpu1")
        starts(1)
        jobs("pause", job)
        open_gate("a")
        until(lambda: states(client, job) == ["done", "paused", "paused"])
        jobs("resume", job)
        starts(2)
        jobs("cancel", job)
        assert client.wait(job).state == "cancelled"
        assert states(client, job) == ["done", "cancelled", "cancelled"]
        assert not processes("engines.slurm", client.home)
        assert_direct_maps("a")

    def test_a_task_that_is_killed_or_interrupted_runs_again(self, cluster, client):
        killed, interrupted = submit("a"), submit("b")
        starts(2)
        folder = str(client.job(killed).folder)
        (worker,) = (each for each in processes("engines.slurm", client.home) if folder in each.cmdline())
        worker.kill()
        jobs("pause", interrupted, "--now")
        until(lambda: client.status(interrupted).state == "paused")
        jobs("resume", interrupted)
        hasten(cluster, client, killed)
        hasten(cluster, client, interrupted)
        open_gate()
        assert [each.state for each in finish(client, killed).attempts] == ["lost", "ended"]
        assert [each.state for each in finish(client, interrupted).attempts] == ["interrupted", "ended"]
        assert_direct_maps("ab")

    def test_needs_reach_slurm_and_can_be_changed_there(self, cluster, client):
        job = submit("ab", "--batch", 2, "--memory", "1G", "--time-limit", "10m", "--slurm=--hold")
        (array,) = client.status(job).slurm_ids
        assert cluster.slurm("squeue", "--noheader", "--format=%m %l").split() == ["1G", "21:00"]
        cluster.slurm("scontrol", "update", f"JobId={array}", "CPUsPerTask=2", "MinCPUsNode=2")
        open_gate()
        client.resume(job)
        assert nodes_of(finish(client, job)) == ["gpu1", "gpu1"]
        assert [start["threads"] for start in starts()] == ["2", "2"]

    def test_a_job_of_several_arrays_is_one_job(self, client):
        Path("many").mkdir()
        for number in range(slurm.ARRAY_SIZE + 1):
            os.link("scenes/a.tif", f"many/{number:04}.tif")
        words = [
            "--inputs",
            "many",
            "--out-dir",
            "maps",
            "--batch",
            1,
            "--slurm=--hold",
            "--",
            "-model",
            "model.json",
        ]
        job = int(jobs("submit", "ClassifyPNN", *words))
        status = client.status(job)
        assert (status.counts["paused"], len(status.slurm_ids)) == (1001, 2)
        subprocess.run(["scancel", str(status.slurm_ids[0])], check=True)
        client.resume(job)
        assert client.wait(job).counts["cancelled"] == 1000
        assert "many/1000.tif" in client.log(job, 1000)
        assert Path("maps/1000.tif").read_bytes() == Path("direct/a.tif").read_bytes()

    def test_what_slurm_refuses_makes_no_job(self):
        words = [
            "--inputs",
            "scenes",
            "--out-dir",
            "maps",
            "--slurm=--partition=none",
            "--",
            "-model",
            "model.json",
        ]
        assert "invalid partition" in refusal("submit", "Gate", *words)

    def test_a_user_may_lower_a_priority_and_restore_it_but_not_raise_it(self, cluster):
        own = cluster.folder / "nobody"
        for folder in (ROOT / "cluster/nephos_jobs", Path("bin"), Path("scenes")):
            shutil.copytree(folder, own / folder.name)
        # The checkout may be closed to that user, and the job is held, so no application need be known.
        (own / "bin/nephos").write_text("#!/bin/sh\necho {}\n")
        (own / "bin/nephos").chmod(0o755)
        shutil.copy("model.json", own)
        shutil.chown(own, "nobody")

        def as_nobody(*words):
            code = "import sys; from nephos_jobs.cli import main; sys.exit(main(sys.argv[1:]))"
            variables = {"NEPHOS_JOBS_HOME": f"{own}/home", "PATH": f"{own}/bin:/usr/bin:/bin"}
            command = ["/usr/bin/python3", "-c", code, *words]
            return subprocess.run(
                command,
                cwd=own,
                env={**os.environ, **variables},
                user="nobody",
                group="nogroup",
                capture_output=True,
                text=True,
            )

        words = ["--inputs", "scenes/a.tif", "--out-dir", "maps", "--slurm=--hold", "--priority", "-5"]
        assert as_nobody("submit", "Gate", *words, "--", "-model", "model.json").stdout == "1\n"
        assert as_nobody("priority", "1", "0").stderr == ""
        assert re.search("permission denied", as_nobody("priority", "1", "5").stderr, re.IGNORECASE)
        assert cluster.slurm("squeue", "--noheader", "--format=%u %y").split() == ["nobody", "0"]


def test_first_come_keeps_the_order_of_arrival_while_a_node_joins_and_one_leaves(client):
    with slurm_cluster("first-come", ["cpu1"]) as cluster:
        first, second = submit("abc", "--priority", -9), submit("d")
        starts(1)
        cluster.start_node("cpu2")
        starts(2)
        cluster.slurm("scontrol", "update", "NodeName=cpu1", "State=DRAIN", "Reason=leaving")
        open_gate()
        assert nodes_of(finish(client, first)) + nodes_of(finish(client, second)) == [
            "cpu1",
            "cpu2",
            "cpu2",
            "cpu2",
        ]
        assert order() == "abcd"
        assert [node.state for node in client.nodes()][:2] == ["drained", "idle"]
    assert_direct_maps("abcd")


def test_two_accounts_share_fairly(client):
    with slurm_cluster("fair-share", ["cpu1"]) as cluster:

        def until_it_has_used_more(account, other):
            """Slurm weighs usage once a minute, and when it starts."""

            def shares():
                cluster.restart_controller()
                rows = cluster.slurm("sshare", "--noheader", "--parsable2", "--format=Account,FairShare")
                return {name: float(share) for name, share in re.findall(r"(\w+)\|([\d.]+)", rows)}

            until(lambda: (found := shares())[account] < found[other])

        first, second = submit("abc", "--slurm=--account=alpha"), submit("def", "--slurm=--account=beta")
        starts(1)
        until_it_has_used_more("alpha", "beta")
        open_gate("a")
        starts(2)
        until_it_has_used_more("beta", "alpha")
        open_gate()
        finish(client, first, second)
    assert order().startswith("adb")
    assert_direct_maps("abcdef")


def test_the_batch_of_a_lost_node_moves_and_its_first_attempt_can_do_no_harm(client):
    with slurm_cluster("priority", ["cpu1", "cpu2"], timeout=10) as cluster:
        open_gate("a")
        job = submit("abc", "--batch", 3)
        starts(2)
        (survivor,) = processes("engines.slurm", client.home)
        cluster.kill("cpu1")
        hasten(cluster, client, job)
        open_gate([starts(3)[2]["pid"], "c"])
        status = finish(client, job)
        assert is_alive(survivor)
        shutil.copy("scenes/d.tif", "scenes/b.tif")  # so that its map would show
        open_gate()
        until(lambda: not is_alive(survivor))
        assert [(task.node, task.attempts) for task in status.tasks] == [
            ("cpu1", 1),
            ("cpu2", 2),
            ("cpu2", 1),
        ]
        assert (client.nodes()[0].state, client.nodes()[0].cpu_load) == ("down*", None)
    assert order() == "abbc"
    assert_direct_maps("abc")


def test_without_an_answer_from_slurm_a_job_is_unknown_rather_than_failed(client):
    for name, script in (
        ("sbatch", "echo 7"),
        ("squeue", "echo 'Unable to contact slurm controller' >&2; exit 1"),
    ):
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    job = client.wait(submit("a"), timeout=0.1)
    assert (job.state, job.reason) == ("unknown", "Unable to contact slurm controller")


@pytest.mark.parametrize(
    ("resources", "gpus"),
    [
        ("gpu:4(S:0-1)", 4),
        ("gpu:a100:2(S:0),gpu:1g.5gb:7(S:1),mps:400", 9),
        ("gpu:(null):3(IDX:0,2-3),shard:gpu:8", 3),
        ("gpu:2080:0(IDX:N/A)", 0),
        ("gpu", 1),
        ("(null)", 0),
    ],
)
def test_gpus_are_counted_as_sinfo_lists_them(monkeypatch, resources, gpus):
    monkeypatch.setattr(slurm, "_slurm", lambda *_: f"n1|idle|0/8/0/8|0.1|4000|2000|{resources}|{resources}|")
    (node,) = slurm.SlurmEngine().nodes()
    assert (node.gpus, node.gpus_allocated) == (gpus, gpus)
