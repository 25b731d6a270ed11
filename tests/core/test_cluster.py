"""The solvers on a real Dask cluster of worker processes, on loopback."""

import copy
import os
import pickle
import time

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose

from nngp_core import ConvNetwork, GaussianProcess, Network, progress
from nngp_core._runtime import threads
from nngp_core.solvers import Cholesky, ConjugateGradients, cluster, tiles

dask, distributed = map(pytest.importorskip, ["dask", "distributed"])

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 2))
Y = np.sin(2 * X)
GP = GaussianProcess(Network().kernel)
WORKERS_AT_FIRST = threads.workers()
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def client():
    with distributed.Client(n_workers=2, threads_per_worker=1, **LOOPBACK) as client:
        yield client


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "SIDE", 64)


def fit(client):
    solver = ConjugateGradients(tolerance=1e-8, preconditioner_rank=120, client=client)
    return GP.condition(X, Y, solver=solver)


def tasks_run(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_the_workers_give_the_exact_posterior(client):
    posterior, exact = fit(client), GP.condition(X, Y)
    assert posterior.convergence.converged
    assert_allclose(posterior.mean(X[:70]), exact.mean(X[:70]), atol=1e-6)
    assert_allclose(posterior.variance(X[:3]), exact.variance(X[:3]), atol=1e-9)
    assert os.getpid() not in client.run(os.getpid).values()
    assert all(tasks_run(client).values())

    before = tasks_run(client)
    restored = pickle.loads(pickle.dumps(posterior))
    assert_allclose(restored.mean(X), exact.mean(X), atol=1e-6)
    assert tasks_run(client) == before
    assert copy.deepcopy(posterior.solver).client is client


@pytest.mark.parametrize("images", [False, True])
def test_a_factor_from_the_workers_is_the_one_from_here(client, images):
    x = RNG.normal(size=(len(X), 3, 3, 1)) if images else X
    gp = GaussianProcess(ConvNetwork(readout="average").kernel, 0.01) if images else GP
    exact, before = gp.condition(x, Y), tasks_run(client)
    posterior = gp.condition(x[:100], Y[:100], solver=Cholesky(client=client))
    posterior = posterior.condition(x[100:], Y[100:])
    assert_allclose(posterior.mean(x[:70]), exact.mean(x[:70]), atol=1e-9)
    assert_allclose(posterior.log_evidence, exact.log_evidence, rtol=1e-9)
    assert all(count > before[worker] for worker, count in tasks_run(client).items())

    before, restored = tasks_run(client), pickle.loads(pickle.dumps(posterior))
    assert_allclose(restored.mean(x[:5]), exact.mean(x[:5]), atol=1e-9)
    assert tasks_run(client) == before


def test_an_abandoned_solve_leaves_no_tasks_behind(client):
    def give_up(fraction, label):
        if fraction > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError) as kept_traceback, progress.watch(give_up):
        fit(client)
    deadline = time.monotonic() + 10
    while client.cluster.scheduler.tasks and time.monotonic() < deadline:
        time.sleep(0.02)
    assert kept_traceback.tb is not None
    assert not client.cluster.scheduler.tasks


def test_a_worker_lost_in_mid_solve_changes_nothing(client):
    workers = client.run(os.getpid)
    killed = []

    def kill_a_worker_that_holds_data(fraction, label):
        if fraction > 0.2 and not killed:
            for address, keys in client.has_what().items():
                if keys and not killed:
                    psutil.Process(workers[address]).kill()
                    killed.append(address)

    with progress.watch(kill_a_worker_that_holds_data):
        posterior = fit(client)
    assert killed
    assert killed[0] not in client.nthreads()
    assert posterior.convergence.converged
    assert_allclose(posterior.mean(X[:9]), GP.condition(X, Y).mean(X[:9]), atol=1e-6)


def test_a_cluster_without_workers_and_a_closed_client_are_errors_not_hangs(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0.1)
    with (
        distributed.Client(n_workers=0, set_as_default=False, **LOOPBACK) as empty,
        pytest.raises(ConnectionError, match="no workers"),
    ):
        fit(empty)
    with pytest.raises(ConnectionError, match="client is closed"):
        fit(empty)


def test_a_scheduler_that_dies_is_named_in_one_line():
    # Closing the cluster would try for 30 s to reach its scheduler.
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "1s"})
    with impatient, distributed.LocalCluster(n_workers=0, **LOOPBACK) as doomed:
        client = distributed.Client(doomed.scheduler_address, timeout=1, set_as_default=False)
        address = doomed.scheduler_address

        def cut_the_line(fraction, label):
            if doomed.scheduler.tasks and client.status == "running":
                doomed.sync(doomed.scheduler.close)

        with (
            client,
            progress.watch(cut_the_line),
            pytest.raises(ConnectionError, match=f"^the Dask scheduler at {address} has stopped"),
        ):
            fit(client)


def test_a_local_cluster_does_not_take_the_callers_threads(client):
    assert os.environ["OMP_NUM_THREADS"] == "1"
    assert threads.workers() == WORKERS_AT_FIRST
    assert set(client.run(threads.workers).values()) == {1}
