"""Whether two contenders gave the same results."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from workloads import Array

CHUNK = 1 << 18


def difference(ours: Array, theirs: Array, tolerance: float) -> str | None:
    """Describes the first element that differs by more than the tolerance. A NaN always does."""
    if ours.shape != theirs.shape:
        return f"our shape is {ours.shape}, theirs {theirs.shape}"
    if theirs.dtype.names:
        for field in theirs.dtype.names:
            if found := difference(ours[field], theirs[field], tolerance):
                return f"field {field}: {found}"
        return None

    ours, theirs = np.asarray(ours).reshape(-1), np.asarray(theirs).reshape(-1)

    def in_chunk(start: int) -> str | None:
        mine, yours = ours[start : start + CHUNK], theirs[start : start + CHUNK]
        if np.array_equal(mine, yours):
            return None
        # What has decayed to nothing may be flushed to zero by one side only.
        allowed = tolerance * max(float(np.abs(yours).max()), 1e-30)
        close = np.abs(mine - yours) <= allowed if 0 < allowed < np.inf else mine == yours
        if close.all():
            return None
        at = int(close.argmin())
        return f"our element {start + at} is {mine[at]}, theirs {yours[at]}"

    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        return next(filter(None, pool.map(in_chunk, range(0, ours.size, CHUNK))), None)
