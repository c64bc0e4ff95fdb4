"""What is measured besides speed: memory, and how compile time grows with the program."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import shapes
from contender import Job, leaves
from inputs import Floats
from ours import callable_for, time_first_call, unseen
from tool import find_sarek_run, program_for

#: How to write each kind of program, and the length of the shorter of the two.
GROWTH: dict[str, tuple[Callable[[int], str], int]] = {
    "operations in one body": (shapes.long_body, 200),
    "operations with half of their values live": (shapes.live_values, 200),
    "operations on arrays, half of them live": (shapes.live_arrays, 100),
    "maps that fuse": (shapes.fused_maps, 50),
    "reductions in a chain": (shapes.chained_reductions, 3),
    "maps of one array": (shapes.many_results, 40),
    "fields written by one map": (shapes.many_fields, 40),
    "cases of one switch": (shapes.many_cases, 60),
    "nested branches": (shapes.deep_branches, 50),
    "loops in one body": (shapes.loops_in_body, 40),
    "loops on the host": (shapes.loops_on_host, 60),
}


def measure_growth(kind: str) -> list[tuple[int, float]]:
    """The milliseconds that a program takes to compile, and one that is ten times as long."""
    write, length = GROWTH[kind]
    arguments = [Floats((1000,)).make()]
    time_first_call(unseen(write(1)), arguments)

    def best_of_two(scale: int) -> float:
        # With the same length, the second would find the first's kernels in a cache.
        sources = (unseen(write(scale * n)) for n in (length, length + 1))
        return min(time_first_call(source, arguments) for source in sources)

    return [(scale * length, best_of_two(scale)) for scale in (1, 10)]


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
