"""check_random.py COMMAND...: Random follows its definitions, to the same bits anywhere."""

import sys

import numpy as np
from harness import Array, Case, Wide, check, run


def philox(key: Array, counter: Array) -> list[Array]:
    mask, half = np.uint64(2**32 - 1), np.uint64(32)
    k0, k1 = key & mask, key >> half
    c = [counter & mask, counter >> half, np.zeros_like(key), np.zeros_like(key)]
    for _ in range(10):
        p, q = c[0] * np.uint64(0xD2511F53), c[2] * np.uint64(0xCD9E8D57)
        c = [(q >> half) ^ c[1] ^ k0, q & mask, (p >> half) ^ c[3] ^ k1, p & mask]
        k0, k1 = (k0 + np.uint64(0x9E3779B9)) & mask, (k1 + np.uint64(0xBB67AE85)) & mask
    return c


def draw(name: str, type: str) -> str:
    return f'%r = sarek.intrinsic "Random.{name}"(%key, %counter) : (i64, i64) -> {type}'


def main() -> None:
    command = sys.argv[1:]
    key, counter = np.random.default_rng(1).integers(-(2**63), 2**63, (2, 2000))
    key[:1000], counter[:1000] = 0, np.arange(1000)
    inputs = {"key": ("i64", key), "counter": ("i64", counter)}
    words = philox(key.view("u8"), counter.view("u8"))
    assert words[0][0] == 0x6627E8D5
    longs = [words[at] | words[at + 1] << np.uint64(32) for at in (0, 2)]
    uniforms = {
        "f32": [(words[at] >> np.uint64(8)).astype(Wide) / 2**24 for at in (0, 2)],
        "f64": [(long >> np.uint64(11)).astype(Wide) / 2**53 for long in longs],
    }

    cases = [Case(draw("bits", "i32"), "i32", words[0]), Case(draw("bits", "i64"), "i64", longs[0])]
    for type, (u, v) in uniforms.items():
        # The cosine, in a form that stays accurate near its zeros.
        normal = np.sqrt(-2 * np.log1p(-u)) * np.sin(8 * np.arctan(Wide(1)) * (abs(v - 0.5) - 0.25))
        cases += [Case(draw("uniform", type), type, u), Case(draw("normal", type), type, normal, 6)]
    check(command, inputs, cases)

    interpreted = run([command[0], "--device", "interp"], inputs, cases)
    same = [Case(case.code, case.type, bits) for case, bits in zip(cases, interpreted, strict=True)]
    check(command, inputs, same)


if __name__ == "__main__":
    main()
