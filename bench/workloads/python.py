"""The headline workloads, written in Python. Each should be as fast as its original in MLIR."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import in_python
from tool import program_for, sk
from workload import Workload
from workloads import arrays, kernels, nests

ORIGINALS = {w.name: w for w in arrays.WORKLOADS + nests.WORKLOADS + kernels.WORKLOADS}


def version_of(name: str, function: Callable[..., Any], called: str = "") -> Workload:
    """It has the original's arguments and peers, and has to give its results."""
    original = ORIGINALS[name]
    return replace(
        original,
        name=f"py-{called or name}",
        function=sk.jit(function),
        shared=original.program,
        original=name,
        reference=lambda *arguments: sk.compile(program_for(original.program))(*arguments),
        small_size=301 if original.dimensions == 2 else 5003,
    )


WORKLOADS = [
    version_of("saxpy", in_python.saxpy),
    version_of("black-scholes", in_python.black_scholes),
    version_of("sum", in_python.total),
    version_of("argmax", in_python.argmax),
    version_of("scan", in_python.scan),
    version_of("recurrence", in_python.recurrence),
    version_of("fused-scan", in_python.fused_scan),
    version_of("collatz", in_python.collatz),
    version_of("filter", in_python.above),
    version_of("hist-256", in_python.hist),
    version_of("hist-1m", in_python.hist),
    version_of("hist-256", in_python.bincount, called="bincount"),
    version_of("sort", in_python.sort),
    version_of("rowsum-16", in_python.rowsum),
    version_of("rowsum-16k", in_python.rowsum),
    version_of("rowsum-16m", in_python.rowsum),
    version_of("softmax", in_python.softmax),
    version_of("stencil", in_python.stencil),
    replace(
        version_of("stencil", in_python.slices, called="slices"),
        shared="",
        reference=in_python.slices,
    ),
    version_of("transpose", in_python.transpose),
    version_of("spmv", in_python.spmv),
    version_of("kmeans-assign", in_python.kmeans_assign),
    version_of("min-plus", in_python.min_plus),
    version_of("matmul", in_python.matmul),
    version_of("nbody", in_python.nbody),
    version_of("mandelbrot", in_python.mandelbrot),
    version_of("tiled-matmul", in_python.tiled_matmul),
]
