"""Arrays of scalars, in files that NumPy writes and reads."""

import io
import unittest

import numpy as np
from harness import Array, RoundTripTest

SCALARS = {
    "i1": "?",
    "i8": "i1",
    "i16": "i2",
    "i32": "i4",
    "i64": "i8",
    "index": "i8",
    "f16": "f2",
    "bf16": "V2",
    "f32": "f4",
    "f64": "f8",
}


def file_bytes(array: Array, version: tuple[int, int] = (1, 0)) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def random_bits(dtype: str, shape: tuple[int, ...]) -> Array:
    generator = np.random.default_rng(1)
    if dtype == "?":
        return generator.random(shape) < 0.5
    size = np.dtype(dtype).itemsize * int(np.prod(shape))
    return np.frombuffer(generator.bytes(size), dtype).reshape(shape)


class Reading(RoundTripTest):
    def test_every_bit_survives_in_each_order(self) -> None:
        types = [f"tensor<?x3x?x{scalar}>" for scalar in SCALARS]
        arrays = [random_bits(dtype, (20, 3, 5)) for dtype in SCALARS.values()]
        swapped = [x.astype(x.dtype.newbyteorder(">")) for x in arrays]
        for inputs in (arrays, swapped, [np.asfortranarray(x) for x in swapped]):
            for result, array in zip(self.through(types, inputs), arrays, strict=True):
                self.assert_same(result, array)

    def test_scalars_and_empty_arrays(self) -> None:
        types = ["f32", "tensor<i32>", "tensor<?x?xf32>", "memref<?xi8>"]
        arrays = [np.array(2.5, "f4"), np.array(7, "i4"), np.zeros((3, 0), "f4"), np.zeros(0, "i1")]
        for result, array in zip(self.through(types, arrays), arrays, strict=True):
            self.assert_same(result, array)

    def test_versions(self) -> None:
        for version in ((1, 0), (2, 0), (3, 0)):
            name = self.as_input(file_bytes(np.arange(3), version))
            self.assertEqual(self.printed("tensor<?xi64>", name), "[0, 1, 2]")

    def test_pipes(self) -> None:
        file = file_bytes(np.arange(100_000))
        run = self.run_identity(["tensor<?xi64>"], ["/dev/stdin"], ["/dev/stdout"], stdin=file)
        self.assert_same(np.load(io.BytesIO(run.stdout)), np.arange(100_000))

    def test_a_literal_wins_over_a_file_of_that_name(self) -> None:
        self.assertEqual(self.printed("i64", self.save("2", np.array(3))), "2")

    def test_a_second_array_is_noticed(self) -> None:
        run = self.run_identity(["i64"], [self.as_input(file_bytes(np.array(3)) * 2)])
        self.assertEqual(run.stdout, b"3\n")
        self.assertIn(b"ignoring 136 bytes after the array", run.stderr)


class Converting(RoundTripTest):
    def test_values_that_fit(self) -> None:
        self.assertEqual(self.printed("tensor<?xi8>", np.array([-128, 255])), "[-128, -1]")
        self.assertEqual(self.printed("tensor<?xi32>", np.array([255], "u1")), "[255]")
        self.assertEqual(self.printed("tensor<?xi32>", np.array([-3.0, 4.0])), "[-3, 4]")
        self.assertEqual(self.printed("tensor<?xi1>", np.array([0, 1])), "[false, true]")
        self.assertEqual(self.printed("tensor<?xf32>", np.array([2**24])), "[16777216.0]")
        self.assertEqual(self.printed("tensor<?xf32>", np.array([True])), "[1.0]")

    def test_only_narrowed_floats_give_a_notice(self) -> None:
        name = self.as_input(np.array([0.1, np.nan, -np.inf]))
        run = self.run_identity(["tensor<?xf32>"], [name])
        self.assertEqual(run.stdout, b"[0.1, nan, -inf]\n")
        self.assertIn(b"note: 'x.npy': rounding float64 to f32", run.stderr)
        run = self.run_identity(["tensor<?xf64>"], [self.as_input(np.ones(1, "f4"))])
        self.assertEqual(run.stderr, b"")

    def test_the_first_misfit_is_named(self) -> None:
        self.assert_refused(
            "tensor<?x?xi8>",
            np.asfortranarray([[1, 256], [300, 4]]),
            "'x.npy': element [0, 1] is 256, which does not fit in i8",
        )
        self.assert_refused("i32", np.array(2.5), "the value is 2.5, which does not fit in i32")
        self.assert_refused("i64", np.array(np.nan), "is nan, which does not fit")
        self.assert_refused("i64", np.array(2.0**64), "does not fit")
        self.assert_refused("i1", np.array(-1), "is -1, which does not fit")
        self.assert_refused("f32", np.array(2**24 + 1), "is 16777217, which does not fit")
        self.assert_refused("f64", np.array(2**64 - 1, "u8"), "does not fit")
        self.assert_refused("f32", np.array(1e39), "is 1e+39, which does not fit")


