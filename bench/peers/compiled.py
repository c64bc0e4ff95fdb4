"""Peers that are written in C++: a shared library for each workload, which defines `run`."""

import contextlib
import ctypes
import hashlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from compare import sample
from contender import WARM_UP_MS, Contender, Job, Outcome
from tool import sk
from workload import Workload

FOLDER = Path(__file__).resolve().parent


class _Array(ctypes.Structure):
    """As in Session.h."""

    _fields_ = [("data", ctypes.c_void_p), ("bytes", ctypes.c_int64), ("shape", ctypes.c_int64 * 2)]


class _Call(ctypes.Structure):
    _fields_ = [
        ("arguments", ctypes.POINTER(_Array)),
        ("results", ctypes.POINTER(_Array)),
        ("repeat", ctypes.c_int),
    ]


def _describe(arrays: Sequence[Any]) -> "ctypes.Array[_Array]":
    def address(x: Any) -> Any:
        on_cuda = getattr(x, "__cuda_array_interface__", None)
        return on_cuda["data"][0] if on_cuda else np.asarray(x).ctypes.data

    return (_Array * len(arrays))(*(_Array(address(x), x.nbytes, x.shape) for x in arrays))


@dataclass(frozen=True)
class Compiled(Contender):
    source: str
    compiler: str
    flags: str
    needs: tuple[Path, ...] = ()

    def lacks(self) -> str | None:
        if not self._find_compiler():
            return self.compiler
        return next((str(path) for path in self.needs if not path.exists()), None)

    def has(self, workload: Workload) -> bool:
        return self._source(workload.program).exists()

    def prepare(self, jobs: Sequence[Job]) -> None:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for program, folder in dict.fromkeys((j.workload.program, j.folder) for j in jobs):
                pool.submit(self.build, program, folder)
            for job in jobs:
                with contextlib.suppress(Exception):
                    job.make_arguments(), job.make_results()

    def run(self, job: Job) -> Outcome:
        entry = ctypes.CDLL(str(self.build(job.workload.program, job.folder))).run
        entry.restype = ctypes.c_double
        arguments = [np.array(x) if isinstance(x, np.generic) else x for x in job.make_arguments()]
        results = job.make_results()
        described = _describe(results)
        sk.synchronize()

        def median_of(repeat: int) -> float:
            return float(entry(ctypes.byref(_Call(_describe(arguments), described, repeat))))

        if (once := median_of(1)) < WARM_UP_MS / 2:
            median_of(int(WARM_UP_MS / max(once, 0.01)))
        milliseconds = median_of(job.repeat)
        pairs = zip(results, described, strict=True)
        filled = [x[: part.shape[0]] if x.ndim else x for x, part in pairs]
        return Outcome(milliseconds, [sample(x, job.compare_all) for x in filled])

    def version(self) -> str:
        lines = subprocess.check_output([str(self._find_compiler()), "--version"], text=True)
        return next(
            (line for line in lines.splitlines() if "release" in line), lines.split("\n")[0]
        )

    def build(self, program: str, folder: Path) -> Path:
        source = self._source(program)
        headers = [*sorted(FOLDER.glob("*.h")), *sorted(source.parent.glob("*.h"))]
        texts = [path.read_text() for path in (source, *headers)]
        key = hashlib.sha256(repr([self.flags, *texts]).encode()).hexdigest()[:16]
        library = folder / f"{program}-{key}.so"
        if not library.exists():
            partial = library.with_suffix(f".{os.getpid()}")
            command = [str(self._find_compiler()), str(source), "-o", str(partial)]
            subprocess.run(
                [*command, "-std=c++17", "-O3", "-shared", *self.flags.split()], check=True
            )
            partial.rename(library)
        return library

    def _find_compiler(self) -> str | None:
        toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin"
        return shutil.which(self.compiler) or shutil.which(self.compiler, path=toolkit)

    def _source(self, program: str) -> Path:
        return FOLDER / self.source.format(program)
