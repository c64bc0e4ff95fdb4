"""`sarek.dask` against NumPy, in this process and on a cluster of two others."""

import math
import operator
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sarek as sk

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")
skd = pytest.importorskip("sarek.dask")

X = np.random.default_rng(1).integers(-9, 10, 100)
CHUNKINGS = [100, 3, ((0, 1, 60, 0, 0, 39, 0),)]
heavy = pytest.mark.skipif("SAREK_TEST_HEAVY" not in os.environ, reason="in the long suite")


def start_cluster(**options):
    return distributed.LocalCluster(
        n_workers=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    )


@pytest.fixture(scope="module")
def client():
    with (
        start_cluster(threads_per_worker=2) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def same(lazy, expected, **options):
    assert lazy.dtype == expected.dtype
    assert all(math.isnan(a) or a == b for a, b in zip(lazy.shape, expected.shape, strict=True))
    assert_array_equal(lazy.compute(**options), expected, strict=True)


def compose(f, g):
    """Of the functions `a * x + b`. It does not commute."""
    return f[0] * g[0], f[1] * g[0] + g[1]


def composed(a, b):
    prefixes = [(1, 0)]
    for step in zip(a.tolist(), b.tolist(), strict=True):
        prefixes.append(compose(prefixes[-1], step))
    return np.array(prefixes).T


@pytest.mark.parametrize("chunks", CHUNKINGS)
def test_order_is_kept(chunks):
    a = np.where(X % 2, 1, -1)
    xs, expected = (da.from_array(a, chunks), da.from_array(X, 17)), composed(a, X)
    assert dask.compute(*skd.reduce(compose, (1, 0), xs)) == tuple(expected[:, -1])
    same(skd.scan(compose, (1, 0), xs)[1], expected[1, 1:])
    same(skd.scan(compose, (1, 0), xs, exclusive=True)[1], expected[1, :-1])


def test_each_device(device):
    x, k = da.from_array(np.int32(X), 30), 3
    same(skd.map(lambda a, b: a * k + b, x, np.int32(X)), np.int32(X * 4))
    same(skd.scan(max, -99, x), np.maximum.accumulate(np.int32(X)))


def test_types_are_those_of_the_plain_ops():
    x = da.from_array(np.int8(X * 14), 9)
    same(skd.reduce(operator.add, np.int64(0), x), np.sum(X * 14))
    same(skd.scan(operator.add, np.int64(0), x), np.cumsum(X * 14))


def test_no_elements():
    x = da.zeros(0, dtype=int)
    same(skd.map(abs, x), X[:0])
    same(skd.reduce(max, -99, x), np.int64(-99))
    same(skd.scan(max, -99, x), X[:0])
    same(skd.hist(operator.add, 0, X, x, 1), X)


def test_unknown_lengths():
    x = da.from_array(X, 4)
    kept, expected = x[x > 3], X[X > 3]
    same(skd.map(operator.mul, kept, kept + 1), expected * (expected + 1))
    same(skd.scan(operator.add, 0, kept, exclusive=True), np.cumsum(expected) - expected)
    same(skd.hist(operator.add, 0, np.zeros(10, int), kept, 1), np.bincount(expected))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        skd.map(operator.mul, kept, expected)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        skd.map(operator.mul, kept, x[x < 3]).compute()


def test_rows_that_are_chunked_along_inner_axes():
    m = X[:96].reshape(8, 4, 3)
    rows = da.from_array(m, (5, 3, 2))
    sums, tops = skd.map(lambda row: (row.sum(), row[1:, 0] * 2), rows)
    same(sums, m.sum(axis=(1, 2)))
    same(tops, m[:, 1:, 0] * 2)
    assert max(sums.chunks[0]) == 2
    same(skd.reduce(operator.add, 0, rows), m.sum(axis=0))
    same(skd.scan(operator.add, 0, rows), m.cumsum(axis=0))


def test_hist():
    at, values = da.from_array(X, 13), da.from_array(X * 0.5, 40)
    into, kept = np.arange(8.0), (X >= 0) & (X < 8)
    expected = into + np.bincount(X[kept], X[kept] * 0.5, 8)
    same(skd.hist(operator.add, 0, da.from_array(into, 3), at, values), expected)
    grid = np.ones((3, 4), int)
    counts = skd.hist(operator.add, 0, grid, (at % 3, at % 4), 1)
    np.add.at(expected := grid.copy(), (X % 3, X % 4), 1)
    same(counts, expected)


@dataclass
class Span:
    first: np.int8
    last: float

    def then(self, other):
        first = other.first if self.first == 0 else self.first
        return Span(first, self.last if other.first == 0 else other.last)


class Pair(NamedTuple):
    low: np.ndarray
    high: np.ndarray


def test_records():
    x = da.from_array(X + 10, 30)
    spans = skd.map(lambda k: Span(k, k), x)
    whole = skd.reduce(Span.then, Span(0, 0), spans).compute()
    assert whole == Span(X[0] + 10, X[-1] + 10) and type(whole.first) is np.int8
    same(skd.scan(Span.then, Span(0, 0), spans.rechunk(7))["last"], X + 10.0)

    def widest(a, b):
        return Pair(min(a.low, b.low), max(a.high, b.high))

    low, high = skd.reduce(widest, Pair(99, 0), Pair(x, x))
    assert dask.compute(low, high) == (X.min() + 10, X.max() + 10)


def test_variants():
    def positive(k) -> np.int64 | None:
        return k if k > 0 else None

    found = skd.map(positive, da.from_array(X, 30))
    last = skd.reduce(lambda a, b: a if b is None else b, None, found)
    assert last.compute() == X[X > 0][-1]


def test_bad_arguments_fail_at_the_call():
    x = da.from_array(X, 30)
    with pytest.raises(ValueError, match=r"one length, not \[99, 100\]"):
        skd.map(operator.add, x, x[1:])
    with pytest.raises(sk.CompileError, match="test_dask.py"):
        skd.map(lambda a: a.missing, x)
    with pytest.raises(sk.CompileError, match="compute.. it first"):
        skd.map(lambda a: a / x.sum(), x)
    with pytest.raises(TypeError, match="at least one axis"):
        skd.reduce(max, 0, x.sum())


def test_a_worker_compiles_once(client):
    def count_translations():
        from sarek._specialisation import Specialisations

        translate, sk.translations = Specialisations.translate, []
        Specialisations.translate = lambda *a: (sk.translations.append(1), translate(*a))[1]

    client.run(count_translations)
    x = da.arange(4000, chunks=37)[::2]
    same(skd.reduce(lambda a, b: a + b, 0, x), np.arange(0, 4000, 2).sum(), scheduler=client)
    assert set(client.run(lambda: len(sk.translations)).values()) <= {0, 1}


def test_an_error_on_a_worker_names_the_line(client):
    line = sys._getframe().f_lineno + 1
    quotients = skd.map(lambda a: 100 // a, da.arange(-50, 50, chunks=10))
    with pytest.raises(ZeroDivisionError, match=rf"(?s)test_dask.py:{line}: .*100 // a"):
        quotients.compute(scheduler=client)


NOTEBOOK = '''
import linecache, sys

def cell(number, text):
    name = f"<cell {number}>"
    text = "from __future__ import annotations\\n" + text
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    exec(compile(text, name, "exec"), globals())

cell(1, """
import dataclasses, pickle, numpy as np, sarek as sk
from numpy import uint8 as Byte
@dataclasses.dataclass
class Tally:
    wrapped: Byte
    def __add__(self, other):
        return Tally(self.wrapped + other.wrapped)
ONE = Tally(np.uint8(1))
""")
cell(2, """
def helper(k):
    return Tally(k) + ONE
""")
'''


def test_a_notebook_on_a_cluster(client, run_script):
    use = '''cell(3, """
import dask.array as da, distributed, sarek.dask as skd
with distributed.Client(sys.argv[1]), sk.device("cpu"):
    tallies = skd.map(lambda k: helper(k), da.arange(100, chunks=9))
    total = skd.reduce(lambda a, b: a + b, Tally(0), tallies).compute()
    print(type(total) is Tally, sk.jit(helper)(total.wrapped).wrapped)
""")'''
    assert run_script(NOTEBOOK + use, client.scheduler.address) == f"True {5051 % 256}\n"


def test_classes_travel_by_plain_pickle(run_script, tmp_path):
    file = tmp_path / "function.pickle"
    dump = "cell(3, 'f = sk.jit(lambda k: helper(k))'); pickle.dump(f, open(sys.argv[1], 'wb'))"
    run_script(NOTEBOOK + dump, file)
    load = "import pickle, sys; print(repr(pickle.load(open(sys.argv[1], 'rb'))(255).wrapped))"
    assert run_script(load, file) == "np.uint8(0)\n"


def test_sarek_alone_does_not_import_dask(run_script):
    assert run_script("import sys, sarek; print('dask' in sys.modules)") == "False\n"


def test_processes_spread_over_the_gpus(tmp_path):
    script = "from sarek._chunk_tasks import claim_gpu; print(claim_gpu(2), flush=True); input()"
    variables = os.environ | {"TMPDIR": str(tmp_path), "CUDA_VISIBLE_DEVICES": "0,1"}
    processes = []

    def claim():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes.append(subprocess.Popen([sys.executable, "-c", script], env=variables, **pipes))
        return int(processes[-1].stdout.readline())

    try:
        assert [claim(), claim(), claim()] == [0, 1, 0]
        processes[0].communicate(b"\n")
        assert claim() == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()


@heavy
def test_more_data_than_the_workers_can_hold():
    n = 300_000_000  # 2.4 GB
    with (
        start_cluster(threads_per_worker=1, memory_limit="600MB") as cluster,
        distributed.Client(cluster) as client,
    ):
        workers = client.run(os.getpid)
        x = skd.map(lambda k: k % 1000, da.arange(n, chunks=2_000_000))
        total = n // 1000 * 499_500
        assert skd.reduce(operator.add, 0, x).compute() == total
        ends = skd.scan(operator.add, 0, x)[999::1000].compute()
        assert_array_equal(ends, np.arange(1, n // 1000 + 1) * 499_500)
        counts = skd.hist(operator.add, 0, np.zeros(1000, int), x, 1).compute()
        assert_array_equal(counts, np.full(1000, n // 1000))
        assert client.run(os.getpid) == workers


@heavy
def test_a_worker_is_killed_midway():
    a = np.where(np.arange(4000) % 3, 1, -1)
    b = np.arange(4000)
    with start_cluster(threads_per_worker=1) as cluster, distributed.Client(cluster) as client:

        def held_back(chunk):
            if chunk[0] >= 2000:
                distributed.Event("killed").wait()
            return chunk

        xs = da.from_array(a, 100), da.from_array(b, 100).map_blocks(held_back, meta=b[:0])
        scanned = skd.scan(compose, (1, 0), xs)[1].persist()
        while not (done := [f for f in distributed.futures_of(scanned) if f.done()]):
            time.sleep(0.05)
        victim = client.who_has(done[:1])[done[0].key][0]
        os.kill(client.run(os.getpid)[victim], signal.SIGKILL)
        distributed.Event("killed").set()
        assert_array_equal(scanned.compute(), composed(a, b)[1, 1:])
        assert victim not in client.nthreads()