class Refusing(RoundTripTest):
    def test_other_elements(self) -> None:
        for dtype in ("c8", "U3", "O", "M8[s]", "V4", "f4,f4"):
            self.assert_refused("tensor<?xf32>", np.zeros(2, dtype), "which cannot become f32")

    def test_other_shapes(self) -> None:
        self.assert_refused("tensor<?xi64>", np.array(1), "but found a single value")
        self.assert_refused("tensor<4xi64>", np.arange(3), "but found an array of shape 3")
        self.assert_refused("i64", np.arange(1), "expected i64, but found an array of shape 1")

    def test_other_files(self) -> None:
        np.savez(self.folder / "both.npz", np.arange(3))
        self.assert_refused("i64", "both.npz", "'both.npz': this is a zip archive")
        self.assert_refused("i64", "absent.npy", "cannot read 'absent.npy': No such file")
        self.assert_refused("i64", ".", "Is a directory")
        self.assert_refused("i64", b"", "'x.npy': the file is empty")
        self.assert_refused("i64", b"1,2,3\n", "'x.npy': this is not a .npy file")

    def test_damaged_files(self) -> None:
        file = file_bytes(np.arange(3))
        for length in (3, 7, 9, 50, len(file) - 1):
            self.assert_refused("tensor<?xi64>", file[:length], "'x.npy': the file is truncated")
        for old, new, message in (
            (b"\x01\x00", b"\x04\x00", "version is 4.0"),
            (b"False", b"Maybe", "the header is damaged near 'Maybe"),
            (b"'shape': (3,),", b" " * 14, "the header has no 'shape'"),
            (b"(3,), }" + b" " * 18, b"(9000000000000000000,), }", "the file is truncated"),
        ):
            self.assert_refused("tensor<?xi64>", file.replace(old, new, 1), message)


class Writing(RoundTripTest):
    def test_unsigned_results(self) -> None:
        self.run_identity(["i16"], ["-1"], ["y.npy"], result_attributes="{sarek.unsigned}")
        self.assert_same(np.load(self.folder / "y.npy"), np.array(65535, "u2"))

    def test_printed_floats_read_back(self) -> None:
        for scalar in ("f16", "f32", "f64"):
            array = random_bits(SCALARS[scalar], (900,))
            array = array[~np.isnan(array)]
            type_ = f"tensor<?x{scalar}>"
            self.assert_same(self.through([type_], [self.printed(type_, array)])[0], array)

    def test_random_inputs(self) -> None:
        types = [f"tensor<?x?x{scalar}>" for scalar in ("f32", "f32", "f16", "f64", "i32", "i1")]
        inputs = ["random:1000x200"] * len(types)
        first, second, half, double, integers, booleans = self.through(types, inputs)
        for floats in (first, second, half, double):
            self.assertTrue(floats.min() >= 0 and floats.max() < 1)
            self.assertAlmostEqual(floats.mean(dtype="f8"), 0.5, delta=0.01)
        self.assertLess(abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]), 0.02)
        self.assertEqual(len(np.unique(double)), double.size)
        self.assertEqual(np.unique(integers).tolist(), list(range(100)))
        self.assertAlmostEqual(booleans.mean(), 0.5, delta=0.01)
        self.assert_same(self.through(types[:1], inputs[:1])[0], first)


if __name__ == "__main__":
    unittest.main()
