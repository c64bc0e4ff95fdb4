"""Records, tuples and variants, as literals and as structured .npy files."""

import random
import struct
import unittest
import warnings
from typing import Any

import numpy as np
from harness import Array, RoundTripTest
from npy_files import SCALARS

Dtype = np.dtype[Any]

POINT = '!sarek.record<"Point", x: f32, y: f32>'
PAIR = "!sarek.tuple<f32, i32>"
SHAPE = '!sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>'
ITEM = f'!sarek.record<"Item", at: {POINT}, shape: {SHAPE}, pair: {PAIR}>'
MAYBE = f'!sarek.variant<"Maybe", None, Some({SHAPE}, i1)>'


def tensor(element: str) -> str:
    return f"tensor<?x{element}>"


def variants(*elements: tuple[int, bytes], tag: str = "i4", size: int = 8) -> Array:
    return np.array(list(elements), [("tag", tag), ("payload", f"V{size}")])


def random_type(chance: random.Random, depth: int) -> tuple[str, Dtype]:
    """A type, and NumPy's aligned dtype for it, in which a variant's payload is a union."""
    if depth == 0:
        scalar = chance.choice([name for name in SCALARS if name != "bf16"])
        return scalar, np.dtype(SCALARS[scalar])

    def fields(prefix: str, least: int) -> tuple[list[str], Dtype]:
        parts = [
            random_type(chance, chance.randrange(depth)) for _ in range(chance.randint(least, 4))
        ]
        dtype = np.dtype([(f"{prefix}{i}", part[1]) for i, part in enumerate(parts)], align=True)
        return [part[0] for part in parts], dtype

    name = f'"T{chance.getrandbits(32)}"'
    kind = chance.choice(["record", "tuple", "variant"])
    if kind == "tuple":
        types, dtype = fields("_", 1)
        return f"!sarek.tuple<{', '.join(types)}>", dtype
    if kind == "record":
        types, dtype = fields("f", 1)
        named = ", ".join(f"f{i}: {type_}" for i, type_ in enumerate(types))
        return f"!sarek.record<{name}, {named}>", dtype

    cases = [fields("_", 0) for _ in range(chance.randint(1, 3))]
    union = np.dtype(
        {
            "names": [f"C{i}" for i in range(len(cases))],
            "formats": [dtype for _, dtype in cases],
            "offsets": [0] * len(cases),
        },
        align=True,
    )
    dtype = np.dtype([("tag", "i4"), ("payload", union)], align=True)
    spelled = [f"C{i}({', '.join(types)})".removesuffix("()") for i, (types, _) in enumerate(cases)]
    return f"!sarek.variant<{name}, {', '.join(spelled)}>", dtype


def layout(dtype: Dtype) -> object:
    """All sizes and offsets, except within a payload, which a file holds as raw bytes."""
    if dtype.fields is None:
        return dtype.str
    return dtype.itemsize, [
        (name, field[1], None if name == "payload" else layout(field[0]))
        for name, field in dtype.fields.items()
    ]


class Literals(RoundTripTest):
    def test_they_print_as_they_are_written(self) -> None:
        for type_, text in (
            (POINT, "{x: 1.0, y: 2.0}"),
            (PAIR, "(1.5, 2)"),
            (tensor(SHAPE), "[Rect(2.0, 3.0), Empty, Circle(2.0)]"),
            (tensor(MAYBE), "[None, Some(Circle(1.0), true)]"),
            (ITEM, "{at: {x: 1.0, y: 2.0}, shape: Empty, pair: (3.0, 4)}"),
            ('!sarek.record<"R", "größe": i8, "a b": i8>', '{größe: 1, "a b": 2}'),
        ):
            self.assertEqual(self.printed(type_, text), text)

    def test_fields_come_in_any_order(self) -> None:
        self.assertEqual(self.printed(POINT, "{'y':2,x:1}"), "{x: 1.0, y: 2.0}")

    def test_mistakes(self) -> None:
        self.assert_refused(POINT, "{x: 1}", "field 'y' is missing")
        self.assert_refused(POINT, "{x: 1, x: 2}", "field 'x' is given twice")
        self.assert_refused(POINT, "{z: 1}", "expected one of the fields x, y, but found 'z'")
        self.assert_refused(PAIR, "(1)", "expected 2 values, but found 1")
        self.assert_refused(SHAPE, "Circle(1, 2)", "expected 1 value, but found more")
        self.assert_refused(SHAPE, "Circle", "expected '(', but found the end")
        self.assert_refused(SHAPE, "Oval(1)", "cases Circle, Rect, Empty, but found 'Oval'")


