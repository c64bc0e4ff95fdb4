#!/usr/bin/env python3
"""Times each workload as a compiled library and in sarek-run, and how soon a library can start.

A ratio is sarek-run's time over the library's, so below 1 the library is slower. The last column
is sarek-run's compile_ms on a hit of the cache. See docs/benchmarks.md.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from compare import difference, sample
from figures import HEADLINE
from inputs import Array
from run import find_devices
from tool import BENCH, find_sarek_run, program_for, sk
from workload import Workload
from workloads import BY_NAME as EVERY_WORKLOAD

BY_NAME = {name: each for name, each in EVERY_WORKLOAD.items() if each.group in HEADLINE}


@dataclass(frozen=True)
class Settings:
    sarek_run: str
    device: str
    sized_as: str
    threads: int
    repeat: int
    scale: float
    folder: Path

    def size(self, workload: Workload) -> int:
        return max(1, round(workload.sizes[self.sized_as] * self.scale))

    def input_files(self, workload: Workload) -> list[Path]:
        count = len(workload.arguments(self.size(workload)))
        return [self.folder / f"input-{position}.npy" for position in range(count)]

    def result_files(self, workload: Workload) -> list[Path]:
        count = len(workload.results(self.size(workload)))
        return [self.folder / f"result-{position}.npy" for position in range(count)]


def make_inputs(settings: Settings, workload: Workload) -> None:
    arguments = workload.arguments(settings.size(workload))
    with sk.device("cpu"):
        for file, argument in zip(settings.input_files(workload), arguments, strict=True):
            np.save(file, np.asarray(argument.make()))


class Error(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_int), ("message", ctypes.c_char_p))


def array_type(rank: int) -> Any:
    fields = [("data", ctypes.c_void_p), ("shape", ctypes.c_int64 * rank)]
    return type("Array", (ctypes.Structure,), {"_fields_": [*fields, ("buffer", ctypes.c_void_p)]})


def build(settings: Settings, program: str) -> Path:
    command = [str(Path(settings.sarek_run).with_name("sarek-compile")), str(program_for(program))]
    command += ["--emit=library", "--entry=main", f"--device={settings.device.partition(':')[0]}"]
    subprocess.run([*command, "-o", settings.folder], check=True)
    return settings.folder / f"lib{program}.so"


class Library:
    """A workload's library, with its inputs in buffers on the device, as sarek-run's are."""

    def __init__(self, settings: Settings, workload: Workload, file: Path) -> None:
        self.code = ctypes.CDLL(str(file))
        self.prefix = workload.program.replace("-", "_")
        self.device = ctypes.c_void_p()
        name = settings.device.encode()
        self.call("device_open", name, settings.threads, ctypes.byref(self.device))
        self.arguments = [self.place(np.load(file)) for file in settings.input_files(workload)]
        self.declared = workload.results(settings.size(workload))
        self.results: list[Any] = [
            array_type(len(shape))() if shape else ctypes.create_string_buffer(8)
            for shape, _ in self.declared
        ]

    def function(self, name: str, result: Any = None) -> Any:
        function = getattr(self.code, f"{self.prefix}_{name}")
        function.restype = result
        return function

    def call(self, name: str, *arguments: Any) -> None:
        if error := self.function(name, ctypes.POINTER(Error))(*arguments):
            raise RuntimeError(error.contents.message.decode())

    def transfer(self, name: str, buffer: int | None, host: Array) -> None:
        start, size = ctypes.c_size_t(0), ctypes.c_size_t(host.nbytes)
        self.call(name, ctypes.c_void_p(buffer), start, ctypes.c_void_p(host.ctypes.data), size)

    def place(self, value: Array) -> Any:
        if value.ndim == 0:
            return np.ctypeslib.as_ctypes_type(value.dtype)(value.item())
        buffer = ctypes.c_void_p()
        self.call("buffer_new", self.device, ctypes.c_size_t(value.nbytes), ctypes.byref(buffer))
        self.transfer("buffer_write", buffer.value, value)
        return array_type(value.ndim)(None, value.shape, buffer)

    def free(self, values: Sequence[Any]) -> None:
        for value in values:
            self.function("buffer_free")(ctypes.c_void_p(getattr(value, "buffer", None)))

    def median_milliseconds(self, repeat: int) -> float:
        main = self.function("main", ctypes.POINTER(Error))
        arguments = [self.device, *self.arguments, *map(ctypes.byref, self.results)]
        times = []
        for _ in range(1 + repeat):
            self.free(self.results)
            start = time.perf_counter()
            error = main(*arguments)
            times.append(time.perf_counter() - start)
            if error:
                raise RuntimeError(error.contents.message.decode())
        return 1000 * statistics.median(times[1:])

    def read_results(self) -> list[Array]:
        values = []
        for result, (shape, dtype) in zip(self.results, self.declared, strict=True):
            if shape:
                values.append(np.empty(tuple(result.shape), dtype))
                self.transfer("buffer_read", result.buffer, values[-1])
            else:
                values.append(np.frombuffer(result.raw, dtype, 1).reshape(()))
        return values

    def close(self) -> None:
        self.free([*self.arguments, *self.results])
        self.function("device_close")(self.device)


def run_jit(settings: Settings, workload: Workload, save: bool) -> dict[str, float]:
    report = settings.folder / "report.json"
    command = [settings.sarek_run, str(program_for(workload.program)), f"--report={report}"]
    command += [f"--device={settings.device}", f"--threads={settings.threads}"]
    command += [f"--repeat={settings.repeat}"]
    command += [f"--input={file}" for file in settings.input_files(workload)]
    command += [f"--output={file}" for file in settings.result_files(workload) if save]
    cache = {"SAREK_CACHE_DIR": str(settings.folder / "cache"), "SAREK_CACHE_SIZE": "1G"}
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | cache)
    return dict(json.loads(report.read_text()))


def compare(settings: Settings, workload: Workload, rounds: int) -> float:
    """The two take turns, and the best median of each counts."""
    make_inputs(settings, workload)
    file = build(settings, workload.program)
    reports, times = [], []
    for turn in range(rounds):
        reports.append(run_jit(settings, workload, save=turn == 0))
        library = Library(settings, workload, file)
        times.append(library.median_milliseconds(settings.repeat))
        if turn == 0:
            ours = [sample(x, whole=True) for x in library.read_results()]
            saved = [np.load(x, mmap_mode="r") for x in settings.result_files(workload)]
            theirs = [sample(x, whole=True) for x in saved]
            if found := difference(ours, theirs, workload.tolerance):
                raise RuntimeError(f"the results differ from those of sarek-run: {found}")
        library.close()

    jit, ahead = min(report["run_ms"] for report in reports), min(times)
    hit = f"{reports[-1]['compile_ms']:9.1f}" if reports[-1]["cached"] else ""
    print(f"{workload.name:22}{jit:10.3f}{ahead:10.3f}{jit / ahead:7.2f}{hit}", flush=True)
    return jit / ahead


def time_first_result(settings: Settings, starts: int = 21) -> float:
    """The median, in milliseconds from before the process is made."""
    library, program = build(settings, "smooth"), settings.folder / "first_result"
    command = [*os.environ.get("CC", "cc").split(), str(BENCH / "first_result.c"), str(library)]
    subprocess.run(
        [*command, f"-I{library.parent}", f"-Wl,-rpath,{library.parent}", "-o", program], check=True
    )
    times = []
    for _ in range(starts):
        start = time.monotonic_ns()
        times.append(int(subprocess.check_output([program])) - start)
    return statistics.median(times) / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help=f"all by default: {', '.join(BY_NAME)}")
    add("--device", default="auto", help="auto, cuda, vulkan or cpu")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="on the CPU")
    add("--repeat", type=int, default=15, help="timed runs after the warm-up")
    add("--rounds", type=int, default=2, help="how often each side is timed so")
    add("--scale", type=float, default=1, help="multiplies each workload's size")
    options = parser.parse_args()
    for name in set(options.workloads) - set(BY_NAME):
        parser.error(f"{name!r} is not one of {', '.join(BY_NAME)}")
    if min(options.threads, options.repeat, options.rounds, options.scale) <= 0:
        parser.error("--threads, --repeat, --rounds and --scale have to be positive")

    device = find_devices([options.device])[0]
    print(f"{device.name}: {device.description}")
    ratios, status = [], 0
    with tempfile.TemporaryDirectory(prefix="sarek-bench-") as folder:
        counts = options.threads, options.repeat, options.scale
        settings = Settings(find_sarek_run(), device.name, device.sized_as, *counts, Path(folder))
        print(f"first result: {time_first_result(settings):.1f} ms after the process starts")
        print(f"{'ms':22}{'sarek-run':>10}{'library':>10}{'ratio':>7}{'cached':>9}")
        for workload in (BY_NAME[name] for name in options.workloads or BY_NAME):
            try:
                if settings.sized_as in workload.sizes:
                    ratios.append(compare(settings, workload, options.rounds))
            except (RuntimeError, subprocess.CalledProcessError) as error:
                print(f"{workload.name}: {error}")
                status = 1
    if ratios:
        print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}")
    return status


if __name__ == "__main__":
    sys.exit(main())
