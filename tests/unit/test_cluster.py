"""Grading on a real Dask scheduler and workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import distributed
import psutil
import pytest

from autograder.core.errors import UserError
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.runners import cluster
from autograder.runners.cluster import run_on_cluster
from samples import answering, hand_in, solution


def on(address, **options):
    return RunOptions(execute=partial(run_on_cluster, address=address), **options)


@pytest.fixture
def start(tmp_path):
    """start("scheduler") and start("worker") each run the real command, until the test ends."""
    address_file = tmp_path / "scheduler.json"
    options = {
        "scheduler": ["--port", "0", "--dashboard-address", "127.0.0.1:0"],
        "worker": ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"],
    }
    with ExitStack() as stack:

        def launch(role, **environment):
            command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--scheduler-file", str(address_file), *options[role]]
            process = subprocess.Popen(
                command, cwd=tmp_path, env=os.environ | environment, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            while not (address_file.exists() and address_file.read_bytes().endswith(b"}")):
                assert process.poll() is None
                time.sleep(0.1)
            return process, json.loads(address_file.read_bytes())["address"]

        yield launch


@pytest.mark.slow
def test_results_equal_a_local_run_although_a_worker_is_killed(
    course, impatient_course, start, tmp_path
):
    secret = impatient_course.solution("01_cells")
    for number in range(12):
        body = [f"while {number + 1}: pass", f"return open({str(secret)!r}).read() * {number}"]
        answer = f"def gru_param_count(n, m):\n    {body[number % 2]}"
        hand_in(tmp_path / "class", f"sample-{number}", answering(course, gru_param_count=answer))
    _, address = start("scheduler")
    victim, _ = start("worker")
    start("worker")
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=60)

    def kill_one(done, _total):
        if done == 3:
            assert psutil.Process(victim.pid).children()
            victim.kill()

    arguments = (impatient_course, [tmp_path / "class"])
    remote = batch.grade(*arguments, tmp_path / "remote", options=on(address, progress=kill_one))
    assert victim.poll() is not None
    assert remote.results == batch.grade(*arguments, tmp_path / "local").results
    assert "PermissionError" in remote.results[1].exercises["gru_param_count"].feedback


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lost", "words"), [("worker", "no worker for 1 seconds"), ("scheduler", "Lost the cluster")]
)
def test_losing_the_whole_cluster_stops_the_run_and_keeps_what_was_done(
    course, impatient_course, start, tmp_path, monkeypatch, lost, words
):
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0.5)
    for number in range(4):
        answer = f"def gru_param_count(n, m):\n    while {number + 1}: pass"
        hand_in(tmp_path / "class", f"sample-{number}", answering(course, gru_param_count=answer))
    started = {role: start(role) for role in ("scheduler", "worker")}

    def kill(done, _total):
        if done == 1:
            monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 1)
            started[lost][0].kill()

    arguments = (impatient_course, [tmp_path / "class"], tmp_path / "out")
    with pytest.raises(UserError, match=words):
        batch.grade(*arguments, options=on(started["scheduler"][1], progress=kill))
    finished = batch.grade(*arguments)
    assert finished.graded < 4
    assert [result.total("01_cells") for result in finished.results] == [83] * 4


def test_a_worker_with_other_libraries_is_named(course, impatient_course, start, tmp_path):
    other = tmp_path / "libraries/keras-0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Name: keras\nVersion: 0.1\n", encoding="utf-8")
    _, address = start("scheduler")
    start("worker", PYTHONPATH=str(other.parent))
    hand_in(tmp_path / "class", "sample", solution(course))
    with pytest.raises(UserError, match="other library versions.*keras 0.1 there"):
        batch.grade(impatient_course, [tmp_path / "class"], tmp_path / "out", options=on(address))


def test_an_unreachable_scheduler_is_named(course, impatient_course, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    hand_in(tmp_path / "class", "sample", solution(course))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(UserError, match=f"Cannot reach a Dask scheduler at {address}"):
            batch.grade(
                impatient_course, [tmp_path / "class"], tmp_path / "out", options=on(address)
            )
