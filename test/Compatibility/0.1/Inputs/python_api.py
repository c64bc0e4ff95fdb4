"""Uses each public name of the package, and each argument by its keyword."""

import importlib.util
import sys
from dataclasses import dataclass
from operator import add
from pathlib import Path

import numpy as np

import sarek as sk

x = np.array([3.0, -1.0, 2.0])
at = np.array([2, 0, 2])


def same(got, expected):
    assert np.array_equal(np.asarray(got), expected), (got, expected)


@dataclass
class Point:
    x: float
    y: float


def devices():
    cpu = sk.device(name="cpu")
    assert isinstance(cpu, sk.Device) and cpu.name == "cpu" and cpu.description
    assert "cpu" in sk.devices()
    cpu.synchronize()
    sk.synchronize()
    try:
        sk.device("cuda:999")
        raise AssertionError("there is such a device")
    except sk.DeviceError:
        pass
    assert issubclass(sk.DeviceError, RuntimeError) and issubclass(sk.CompileError, TypeError)
    assert issubclass(sk.CopyWarning, UserWarning)


def arrays():
    m = sk.array(host=[[1, 2], [3, 4]], dtype=np.int32, device="cpu")
    assert isinstance(m, sk.Array) and m.device is sk.device("cpu") and m.dtype == np.int32
    assert (m.shape, m.strides, m.ndim, m.size) == ((2, 2), (8, 4), 2, 4)
    assert (m.itemsize, m.nbytes) == (4, 16)
    assert m.T.ravel().tolist() == [1, 3, 2, 4] and m.reshape(4).copy().shape == (4,)
    assert m.astype(dtype=np.float32).mean().item() == 2.5
    same(m.sum(axis=0), [4, 6])
    same([m.prod(axis=0), m.min(axis=0), m.max(axis=0)], [[3, 8], [1, 2], [3, 4]])
    same([m.argmin(axis=1), m.argmax(axis=1), m.mean(axis=0)], [[0, 0], [1, 1], [2, 3]])
    same([(m > 1).any(axis=0), (m > 1).all(axis=0)], [[True, True], [False, True]])
    same(m.cumsum(axis=None), [1, 3, 6, 10])
    same(np.from_dlpack(-m[1:] * 2), [[-6, -8]])
    same(sk.zeros(shape=2, dtype=np.int8, device="cpu"), [0, 0])
    assert sk.empty(shape=(2, 3), dtype=Point, device="cpu").dtype == sk.dtype(description=Point)
    assert sk.array([Point(1, 2)]).y.tolist() == [2]


def array_ops():
    @sk.jit(static="n", fastmath=False, contract=False, unchecked=False, default_float=np.float32)
    def everything(x, at, n):
        return (
            sk.map(lambda a, b: a * b, x, x),
            sk.tabulate(shape=n, f=lambda i: 2 * i),
            sk.reduce(op=add, neutral=0, xs=x),
            sk.scan(op=add, neutral=0, xs=x, exclusive=True),
            sk.filter(p=lambda a: a > 0, xs=x),
            sk.scatter(into=x, at=at[:2], xs=x[:2]),
            sk.hist(op=add, neutral=0, into=x, at=at, xs=x),
            sk.sort(xs=x, descending=True),
            sk.iota(n=n),
            sk.intrinsic(name="Float64.abs")(x[1]),
            sk.random.bits(key=0, counter=0, dtype=np.uint32),
            sk.random.uniform(key=0, counter=0, dtype=np.float32),
            sk.random.normal(key=0, counter=0, dtype=np.float64) < 0,
        )

    assert isinstance(everything, sk.Function) and "func.func" in everything.mlir(x, at, 2)
    expected = [[9, 1, 4], [0, 2], 4, [0, 3, 2], [3, 2], [-1, -1, 3], [2, -1, 7], [3, 2, -1]]
    expected += [[0, 1], 1, 0x6627E8D5, 0x6627E8 / 2**24, True]
    for got, right in zip(everything(x, at, n=2), expected, strict=True):
        same(got, right)


def kernels():
    @sk.kernel
    def number(m):
        i, j = sk.index()
        m[i, j] = 10 * i + j

    m = np.zeros((2, 2), np.int32)
    number.launch(m, shape=m.shape)
    same(m, [[0, 1], [10, 11]])
    assert isinstance(number, sk.Kernel) and "sarek.kernel" in number.mlir(m, shape=m.shape)

    @sk.kernel(unchecked=True)
    def meet(out):
        tile = sk.shared(shape=4, dtype=np.int64)
        own = sk.local(shape=1, dtype=np.int64)
        tile[sk.thread_id(axis=0)] = sk.global_id(axis=0)
        sk.barrier()
        own[0] = tile[3]
        sk.atomic_add(array=out, index=0, value=own[0])
        sk.atomic_min(array=out, index=1, value=-sk.block_id(axis=0))
        sk.atomic_max(array=out, index=2, value=sk.block_dim(axis=0))
        sk.atomic_exchange(array=out, index=3, value=sk.grid_dim(axis=0))
        sk.atomic_cas(array=out, index=4, expected=0, desired=9)

    out = np.zeros(5, np.int64)
    meet.launch(out, grid=2, block=4)
    same(out, [40, -1, 4, 2, 9])
    assert "sarek.barrier" in meet.mlir(out, grid=2, block=4)


def derivatives():
    def product(a, b):
        return a * b * sk.stop_gradient(x=a)

    negated = sk.custom_vjp(function=lambda a: a)
    negated.defvjp(fwd=lambda a: (a, None), bwd=lambda kept, dy: (-dy,))

    @sk.jit
    def everything(a, b):
        return (
            sk.grad(f=product, argnums=1)(a, b),
            sk.value_and_grad(f=product, argnums=0)(a, b),
            sk.vjp(product, a, b)[1](2.0),
            sk.jvp(f=product, args=(a, b), tangents=(1.0, 1.0)),
            sk.grad(negated)(a),
        )

    assert everything(2.0, 3.0) == (4, (12, 6), (12, 8), (12, 10), -1)


def programs():
    folder = Path(sys.argv[1])
    squares = sk.compile(
        source=folder / "shapes.mlir",
        entry="squares",
        libraries=[folder / "geometry.mlir"],
        unchecked=True,
    )
    assert isinstance(squares, sk.Program)
    same(squares([[2, 3]]), [[4, 9]])


def chunks():
    import dask

    import sarek.dask

    with dask.config.set(scheduler="synchronous"):
        same(sarek.dask.map(abs, x), [3, 1, 2])
        same(sarek.dask.reduce(op=add, neutral=0, xs=x), 4)
        same(sarek.dask.scan(op=add, neutral=0, xs=x, exclusive=True), [0, 3, 2])
        same(sarek.dask.hist(op=add, neutral=0, into=x, at=at, xs=x), [2, -1, 7])


def pytorch():
    import torch

    import sarek.torch

    t = torch.ones(2, requires_grad=True)
    sarek.torch.differentiable(function=lambda a: (a * a).sum())(t).backward()
    assert t.grad.tolist() == [2, 2]


with sk.device("cpu"):
    for use in (devices, arrays, array_ops, kernels, derivatives, programs):
        use()
    for package, use in (("dask", chunks), ("torch", pytorch)):
        if importlib.util.find_spec(package):
            use()
