"""Kernels written in Python."""

from dataclasses import dataclass

import numpy as np
import pytest
from plain import assert_same, ramp

import sarek as sk


@sk.kernel
def scale(m, k):
    i, j = sk.index()
    m[i, j] *= k


def test_a_kernel_writes_through_a_view(device):
    m = ramp(4, 6, dtype=np.float32)
    expected = m.copy()
    expected[::-2, 1:].T[...] *= 2
    view = m[::-2, 1:].T
    scale.launch(view, 2.0, shape=view.shape)
    assert_same(m, expected)


def test_index_has_an_entry_for_each_axis():
    @sk.kernel
    def number(t):
        t[sk.index()] = sum(10**k * i for k, i in enumerate(reversed(sk.index())))

    @sk.kernel
    def shift(x, y):
        i = sk.index()
        if i == 0:
            return
        y[i] = x[i - 2]

    for shape in (5,), (2, 3, 2, 4):
        t = np.zeros(shape, np.int64)
        number.launch(t, shape=shape)
        assert_same(t, np.tensordot(10 ** np.arange(len(shape))[::-1], np.indices(shape), 1))
    y = np.zeros(4)
    shift.launch(np.arange(4.0), y, shape=4)
    assert y.tolist() == [0, 3, 0, 1]


def test_shared_memory_and_atomics(device):
    @sk.kernel
    def summarise(x, sums, extremes):
        tile = sk.shared(sk.block_dim(0), x.dtype)
        t, i = sk.thread_id(0), sk.global_id(0)
        tile[t] = x[i] if i < len(x) else 0
        half = len(tile) // 2
        while half > 0:
            sk.barrier()
            if t < half:
                tile[t] += tile[t + half]
            half //= 2
        if t == 0:
            sums[sk.block_id(0)] = tile[0]
            sk.atomic_add(sums, -1, sk.grid_dim(0))
        if i < len(x):
            sk.atomic_min(extremes, (0, 0), x[i])
            sk.atomic_max(extremes[0], 1, x[i])
        if i == 0:
            old = sk.atomic_exchange(extremes, (1, 0), 7)
            sk.atomic_cas(extremes, (1, 1), old, 9)

    x = ramp(100, dtype=np.int32)
    sums, extremes = np.zeros(3, np.int32), np.zeros((2, 2), np.int32)
    summarise.launch(x, sums, extremes, grid=2, block=64)
    assert sums.tolist() == [x[:64].sum(), x[64:].sum(), 4]
    assert extremes.tolist() == [[-4, 6], [7, 9]]


def test_rows_in_a_kernel(device):
    @sk.kernel
    def nearest(points, centres, labels, out):
        (i,) = sk.index()
        distances = sk.local(3, np.float32)
        for k, centre in enumerate(centres):
            distances[k] = ((points[i] - centre) ** 2).sum()
        labels[i] = distances.argmin()
        distances[1:] = distances[:-1]
        out[i] = distances * sk.intrinsic("Float32.rsqrt")(4.0)
        out[i] += points[i] @ centres[0]

    points, centres = ramp(9, 2, dtype=np.float32), ramp(3, 2, dtype=np.float32)[::-1].copy()
    labels, out = np.zeros(9, np.int64), np.zeros((9, 3), np.float32)
    nearest.launch(points, centres, labels, out, shape=9)
    distances = ((points[:, None] - centres) ** 2).sum(axis=2)
    assert_same(labels, distances.argmin(axis=1))
    assert_same(out, distances[:, [0, 0, 1]] / 2 + (points @ centres[0])[:, None])


def test_a_launch_inside_jit(device):
    @sk.jit
    def run(m, times):
        doubled = m + 1
        for _ in range(times):
            scale.launch(doubled, 2, shape=m.shape)
        return doubled - m, doubled, doubled

    m = ramp(3, 4, dtype=np.float32)
    assert_same(run(m, 3), ((m + 1) * 8 - m, (m + 1) * 8, (m + 1) * 8))


def test_an_array_cannot_outlive_its_iteration():
    @sk.kernel
    def accumulate(x):
        totals = np.zeros(2)
        for value in x:
            new = np.zeros(2)
            new[0] = totals[0] + value
            totals = new
        x[0] = totals[0]

    with pytest.raises(sk.CompileError, match="cannot leave the branch or loop"):
        accumulate.launch(ramp(3), shape=1)


