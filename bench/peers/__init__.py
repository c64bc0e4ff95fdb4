"""What Sarek is timed against.

A peer has a workload if it has a source file of that name, or a function of that name with
underscores for hyphens. Each peer runs in a process of its own, so that one's libraries, threads
and crashes cannot touch another.
"""

import ast
import ctypes
import hashlib
import importlib
import importlib.util
import json
import os
import platform
import shutil
import statistics
import subprocess
import timeit
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from tool import find_sarek_run, list_devices, program_for
from workloads import Array, Workload

FOLDER = Path(__file__).resolve().parent
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


class Peer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def device(self) -> str:
        """What it is a peer for: "cpu", "cuda" or "vulkan"."""

    def lacks(self) -> str | None:
        """What would have to be installed for this peer to run."""

    def has(self, workload: Workload) -> bool: ...

    def prepare(self, workloads: Sequence[Workload], folder: Path) -> None:
        """Does the slow work that needs no inputs, while nothing is being timed."""

    def run(
        self, workload: Workload, size: int, arguments: Sequence[Array], repeat: int, folder: Path
    ) -> tuple[float, list[Array]]:
        """The median time in milliseconds, and the results."""


class _Array(ctypes.Structure):
    """As in Session.h."""

    _fields_ = [("data", ctypes.c_void_p), ("bytes", ctypes.c_int64), ("shape", ctypes.c_int64 * 2)]


class _Call(ctypes.Structure):
    _fields_ = [
        ("arguments", ctypes.POINTER(_Array)),
        ("results", ctypes.POINTER(_Array)),
        ("repeat", ctypes.c_int),
    ]


def _describe(arrays: Sequence[Array]) -> "ctypes.Array[_Array]":
    return (_Array * len(arrays))(*(_Array(x.ctypes.data, x.nbytes, x.shape) for x in arrays))


@dataclass(frozen=True)
class Compiled:
    """A shared library for each workload."""

    name: str
    device: str
    source: str
    compiler: str
    flags: str
    needs: tuple[Path, ...] = ()

    def lacks(self) -> str | None:
        if not self._find_compiler():
            return self.compiler
        return next((str(path) for path in self.needs if not path.exists()), None)

    def has(self, workload: Workload) -> bool:
        return self._source(workload).exists()

    def prepare(self, workloads: Sequence[Workload], folder: Path) -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            distinct = {workload.program: workload for workload in workloads}.values()
            list(pool.map(lambda workload: self._build(workload, folder), distinct))

    def run(
        self, workload: Workload, size: int, arguments: Sequence[Array], repeat: int, folder: Path
    ) -> tuple[float, list[Array]]:
        entry = ctypes.CDLL(str(self._build(workload, folder))).run
        entry.restype = ctypes.c_double
        results = [np.zeros(shape, dtype) for shape, dtype in workload.results(size)]
        described = _describe(results)
        milliseconds = entry(ctypes.byref(_Call(_describe(arguments), described, repeat)))
        filled = zip(results, described, strict=True)
        return milliseconds, [x[: part.shape[0]] if x.ndim else x for x, part in filled]

    def _find_compiler(self) -> str | None:
        toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin"
        return shutil.which(self.compiler) or shutil.which(self.compiler, path=toolkit)

    def _source(self, workload: Workload) -> Path:
        return FOLDER / self.source.format(workload.program)

    def _build(self, workload: Workload, folder: Path) -> Path:
        source = self._source(workload)
        texts = [path.read_text() for path in (source, *sorted(FOLDER.rglob("*.h")))]
        key = hashlib.sha256(repr([self.flags, *texts]).encode()).hexdigest()[:16]
        library = folder / f"{workload.program}-{key}.so"
        if not library.exists():
            partial = library.with_suffix(".partial")
            command = [str(self._find_compiler()), str(source), "-o", str(partial)]
            subprocess.run(
                [*command, "-std=c++17", "-O3", "-shared", *self.flags.split()], check=True
            )
            partial.rename(library)
        return library