class Files(RoundTripTest):
    def test_padding(self) -> None:
        packed = np.array([(1, 2.5, 3), (4, 5.5, 6)], [("a", "i1"), ("b", "f8"), ("c", "i4")])
        aligned = packed.astype(np.dtype(packed.dtype.descr, align=True))
        type_ = tensor('!sarek.record<"R", a: i8, b: f64, c: i32>')
        for result in self.through([type_] * 2, [packed, aligned]):
            self.assertEqual(result.dtype, aligned.dtype)
            self.assertEqual(result.tobytes(), struct.pack("bdi4x" * 2, 1, 2.5, 3, 4, 5.5, 6))

    def test_records_go_by_name_and_tuples_by_position(self) -> None:
        array = np.array([(2, 1)], [(("a title", "y"), ">i8"), ("x", "f2")])
        self.assertEqual(self.printed(tensor(POINT), array), "[{x: 1.0, y: 2.0}]")
        self.assertEqual(self.printed(tensor(PAIR), array), "[(2.0, 1)]")

    def test_names_in_any_script(self) -> None:
        for name in ("größe", "大きさ", "it's"):
            array = np.array([(7,)], [(name, "i4")])
            with warnings.catch_warnings(action="ignore"):
                (result,) = self.through([tensor(f'!sarek.record<"R", "{name}": i32>')], [array])
            self.assert_same(result, array)

    def test_a_header_too_long_for_the_first_version(self) -> None:
        array = np.ones(1, [(f"_{i}", "i1") for i in range(5000)])
        with warnings.catch_warnings(action="ignore"):
            (result,) = self.through([tensor(f"!sarek.tuple<{', '.join(['i8'] * 5000)}>")], [array])
        self.assert_same(result, array)

    def test_variants(self) -> None:
        shapes = variants((1, struct.pack("ff", 2, 3)), (2, b""), (0, struct.pack("f", 4)))
        text = "[Rect(2.0, 3.0), Empty, Circle(4.0)]"
        self.assertEqual(self.printed(tensor(SHAPE), shapes), text)
        self.assert_same(self.through([tensor(SHAPE)], [text])[0], shapes)
        as_bytes = np.array(
            [(0, [0, 0, 128, 63, 0, 0, 0, 0])], [("tag", "u1"), ("payload", "u1", 8)]
        )
        self.assertEqual(self.printed(tensor(SHAPE), as_bytes), "[Circle(1.0)]")

    def test_errors_name_the_field(self) -> None:
        outer = tensor(f'!sarek.record<"Outer", at: {POINT}>')
        for fields, message in (
            ([("x", "f4")], "field 'at.y' is missing from the file"),
            ([("x", "f4"), ("y", "f4"), ("z", "f4")], "the file has a field 'at.z'"),
            ([("x", "f4"), ("y", "c8")], "field 'at.y' is '<c8', which cannot become f32"),
            ([("x", "f4"), ("y", "f4", 2)], "field 'at.y' is an array of float32"),
        ):
            self.assert_refused(outer, np.zeros(1, [("at", fields)]), message)
        self.assert_refused(outer, np.zeros(1), "each element is float64, which cannot become")
        self.assert_refused(tensor(PAIR), np.zeros(1, "f4,i4,i4"), "field 'f2', which is one too")
        self.assert_refused(
            tensor(PAIR),
            np.array([(0, 0), (0, 2**40)], "f4,i8"),
            "field 'f1' of element [1] is 1099511627776, which does not fit in i32",
        )

    def test_tags_are_checked(self) -> None:
        shapes = tensor(SHAPE)
        self.assert_refused(shapes, variants((0, b""), (3, b"")), "field 'tag' of element [1] is 3")
        self.assert_refused(shapes, variants((-1, b"")), "field 'tag' of element [0] is -1")
        self.assert_refused(shapes, variants((2**32, b""), tag="i8"), "is 4294967296")
        self.assert_refused(shapes, variants((0, b""), size=4), "field 'payload' is '|V4'")
        for payload, message in (
            (struct.pack("iffb", 9, 0, 0, 0), "field 'payload.Some._0.tag' of element [0] is 9"),
            (struct.pack("iffb", 0, 0, 0, 2), "field 'payload.Some._1' of element [0] is 2"),
        ):
            self.assert_refused(tensor(MAYBE), variants((1, payload), size=16), message)

    def test_random_types_are_laid_out_as_numpy_aligns_them(self) -> None:
        chance = random.Random(3)
        elements, dtypes = zip(*(random_type(chance, 3) for _ in range(100)), strict=True)
        types = [tensor(element) for element in elements]
        arrays = self.through(types, ["random:8"] * len(types))
        for type_, array, dtype in zip(types, arrays, dtypes, strict=True):
            self.assertEqual(layout(array.dtype), layout(dtype), type_)

        names = [self.save(f"again{i}.npy", array) for i, array in enumerate(arrays)]
        literals = self.run_identity(types, names).stdout.decode().splitlines()
        for result, array in zip(self.through(types, literals), arrays, strict=True):
            np.testing.assert_array_equal(result, array)


if __name__ == "__main__":
    unittest.main()