def test_print(run_script):
    printed = run_script("""
        import numpy as np
        import sarek as sk

        @sk.kernel
        def show(x):
            i = sk.index()
            print("100%", i, x[i], x[i] > 0, x.shape, f"[{x[i]:6.2f}]", sep="|")

        with sk.device("cpu"):
            show.launch(np.array([1.5]), shape=1)
    """)
    assert printed == "100%|0|1.5|True|(1,)|[  1.50]\n"


def test_errors_name_the_line(device):
    @sk.kernel
    def overrun(x):
        x[1:][sk.index()] = 1

    @sk.kernel
    def diverge(x):
        if sk.thread_id(0) > 0:
            sk.barrier()

    x = np.zeros(4, np.float32)
    with pytest.raises(IndexError, match=r"(?s)index 3 is out of bounds for size 3.*x\[1:\]"):
        overrun.launch(x, shape=4)
    with pytest.raises(sk.CompileError, match=r"(?s)test_kernels.py.*if sk.thread_id"):
        diverge.launch(x, grid=1)
    with pytest.raises(sk.CompileError, match="needs a launch with shape="):
        overrun.launch(x, grid=1)


def test_a_thread_reads_an_array_before_it_writes_it():
    @sk.kernel
    def shuffle(m, corners, out):
        i = sk.index()
        out[i] = m[corners[i], 3:].sum(axis=0)[0]
        row = m[i, :3]
        before = np.array([row[2 - j] for j in range(3)])
        row[0] = 0
        row += before

    m, corners, out = ramp(2, 4), np.array([[0, 1, -1], [1, 1, 1]]), np.zeros(2)
    expected = m.copy()
    expected[:, 0] = 0
    expected[:, :3] += m[:, 2::-1]
    shuffle.launch(m, corners, out, shape=2)
    assert_same((m, out), (expected, m[corners, 3].sum(axis=1)))

    @sk.kernel
    def rotate(m):
        m[sk.index()] = np.roll(m[sk.index()], 1)

    with pytest.raises(sk.CompileError, match="may overlap"):
        rotate.launch(m, shape=2)


def test_a_thread_updates_a_row_of_any_length(device):
    @sk.kernel
    def step(position, velocity, dt):
        i = sk.index()
        position[i] += velocity[i] * dt
        position[i] = position[i] - velocity[0] + 1

    for velocity in ramp(4, 3), ramp(4, 1):
        position = ramp(4, 3) * 2
        expected = position + velocity * 0.5 - velocity[0] + 1
        step.launch(position, velocity, 0.5, shape=4)
        assert_same(position, expected)


def test_a_view_that_only_some_paths_choose(device):
    @sk.kernel
    def mark(m, x):
        i = sk.index()
        if i < 3:
            row = m[i] if i == 1 else x[i // 2 :]
        if i < 3:
            row[0] = 10 + i

    m, x = np.zeros((2, 3), np.float32), np.zeros(2, np.float32)
    mark.launch(m, x, shape=4)
    assert (m[1, 0], *x) == (11, 10, 12)


def test_a_barrier_after_an_early_return_is_refused(device):
    @sk.kernel
    def guarded(out):
        i = sk.thread_id(0)
        if i >= len(out):
            return
        sk.barrier()
        out[i] = 1

    with pytest.raises(sk.CompileError, match="only some of them may reach a barrier"):
        guarded.launch(np.zeros(3, np.float32), grid=1)


def test_names_that_a_device_reserves_or_cannot_spell(device):
    @dataclass
    class Names:
        input: np.int32
        half: np.int32
        gl_x: np.int32
        a__b: np.int32
        größe: np.int32

    @sk.kernel
    def größe(input, half, gl_x, a__b, größe):
        old = input[sk.index()]
        input[sk.index()] = Names(old.größe, old.half + half, gl_x, a__b, old.input + größe)

    records = sk.array([Names(1, 2, 3, 4, 5)])
    größe.launch(records, 10, 20, 30, größe=40, shape=1)
    assert records.tolist() == [Names(5, 12, 20, 30, 41)]
