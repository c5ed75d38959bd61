"""A search's candidates as jobs on Dask. They need no Keras, and share no disk."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from arith_zoo.discovery.candidates import Candidate, advance
from arith_zoo.discovery.dataset import Dataset
from arith_zoo.entries.cluster.connecting import release, require_release
from arith_zoo.models.scan.discovered.finding import DiscoveryRecipe

if TYPE_CHECKING:
    from distributed import Client, Future


class _Parcel:
    """Dask looks inside dataclasses for references to other jobs, and rebuilds them. It passes this along unopened."""

    def __init__(self, content: Dataset | Candidate | DiscoveryRecipe) -> None:
        self.content = content


def _kept(parcel: _Parcel) -> _Parcel:
    return parcel


def _advance(clients_release: str, recipe: _Parcel, dataset: _Parcel, candidate: _Parcel, seconds: float) -> Candidate:
    require_release(clients_release)
    return advance(recipe.content, dataset.content, candidate.content, seconds)  # type: ignore[arg-type]


class SearchJobs:
    """It connects only when the first job comes, since many searches end before they need a cluster."""

    def __init__(self, connect: Callable[[], "Client"]) -> None:
        self._client = cache(connect)
        self._sent: tuple[Dataset, Future] | None = None

    def __call__(
        self, recipe: DiscoveryRecipe, dataset: Dataset, candidates: Sequence[Candidate], seconds: float
    ) -> Iterator[Candidate]:
        client = self._client()
        if self._sent is None or self._sent[0] is not dataset:
            # The result of a job, unlike scattered data, is made again if its worker is lost.
            self._sent = dataset, client.submit(_kept, _Parcel(dataset), pure=False)
        jobs = [
            client.submit(_advance, release(), _Parcel(recipe), self._sent[1], _Parcel(candidate), seconds, pure=False)
            for candidate in candidates
        ]
        try:
            for job in jobs:
                yield job.result()
        finally:
            client.cancel(jobs)
