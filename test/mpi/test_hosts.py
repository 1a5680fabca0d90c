"""Two hosts, each a network namespace with a host name of its own, joined by a virtual cable."""

import os
import shutil
import subprocess

import pytest
from ranked import assert_same, results, succeed
from support import command


@pytest.fixture(scope="module")
def mpirun(tmp_path_factory):
    names = [f"nephos{os.getpid()}{side}" for side in "ab"]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]]).returncode != 0:
        pytest.skip("Network namespaces need root and iproute2")
    try:
        succeed(["ip", "netns", "add", names[1]])
        if subprocess.run(["ip", "-n", names[0], "link"], capture_output=True).returncode != 0:
            pytest.skip("Network namespaces cannot be entered here, as in a plain chroot")
        cable = f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}"
        succeed(["ip", *cable.split()])
        for number, name in enumerate(names, 1):
            for step in (f"addr add 10.9.9.{number}/24 dev cable", "link set cable up", "link set lo up"):
                succeed(["ip", "-n", name, *step.split()])
        # It stands in for ssh.
        agent = tmp_path_factory.mktemp("agent") / "remote-shell"
        agent.write_text(
            "#!/bin/sh\nshift\n"
            f'exec nsenter --net=/run/netns/{names[1]} unshare --uts sh -c "hostname second; $*"\n'
        )
        agent.chmod(0o755)
        hosts = (
            "--mca",
            "plm_rsh_agent",
            str(agent),
            "--host",
            "localhost:1,10.9.9.2:2",
            "--bind-to",
            "none",
        )
        yield ["nsenter", f"--net=/run/netns/{names[0]}", "mpirun", *hosts, "-n", "3"]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


def test_the_ranks_are_on_two_hosts(mpirun):
    assert succeed([*mpirun, "hostname"]).split().count("second") == 2


@pytest.mark.parametrize("job", ["features", "rows", "classes with everything", "regions"])
def test_results_are_those_of_a_single_process(job, mpirun, expected):
    assert_same(results(job, lambda *words: succeed([*mpirun, *command(*words)])), expected[job])
