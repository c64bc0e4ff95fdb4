"""What is measured besides speed: memory, and how compile time grows with the program."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from contender import Job, leaves
from inputs import Floats
from ours import callable_for, time_first_call, unseen
from tool import find_sarek_run, program_for

_ARRAY = "tensor<?xf32>"


def _function(steps: list[str]) -> str:
    header = f"func.func @main(%x0: {_ARRAY}) -> {_ARRAY} {{\n%zero = arith.constant 0.0 : f32"
    return "\n".join([header, *steps, f"return %x{len(steps)} : {_ARRAY} }}"])


def _map(step: int, body: str) -> str:
    return f"%x{step + 1} = sarek.map ins(%x{step} : {_ARRAY}) -> {_ARRAY} (%v0: f32) {{ {body} }}"


def _long_body(count: int, earlier: Callable[[int], int]) -> str:
    kinds = ["arith.addf", "arith.mulf", "arith.subf"]
    body = [f"%v{i + 1} = {kinds[i % 3]} %v{i}, %v{earlier(i)} : f32" for i in range(count)]
    return _function([_map(0, "\n".join([*body, f"sarek.yield %v{count} : f32"]))])


def _fused_maps(count: int) -> str:
    body = "%v1 = math.fma %v0, %v0, %v0 : f32\nsarek.yield %v1 : f32"
    return _function([_map(step, body) for step in range(count)])


def _many_kernels(count: int) -> str:
    def normalise(step: int) -> str:
        total = (
            f"%total{step} = sarek.reduce ins(%x{step} : {_ARRAY}) neutral(%zero : f32) "
            "(%l: f32, %r: f32) { %s = arith.addf %l, %r : f32\nsarek.yield %s : f32 }\n"
        )
        return total + _map(
            step, f"%v1 = arith.divf %v0, %total{step} : f32\nsarek.yield %v1 : f32"
        )

    return _function([normalise(step) for step in range(count)])


#: How to write each kind of program, and the length of the shorter of the two.
GROWTH: dict[str, tuple[Callable[[int], str], int]] = {
    "operations in one body": (lambda n: _long_body(n, lambda i: max(i - 5, 0)), 200),
    "operations with half of their values live": (lambda n: _long_body(n, lambda i: i // 2), 200),
    "maps that fuse": (_fused_maps, 50),
    "reductions in a chain": (_many_kernels, 3),
}


def measure_growth(kind: str) -> list[tuple[int, float]]:
    """The milliseconds that a program takes to compile, and one that is ten times as long."""
    write, length = GROWTH[kind]
    arguments = [Floats((1000,)).make()]
    time_first_call(unseen(write(1)), arguments)
    return [(n, time_first_call(unseen(write(n)), arguments)) for n in (length, 10 * length)]


def measure_memory(jobs: list[Job], device: str, scratch: Path, at_once: int) -> dict[str, float]:
    """The most that sarek-run holds beyond the inputs and results, as a share of those."""

    def measure(command: list[str], inputs: int, results: int) -> float:
        report = subprocess.check_output([*command, "--report=/dev/stdout"], text=True)
        peak: int = json.loads(report[report.rindex('{\n  "device"') :])["peak_bytes"]
        return max(peak - results, 0) / (inputs + results)

    with tempfile.TemporaryDirectory(dir=scratch) as folder, ThreadPoolExecutor(at_once) as pool:
        files: dict[object, str] = {}
        runs = {}
        for job in jobs:
            command = [
                find_sarek_run(),
                str(program_for(job.workload.program)),
                f"--device={device}",
            ]
            arguments = job.make_arguments()
            for argument, value in zip(job.workload.arguments(job.size), arguments, strict=True):
                if argument not in files:
                    files[argument] = f"{folder}/{len(files)}.npy"
                    np.save(
                        files[argument],
                        np.asarray(value).view(np.lib.format.drop_metadata(value.dtype)),
                    )
                command.append(f"--input={files[argument]}")
            results = leaves(callable_for(job.workload)(*arguments))
            sizes = (sum(x.nbytes for x in values) for values in (arguments, results))
            runs[job.name] = pool.submit(measure, command, *sizes)
        return {name: run.result() for name, run in runs.items()}
