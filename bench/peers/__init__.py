"""What Sarek is timed against. A peer has a workload if it has a file or function of that name."""

import os
import platform
from pathlib import Path

from contender import Contender
from peers.compiled import Compiled
from peers.frameworks import Framework

NAMES = ["cuda", "torch", "jax", "sarek-cuda", "numpy", "numba", "openmp", "pocl"]
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


def cuda_peers(device: str) -> list[Contender]:
    number = os.environ.get("CUDAARCHS")
    flags = f"-arch={f'sm_{number}' if number else 'native'} --extended-lambda"
    return [
        Compiled(
            "cuda", device, "cuda/{}.cu", "nvcc", f"{flags} -Xcompiler=-fPIC,-fvisibility=hidden"
        ),
        Framework("torch", device, most_processes=5),
        Framework("jax", device, most_processes=2),
    ]


def cpu_peers() -> list[Contender]:
    library = "-fPIC -fvisibility=hidden"
    vectors = "-mprefer-vector-width=512" if platform.machine() == "x86_64" else ""
    openmp = f"-march=native {vectors} -fopenmp -fno-math-errno {library} -lm"
    opencl = (POCL, Path("/usr/include/CL/cl.h"))
    return [
        Framework("numpy", "cpu"),
        Framework("numba", "cpu", most_processes=3),
        Framework("jax", "cpu"),
        Compiled("openmp", "cpu", "openmp/{}.cpp", "g++", openmp),
        Compiled("pocl", "cpu", "opencl/{}.cpp", "g++", f"{library} -lOpenCL", opencl),
    ]


def environment(device: str, threads: int, folder: Path) -> dict[str, str]:
    """For a contender's process."""
    counts = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS NUMBA_NUM_THREADS POCL_MAX_PTHREAD_COUNT"
    return {
        **dict.fromkeys([*counts.split(), "POCL_CPU_MAX_CU_COUNT"], str(threads)),
        "OCL_ICD_VENDORS": str(POCL),
        "JAX_PLATFORMS": "cuda,cpu" if device.startswith("cuda") else "cpu",
        # JAX would take most of the GPU's memory, and PyTorch would start a process for each core.
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "TORCHINDUCTOR_CACHE_DIR": str(folder / "torch"),
    }
