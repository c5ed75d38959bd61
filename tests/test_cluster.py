import errno
import json
import socket
import time
from contextlib import ExitStack

import pytest
from conftest import tiny_training
from distributed import Client, LocalCluster
from processes import Forked, forked_python

import arith_zoo
from arith_zoo.entries import store
from arith_zoo.entries.cluster import connecting
from arith_zoo.entries.cluster import jobs as cluster
from arith_zoo.models.scan.spec.wiring import Scan

SMALL = ["evaluate", "--model=add7.end_to_end", "--exhaustive", "--max_operand=299", "--json"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A real scheduler and two workers on the loopback address, each in a folder of its own."""
    file = tmp_path_factory.mktemp("dask") / "address"
    common = f"--scheduler-file={file}", "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
    with ExitStack() as running:

        def start(*arguments):
            return running.enter_context(Forked("-m", "dask", *arguments, *common, cwd=tmp_path_factory.mktemp("dask")))

        start("scheduler", "--port=0")
        workers = [start("worker", "--nthreads=1", "--no-nanny", f"--name={name}") for name in "12"]
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, workers


def sweep(folder, *more):
    return tiny_training(folder, "--seeds=0,1", *more)


@pytest.mark.slow
def test_a_sweep_in_short_jobs_gives_the_weights_of_single_runs(cli, dask, tiny_run, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_A_JOB", 0)
    outcome = cli(*sweep(tmp_path, f"--scheduler={dask[0].scheduler.address}"))
    assert outcome.status == 0 and len(outcome.out.splitlines()) == 2
    first, second, alone = (store.card(run) for run in (tmp_path / "seed-0", tmp_path / "seed-1", tiny_run))
    assert alone.weights_sha256 == first.weights_sha256 != second.weights_sha256 and first.results == alone.results
    assert cli(*sweep(tmp_path)).out == outcome.out


@pytest.mark.slow
def test_a_worker_with_other_code_is_refused(refused, dask, monkeypatch):
    monkeypatch.setattr(connecting, "release", lambda: "0" * 12)
    assert "another version of arith-zoo" in refused(*SMALL, f"--scheduler={dask[0].scheduler.address}")
    monkeypatch.undo()
    # As for a worker that joins after the first check.
    monkeypatch.setattr(cluster, "release", lambda: "0" * 12)
    assert "another version of arith-zoo" in refused(*SMALL, f"--scheduler={dask[0].scheduler.address}")


def test_the_client_says_when_it_has_no_worker_a_small_one_or_loses_one(caplog):
    def hear(words):
        deadline = time.monotonic() + 60
        while words not in caplog.text:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "memory_limit": "1GiB"}
    with LocalCluster(n_workers=0, **options) as local, connecting.connect(local.scheduler_address, None):
        hear("has no worker")
        local.scale(1)
        hear("only 1.1 GB")
        local.scale(0)
        hear("Lost the worker")


def test_a_machine_with_a_gpu_gets_one_worker(monkeypatch):
    monkeypatch.setattr("arith_zoo.engine.backend.devices.gpus", lambda: ["a GPU"])
    with connecting.connect(None, None) as client:
        assert len(client.nthreads()) == 1


@pytest.fixture
def discover_with_rows(cli, tmp_path, monkeypatch):
    """Runs a search whose first race is of wirings with rows, since only those go to a cluster."""
    rows = arith_zoo.Wiring(columns="", rows="a", shifts=(0,), spare=1)
    monkeypatch.setattr("arith_zoo.discovery.search.tiers", lambda *_: [[Scan(rows, 2, 3)]])
    return lambda: cli("discover", "--formula=a", "--base=2", "--answer_base=3", "--digits=10", f"--out={tmp_path}")


@pytest.mark.slow
def test_a_gpu_takes_no_worker_from_a_search(discover_with_rows, monkeypatch):
    monkeypatch.setattr("arith_zoo.engine.backend.devices.gpus", lambda: ["a GPU"])
    monkeypatch.setattr("dask.system.CPU_COUNT", 2)
    monkeypatch.setattr("distributed.system.MEMORY_LIMIT", 2 * connecting.BYTES_A_WORKER)
    assert "with 2 workers" in discover_with_rows().err


def test_with_no_loopback_a_search_runs_in_this_process(discover_with_rows, monkeypatch):
    def bind(self, address):
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    assert connecting.has_loopback()
    monkeypatch.setattr(socket.socket, "bind", bind)
    outcome = discover_with_rows()
    assert outcome.out.startswith("verdict: proved\n") and "all jobs run in this process" in outcome.err


@pytest.mark.slow
def test_the_counts_equal_one_processs_even_when_a_worker_is_killed(cli, dask):
    client, workers = dask
    alone = json.loads(cli(*SMALL, "--workers=0").out)
    assert alone["whole_answer"]["n"] == 90_000 and alone["whole_answer"]["k"] > 0
    command = [*SMALL, f"--scheduler={client.scheduler.address}"]
    assert json.loads(cli(*command).out) == alone

    def grading(dask_scheduler):
        busy = [worker for worker in dask_scheduler.workers.values() if "_grade" in str(worker.processing)]
        return [worker.name for worker in busy]

    with Forked("-m", "arith_zoo", *command) as run:
        while not (busy := client.run_on_scheduler(grading)):
            assert run.poll() is None
            time.sleep(0.002)
        workers[int(busy[0]) - 1].kill()
        out, err = run.communicate()
    assert run.returncode == 0, err
    assert json.loads(out) == alone
    assert len(client.nthreads()) == 1


@pytest.mark.slow
def test_local_processes_are_the_default(cli):
    command = ["evaluate", "--model=brick.separator", "--exhaustive"]
    done = forked_python("-m", "arith_zoo", *command)
    assert "Running on Dask" in done.stderr and done.stdout == cli(*command, "--workers=0").out


def test_mistakes_are_named(refused, tmp_path):
    assert "cannot reach a Dask scheduler" in refused(*SMALL, "--scheduler=nonsense://")
    assert "give one of them" in refused(*SMALL, "--scheduler=x", "--workers=1")
    assert "seed must be a whole number" in refused("train", "--recipe=add7.active", "--seeds=0,x")
    assert "without --seed" in refused(*sweep(tmp_path, "--publish"))
    assert "need --seeds" in refused("train", "--recipe=add7.active", "--workers=2")
