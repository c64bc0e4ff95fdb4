"""Times a cached call from Python, and `import sarek`: python_calls.py [DEVICE]...

The arrays are tiny, so the time is all the caller's. Each figure is the best of several rounds.
PyTorch and CuPy are timed too, where they are installed. The status is 1 if a mark is missed.
"""

import importlib
import importlib.util
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import sarek as sk

CPU_MARK_MICROSECONDS = 5
IMPORT_MARK_MILLISECONDS = 150
CALLS, ROUNDS = 1000, 40

Case = tuple[str, Callable[..., object], tuple[Any, ...], Callable[[], object]]
"""A name, a function, its arguments, and how to wait for its work."""


@sk.jit
def add(x: Any, y: Any) -> Any:
    return x + y


@sk.jit
def total(x: Any) -> Any:
    return x.sum()


@sk.kernel
def increment(x: Any) -> None:
    x[sk.index()] += 1


def installed(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def cases(device: str) -> Iterator[Case]:
    host = np.ones(16, np.float32)
    own, wait = sk.array(host), sk.synchronize
    yield "sarek: x + y", add, (own, own), wait
    yield "sarek: x.sum()", total, (own,), wait
    yield "sarek: a checked launch", lambda x: increment.launch(x, shape=16), (own,), wait
    if device == "cpu":
        yield "sarek: x + y, NumPy arrays", add, (host, host), wait
        yield "NumPy: x + y", np.add, (host, host), wait
    if device not in ("cpu", "cuda"):
        return
    if torch := installed("torch"):
        x = torch.ones(16, device=device)
        yield "sarek: x + y, PyTorch tensors", add, (x, x), wait
        yield "PyTorch: x + y", torch.add, (x, x), torch.cuda.synchronize if x.is_cuda else wait
    if device == "cuda" and (cupy := installed("cupy")):
        x = cupy.asarray(host)
        yield "sarek: x + y, CuPy arrays", add, (x, x), wait
        yield "CuPy: x + y", cupy.add, (x, x), cupy.cuda.Device().synchronize


def microseconds(case: Case) -> float:
    _, function, arguments, wait = case
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(CALLS):
            function(*arguments)
        wait()
        times.append(time.perf_counter() - start)
    return 1e6 * min(times) / CALLS


def import_milliseconds() -> float:
    script = (
        "import time, numpy; start = time.perf_counter(); import sarek; "
        "print(time.perf_counter() - start)"
    )
    runs = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7)]
    return 1e3 * min(runs)


def main() -> int:
    importing = import_milliseconds()
    print(f"import sarek, after NumPy: {importing:.0f} ms")
    missed = ["import"] if importing > IMPORT_MARK_MILLISECONDS else []
    present = [name.removesuffix(":0") for name in sk.devices() if "vulkan" not in name]
    for device in sys.argv[1:] or present:
        with sk.device(device) as chosen:
            print(f"\n{chosen.name}: {chosen.description}")
            times = {case[0]: microseconds(case) for case in cases(device)}
        for name, taken in times.items():
            print(f"  {name:32} {taken:6.2f} µs")
        mark = CPU_MARK_MICROSECONDS if device == "cpu" else times.get("CuPy: x + y")
        if mark and times["sarek: x + y"] > mark:
            missed.append(device)
    if missed:
        print("\nmarks missed:", ", ".join(missed))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
