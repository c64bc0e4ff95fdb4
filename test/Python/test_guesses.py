"""A program that guesses about its elements gives NumPy's answers when the guess is wrong, too."""

import numpy as np
import pytest
from plain import assert_same, ramp

import sarek as sk
from sarek._translation import GUESS_FAILED


def plain_sums(x, starts, stops):
    return np.array([x[a:b].sum() + 100 * len(x[a:b]) for a, b in zip(starts, stops, strict=True)])


@pytest.mark.parametrize("odd", [(2, 99), (-3, 7), (1, -1), (5, 2), (2**31 - 1, -(2**31))])
def test_slices_whose_bounds_are_data(device, odd):
    sums, x = sk.jit(plain_sums), ramp(7, dtype=np.float32)
    for last in (7, 7), odd, (0, 7):
        bounds = [np.array(side, np.int32) for side in zip((0, 2), (2, 2), last, strict=True)]
        assert_same(sums(x, *bounds), plain_sums(x, *bounds))


@pytest.mark.parametrize("use", [lambda counts: counts, len, lambda counts: counts[-1]])
def test_bincount_beyond_its_minlength(use):
    def plain(keys, bins):
        return use(np.bincount(keys, minlength=bins))

    keys = np.array([3, 0, 3], np.int16)
    count = sk.jit(plain)
    for bins in 4, 9, 3, 0, 5:
        assert_same(count(keys, bins), plain(keys, bins))
    with pytest.raises(ValueError, match="negative element -3"):
        sk.jit(plain)(-keys, 9)


def test_a_wrong_guess_is_not_made_again():
    count, keys = sk.jit(lambda keys: np.bincount(keys, minlength=2)), np.array([1, 4])
    assert GUESS_FAILED in count.mlir(keys)
    count(keys)
    (kept,) = count._table.known.values()
    assert GUESS_FAILED not in kept.translation.text


def test_an_argument_is_written_once():
    @sk.jit
    def bump_and_count(keys):
        keys += 1
        return np.bincount(keys, minlength=2)

    keys = np.array([0, 2])
    assert bump_and_count(keys).tolist() == [0, 1, 0, 1]
    assert keys.tolist() == [1, 3]
