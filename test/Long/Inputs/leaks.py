"""Repeats some work, and fails if the process grows: leaks.py calls|compilations DEVICE COUNT"""

import ctypes
import gc
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

import sarek as sk
from sarek._specialisation import load_program


class HeapFigures(ctypes.Structure):
    _fields_ = [("before", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t)]
    _fields_ += [("between", ctypes.c_size_t * 2), ("used", ctypes.c_size_t)]
    _fields_ += [("after", ctypes.c_size_t * 2)]


libc = ctypes.CDLL(None)
libc.mallinfo2.restype = HeapFigures


def holdings():
    sk.synchronize()
    gc.collect()
    sys._clear_type_cache()
    libc.malloc_trim(0)
    heap = libc.mallinfo2()
    return {
        "heap bytes": heap.used + heap.mapped,
        "Python objects": sys.getallocatedblocks(),
        "resident pages": int(Path("/proc/self/statm").read_text().split()[1]),
        "mappings": len(Path("/proc/self/maps").read_text().splitlines()),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "threads": len(os.listdir("/proc/self/task")),
    }


class Foreign:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    __dlpack__ = __dlpack_device__ = None


@sk.jit
def gather(table, indices):
    found = sk.map(lambda i: table[i], indices)
    return found, found.sum()


def call(number):
    """Each kind of argument in turn, and one call in eight fails."""
    table = np.arange(100 + number % 7, dtype=np.int32)
    table = (table, table[::2], Foreign(table), sk.array(table))[number % 4]
    if number % 8 == 7:
        with suppress(IndexError):
            gather(table, np.int32([1000]))
            raise AssertionError("the index is out of bounds")
    else:
        found, total = gather(table, np.int32([0, 3]))
        assert np.from_dlpack(found, device="cpu").sum() == total > 0


def compilation(number):
    """No two are the same program."""
    assert sk.jit(lambda x: sk.map(lambda a: a + number, x))(np.int64([1]))[0] == number + 1
    # The last few hundred programs are kept, which would hide a leak among them.
    load_program.cache_clear()


def main(kind, device, count):
    work = {"calls": call, "compilations": compilation}[kind]
    warm_up = count // 5
    with sk.device(device):
        for number in range(warm_up):
            work(number)
        before = holdings()
        for number in range(warm_up, warm_up + count):
            work(number)
        after = holdings()

    # Tables and free lists drift, and a GPU's driver keeps more of them.
    allowed = {
        "heap bytes": 16 << 10 if device == "cpu" else 2 << 20,
        "Python objects": 100,
        "resident pages": 512 if device == "cpu" else 2048,
        "mappings": 20,
        "descriptors": 0,
        "threads": os.cpu_count(),
    }
    growth = {name: after[name] - before[name] for name in before}
    print(growth)
    return int(any(growth[name] > allowed[name] for name in growth))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sk.CopyWarning)
    sys.exit(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))
