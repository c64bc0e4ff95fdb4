"""Peers that are written in Python.

`with_PACKAGE.py` has a `load` that readies a function for timing. It, and any
`with_PACKAGE_GROUP.py`, has a function for each workload, with underscores for hyphens.
"""

import ast
import contextlib
import functools
import importlib
import importlib.metadata
import importlib.util
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from compare import sample, slices
from contender import Contender, Job, Outcome, leaves, median_milliseconds
from inputs import Array
from tool import sk
from workload import Workload

_Function = TypeVar("_Function")


def only(kind: str) -> Callable[[_Function], _Function]:
    """Marks a function as a peer on "cpu" or on "cuda" alone."""
    return lambda function: function


@dataclass(frozen=True)
class Loaded:
    #: Gives the results, once they are complete.
    run: Callable[[], Any]
    fetch: Callable[[Any, Sequence[int], int], list[Array]] = slices
    #: Gives idle memory back, since the other contenders share the device.
    tidy: Callable[[], None] = lambda: None


@functools.cache
def _modules_by_function(package: str, kind: str) -> dict[str, str]:
    # Importing the modules would load the framework into the driver's process.
    modules = {}
    for file in Path(__file__).parent.glob(f"with_{package}*.py"):
        for item in ast.parse(file.read_text()).body:
            if isinstance(item, ast.FunctionDef):
                marks = [ast.unparse(mark) for mark in item.decorator_list]
                if all(kind in mark for mark in marks if mark.startswith("only(")):
                    modules[item.name.replace("_", "-")] = file.stem
    return modules


@dataclass(frozen=True)
class Framework(Contender):
    """Its name is that of its package."""

    #: What compiling all its functions is worth, when there are cores to spare.
    most_processes: int = 1

    def lacks(self) -> str | None:
        return None if importlib.util.find_spec(self.name) else self.name

    def has(self, workload: Workload) -> bool:
        return workload.program in self._modules()

    def processes(self, cores: int) -> int:
        return max(1, min(cores // 3, self.most_processes))

    def prepare(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            with contextlib.suppress(Exception):
                self._try(job, timed=False)

    def run(self, job: Job) -> Outcome:
        return self._try(job, timed=True)

    def version(self) -> str:
        return importlib.metadata.version(self.name)

    def _modules(self) -> dict[str, str]:
        return _modules_by_function(self.name, "cuda" if self.device.startswith("cuda") else "cpu")

    def _try(self, job: Job, timed: bool) -> Outcome:
        workload = job.workload
        base = importlib.import_module(f"peers.with_{self.name}")
        module = importlib.import_module(f"peers.{self._modules()[workload.program]}")
        function = getattr(module, workload.program.replace("-", "_"))
        given = job.make_results() if getattr(base, "TAKES_RESULTS", False) else []
        arguments = job.make_arguments() + given
        sk.synchronize()
        loaded: Loaded = base.load(function, arguments, self.device.startswith("cuda"))
        milliseconds = median_milliseconds(loaded.run, job.repeat) if timed else 0
        results = leaves(loaded.run())
        samples = [sample(x, job.compare_all, loaded.fetch) for x in given or results]
        del results
        loaded.tidy()
        return Outcome(milliseconds, samples)
