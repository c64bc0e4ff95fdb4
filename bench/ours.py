"""Sarek as a contender. It is called from Python, so that one process serves many workloads."""

import contextlib
import functools
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from compare import difference, sample
from contender import Contender, Job, Outcome, leaves, median_milliseconds
from figures import HEADLINE
from tool import program_for, sk
from workload import Workload
from workloads import BY_NAME


@functools.cache
def _compiled(name: str, unchecked: bool, entry: str = "main") -> sk.Program:
    return sk.compile(program_for(name), entry=entry, unchecked=unchecked)


def callable_for(workload: Workload, unchecked: bool = False) -> Callable[..., Any]:
    return workload.function or _compiled(workload.program, unchecked)


def complete(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    results = function(*arguments)
    sk.synchronize()
    return results


def time_calls(function: Callable[..., Any], arguments: Sequence[Any], repeat: int) -> float:
    sk.synchronize()
    return median_milliseconds(lambda: complete(function, arguments), repeat)


def unseen(source: str) -> str:
    """The same program, as a text that is in no cache."""
    return f"{source}\n// {uuid.uuid4()}\n"


def time_first_call(source: str, arguments: Sequence[Any], unchecked: bool = False) -> float:
    """From the text to the results. The package first forgets the programs that it has loaded."""
    sk._specialisation.load_program.cache_clear()
    start = time.perf_counter()
    program = sk.compile(source, unchecked=unchecked)
    complete(program, arguments)
    return 1000 * (time.perf_counter() - start)


@functools.cache
def differs_from_numpy(name: str) -> str | None:
    workload = BY_NAME[name]
    if not workload.reference:
        return None
    arguments = [argument.make() for argument in workload.arguments(workload.small_size)]
    ours = leaves(callable_for(workload)(*arguments))
    theirs = leaves(workload.reference(*map(np.asarray, arguments)))
    return difference(
        [sample(x, whole=True) for x in ours],
        [sample(x, whole=True) for x in theirs],
        workload.tolerance,
    )


@dataclass(frozen=True)
class Sarek(Contender):
    unchecked: bool = False
    #: Whether the compiling of the headline workloads is timed, and so is not done ahead.
    times_compiling: bool = False

    def has(self, workload: Workload) -> bool:
        return not (self.unchecked and workload.function)

    def prepare(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            with contextlib.suppress(Exception):
                arguments = job.make_arguments()
                if self._times_compiling(job.workload):
                    job.make_results()
                else:
                    complete(callable_for(job.workload, self.unchecked), arguments)
                differs_from_numpy(job.name)

    def run(self, job: Job) -> Outcome:
        workload = job.workload
        if found := differs_from_numpy(job.name):
            raise ValueError(f"the results at size {workload.small_size} are not NumPy's: {found}")
        arguments = job.make_arguments()
        figures: dict[str, float] = {"argument_bytes": sum(x.nbytes for x in arguments)}
        if self._times_compiling(workload):
            source = unseen(program_for(workload.program).read_text())
            # Memory that is new to the pool is slow at first, which is no part of compiling.
            job.make_results()
            sk.synchronize()
            cold, *cached = (time_first_call(source, arguments, self.unchecked) for _ in range(3))
            function: Callable[..., Any] = sk.compile(source, unchecked=self.unchecked)
            milliseconds = time_calls(function, arguments, job.repeat)
            figures["compile_ms"] = cold - milliseconds
            figures["cached_ms"] = max(min(cached) - milliseconds, 0)
        else:
            function = callable_for(workload, self.unchecked)
            milliseconds = time_calls(function, arguments, job.repeat)
        if workload.primal:
            primal = _compiled(workload.program, self.unchecked, workload.primal)
            figures["primal_ms"] = time_calls(primal, arguments, job.repeat)
        results = leaves(function(*arguments))
        return Outcome(milliseconds, [sample(x, job.compare_all) for x in results], figures)

    def _times_compiling(self, workload: Workload) -> bool:
        return self.times_compiling and workload.group in HEADLINE
