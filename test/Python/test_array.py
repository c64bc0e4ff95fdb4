"""sk.Array, the functions that make one, and devices."""

import copy
import gc
import math
import pickle
import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sarek as sk


class Vector(NamedTuple):
    x: np.float32
    y: np.float32


@dataclass
class Body:
    kind: np.int8
    mass: float
    pos: Vector


@dataclass
class Circle:
    radius: float


HOST = np.arange(24, dtype=np.int32).reshape(2, 3, 4)


def test_making_arrays(device):
    x = sk.array(HOST[:, ::-1].astype(">i4"))
    assert (x.shape, x.dtype, x.ndim, x.size, x.nbytes, len(x)) == ((2, 3, 4), "i4", 3, 24, 96, 2)
    assert x.device is sk.device(device)
    assert x.tolist() == HOST[:, ::-1].tolist()
    assert_array_equal(sk.zeros((2, 3)), np.zeros((2, 3)), strict=True)
    assert_array_equal(sk.zeros(0, bool), np.zeros(0, bool), strict=True)
    assert_array_equal(sk.array([1, 2], np.float32), np.float32([1, 2]), strict=True)
    assert sk.empty([5], "u2").dtype == np.uint16
    assert sk.array(x, device="cpu").device.name == "cpu"


def test_an_array_is_a_copy(device):
    host = np.ones(3)
    x = sk.array(host)
    y = sk.array(x)
    host[0], x[1] = 5, 6
    assert (x.tolist(), y.tolist()) == ([1, 6, 1], [1, 1, 1])


def test_impossible_arrays(device):
    with pytest.raises(ValueError, match="negative"):
        sk.zeros(-1)
    with pytest.raises(ValueError, match="2\\^63"):
        sk.empty((2**40, 2**40))
    with pytest.raises(MemoryError):
        sk.empty(2**55)
    with pytest.raises(TypeError, match="complex128"):
        sk.array([1j])


@pytest.mark.parametrize(
    "index",
    [1, -1, (0, 2), (1, -1, 2), (..., 1), np.s_[::-1, None, 1:9, ::2], np.s_[5:], (0, 0, 0, ...)],
    ids=repr,
)
def test_indexing_gives_views(device, index):
    x, expected = sk.array(HOST), HOST.copy()
    assert_array_equal(x[index], HOST[index], strict=True)
    x[index] = expected[index] = -7
    assert_array_equal(x, expected)


def test_other_indexing(device):
    x, expected = sk.array(HOST), HOST.copy()
    assert_array_equal(x[np.array([1, 1, 0])], HOST[[1, 1, 0]])
    assert_array_equal(x[HOST % 5 == 0], HOST[HOST % 5 == 0])
    assert_array_equal(x.T, HOST.T)
    assert (7 in x, 99 in x) == (True, False)
    assert_array_equal(x[1].reshape(-1, 2), HOST[1].reshape(-1, 2))
    assert [row.tolist() for row in x[0]] == HOST[0].tolist()
    x[HOST > 20] = expected[HOST > 20] = 0
    x[0, :, 0], expected[0, :, 0] = x[1, 0, 1:], expected[1, 0, 1:]
    assert_array_equal(x, expected)
    for index in (2, (0, -4), (0, 0, 0, 0), (..., ...)):
        with pytest.raises(IndexError):
            x[index]


def test_arithmetic_stays_on_the_device(device):
    host = np.float32([1, -2, 4])
    x = sk.array(host)
    for compute in (lambda a: 1 - a * 2, lambda a: abs(a) > host, lambda a: a.astype(np.int8)):
        assert compute(x).device is x.device
        assert_array_equal(compute(x), compute(host), strict=True)
    assert (x.sum(), np.max(x), x.argmin()) == (3, 4, 1)

    view = x[1:]
    view += 1
    assert x.tolist() == [1, -1, 5]
    with pytest.raises(TypeError, match="cannot store a float64 result"):
        counts = sk.zeros(2, np.int32, device="cpu")
        counts += 0.5


def test_results_stand_in_for_numpys(device):
    count = sk.jit(lambda x: x.sum())(np.int32([1, 2]))
    assert [7] * count == count * [7] == [7, 7, 7]
    assert divmod(7, count) == (2, 1) and math.trunc(count) == 3
    sums = sk.array(np.ones((2, 3), np.float32)).sum((0, 1), keepdims=True)
    assert sums.device.name.startswith(device) and sums.tolist() == [[6]]


