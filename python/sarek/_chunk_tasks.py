"""What a worker does for `sarek.dask`: an array op on one chunk, on the worker's own device.

A task gives a list of host arrays, one for each array of the op's result. The total of a chunk is
an array of one element, so that totals are combined by the same program as elements are.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import itertools
import os
import pickle
import tempfile
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _arguments, _devices, _operations, _records
from ._creation import array
from ._transfers import HostArray
from ._types import DType, RecordType, element_of, field_names

Arrays = list[HostArray]


def is_array(value: Any) -> bool:
    if isinstance(value, list):
        return not value or np.isscalar(value[0]) or isinstance(value[0], list)
    return isinstance(value, range) or len(getattr(value, "shape", ())) > 0


def _parts(tree: Any) -> Sequence[Any]:
    if (names := field_names(type(tree))) is not None:
        return [getattr(tree, name) for name in names]
    return tree if isinstance(tree, tuple | list) else ()


def _is_leaf(tree: Any) -> bool:
    return field_names(type(tree)) is None and is_array(tree)


def arrays_in(tree: Any, like: Any = None) -> list[Any]:
    """The arrays in nested tuples and records, or else what stands where `like` has arrays."""
    like = tree if like is None else like
    if _is_leaf(like):
        return [tree]
    pairs = zip(_parts(tree), _parts(like), strict=True)
    return [leaf for part, model in pairs for leaf in arrays_in(part, model)]


def with_arrays(tree: Any, arrays: Iterable[Any]) -> Any:
    """The same tuples and records around other arrays."""
    arrays = iter(arrays)
    if _is_leaf(tree):
        return next(arrays)
    if not arrays_in(tree):
        return tree
    parts = [with_arrays(part, arrays) for part in _parts(tree)]
    if (names := field_names(type(tree))) is None:
        return tuple(parts)
    fields: Any = tuple((name, None) for name in names)
    return _records.make_record(RecordType(type(tree), fields), parts)


def on_host(chunk: Any) -> HostArray:
    _arguments.handling_of(type(chunk))  # Refuses a masked array.
    is_foreign = hasattr(chunk, "__dlpack__") and not isinstance(chunk, np.ndarray)
    return np.asarray(array(chunk, device="cpu") if is_foreign else chunk)


def uniform(chunk: Any, dtype: DType) -> HostArray:
    """Chunks differ in layout and in whether they can be written. One program is to serve all."""
    view = on_host(chunk).astype(dtype, order="C", casting="safe", copy=False).view(dtype)
    view.flags.writeable = False
    return view


def rows_of(start: int, stop: int | None, grid: tuple[int, ...], blocks: Arrays) -> HostArray:
    """Some whole rows, from a grid of blocks that lie side by side."""
    parts = [on_host(block)[start:stop] for block in blocks]
    for axis, count in reversed(list(enumerate(grid, 1))):
        groups = (parts[at : at + count] for at in range(0, len(parts), count))
        parts = [np.concatenate(group, axis) for group in groups]
    return parts[0]


def _joined(pieces: Sequence[Sequence[Any]], models: Arrays) -> Arrays:
    return [
        uniform(np.concatenate([on_host(x) for x in parts], dtype=model.dtype), model.dtype)
        for model, *parts in zip(models, *pieces, strict=True)
    ]


def holds_records(xs: HostArray) -> bool:
    return xs.ndim == 1 and xs.dtype.names is not None


def _boxed(value: Any, model: HostArray) -> HostArray:
    box = np.zeros((1, *model.shape[1:]), model.dtype)
    if holds_records(model):
        _records.store(box[0, ...], value, element_of(model.dtype))
    else:
        box[0] = np.asarray(value)
    return box


@dataclass
class Job:
    """One call of an op. `operands` and `result` have arrays of no rows in place of the real."""

    function: Callable[..., Any]
    neutral: Any
    operands: Any
    result: Any
    device_kind: str
    compiled: set[object] = field(default_factory=set)

    def map(self, chunks: Arrays) -> Arrays:
        models = arrays_in(self.result)
        if not any(map(len, chunks)):
            return models
        operands = self._operands(chunks)
        results = _fetched(self._run(_operations.map, self.function, *operands))
        for result, model in zip(results, models, strict=True):
            if result.shape[1:] != model.shape[1:]:
                raise ValueError(
                    f"sarek.dask.map needs rows whose shape does not depend on the elements: "
                    f"expected {model.shape[1:]}, but got {result.shape[1:]}"
                )
        return results

    def total(self, chunks: Arrays) -> Arrays:
        return self._total(self._operands(chunks))

    def combine(self, totals: list[Arrays]) -> Arrays:
        return self._total(with_arrays(self.result, _joined(totals, arrays_in(self.result))))

    def scan(self, exclusive: bool, before: list[Arrays], chunks: Arrays) -> Arrays:
        """`before` holds the total of the earlier chunks, if there are any."""
        _check_lengths(chunks)
        joined = with_arrays(self.result, _joined([*before, chunks], arrays_in(self.result)))
        scanned = self._run(_operations.scan, self.function, self.neutral, joined, exclusive)
        return [result[len(before) :] for result in _fetched(scanned)]

    def hist(self, shapes: list[tuple[int, ...]], chunks: Arrays) -> Arrays:
        """The bins of one chunk, which start from the neutral element."""
        at, xs = self._operands(chunks)
        axes = len(arrays_in(at))
        none = [np.empty((0, *x.shape[axes:]), x.dtype) for x in arrays_in(self.result)]
        neutrals = self._total(with_arrays(self.result, none), none)
        bins = [
            uniform(np.broadcast_to(neutral[0, ...], shape), neutral.dtype)
            for neutral, shape in zip(neutrals, shapes, strict=True)
        ]
        return _fetched(self._hist(bins, at, xs))

    def merge(self, histograms: list[Arrays]) -> Arrays:
        """Combines bin with bin, as a histogram in which each value has a bin of its own."""
        axes, models = len(arrays_in(self.operands[0])), arrays_in(self.result)
        shape = histograms[0][0].shape[:axes]
        count = int(np.prod(shape))
        flat = [[on_host(x).reshape(count, *x.shape[axes:]) for x in xs] for xs in histograms]
        at, bins = np.arange(count), _joined(flat[:1], models)
        for other in flat[1:]:
            values = [uniform(x, model.dtype) for x, model in zip(other, models, strict=True)]
            merged = _fetched(self._hist(bins, at, with_arrays(self.result, values)))
            bins = [uniform(x, x.dtype) for x in merged]
        return [x.reshape(*shape, *x.shape[1:]).copy() for x in bins]

    def _hist(self, bins: Arrays, at: Any, xs: Any) -> Any:
        into = with_arrays(self.result, bins)
        return self._run(_operations.hist, self.function, self.neutral, into, at, xs)

    def _total(self, xs: Any, models: Arrays | None = None) -> Arrays:
        total = self._run(_operations.reduce, self.function, self.neutral, xs)
        return list(map(_boxed, arrays_in(total, self.result), models or arrays_in(self.result)))

    def _operands(self, chunks: Arrays) -> Any:
        _check_lengths(chunks)
        dtypes = [model.dtype for model in arrays_in(self.operands)]
        return with_arrays(self.operands, map(uniform, chunks, dtypes))

    def _run(self, op: Callable[..., Any], *arguments: Any) -> Any:
        """The first call of a kind runs alone, or each of the worker's threads would compile."""
        kind = op, tuple((x.dtype, x.ndim) for x in arrays_in(arguments[2:]))
        with contextlib.ExitStack() as stack:
            if kind not in self.compiled:
                stack.enter_context(_compiling)
                if kind in self.compiled:
                    stack.close()
            with own_device(self.device_kind):
                result = op(*arguments)
            self.compiled.add(kind)
            return result


