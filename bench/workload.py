"""What a workload is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import DTypeLike

from inputs import Argument

LARGE = {"cuda": 2**28, "cpu": 2**26}


@dataclass(frozen=True)
class Workload:
    name: str
    #: For "cuda", which Vulkan shares, and for "cpu". The fields below are functions of the size.
    sizes: Mapping[str, int]
    arguments: Callable[[int], Sequence[Argument]]
    #: Their shapes and dtypes, for peers that are given their results' memory.
    results: Callable[[int], Sequence[tuple[tuple[int, ...], DTypeLike]]] = lambda size: ()
    #: How far results may differ, as a fraction of the largest magnitude nearby.
    tolerance: float = 0
    #: The name of its program and peers, if that is not its own.
    shared: str = ""
    #: A Python function to call in place of a program in MLIR.
    function: Callable[..., Any] | None = None
    #: For a derivative, the entry of its program that is the function alone. That is timed too.
    primal: str = ""

    #: The arithmetic that cannot be avoided, with a multiply-add as one operation, and its type.
    operations: Callable[[int], float] = lambda size: 0
    arithmetic: str = "f32"
    #: Its data grow as the size to this power.
    dimensions: int = 1

    #: The workload whose share of its floor this one should match.
    original: str = ""
    #: The same in NumPy. Sarek is compared with it at `small_size`.
    reference: Callable[..., Any] | None = None
    small_size: int = 100_003

    #: The name of its file. Each group has a geometric mean of its own.
    group: str = ""

    @property
    def program(self) -> str:
        return self.shared or self.name
