"""Threads, signals, forks, and what one process leaves for the next."""

import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sarek as sk


@sk.jit
def stir(x, rounds):
    for _ in range(rounds):
        x = sk.map(lambda a: a * 5 + 1, x)
    return x


FOREVER = 2**62


class Stop(Exception):
    pass


def test_threads_share_functions_and_devices(device):
    def work(seed):
        with sk.device(device):
            return [stir(np.full(1000, seed + n, np.int32), 2)[999] for n in range(20)]

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, range(8)))
    assert results == [[25 * (seed + n) + 6 for n in range(20)] for seed in range(8)]


@sk.jit
def count(x, rounds):
    total = 1
    for k in range(rounds):
        total ^= k + (total >> 1)
    return total


@sk.jit
def wander(x, rounds):
    state = 1
    while state < rounds:
        state = (state * 5 + 1) % 1024
    return state


@pytest.mark.parametrize(("function", "twice"), [(stir, [6] * 1000), (count, 0), (wander, 6)])
def test_other_threads_run_and_a_signal_stops_the_call(device, function, twice):
    def stop(number, frame):
        raise Stop

    x = sk.zeros(1000, np.int32)
    function(x, 1)
    # The timer's thread needs the GIL, and frees memory of the busy device.
    spare = [sk.zeros(10)]
    timer = threading.Timer(0.2, lambda: (spare.clear(), os.kill(os.getpid(), signal.SIGINT)))
    usual = signal.signal(signal.SIGINT, stop)
    try:
        with pytest.raises(Stop):
            timer.start()
            function(x, FOREVER)
    finally:
        timer.join()
        signal.signal(signal.SIGINT, usual)
    assert np.array_equal(function(x, 2), twice)


def test_exit_while_a_daemon_thread_is_in_a_call(run_script):
    output = run_script("""
        import threading, numpy as np, sarek as sk

        double, started = sk.jit(lambda x: x + x), threading.Event()

        def work():
            with sk.device("cpu"):
                while True:
                    double(np.ones(100_000))
                    started.set()

        threading.Thread(target=work, daemon=True).start()
        print(started.wait())
        """)
    assert output == "True\n"


def test_a_forked_child_can_use_the_cpu_but_not_a_gpu(device, run_script):
    output = run_script(
        """
        import multiprocessing, sys, numpy as np, sarek as sk

        total = sk.jit(lambda x: x.sum())

        def work(name, dtype):
            try:
                with sk.device(name):
                    answer = total(np.ones(1_000_000, dtype))
            except sk.DeviceError as error:
                answer = "refused" if "fork" in str(error) else error
            sk.synchronize()
            return answer

        name = sys.argv[1]
        print(work(name, "i4"), work("cpu", "i4"))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.starmap(work, [(name, "i4"), ("cpu", "i4"), ("cpu", "i8")]))
        print(work(name, "i4"))
        """,
        device,
    )
    in_child = "1000000" if device == "cpu" else "refused"
    assert output.split() == ["1000000"] * 2 + [in_child] + ["1000000"] * 3


def test_the_disk_cache_hits_and_is_never_stale(run_script, tmp_path):
    script = """
        import ctypes, os

        ctypes.CDLL(os.environ.get("COMPILER"))
        import numpy as np, sarek as sk

        SCALE = int(os.environ["SCALE"])

        def helper(a):
            return a {} 1

        @sk.jit(unchecked="UNCHECKED" in os.environ)
        def f(x):
            return sk.map(lambda a: helper(a) * SCALE, x)

        with sk.device("cpu") as cpu:
            result = f(np.array([5]))
        (specialisation,) = f._table.known.values()
        print(result[0], "hit" if specialisation.programs[cpu].is_cached else "miss")
        """

    def run(operator, **variables):
        cache = str(tmp_path / "cache")
        return run_script(script.format(operator), SAREK_CACHE_DIR=cache, **variables).strip()

    assert run("+", SCALE="2") == "12 miss"
    assert run("+", SCALE="2", PYTHONHASHSEED="7") == "12 hit"
    assert run("-", SCALE="2") == "8 miss"
    assert run("+", SCALE="3") == "18 miss"
    assert run("+", SCALE="2", UNCHECKED="1") == "12 miss"

    # Another compiler: the same library, with another digest of its sources.
    maps = Path("/proc/self/maps").read_text()
    original = Path(re.search(r"/.*/libSarek\.so.*", maps)[0])
    library = original.read_bytes()
    # In the bundle, it finds the libraries that it needs beside itself.
    for needed in original.parent.glob("lib*-sarek.so*"):
        (tmp_path / needed.name).symlink_to(needed)
    digest, other = rb"(?<![0-9a-f])[0-9a-f]{64}(?=\0)", tmp_path / "libSarek.so"
    other.write_bytes(library)
    assert run("+", SCALE="2", COMPILER=str(other)) == "12 hit"
    other.write_bytes(re.sub(digest, lambda found: found[0][::-1], library))
    assert run("+", SCALE="2", COMPILER=str(other)) == "12 miss"


def test_importing_loads_little(run_script):
    output = run_script("""
        import sys, sarek
        heavy = ("sarek._frontend", "torch", "jax", "cupy", "dask")
        print([name for name in heavy if name in sys.modules])
        """)
    assert output == "[]\n"
