import os
import signal
import socket

import pytest

from reprolib import ReprolibError
from reprolib.papers.gcn.recipes import GcnRecipe
from reprolib.study import cluster
from reprolib.study.execution import Compute, execute, execute_in_order
from reprolib.study.experiment import Task
from reprolib.training import loop

distributed = pytest.importorskip("distributed")

TASKS = [Task(GcnRecipe("cora-linqs", "thirds", max_epochs=30), seed) for seed in range(8)]


@pytest.fixture(scope="module")
def loopback():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local


def test_a_killed_worker_loses_no_run_and_changes_no_score(loopback):
    runs = execute(loop.run, TASKS, Compute(scheduler=loopback.scheduler_address))
    finished = [next(runs)]
    busy = max(loopback.scheduler.workers.values(), key=lambda worker: len(worker.processing))
    assert busy.processing
    os.kill(busy.pid, signal.SIGKILL)
    finished += runs
    here = execute_in_order(loop.run, TASKS, Compute())
    assert len(finished) == len(TASKS)
    assert {run.task: run.outcome for run in finished} == {run.task: run.outcome for run in here}


def test_a_worker_with_other_code_is_refused(loopback, monkeypatch):
    monkeypatch.setattr(cluster, "code_digest", lambda: "edited")
    with pytest.raises(ReprolibError, match="other code"):
        execute_in_order(loop.run, TASKS[:1], Compute(scheduler=loopback.scheduler_address))


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ReprolibError, match=f"Cannot reach a Dask scheduler at {address}"):
            execute_in_order(loop.run, TASKS, Compute(scheduler=address))
