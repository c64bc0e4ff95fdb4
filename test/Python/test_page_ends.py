"""A vector that is only partly inside an array never reads or writes the page after it."""

import ctypes
import mmap

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sarek as sk


def before_a_closed_page(values):
    memory = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.uint8)
    closed = ctypes.c_void_p(memory.ctypes.data + mmap.PAGESIZE)
    assert ctypes.CDLL(None).mprotect(closed, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    array = memory[mmap.PAGESIZE - values.nbytes : mmap.PAGESIZE].view(values.dtype)
    array[:] = values.ravel()
    return array.reshape(values.shape)


@sk.jit
def read_in_many_ways(m, places):
    flat = m.reshape(-1)
    return m.max(axis=1), flat[flat > 0], sk.map(lambda i: flat[i] if i >= 0 else flat[0], places)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.float32])
def test_arrays_that_end_with_their_page(dtype):
    random = np.random.default_rng(0)
    places = before_a_closed_page(np.array([-(2**40), 0, 32, -1, 7]))
    for width in 3, 7, 13, 37:
        m = before_a_closed_page(random.integers(-99, 99, (11, width)).astype(dtype))
        maxima, positive, picked = read_in_many_ways(m, places)
        assert_array_equal(maxima, m.max(axis=1))
        assert_array_equal(positive, m[m > 0])
        assert_array_equal(picked, m.ravel()[np.maximum(places, 0)])
