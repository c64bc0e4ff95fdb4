"""What Sarek and its peers have in common, and how each is timed."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from compare import Sample
from tool import sk
from workload import Workload
from workloads import BY_NAME

#: Long enough for a processor's clock to settle, after idling or after the last workload.
WARM_UP_MS = 20


@dataclass(frozen=True)
class Job:
    """A workload at a size. It can be sent to another process, which a `Workload` cannot."""

    name: str
    size: int
    repeat: int
    compare_all: bool
    #: For what is built.
    folder: Path

    @property
    def workload(self) -> Workload:
        return BY_NAME[self.name]

    def make_arguments(self) -> list[Any]:
        return [argument.make() for argument in self.workload.arguments(self.size)]

    def make_results(self) -> list[sk.Array]:
        return [
            sk.zeros(shape, np.dtype(dtype)) for shape, dtype in self.workload.results(self.size)
        ]


@dataclass
class Outcome:
    milliseconds: float
    results: list[Sample]
    #: Whatever else was measured.
    figures: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Contender:
    """`prepare` and `run` are called in a process of its own, with `device` chosen."""

    name: str
    device: str

    def lacks(self) -> str | None:
        """What would have to be installed for it to run."""
        return None

    def has(self, workload: Workload) -> bool:
        return True

    def processes(self, cores: int) -> int:
        """How many should share its workloads, so as to compile them side by side."""
        return 1

    def prepare(self, jobs: Sequence[Job]) -> None:
        """Does the slow work, while nothing is being timed. It may leave errors to `run`."""

    def run(self, job: Job) -> Outcome:
        raise NotImplementedError

    def version(self) -> str:
        return ""


def milliseconds_of(run_to_completion: Callable[[], object]) -> float:
    start = time.perf_counter()
    run_to_completion()
    return 1000 * (time.perf_counter() - start)


def median_milliseconds(run_to_completion: Callable[[], object], repeat: int) -> float:
    """After a warm-up. Slow runs are repeated less: they get a fifth of a second, or three runs."""
    warming = 0.0
    while warming < WARM_UP_MS:
        warming += milliseconds_of(run_to_completion)
    times: list[float] = []
    while len(times) < repeat and (len(times) < 3 or sum(times) < 200):
        times.append(milliseconds_of(run_to_completion))
    return statistics.median(times)


def leaves(results: Any) -> list[Any]:
    """The arrays and scalars of nested tuples and lists."""
    if isinstance(results, tuple | list):
        return [leaf for part in results for leaf in leaves(part)]
    return [results]
