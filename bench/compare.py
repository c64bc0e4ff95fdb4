"""Whether two contenders gave the same results. Of a large result, windows are compared."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inputs import Array

WINDOW = 1 << 16
WINDOWS = 16


@dataclass(frozen=True)
class Sample:
    shape: tuple[int, ...]
    nbytes: int
    #: Stretches of the elements in row-major order, by where they start.
    windows: dict[int, Array]


def slices(result: Any, starts: Sequence[int], length: int) -> list[Array]:
    flat = result.reshape(-1) if result.shape else np.asarray(result).reshape(1)
    return [np.array(flat[start : start + length]) for start in starts]


def sample(
    result: Any,
    whole: bool,
    fetch: Callable[[Any, Sequence[int], int], list[Array]] = slices,
) -> Sample:
    """Windows from the first element to the last. They cover a small result."""
    shape = tuple(result.shape)
    count = math.prod(shape)
    length = min(count, WINDOW)
    needed = -(-count // WINDOW)
    starts = np.linspace(0, count - length, needed if whole else min(needed, WINDOWS))
    places = [int(start) for start in starts]
    windows = fetch(result, places, length) if count else []
    return Sample(shape, count * result.dtype.itemsize, dict(zip(places, windows, strict=True)))


def _in_window(start: int, ours: Array, theirs: Array, tolerance: float) -> str | None:
    for field in theirs.dtype.names or ():
        if found := _in_window(start, ours[field], theirs[field], tolerance):
            return f"field {field}: {found}"
    if theirs.dtype.names or np.array_equal(ours, theirs):
        return None
    # What has decayed to nothing may be flushed to zero by one side only.
    allowed = tolerance * max(float(np.abs(theirs).max()), 1e-30)
    close = np.abs(ours - theirs) <= allowed if 0 < allowed < np.inf else ours == theirs
    at = int(close.argmin())
    return None if close[at] else f"our element {start + at} is {ours[at]}, theirs {theirs[at]}"


def difference(ours: Sequence[Sample], theirs: Sequence[Sample], tolerance: float) -> str | None:
    """Describes the first element that differs by more than the tolerance. A NaN always does."""
    if len(ours) != len(theirs):
        return f"we have {len(ours)} results, they {len(theirs)}"
    for mine, yours in zip(ours, theirs, strict=True):
        if mine.shape != yours.shape:
            return f"our shape is {mine.shape}, theirs {yours.shape}"
        for start, window in mine.windows.items():
            if found := _in_window(start, window, yours.windows[start], tolerance):
                return found
    return None
