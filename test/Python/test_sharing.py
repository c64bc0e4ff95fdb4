"""Arguments are the caller's own memory, whatever its layout and however it arrives."""

import gc
import warnings
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sarek as sk


@sk.jit
def negate(x):
    return -x


@sk.kernel
def add_position(m):
    i, j = sk.index()
    m[i, j] += 10 * i + j


@sk.jit
def write_then_read(target, source):
    target[1] = 100
    return source.sum()


class Producer:
    """An array of some other library, of which only DLPack is known."""

    def __init__(self, array, **options):
        self.array, self.options = array, options

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options, **self.options)


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def unaligned(values):
    storage = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    storage[...] = values
    return storage


VIEWS = {
    "whole": lambda m: m,
    "rows": lambda m: m[1:3],
    "transposed": lambda m: m.T,
    "steps": lambda m: m[::2, 1::3],
    "reversed": lambda m: m[::-1, 4:0:-2],
    "empty": lambda m: m[2:2],
}
HOLDERS = {
    "numpy": np.array,
    "sarek": sk.array,
    "swapped": lambda values: values.astype(values.dtype.newbyteorder()),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("view", VIEWS)
def test_views_are_read_and_written_there_and_nowhere_else(device, holder, view):
    expected = np.arange(24, dtype=np.int32).reshape(4, 6)
    parent, cut = HOLDERS[holder](expected), VIEWS[view]
    assert_array_equal(negate(cut(parent)), -cut(expected), strict=True)

    add_position.launch(cut(parent), shape=cut(parent).shape)
    rows, columns = np.indices(cut(expected).shape)
    cut(expected)[...] += 10 * rows + columns
    assert_array_equal(parent, expected)


def test_zero_strides(device):
    stretched = np.broadcast_to(np.int32([1, 2]), (3, 2))
    assert_array_equal(negate(stretched), -stretched)


def test_fields_and_packed_records(device):
    @sk.kernel
    def move(points):
        points[sk.index()].x += 1

    inner = [("x", "f4"), ("y", "f4")]
    records = np.zeros(3, [("flag", "i1"), ("at", inner), ("mass", "f8")])
    move.launch(records["at"], shape=2)
    assert records.tolist() == [(0, (1, 0), 0)] * 2 + [(0, (0, 0), 0)]

    on_device = sk.array(records)
    move.launch(on_device.at, shape=1)
    assert negate(on_device.at.x).tolist() == [-2, -1, 0]


@pytest.mark.parametrize("holder", ["numpy", "sarek"])
def test_arguments_may_overlap(device, holder):
    for target, source, total in (
        (np.s_[:], np.s_[:], 103),
        (np.s_[1:], np.s_[2:], 101),
        (np.s_[::2], np.s_[1::2], 2),
        (np.s_[:2], np.s_[2:], 2),
    ):
        x = HOLDERS[holder](np.ones(4, np.int32))
        assert write_then_read(x[target], x[source]) == total
        assert x[target][1] == 100


def test_overlapping_arrays_that_need_copies():
    x = unaligned(np.ones(4, np.int32))
    assert write_then_read(x, x) == 103
    with pytest.raises(ValueError, match="shares memory with another"):
        write_then_read(x, x[1:])


@pytest.mark.parametrize("producer", [Producer, OldProducer])
def test_any_dlpack_array(device, producer):
    m = np.zeros((3, 2), np.int32)
    add_position.launch(producer(m[::-2]), shape=(2, 2))
    assert m.tolist() == [[10, 11], [0, 0], [0, 1]]
    assert_array_equal(negate(producer(m)), -m)
    assert_array_equal(sk.array(producer(m.T)), m.T)

    on_device = sk.array(m)
    assert_array_equal(negate(producer(on_device[1:])), -m[1:])

    reference = weakref.ref(m)
    del m
    gc.collect()
    assert reference() is None


def test_a_write_that_cannot_be_honoured_is_an_error():
    x = np.zeros(2, np.int32)
    frozen = np.broadcast_to(x, 2)
    for argument in (frozen, Producer(frozen), Producer(x, copy=True), [0, 0]):
        with pytest.raises(ValueError, match="read-only"):
            write_then_read(argument, np.zeros(1))
    assert x.tolist() == [0, 0]


def test_a_result_is_never_its_argument(device):
    x = sk.zeros(2)
    first, second = sk.jit(lambda x: (x, x))(x)
    first[0] = 1
    assert (x.tolist(), second.tolist()) == ([0, 0], [0, 0])


def test_exports_of_either_version():
    x = sk.array([1.0, 2.0])
    np.from_dlpack(Producer(x))[0] = 5
    np.from_dlpack(x, copy=True)[1] = 7
    assert np.from_dlpack(OldProducer(x)).tolist() == [5, 2]
    with pytest.raises(BufferError, match="cannot go to"):
        x.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="not a CUDA stream"):
        x.__dlpack__(stream=-2)

    reference, unused = weakref.ref(x), x.__dlpack__()
    del x
    assert reference() is not None
    del unused
    assert reference() is None


def test_an_array_on_a_gpu_chooses_the_device(gpu):
    x = sk.array(np.int32([1, 2]))
    with sk.device("cpu"):
        assert negate(x).device is x.device


def test_two_gpus_in_one_call(cuda):
    if "vulkan:0" not in sk.devices():
        pytest.skip("there is only one GPU")
    with pytest.raises(ValueError, match="both cuda:0 and vulkan:0"):
        write_then_read(sk.zeros(2), sk.zeros(2, device="vulkan"))


def test_repeated_copies_warn_once(gpu):
    x = np.ones(8, np.int32)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for _ in range(10):
            negate(np.ones(8, np.int32))
        assert not caught
        for _ in range(10):
            negate(x[:])
    assert [(each.category, each.filename) for each in caught] == [(sk.CopyWarning, __file__)]
