#!/usr/bin/env python3
"""Times Sarek and its peers in one run, compares their results, and prints the ratios.

A ratio is the best peer's time over Sarek's, so above 1 is a win. See docs/benchmarks.md.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from compare import difference
from peers import PEERS, Peer, configure_environment
from tool import find_sarek_run, list_devices, program_for
from workloads import WORKLOADS, Argument, Workload

BY_NAME = {workload.name: workload for workload in WORKLOADS}


@dataclass(frozen=True)
class Settings:
    sarek_run: str
    device: str
    #: Which peers it has: "cpu", "cuda" or "vulkan".
    kind: str
    threads: int
    repeat: int
    scale: float
    unchecked: bool
    folder: Path

    @property
    def sized_as(self) -> str:
        return "cpu" if self.kind == "cpu" else "cuda"

    def size(self, workload: Workload) -> int:
        return max(1, round(workload.sizes[self.sized_as] * self.scale))

    def input_file(self, argument: Argument) -> Path:
        return self.folder / f"input-{hashlib.sha256(repr(argument).encode()).hexdigest()[:16]}.npy"

    def input_files(self, workload: Workload) -> list[Path]:
        return [self.input_file(argument) for argument in workload.arguments(self.size(workload))]

    def result_files(self, workload: Workload) -> list[Path]:
        count = len(workload.results(self.size(workload)))
        return [self.folder / f"result-{position}.npy" for position in range(count)]


@dataclass
class Row:
    workload: str
    size: int
    #: As sarek-run wrote it.
    report: dict[str, float] = field(default_factory=dict)
    peer_ms: dict[str, float] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    #: None unless everything ran and agreed.
    ratio: float | None = None
    #: The most that Sarek held beyond the inputs and results, in per cent of those.
    extra_memory: float | None = None


def make_inputs(settings: Settings, workloads: Sequence[Workload]) -> None:
    def make(argument: Argument) -> None:
        file = settings.input_file(argument)
        if not file.exists():
            partial = file.with_suffix(".partial.npy")
            np.save(partial, argument.make())
            partial.rename(file)

    arguments = {x for workload in workloads for x in workload.arguments(settings.size(workload))}
    with ThreadPoolExecutor(settings.threads) as pool:
        list(pool.map(make, arguments))


def time_sarek(settings: Settings, workload: Workload, row: Row) -> None:
    report = settings.folder / "report.json"
    command = [settings.sarek_run, str(program_for(workload.program)), "--no-cache"]
    command += [f"--device={settings.device}", f"--threads={settings.threads}"]
    command += [f"--repeat={settings.repeat}", f"--report={report}"]
    command += [f"--input={file}" for file in settings.input_files(workload)]
    command += [f"--output={file}" for file in settings.result_files(workload)]
    command += ["--unchecked"] if settings.unchecked else []
    if status := subprocess.run(command).returncode:
        row.problems.append(f"sarek-run failed with status {status}")
    else:
        row.report = json.loads(report.read_text())
        inputs, results = (
            sum(np.load(file, mmap_mode="r").nbytes for file in files)
            for files in (settings.input_files(workload), settings.result_files(workload))
        )
        row.extra_memory = 100 * max(row.report["peak_bytes"] - results, 0) / (inputs + results)


# Lambdas cannot be sent to another process, so the next two take workloads by name.


def prepare_peer(settings: Settings, peer: Peer, names: Sequence[str]) -> None:
    peer.prepare([BY_NAME[name] for name in names], settings.folder)


def time_peer(settings: Settings, peer: Peer, name: str) -> tuple[float, str | None]:
    """The peer's time, and how its results differ from Sarek's."""
    workload = BY_NAME[name]
    arguments = [np.load(file, mmap_mode="c") for file in settings.input_files(workload)]
    milliseconds, results = peer.run(
        workload, settings.size(workload), arguments, settings.repeat, settings.folder
    )
    for file, theirs in zip(settings.result_files(workload), results, strict=True):
        if found := difference(np.load(file, mmap_mode="r"), theirs, workload.tolerance):
            return milliseconds, found
    return milliseconds, None


def start_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def measure(
    settings: Settings, workload: Workload, processes: dict[Peer, ProcessPoolExecutor]
) -> Row:
    row = Row(workload.name, settings.size(workload))
    time_sarek(settings, workload, row)
    for peer, process in processes.items():
        if not row.report or not peer.has(workload):
            continue
        job = process.submit(time_peer, settings, peer, workload.name)
        if error := job.exception():
            row.problems.append(f"{peer.name} failed: {error!r}")
            if isinstance(error, BrokenProcessPool):
                processes[peer] = start_process()
            continue
        row.peer_ms[peer.name], found = job.result()
        if found:
            row.problems.append(f"the results differ from those of {peer.name}: {found}")
    for file in settings.result_files(workload):
        file.unlink(missing_ok=True)
    if row.peer_ms and not row.problems:
        row.ratio = min(row.peer_ms.values()) / row.report["run_ms"]
    return row


def print_line(name: str, cells: Sequence[str]) -> None:
    print(f"{name:<14}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def print_row(row: Row, peers: Sequence[Peer]) -> None:
    def cell(value: float | None, digits: int) -> str:
        return "-" if value is None else f"{value:.{digits}f}"

    times = [row.report.get("run_ms"), *(row.peer_ms.get(peer.name) for peer in peers)]
    cells = [str(row.size), *(cell(time, 3) for time in times), cell(row.ratio, 2)]
    print_line(
        row.workload, [*cells, cell(row.report.get("compile_ms"), 0), cell(row.extra_memory, 1)]
    )
    for problem in row.problems:
        print(f"  error: {problem}", flush=True)


def measure_all(
    settings: Settings, workloads: Sequence[Workload], peers: Sequence[Peer]
) -> list[Row]:
    configure_environment(settings.threads)
    processes = {peer: start_process() for peer in peers}
    try:
        # A peer that cannot be prepared fails again, and is reported, when its turn comes.
        preparations = [
            process.submit(prepare_peer, settings, peer, [w.name for w in workloads if peer.has(w)])
            for peer, process in processes.items()
        ]
        make_inputs(settings, workloads)
        wait(preparations)
        print_line(
            "ms",
            ["size", "sarek", *(peer.name for peer in peers), "ratio", "compiling", "memory +%"],
        )
        rows = []
        for workload in workloads:
            rows.append(measure(settings, workload, processes))
            print_row(rows[-1], peers)
        return rows
    finally:
        for process in processes.values():
            process.shutdown()


def summarize(rows: Sequence[Row]) -> dict[str, float]:
    """Prints and returns the geometric mean of each group."""
    means = {}
    for group in dict.fromkeys(workload.group for workload in WORKLOADS):
        members = [row for row in rows if BY_NAME[row.workload].group == group]
        if ratios := [row.ratio for row in members if row.ratio]:
            means[group] = statistics.geometric_mean(ratios)
            print(
                f"{group}: geometric mean {means[group]:.2f}, lowest {min(ratios):.2f}, "
                f"over {len(ratios)} of {len(members)} workloads"
            )
    return means


def choose_peers(kind: str, names: Sequence[str], workloads: Sequence[Workload]) -> list[Peer]:
    chosen = []
    for peer in PEERS:
        if peer.device != kind or peer.name not in names or not any(map(peer.has, workloads)):
            continue
        if lacking := peer.lacks():
            print(f"skipping {peer.name}: {lacking} is not installed")
        else:
            chosen.append(peer)
    return chosen


def kind_of(device: str, description: str) -> str:
    """Interpreters and software Vulkan stand in for the CPU, to check results."""
    kind = device.partition(":")[0]
    return kind if kind in ("cuda", "vulkan") and ", software" not in description else "cpu"


def find_device(wanted: str) -> tuple[str, str]:
    """A name and a description. Of the hardware, the best is listed first."""
    for name, description in list_devices().items():
        best = wanted == "auto" and name.startswith(kind_of(name, description))
        if best or wanted in (name, name.removesuffix(":0")):
            return name, description
    sys.exit(f"error: this machine has no device {wanted}")


def scratch_parent() -> str | None:
    """Memory, if it has room for the inputs, and libraries can be loaded from it."""
    memory = "/dev/shm"
    roomy = os.path.isdir(memory) and shutil.disk_usage(memory).free > 16 << 30
    return memory if roomy and not os.statvfs(memory).f_flag & os.ST_NOEXEC else None


def parse_command_line() -> argparse.Namespace:
    peers = [peer.name for peer in PEERS]
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help=f"all by default: {', '.join(BY_NAME)}")
    add("--device", default="auto", help="auto, cuda, vulkan or cpu; interp, to check results")
    add("--peers", default=",".join(peers), help="a list such as the default, %(default)s")
    add("--threads", type=int, default=cores, help="for Sarek and the peers alike")
    add("--repeat", type=int, default=15, help="timed runs after the warm-up")
    add("--scale", type=float, default=1, help="multiplies each workload's size")
    add("--unchecked", action="store_true", help="time Sarek without its checks")
    add("--keep", type=Path, metavar="FOLDER", help="keep inputs and built peers for the next run")
    add("--json", type=Path, metavar="FILE", help="write the figures there too")
    options = parser.parse_args()
    options.peers = options.peers.split(",")
    for given, known in ((options.workloads, list(BY_NAME)), (options.peers, peers)):
        for name in set(given) - set(known):
            parser.error(f"{name!r} is not one of {', '.join(known)}")
    if min(options.threads, options.repeat, options.scale) <= 0:
        parser.error("--threads, --repeat and --scale have to be positive")
    return options


def main() -> int:
    options = parse_command_line()
    sarek_run = find_sarek_run()
    device, description = find_device(options.device)
    print(f"{device}: {description}" + (f"; using {options.threads}" if device == "cpu" else ""))
    if device == "cpu" and (load := os.getloadavg()[0]) > len(os.sched_getaffinity(0)) / 2:
        print(f"warning: the load average is {load:.1f}; ratios mean little on a busy machine")

    with tempfile.TemporaryDirectory(prefix="sarek-bench-", dir=scratch_parent()) as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        settings = Settings(
            sarek_run,
            device,
            kind_of(device, description),
            options.threads,
            options.repeat,
            options.scale,
            options.unchecked,
            folder,
        )
        workloads = []
        for workload in (BY_NAME[name] for name in options.workloads or BY_NAME):
            if settings.sized_as in workload.sizes:
                workloads.append(workload)
            elif options.workloads:
                print(f"skipping {workload.name}: it has no size for {device}")
        rows = measure_all(
            settings, workloads, choose_peers(settings.kind, options.peers, workloads)
        )

    means = summarize(rows)
    if options.json:
        figures = {
            "device": description,
            "threads": options.threads,
            "unchecked": options.unchecked,
            "workloads": [asdict(row) for row in rows],
            "geometric_means": means,
        }
        options.json.write_text(json.dumps(figures, indent=2) + "\n")
    return 1 if any(row.problems for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