def _fetched(result: Any) -> Arrays:
    return [np.asarray(x) for x in arrays_in(result)]


def _check_lengths(chunks: Arrays) -> None:
    if len(lengths := {len(chunk) for chunk in chunks}) > 1:
        raise ValueError(
            f"chunks that are walked together have the lengths {sorted(lengths)}; call "
            "compute_chunk_sizes() on the arrays, so that they can be lined up"
        )


_compiling = threading.RLock()
_loading = threading.Lock()
_load = functools.lru_cache(maxsize=32)(pickle.loads)


def perform(step: str, settings: tuple[Any, ...], pickled: bytes, *inputs: Any) -> Any:
    """A job is unpickled once, since each copy of its function would be compiled afresh."""
    with _loading:
        _, job = _load(pickled)
    return getattr(job, step)(*settings, *inputs)


def only_element(position: int, arrays: Arrays) -> Any:
    box = arrays[position]
    if holds_records(box):
        return _records.load(box[0], element_of(box.dtype), as_result=True)
    return box[0]


@functools.cache
def own_device(kind: str) -> _devices.Device:
    first = _devices.device(kind)
    gpus = [name for name in _devices.devices() if name.startswith("cuda")]
    if not first.name.startswith("cuda") or len(gpus) < 2:
        return first
    return _devices.device(gpus[claim_gpu(len(gpus))])


@functools.cache
def claim_gpu(count: int) -> int:
    """The first of the GPUs that the fewest processes have claimed.

    A claim is a lock on one byte of a file, so it ends with its process, however that ends.
    """
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    names = visible[:count] if len(visible) >= count else map(str, range(count))
    places = [zlib.crc32(name.strip().encode()) for name in names]
    path = os.path.join(tempfile.gettempdir(), f"sarek-gpus-{os.getuid()}.lock")
    with contextlib.suppress(OSError):
        file = os.open(path, os.O_CREAT | os.O_WRONLY | os.O_NOFOLLOW, 0o600)
        for turn, gpu in itertools.product(range(1024), range(count)):
            with contextlib.suppress(BlockingIOError, PermissionError):
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, turn << 32 | places[gpu])
                return gpu
    return os.getpid() % count
