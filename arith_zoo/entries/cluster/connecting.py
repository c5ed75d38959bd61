"""A Dask client that says what goes wrong with its workers, and runs only on those that have this same release."""

import hashlib
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arith_zoo.core.errors import InputError, excerpt, needs_extra

if TYPE_CHECKING:
    from distributed import Client

BYTES_A_WORKER = 2_000_000_000
"""What a worker may come to need. The back end alone takes about half of it."""

_SECONDS_A_LOOK = 1.0
_LOOPBACK = "127.0.0.1"

log = logging.getLogger(__name__)


def _release_reader() -> Callable[[], str]:
    """A function that gives the hash of the arith-zoo installed where it runs.

    Dask sends an inner function's code along, so it runs even where the package is older or missing.
    """

    def read_release() -> str:
        spec = find_spec("arith_zoo")
        if spec is None or spec.origin is None:
            return "none"
        # The version number stays the same from one commit to the next, and the code does not.
        package, digest = Path(spec.origin).parent, hashlib.sha256()
        for file in sorted(package.rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_text(encoding="utf-8").encode())
        return digest.hexdigest()[:12]

    return read_release


@cache
def release() -> str:
    return _release_reader()()


def require_release(clients: str, workers: str | None = None, worker: str = "a worker") -> None:
    """Refuse a worker whose release, by default this process's, is not the client's.

    Every job calls this too, since a worker can join late.
    """
    found = workers or release()
    if found != clients:
        has = "no arith-zoo" if found == "none" else f"another version of arith-zoo (code {found}, and {clients} here)"
        raise InputError(f"{worker} has {has}; install the same one on every machine")


def has_loopback() -> bool:
    """Whether processes here can reach each other by TCP, as Dask's must. In some sandboxes they cannot."""
    try:
        with socket.create_server((_LOOPBACK, 0)) as server, socket.create_connection(server.getsockname(), timeout=2):
            return True
    except OSError:
        return False


def _usual_workers(use_gpus: bool) -> int:
    """A worker for each core, as far as memory allows. If the jobs use GPUs there is one, since it uses them all."""
    from dask.system import CPU_COUNT
    from distributed.system import MEMORY_LIMIT

    if use_gpus:
        from arith_zoo.engine.backend import devices

        if devices.gpus():
            return 1
    return int(max(1, min(CPU_COUNT, MEMORY_LIMIT // BYTES_A_WORKER)))


def _local_client(workers: int) -> "Client":
    from distributed import Client

    return Client(
        n_workers=workers,
        threads_per_worker=1,
        host=_LOOPBACK,
        dashboard_address=None,
        memory_limit=None,
        silence_logs=logging.ERROR,
        # Otherwise the first process takes all of a GPU's memory.
        env={"TF_FORCE_GPU_ALLOW_GROWTH": "true", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"},
    )


@contextmanager
def connect(scheduler: str | None, workers: int | None, *, use_gpus: bool = True) -> Iterator["Client"]:
    """A client of `scheduler`, or of `workers` local processes. `use_gpus` says whether the jobs would."""
    with needs_extra("cluster"):
        import distributed
    if scheduler:
        try:
            client = distributed.Client(scheduler, timeout=10)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {excerpt(scheduler)}: {error}"[:300]) from None
    else:
        try:
            client = _local_client(workers or _usual_workers(use_gpus))
        except (OSError, RuntimeError) as error:
            raise InputError(f"cannot start local workers, and --workers=0 needs none: {error}"[:300]) from None
    with client, _watched(client):
        log.info("Running on Dask, with %d workers so far", len(client.nthreads()))
        # A worker that is lost meanwhile is left out, and its jobs go to the others.
        for address, found in client.run(_release_reader(), on_error="ignore").items():
            require_release(release(), found, f"the worker at {address}")
        try:
            yield client
        except distributed.KilledWorker:
            raise InputError(
                "a job was lost with its worker several times, perhaps for lack of memory; see the workers' logs"
            ) from None
        except distributed.client.FutureCancelledError:
            raise InputError("the connection to the Dask scheduler was lost") from None


@contextmanager
def _watched(client: "Client") -> Iterator[None]:
    """While the block runs, log the workers that are lost and those that have too little memory."""
    done = threading.Event()

    def watch() -> None:
        known = None
        # A lost scheduler is reported by the jobs, which fail with it.
        with suppress(Exception):
            while not done.is_set():
                workers = client.scheduler_info(n_workers=-1)["workers"]
                if not done.is_set():
                    _report_changes(known, workers)
                known = workers
                done.wait(_SECONDS_A_LOOK)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _report_changes(before: dict[str, Any] | None, now: dict[str, Any]) -> None:
    for address in (before or {}).keys() - now.keys():
        log.warning("Lost the worker at %s. Its jobs will run again. Dask restarts one that is out of memory.", address)
    for address in now.keys() - (before or {}).keys():
        limit = now[address]["memory_limit"]
        if limit and limit < BYTES_A_WORKER:
            advice = f"a job can need {BYTES_A_WORKER / 1e9:.0f} GB. Raise its --memory-limit"
            log.warning("The worker at %s may use only %.1f GB of memory, and %s.", address, limit / 1e9, advice)
    if not now and before != {}:
        log.warning("The scheduler has no worker. Waiting for one to join; Ctrl-C stops.")
