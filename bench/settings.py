"""What one run of the driver is asked to do."""

from dataclasses import dataclass
from pathlib import Path

from contender import Job
from peers import environment
from process import Process
from workload import Workload


@dataclass(frozen=True)
class Device:
    name: str
    description: str

    @property
    def kind(self) -> str:
        """Interpreters and software Vulkan stand in for the CPU, to check results."""
        kind = self.name.partition(":")[0]
        is_gpu = kind in ("cuda", "vulkan") and ", software" not in self.description
        return kind if is_gpu else "cpu"

    @property
    def sized_as(self) -> str:
        return "cpu" if self.kind == "cpu" else "cuda"


@dataclass(frozen=True)
class Settings:
    parts: tuple[str, ...]
    peers: tuple[str, ...]
    threads: int
    repeat: int
    scale: float
    unchecked: bool
    compare_all: bool
    #: The most seconds that one step may take.
    patience: float
    #: For built peers, and for what lasts one run.
    folder: Path
    scratch: Path

    def job(self, workload: Workload, device: Device) -> Job:
        size = max(1, round(workload.sizes[device.sized_as] * self.scale))
        return Job(workload.name, size, self.repeat, self.compare_all, self.folder)

    def new_process(self, device: str) -> Process:
        return Process(device, environment(device, self.threads, self.folder), self.scratch)
