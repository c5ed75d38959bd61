"""Independent jobs on Dask. Models and checkpoints travel as the bytes of their files, so no disk is shared."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from arith_zoo.core.domain import Columns
from arith_zoo.core.metrics import Report
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import replacing
from arith_zoo.engine.solving.measuring import total
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.entries import runs, store
from arith_zoo.entries.card import CARD
from arith_zoo.entries.cluster.connecting import release, require_release
from arith_zoo.entries.own_code import OwnCode

if TYPE_CHECKING:
    from distributed import Client, Future

Files = dict[str, bytes]
"""The contents of a folder's files, by name."""

SECONDS_A_JOB = 300.0
"""A training job hands its checkpoint back after this long. It is the most work that a lost worker can cost."""

_JOBS_AHEAD = 3
"""The jobs submitted at a time for each worker thread: enough to keep it busy, and few enough to bound memory."""

_solvers: dict[bytes, Solver] = {}
"""On a worker: the model last graded, by its card."""


def _read(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.name[0] != "."}


def _write(folder: Path, files: Files) -> None:
    # The run's record goes first, since it marks the folder as a run. The card goes last, since it marks it finished.
    for name in sorted(files, key=lambda name: (name == CARD, name != store.RUN)):
        with replacing(folder / Path(name).name) as partial:
            partial.write_bytes(files[name])


@contextmanager
def _unpacked(files: Files) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        _write(Path(folder), files)
        yield Path(folder)


def _grade(clients_release: str, files: Files, own: OwnCode, problems: "_Problems") -> Report:
    require_release(clients_release)
    solver = _solvers.get(files[CARD])
    if solver is None:
        with _unpacked(files) as folder:
            solver = store.load(folder, own.tasks())
        _solvers.clear()
        _solvers[files[CARD]] = solver
    return solver.grade(problems.columns)


class _Problems:
    """A batch in a wrapper that Dask passes along unopened. It would search a list for references to other jobs."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns


def measure(client: "Client", source: str, own: OwnCode, selection: Selection) -> Report:
    """The counts of `measuring.measure`, with a job for each batch."""
    from distributed import as_completed

    folder, entry = store.locate(source), store.entry(source, own.tasks())
    # The result of a job, unlike scattered data, is made again if its worker is lost.
    files = client.submit(
        dict, {CARD: (folder / CARD).read_bytes(), store.MODEL: store.model_file(folder).read_bytes()}
    )
    jobs = (
        client.submit(_grade, release(), files, own, _Problems(batch), pure=False)
        for batch in selection.batches(entry.domain)
    )

    def reports() -> Iterator[Report]:
        running = as_completed(list(islice(jobs, _JOBS_AHEAD)))
        for job in running:
            yield job.result()
            wanted = _JOBS_AHEAD * max(1, sum(client.nthreads().values()))
            running.update(list(islice(jobs, max(0, wanted - running.count()))))

    return total(reports(), entry.name, selection)


def _advance(clients_release: str, recipe: Recipe, own: OwnCode, files: Files, seconds: float) -> Files:
    require_release(clients_release)
    with _unpacked(files) as folder:
        runs.train(own.entry(recipe), folder, pause_after=seconds)
        return _read(folder)


def train(client: "Client", recipes: Mapping[Path, Recipe], own: OwnCode) -> None:
    """Finish each recipe's run in its folder on this machine."""
    from distributed import as_completed

    folders = {}

    def submit(folder: Path) -> "Future":
        job = client.submit(_advance, release(), recipes[folder], own, _read(folder), SECONDS_A_JOB, pure=False)
        folders[job.key] = folder
        return job

    with ExitStack() as locks:
        for folder in recipes:
            locks.enter_context(runs.claimed(folder))
        unfinished = [folder for folder in recipes if not runs.is_finished(own.entry(recipes[folder]), folder)]
        running = as_completed(list(map(submit, unfinished)))
        bar = locks.enter_context(tqdm(total=len(recipes), initial=len(recipes) - len(unfinished), unit="run"))
        for job in running:
            folder, files = folders.pop(job.key), job.result()
            _write(folder, files)
            if CARD in files:
                bar.update()
            else:
                running.add(submit(folder))
