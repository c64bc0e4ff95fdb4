"""Times a workload over many sizes and shapes, to find cliffs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from contender import leaves, milliseconds_of
from inputs import Argument, Floats, Integers, matrix_of
from ours import callable_for, complete
from tool import sk
from workload import Workload
from workloads import BY_NAME

SIZES = [factor * 10**power for power in range(3, 10) for factor in (1, 3)][:-1]
WIDTHS = [1, 2, 3, 5, 8, 17, 33, 100, 257, 1000, 4099, 30_011, 300_007, 3_000_017, 30_000_001]
#: A sweep of sizes ends with the first run that takes longer.
LONGEST_MS = 40
REPEAT = 7

#: The size or the width, the time, that of a copy of as many bytes, and the operations.
Point = tuple[int, float, float, float]


def _least_time(function: Callable[..., Any], arguments: Sequence[Any]) -> float:
    """Noise only ever adds time, and would pass for a cliff."""
    sk.synchronize()
    times: list[float] = []
    while len(times) < 2 or (len(times) < REPEAT and sum(times) < LONGEST_MS):
        times.append(milliseconds_of(lambda: complete(function, arguments)))
    return min(times)


def _time(workload: Workload, arguments: Sequence[Argument]) -> tuple[float, float]:
    function, made = callable_for(workload), [argument.make() for argument in arguments]
    traffic = sum(x.nbytes for x in made + leaves(complete(function, made)))
    milliseconds = _least_time(function, made)
    made.clear()
    return milliseconds, _time_copy(traffic)


_copies: dict[int, float] = {}


def _time_copy(traffic: int) -> float:
    """Sizes within a few per cent of each other share a measurement."""
    count = max(1, int(float(f"{traffic / 8:.2g}")))
    if count not in _copies:
        copy = callable_for(replace(BY_NAME["sum"], shared="copy"))
        _copies[count] = _least_time(copy, [Floats((count,)).make()])
    return _copies[count]


def over_sizes(name: str, largest: int) -> list[Point]:
    workload = BY_NAME[name]
    points: list[Point] = []
    for elements in (size for size in SIZES if size <= largest):
        try:
            size = round(elements ** (1 / workload.dimensions))
            times = _time(workload, workload.arguments(size))
            points.append((elements, *times, workload.operations(size) or 1))
        except MemoryError:
            break
        if points[-1][1] > LONGEST_MS:
            break
    return points


def _only_matrix(workload: Workload) -> Floats | Integers | None:
    first, *others = workload.arguments(workload.small_size)
    is_matrix = isinstance(first, Floats | Integers) and len(first.shape) == 2
    return first if is_matrix and not others else None  # type: ignore[return-value]


def has_widths(workload: Workload) -> bool:
    return _only_matrix(workload) is not None


def over_widths(name: str, elements: int) -> list[Point]:
    workload = BY_NAME[name]
    matrix = _only_matrix(workload)
    assert matrix
    return [
        (width, *_time(workload, [replace(matrix, shape=matrix_of(elements, width))]), 1)
        for width in WIDTHS
        if width <= elements
    ]
