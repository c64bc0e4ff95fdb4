"""The rows of the table: Sarek and its peers on each workload, one at a time."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from compare import difference
from contender import Contender, Job, Outcome
from figures import HEADLINE, Row
from floors import floor_of, measure_ceilings
from ours import Sarek
from peers import cpu_peers, cuda_peers
from process import Failure, Process
from settings import Device, Settings
from tool import list_devices
from workload import LARGE, Workload


class Entrants:
    """The contenders' processes, for all devices. They all compile at once, before any is timed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._jobs: dict[Contender, list[Job]] = {}
        self._processes: dict[tuple[Contender, Job], Process] = {}
        self._outcomes: dict[object, Outcome] = {}

    def enter(self, contender: Contender, jobs: Sequence[Job]) -> None:
        known = self._jobs.setdefault(contender, [])
        known += [job for job in jobs if contender.has(job.workload) and job not in known]

    def prepare(self) -> None:
        start = time.monotonic()
        preparing = []
        for contender, jobs in self._jobs.items():
            programs = list(dict.fromkeys(job.workload.program for job in jobs))
            count = min(contender.processes(self._settings.threads), len(programs))
            for turn in range(count):
                share = [job for job in jobs if job.workload.program in programs[turn::count]]
                process = self._settings.new_process(contender.device)
                self._processes |= {(contender, job): process for job in share}
                process.begin(contender.prepare, share)
                preparing.append((contender, process))
        for number, (contender, process) in enumerate(preparing, 1):
            # What cannot be prepared fails again, and is reported, when its turn comes.
            with contextlib.suppress(Failure):
                process.wait(max(start + 3 * self._settings.patience - time.monotonic(), 0))
            print(
                f"[{number}/{len(preparing)}] {contender.name} on {contender.device} has compiled, "
                f"by {time.monotonic() - start:.0f} s",
                flush=True,
            )

    def process_of(self, contender: Contender, job: Job) -> Process:
        return self._processes[contender, job]

    def run(self, contender: Contender, job: Job) -> Outcome:
        """Workloads that share a peer and their arguments share its outcome."""
        workload = job.workload
        work = job if isinstance(contender, Sarek) else workload.program
        key = (contender, work, tuple(workload.arguments(job.size)))
        if key not in self._outcomes:
            process = self.process_of(contender, job)
            self._outcomes[key] = process.call(self._settings.patience, contender.run, job)
        return self._outcomes[key]

    def dismiss(self) -> None:
        for process in self._processes.values():
            process.stop()


class Table:
    """For one device."""

    def __init__(
        self, settings: Settings, device: Device, workloads: Sequence[Workload], entrants: Entrants
    ) -> None:
        self._settings, self._device, self._entrants = settings, device, entrants
        self.jobs = [settings.job(w, device) for w in workloads if device.sized_as in w.sizes]
        self._ours = Sarek("sarek", device.name, settings.unchecked, "compiling" in settings.parts)
        self._unchecked = Sarek("unchecked", device.name, unchecked=True)
        self._unchecked_jobs = [
            job
            for job in self.jobs
            if "checks" in settings.parts and job.workload.group in HEADLINE
        ]
        self.peers: dict[str, Contender] = {}
        #: What would have to be installed, for each peer that cannot run.
        self.lacking: dict[str, str] = {}
        self.ceilings: dict[str, float] = {}
        self._choose_peers()
        entrants.enter(self._ours, self.jobs)
        entrants.enter(self._unchecked, self._unchecked_jobs)
        for peer in self.peers.values():
            entrants.enter(peer, self.jobs)

    def _choose_peers(self) -> None:
        candidates: dict[str, Contender]
        if self._device.kind == "vulkan":
            # The same program on the same GPU shows what Vulkan itself costs.
            candidates = {"sarek-cuda": replace(self._ours, device="cuda:0")}
        else:
            found = cuda_peers(self._device.name) if self._device.kind == "cuda" else cpu_peers()
            candidates = {peer.name: peer for peer in found}
        for name, peer in candidates.items():
            if name not in self._settings.peers or not any(peer.has(j.workload) for j in self.jobs):
                continue
            has_device = name != "sarek-cuda" or peer.device in list_devices()
            if lacking := peer.lacks() if has_device else "an NVIDIA GPU":
                self.lacking[name] = lacking
            else:
                self.peers[name] = peer

    def measure_ceilings(self) -> None:
        workloads = [job.workload for job in self.jobs]
        # Memory's speed depends on the size, so the copy is as large as the workloads are.
        count = max(1, round(LARGE[self._device.sized_as] * self._settings.scale))
        types = {w.arithmetic for w in workloads if w.operations(w.small_size)}
        self.ceilings = self._entrants.process_of(self._ours, self.jobs[0]).call(
            self._settings.patience, measure_ceilings, count, types, self._settings.repeat
        )

    def rows(self) -> Iterator[Row]:
        return map(self._measure, self.jobs)

    def _measure(self, job: Job) -> Row:
        workload = job.workload
        row: dict[str, Any] = {"workload": job.name, "group": workload.group, "size": job.size}
        row |= {"original": workload.original, "peer_ms": {}, "problems": []}

        def attempt(name: str, contender: Contender, ours: Outcome | None) -> Outcome | None:
            try:
                outcome = self._entrants.run(contender, job)
            except Failure as failure:
                row["problems"].append(f"{name} failed: {failure}")
                return None
            if ours and (found := difference(ours.results, outcome.results, workload.tolerance)):
                row["problems"].append(f"the results differ from those of {name}: {found}")
            return outcome

        if not (ours := attempt("sarek", self._ours, None)):
            return row
        row |= {"run_ms": ours.milliseconds, **ours.figures}
        row["bytes"] = row.pop("argument_bytes") + sum(result.nbytes for result in ours.results)
        if self.ceilings:
            operations = workload.operations(job.size)
            row["floor_ms"] = floor_of(self.ceilings, row["bytes"], operations, workload.arithmetic)
        if job in self._unchecked_jobs and (found := attempt("unchecked", self._unchecked, ours)):
            row["unchecked_ms"] = found.milliseconds
        for name, peer in self.peers.items():
            if peer.has(workload) and (theirs := attempt(name, peer, ours)):
                row["peer_ms"][name] = theirs.milliseconds
        return row