@dataclass(frozen=True)
class Framework:
    """A Python module with a function for each workload, and a `measure` that times one."""

    name: str
    device: str
    package: str

    def lacks(self) -> str | None:
        return None if importlib.util.find_spec(self.package) else self.package

    def has(self, workload: Workload) -> bool:
        # Importing the module would load the framework into this process.
        module = ast.parse((FOLDER / f"with_{self.package}.py").read_text())
        names = [item.name for item in module.body if isinstance(item, ast.FunctionDef)]
        return workload.program.replace("-", "_") in names

    def prepare(self, workloads: Sequence[Workload], folder: Path) -> None:
        importlib.import_module(f"peers.with_{self.package}")

    def run(
        self, workload: Workload, size: int, arguments: Sequence[Array], repeat: int, folder: Path
    ) -> tuple[float, list[Array]]:
        module = importlib.import_module(f"peers.with_{self.package}")
        function = getattr(module, workload.program.replace("-", "_"))
        milliseconds, result = module.measure(function, arguments, repeat)
        return milliseconds, [result]


@dataclass(frozen=True)
class SarekOnCuda:
    """The same program on the same GPU, which shows what Vulkan itself costs."""

    name: str = "sarek-cuda"
    device: str = "vulkan"

    def lacks(self) -> str | None:
        return None if "cuda:0" in list_devices() else "an NVIDIA GPU"

    def has(self, workload: Workload) -> bool:
        return "cuda" in workload.sizes

    def prepare(self, workloads: Sequence[Workload], folder: Path) -> None:
        """sarek-run compiles before it times."""

    def run(
        self, workload: Workload, size: int, arguments: Sequence[Array], repeat: int, folder: Path
    ) -> tuple[float, list[Array]]:
        report = folder / "peer-report.json"
        files = [folder / f"peer-{position}.npy" for position in range(len(workload.results(size)))]
        command = [
            find_sarek_run(),
            str(program_for(workload.program)),
            "--no-cache",
            "--device=cuda",
        ]
        command += [f"--repeat={repeat}", f"--report={report}"]
        command += [f"--input={x.filename}" for x in arguments if isinstance(x, np.memmap)]
        subprocess.run([*command, *(f"--output={file}" for file in files)], check=True)
        results = [np.load(file, mmap_mode="r") for file in files]
        for file in files:
            file.unlink()
        return json.loads(report.read_text())["run_ms"], results


def median_milliseconds(run_to_completion: Callable[[], object], repeat: int) -> float:
    """The caller has done the warm-up."""
    return 1000 * statistics.median(timeit.repeat(run_to_completion, number=1, repeat=repeat))


def configure_environment(threads: int) -> None:
    """For the peers' processes, which inherit it."""
    for name in (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "POCL_MAX_PTHREAD_COUNT",
        "POCL_CPU_MAX_CU_COUNT",
    ):
        os.environ[name] = str(threads)
    os.environ["OCL_ICD_VENDORS"] = str(POCL)
    # JAX would take most of the GPU's memory, and PyTorch would start a process for each core.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"


_WIDE_VECTORS = "-mprefer-vector-width=512" if platform.machine() == "x86_64" else ""

PEERS: list[Peer] = [
    Compiled(
        "cuda",
        "cuda",
        "cuda/{}.cu",
        "nvcc",
        "-arch=native --extended-lambda -Xcompiler=-fPIC,-fvisibility=hidden",
    ),
    Framework("torch", "cuda", "torch"),
    Framework("jax", "cuda", "jax"),
    SarekOnCuda(),
    Framework("numpy", "cpu", "numpy"),
    Compiled(
        "openmp",
        "cpu",
        "openmp/{}.cpp",
        "g++",
        f"-march=native {_WIDE_VECTORS} -fopenmp -fno-math-errno -fPIC -fvisibility=hidden -lm",
    ),
    Compiled(
        "pocl",
        "cpu",
        "opencl/{}.cpp",
        "g++",
        "-fPIC -fvisibility=hidden -lOpenCL",
        needs=(POCL, Path("/usr/include/CL/cl.h")),
    ),
]
