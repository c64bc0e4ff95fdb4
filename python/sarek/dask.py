"""`map`, `reduce`, `scan` and `hist` over the chunks of Dask arrays.

They take what `sarek`'s ops of the same names take, and give lazy results. Each chunk is worked on
by the device of the worker that has it.
"""

from __future__ import annotations

import builtins
import functools
import hashlib
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

try:
    import cloudpickle
    import dask.array as da
    from dask.base import is_dask_collection, tokenize
    from dask.delayed import Delayed
    from dask.highlevelgraph import HighLevelGraph
except ImportError as error:
    raise ImportError("sarek.dask needs Dask: pip install 'sarek[dask]'") from error

from . import _chunk_tasks as tasks
from . import _devices, _operations, _pickling
from ._chunk_tasks import Job, arrays_in, with_arrays
from ._luggage import luggage_of

__all__ = ["hist", "map", "reduce", "scan"]

_Key = Any
_TOTALS_AT_ONCE = 16
_HISTOGRAMS_AT_ONCE = 2


def map(f: Callable[..., Any], *xs: Any) -> Any:
    """Applies `f` to the elements, or rows, of arrays of one length."""
    graph = _Graph("map", f, None, xs, lambda xs: _operations.map(f, *xs))
    return graph.arrays([graph.step("map", chunks) for chunks in graph.chunks], graph.lengths)


def reduce(op: Callable[[Any, Any], Any], neutral: Any, xs: Any) -> Any:
    """Combines the elements, in order, with an associative `op` whose identity is `neutral`.

    A number or a row is a Dask array, and a record is a `Delayed`.
    """
    graph = _Graph("reduce", op, neutral, xs, lambda xs: _operations.scan(op, neutral, xs))
    totals = [graph.step("total", chunks) for chunks in graph.chunks]
    return graph.elements(graph.tree("combine", totals, _TOTALS_AT_ONCE))


def scan(op: Callable[[Any, Any], Any], neutral: Any, xs: Any, exclusive: bool = False) -> Any:
    """The `reduce` of each prefix. An exclusive scan starts with `neutral`."""
    settings = (bool(exclusive),)
    name = "exclusive-scan" if exclusive else "scan"
    graph = _Graph(name, op, neutral, xs, lambda xs: _operations.scan(op, neutral, xs, *settings))
    # A chain, not a tree: a chunk then waits only for earlier ones, and can soon be let go.
    scanned = [graph.step("scan", [], graph.chunks[0], settings=settings)]
    before: list[_Key] = []
    for previous, chunks in itertools.pairwise(graph.chunks):
        total = graph.step("total", previous)
        before = [graph.step("combine", [*before, total]) if before else total]
        scanned.append(graph.step("scan", before, chunks, settings=settings))
    return graph.arrays(scanned, graph.lengths)


def hist(op: Callable[[Any, Any], Any], neutral: Any, into: Any, at: Any, xs: Any) -> Any:
    """A copy of `into` with each `xs[j]` combined into `at[j]`. `op` must also be commutative.

    The result is one chunk. Negative and too large indices are dropped.
    """
    bins = [_as_dask(x) for x in arrays_in(into)]
    if any(math.isnan(x.size) for x in bins):
        raise ValueError("the shape of `into` must be known: call compute_chunk_sizes() on it")
    if len(lengths := {len(x) for x in bins}) > 1:
        raise ValueError(f"the arrays of `into` must have one length, not {sorted(lengths)}")
    bins = [x.rechunk(-1) for x in bins]
    no_bins = with_arrays(into, builtins.map(_without_rows, bins))

    def sample(operands: Any) -> Any:
        return _operations.hist(op, neutral, no_bins, *operands)

    graph = _Graph("hist", op, neutral, (at, xs), sample, also=bins)
    settings = ([x.shape for x in bins],)
    parts = [graph.step("hist", chunks, settings=settings) for chunks in graph.chunks]
    first = [(x.name, *[0] * x.ndim) for x in bins]
    merged = graph.step("merge", [first, graph.tree("merge", parts, _HISTOGRAMS_AT_ONCE)])
    return graph.arrays([merged], (len(bins[0]),))


