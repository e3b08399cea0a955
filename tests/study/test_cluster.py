import os
import signal
import socket
from dataclasses import replace
from multiprocessing import forkserver

import pytest
import torch

from reprolib import ReprolibError
from reprolib.papers.gcn.protocols import GCN_NODES
from reprolib.study import cluster
from reprolib.study.devices import hardware
from reprolib.study.execution import Compute, execute
from reprolib.study.experiment import RunSpec

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

SPECS = [RunSpec(GCN_NODES("cora-linqs", "thirds", epochs=30), seed) for seed in range(8)]


@pytest.fixture(scope="module")
def loopback():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    # Forked from one server, the workers need not each spend seconds on their imports.
    forkserver.set_forkserver_preload(["distributed", "reprolib.papers.gcn.plans"])
    forkserver.ensure_running()
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
    ):
        yield local


def test_a_killed_worker_loses_no_run_and_changes_no_score(loopback):
    runs = execute(SPECS, Compute(scheduler=loopback.scheduler_address))
    finished = [next(runs)]
    busy = max(loopback.scheduler.workers.values(), key=lambda worker: len(worker.processing))
    assert busy.processing
    os.kill(busy.pid, signal.SIGKILL)
    finished += runs
    here = list(execute(SPECS, Compute()))
    assert len(finished) == len(SPECS)
    assert {run.spec: run.outcome for run in finished} == {run.spec: run.outcome for run in here}


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs workers without a GPU")
def test_it_is_a_worker_that_finds_no_gpu_and_a_stack_reaches_it(loopback):
    compute = Compute("cuda", scheduler=loopback.scheduler_address, stack=2)
    with pytest.raises(ReprolibError, match="finds no CUDA GPU"):
        list(execute(SPECS[:2], compute))
    runs = list(execute(SPECS[:2], replace(compute, device="auto")))
    assert {run.execution for run in runs} == {("cpu", hardware("cpu"), 2)}


def test_a_worker_with_other_code_is_refused(loopback, monkeypatch):
    monkeypatch.setattr(cluster, "code_digest", lambda: "edited")
    with pytest.raises(ReprolibError, match="other code"):
        list(execute(SPECS[:1], Compute(scheduler=loopback.scheduler_address)))


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ReprolibError, match=f"Cannot reach a Dask scheduler at {address}"):
            list(execute(SPECS, Compute(scheduler=address)))