def test_numpy_shares_memory_on_the_cpu():
    x = sk.zeros(4)
    by_asarray, by_dlpack = np.asarray(x), np.from_dlpack(x[::-1])
    by_asarray[0], by_dlpack[0], np.array(x)[1] = 1, 2, 3
    assert x.tolist() == [1, 0, 0, 2]
    del x
    gc.collect()
    sk.zeros(4)
    assert by_asarray.tolist() == [1, 0, 0, 2]


def test_leaving_a_gpu_needs_a_copy(gpu):
    x = sk.array(HOST)
    assert_array_equal(np.from_dlpack(x[:, 1], device="cpu"), HOST[:, 1])
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(x, copy=False)
    with pytest.raises(BufferError, match="without a copy"):
        np.from_dlpack(x, device="cpu", copy=False)


def test_records_have_c_layout():
    dtype = sk.dtype(tuple[np.int8, np.float64, np.int32])
    assert ([dtype.fields[name][1] for name in dtype.names], dtype.itemsize) == ([0, 8, 16], 24)


def test_fields_are_views(device):
    bodies = sk.array([Body(1, 2.0, Vector(3, 4)), Body(5, 6.0, Vector(7, 8))])
    assert bodies.dtype == sk.dtype(Body)
    assert sk.array(Vector(1, 2)).item() == Vector(1, 2)
    assert bodies.pos.x.tolist() == np.asarray(bodies)["pos"]["x"].tolist() == [3, 7]
    bodies["pos"].y[:] = 0
    bodies.mass = [0.5, 1.5]
    assert bodies.tolist() == [Body(1, 0.5, Vector(3, 0)), Body(5, 1.5, Vector(7, 0))]
    bodies[0] = Body(9, 9.0, Vector(9, 9))
    assert bodies.kind.tolist() == [9, 5]
    with pytest.raises(AttributeError, match="colour"):
        _ = bodies.colour
    with pytest.raises(BufferError, match="no records"):
        bodies.__dlpack__()


def test_variants(device):
    shapes = [Circle(1.5), None, Vector(1, 2)]
    assert sk.array(shapes, Circle | Vector | None).tolist() == shapes
    with pytest.raises(TypeError, match="not one of its variant's cases"):
        sk.array(shapes, Circle | None)


def test_text_copies_and_pickles(device):
    x = sk.array([1, 2], np.int16)
    assert repr(x) == f"Array([1, 2], dtype=int16, device='{x.device}')"
    assert str(x) == "[1 2]"
    for other in (copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        other[0] = 9
        assert (other.tolist(), x.tolist()) == ([9, 2], [1, 2])


def test_devices():
    assert sk.devices()[-1] == "cpu"
    assert sk.device("auto").name in sk.devices()
    assert pickle.loads(pickle.dumps(sk.device("cpu"))) is sk.device("cpu")
    with pytest.raises(sk.DeviceError, match="cuda"):
        sk.device("cuda:99")
    with pytest.raises(TypeError, match="named by a string"):
        sk.device(0)


def test_a_choice_of_device_nests_and_belongs_to_its_thread(gpu):
    seen = []

    def choose_the_cpu():
        sk.device("cpu").__enter__()
        seen.append(sk.zeros(1).device.name)

    thread = threading.Thread(target=choose_the_cpu)
    thread.start()
    thread.join()
    with sk.device("cpu"):
        seen.append(sk.zeros(1).device.name)
    assert [*seen, sk.zeros(1).device.name] == ["cpu", "cpu", f"{gpu}:0"]
    sk.synchronize()


@pytest.mark.parametrize("index", [np.s_[:, 0], np.s_[::2], np.s_[::-1, ::2], np.s_[:, :0]])
@pytest.mark.parametrize("shape", [(-1,), (2, 1, -1), (-1, 2), (2, -1, 2)])
def test_a_reshape_is_a_view_where_numpys_is(device, index, shape):
    host = np.arange(24).reshape(4, 6)
    mine = sk.array(host)
    for array in host, mine:
        array[index].ravel()[...] = -1
        array[index].reshape(shape)[:1] += 100
    assert mine.tolist() == host.tolist()