class _Graph:
    """The tasks of one call. `chunks` has, for each run of rows, the key of each operand's part."""

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        neutral: Any,
        operands: Any,
        sample: Callable[[Any], Any],
        also: Sequence[Any] = (),
    ) -> None:
        arrays = _lazy_arrays(operands)
        operands = with_arrays(operands, builtins.map(_without_rows, arrays))
        chosen = _devices.chosen.get()
        # A run on no rows gives the result's types, and raises here what would fail everywhere.
        with _devices.device("cpu"):
            result = sample(operands)
        self.result = with_arrays(result, [np.array(x) for x in arrays_in(result)])
        kind = chosen[0].name.partition(":")[0] if chosen else "auto"
        packed: Any = _pickling.pack(function)
        job = Job(packed, neutral, operands, self.result, kind)
        pickled = cloudpickle.dumps((luggage_of(job), job))

        self.inputs = [*arrays, *also]
        self.op = name
        self.token = tokenize(name, hashlib.sha256(pickled).hexdigest(), *self.inputs)
        self.job = f"sarek-job-{self.token}"
        self.tasks: dict[_Key, Any] = {self.job: pickled}
        self.lengths = _common_lengths(arrays)
        self.chunks = [list(keys) for keys in zip(*builtins.map(self._cut, arrays), strict=True)]

    def step(self, step: str, *inputs: Any, settings: tuple[Any, ...] = ()) -> _Key:
        return self._add(step, functools.partial(tasks.perform, step, settings), self.job, *inputs)

    def tree(self, step: str, keys: list[_Key], width: int) -> _Key:
        """Combines neighbours, so that order is kept."""
        while len(keys) > 1:
            groups = [keys[start : start + width] for start in range(0, len(keys), width)]
            keys = [self.step(step, group) if len(group) > 1 else group[0] for group in groups]
        return keys[0]

    def arrays(self, keys: list[_Key], lengths: tuple[float, ...]) -> Any:
        results = []
        for position, model in enumerate(arrays_in(self.result)):
            name, corner = self._result_name(position), [0] * (model.ndim - 1)
            layer = {
                (name, number, *corner): (operator.getitem, key, position)
                for number, key in enumerate(keys)
            }
            chunks = lengths, *((size,) for size in model.shape[1:])
            results.append(da.Array(self._with(name, layer), name, chunks, meta=model))
        return with_arrays(self.result, results)

    def elements(self, key: _Key) -> Any:
        results = []
        for position, model in enumerate(arrays_in(self.result)):
            name, task = self._result_name(position), (tasks.only_element, position, key)
            if tasks.holds_records(model):
                results.append(Delayed(name, self._with(name, {name: task})))
            else:
                graph = self._with(name, {(name, *[0] * (model.ndim - 1)): task})
                chunks = tuple((size,) for size in model.shape[1:])
                results.append(da.Array(graph, name, chunks, dtype=model.dtype))
        return with_arrays(self.result, results)

    def _result_name(self, position: int) -> str:
        return f"sarek-{self.op}-{tokenize(self.token, position)}"

    def _with(self, name: str, layer: dict[_Key, Any]) -> Any:
        steps = HighLevelGraph.from_collections(self.job, self.tasks, self.inputs)
        return HighLevelGraph(
            {**steps.layers, name: layer}, {**steps.dependencies, name: {self.job}}
        )

    def _add(self, step: str, *task: Any) -> _Key:
        key = f"sarek-{step}-step-{self.token}", len(self.tasks)
        self.tasks[key] = task
        return key

    def _cut(self, x: Any) -> list[_Key]:
        """The keys of an array's whole rows, in runs of the common lengths."""
        grid, keys = x.numblocks[1:], []
        for block, start, stop in _runs(x.chunks[0], self.lengths):
            blocks = [(x.name, block, *place) for place in np.ndindex(grid)]
            if len(blocks) == 1 and stop is None:
                keys.append(blocks[0])
            else:
                task = functools.partial(tasks.rows_of, start, stop, grid)
                keys.append(self._add("rows", task, blocks))
        return keys


def _as_dask(x: Any, rows: Any = "auto") -> Any:
    if is_dask_collection(x):
        return da.asarray(x)
    x = tasks.on_host(x)
    return da.from_array(x, chunks=(rows, *[-1] * (x.ndim - 1)))


def _lazy_arrays(operands: Any) -> list[Any]:
    if not (given := arrays_in(operands)):
        raise TypeError("expected an array with at least one axis")
    first = next((_as_dask(x) for x in given if is_dask_collection(x)), None)
    arrays = [
        _as_dask(x, first.chunks[0])
        if first is not None and not is_dask_collection(x) and len(x) == first.shape[0]
        else _as_dask(x)
        for x in given
    ]
    if any(math.isnan(size) for x in arrays for size in x.shape[1:]):
        raise ValueError("the shape of a row must be known: call compute_chunk_sizes() first")
    return arrays


def _without_rows(x: Any) -> Any:
    return tasks.uniform(np.empty((0, *x.shape[1:]), x.dtype), x.dtype)


def _common_lengths(arrays: list[Any]) -> tuple[float, ...]:
    """Cuts wherever any array does, and so that whole rows take no more room than a block did."""
    if any(math.isnan(x.shape[0]) for x in arrays):
        if len({x.numblocks[0] for x in arrays}) > 1:
            raise ValueError(
                "arrays of unknown length must be chunked alike: call compute_chunk_sizes() first"
            )
        return (math.nan,) * int(arrays[0].numblocks[0])
    if len(lengths := {len(x) for x in arrays}) > 1:
        raise ValueError(f"the arrays must have one length, not {sorted(lengths)}")
    cuts = {0, *lengths}
    for x in arrays:
        side_by_side = math.prod(x.numblocks[1:])
        for start, stop in itertools.pairwise([0, *itertools.accumulate(x.chunks[0])]):
            cuts.update(range(start, stop, max(1, math.ceil((stop - start) / side_by_side))))
    return tuple(stop - start for start, stop in itertools.pairwise(sorted(cuts))) or (0,)


def _runs(blocks: Sequence[int], lengths: Sequence[Any]) -> list[tuple[int, int, int | None]]:
    """The block that each run lies in, its start there, and its end unless it is all of it."""
    if math.isnan(lengths[0]):
        return [(block, 0, None) for block in range(len(blocks))]
    runs, block, start = [], 0, 0
    for length in lengths:
        while start + length > blocks[block]:
            block, start = block + 1, 0
        runs.append((block, start, None if length == blocks[block] else start + length))
        start += length
    return runs
