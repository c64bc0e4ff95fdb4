"""Makes random nested programs whose results are piecewise smooth in their `f64` arguments."""

from nest_generator import NestGenerator
from nest_writer import AFFINE, Operator, Shape, Size, listed, shape_of
from random_programs import Value, declared, names, typed, types

PRELUDE = f'{AFFINE} = !sarek.record<"Affine", shift: f64, scale: f64>\n'
REAL = "f64"
SMOOTH = (REAL, AFFINE)


class SmoothGenerator(NestGenerator):
    def __init__(self, seed: int, pruned: frozenset[int] = frozenset(), focus: int | None = None):
        super().__init__(seed, pruned, focus)
        # Long chains of products are too sensitive for finite differences, so arrays are short.
        self.trips = 20
        # These programs are differentiated twice, which multiplies their size.
        self.is_small = seed % 4 == 3

    def some_element(self) -> str:
        return self.random.choice([REAL] * 6 + [AFFINE, "i32"])

    def real(self, number: float) -> Value:
        return self.define(REAL, f"arith.constant {float(number)} : {REAL}")

    def math(self, op: str, x: Value) -> Value:
        return self.define(REAL, f"math.{op} {typed([x])}")

    def near_one(self, x: Value) -> Value:
        return self.binary(
            "addf", self.binary("mulf", self.math("sin", x), self.real(0.125)), self.real(1)
        )

    def fields(self, record: Value) -> tuple[Value, Value]:
        return (
            self.define(REAL, f'sarek.get {record}["shift"] : {AFFINE}'),
            self.define(REAL, f'sarek.get {record}["scale"] : {AFFINE}'),
        )

    def convert(self, value: Value, element: str) -> Value:
        if value.is_array or value.element == element:
            return super().convert(value, element)
        if value.element == AFFINE:
            return self.convert(self.binary("addf", *self.fields(value)), element)
        if element == AFFINE:
            shift = self.convert(value, REAL)
            return self.affine(shift, self.near_one(shift))
        if value.element == REAL:
            # The steps are not at round numbers, where many values lie.
            wave = self.math("sin", self.binary("addf", value, self.real(0.37)))
            return super().convert(self.binary("mulf", wave, self.real(9.1)), element)
        if element == REAL:
            return self.math("sin", super().convert(value, REAL))
        return super().convert(value, element)

    def plain(self, element: str, shape: Shape) -> Value:
        def position(indices: list[Value]) -> Value:
            sum = self.convert(super(SmoothGenerator, self).plain("index", ()), REAL)
            for index in indices:
                sum = self.binary("addf", self.math("cos", sum), self.convert(index, REAL))
            return self.convert(self.binary("mulf", sum, self.scalar_argument), element)

        return self.generate(element, shape, position) if shape else position([])

    def some_real(self) -> Value:
        """A visible scalar, or an element of a visible array."""
        source = self.recent([value for value in self.visible if value.element in SMOOTH])
        shape = shape_of(source)

        def read() -> Value:
            at = listed([self.index_below(size) for size in shape])
            text = f"tensor.extract {source}[{at}] : {source.type}"
            return self.convert(self.define(source.element, text), REAL)

        return self.unless_empty(shape, REAL, (), read) if shape else self.convert(source, REAL)

    def leaf(self, element: str, shape: Shape) -> Value:
        if element not in SMOOTH:
            return super().leaf(element, shape)
        fitting = [v for v in self.visible if v.element in SMOOTH and shape_of(v) == shape]
        if fitting and self.random.random() < 0.7:
            return self.convert(self.recent(fitting), element)
        if not shape:
            return self.convert(self.some_real(), element)
        return self.generate(element, shape, lambda at: self.convert(self.read_near(at), element))

    def read_near(self, indices: list[Value]) -> Value:
        """An element whose place is made from `indices`, as it is in a stencil or a reshape."""
        arrays = [v for v in self.visible if v.is_array and v.element in SMOOTH and shape_of(v)]
        source = self.random.choice(arrays)
        indices = indices + [v for v in self.visible if v.element == "index" and not v.is_array]

        def place(size: Size) -> Value:
            length = Value(size.name, "index")
            last = self.binary("subi", length, self.constant("index", 1))
            index, kind = self.random.choice(indices[:3]), self.random.randrange(8)
            if kind == 0:
                index = self.binary("addi", index, self.random.choice(indices[:3]))
            elif kind == 1:
                index = self.binary("subi", last, index)
            elif kind == 2:
                index = self.binary(
                    "muli", index, self.constant("index", self.random.randint(2, 3))
                )
            index = self.binary(
                "addi", index, self.constant("index", self.random.choice([-1, 0, 0, 1, 6]))
            )
            if self.random.random() < 0.3:
                return self.binary("remui", self.binary("addi", index, length), length)
            return self.binary(
                "maxsi", self.binary("minsi", index, last), self.constant("index", 0)
            )

        def read() -> Value:
            at = names([place(size) for size in shape_of(source)])
            return self.convert(
                self.define(source.element, f"tensor.extract {source}[{at}] : {source.type}"), REAL
            )

        element = self.unless_empty(shape_of(source), REAL, (), read)
        return self.blend(element, self.convert(indices[0], REAL))

    def blend(self, a: Value, b: Value) -> Value:
        if a.is_array or a.element not in SMOOTH:
            return super().blend(a, b)
        x, y = self.convert(a, REAL), self.convert(b, REAL)
        kind = self.random.randrange(5)
        if kind == 0:
            result = self.binary("mulf", self.math("sin", x), self.math("tanh", y))
        elif kind == 1:
            result = self.binary("divf", x, self.near_one(y))
        elif kind == 2:
            result = self.binary("maximumf", self.binary("addf", x, self.real(0.0123)), y)
        else:
            result = self.binary("subf", x, self.binary("mulf", y, self.real(0.7)))
        return self.convert(result, a.element)

    def operand(self, element: str, shape: Shape) -> Value:
        """Floats are near 1, so that every operator stays in range."""

        def tame(x: Value) -> Value:
            if x.is_array:
                return self.zip_with([x], element, lambda rows: tame(rows[0]))
            if element == AFFINE:
                return self.convert(self.math("sin", self.convert(x, REAL)), AFFINE)
            return self.near_one(x)

        value = self.value(element, shape)
        return tame(value) if element in SMOOTH else value

    def rows_to_combine(self, element: str, row: Shape) -> Value:
        return self.operand(element, (shape_of(self.some_array(row))[0], *row))

    def all_pairs(self, element: str, shape: Shape) -> Value:
        if len(shape) != 2 or element != REAL:
            return self.map_over(element, shape)
        depth = self.new_size(shape)
        left, right = self.value(REAL, (shape[0], depth)), self.value(REAL, (shape[1], depth))

        def dot(row: Value, column: Value) -> Value:
            add = Operator(self.real(0), lambda a, b: self.binary("addf", a, b))
            return self.fold("reduce", self.blend(row, column), add)

        return self.map_rows(
            [left],
            REAL,
            shape[1:],
            lambda rows: self.map_rows([right], REAL, (), lambda columns: dot(*rows, *columns)),
        )

    def scalar_operator(self, element: str, commutes: bool) -> Operator:
        def compose(a: Value, b: Value) -> Value:
            (shift, scale), (next_shift, next_scale) = self.fields(a), self.fields(b)
            if not commutes:
                shift = self.binary("mulf", shift, next_scale)
            return self.affine(
                self.binary("addf", shift, next_shift), self.binary("mulf", scale, next_scale)
            )

        if element == AFFINE:
            return Operator(self.affine(self.real(0), self.real(1)), compose)
        kind = self.random.randrange(8)
        if kind < 6:
            plain = [("addf", 0)] * 3 + [("mulf", 1), ("maximumf", -99), ("minnumf", 99)]
            op, identity = plain[kind]
            return Operator(self.real(identity), lambda a, b: self.binary(op, a, b))
        # The operator captures a value, which is also its identity.
        unit = self.near_one(self.some_real())
        op, inverse = [("addf", "subf"), ("mulf", "divf")][kind - 6]
        return Operator(unit, lambda a, b: self.binary(inverse, self.binary(op, a, b), unit))

    def operator(self, element: str, row: Shape, commutes: bool = False) -> Operator:
        if element not in SMOOTH:
            return super().operator(element, row, commutes)
        scalar = self.scalar_operator(element, commutes)

        def apply(a: Value, b: Value) -> Value:
            if a.is_array:
                return self.zip_with([a, b], element, lambda rows: apply(*rows))
            return scalar.apply(a, b)

        return Operator(self.filled(scalar.neutral, row), apply)

    def program(self) -> tuple[str, list[Value], list[Value]]:
        counts = [self.random.choice([0, *[1, 2, 3, 4, 5, 7] * 3, most]) for most in (33, 9, 4)]
        shape = tuple(Size(f"%n{i}", count, count) for i, count in enumerate(counts))
        shapes = [shape, shape[:2], shape[1:], shape[:1], shape[1:2], ()]
        arguments = [self.new(REAL, sizes) for sizes in shapes]
        self.scalar_argument = arguments[-1]
        with self.region("", arguments):
            for dimension, size in enumerate(shape):
                number = self.constant("index", dimension)
                self.write(f"{size} = tensor.dim {arguments[0]}, {number} : {arguments[0].type}")
            self.budget = 1 if self.is_small else self.random.choice([2, 2, 3, 3, 4])
            length = shape_of(self.some_array())[0]
            sizes = (length, *self.some_row(length)) if self.random.random() < 0.8 else ()
            results = [self.value(REAL, sizes)]
            if self.focus is not None:
                results = [self.convert(self.outermost[self.focus], REAL)]
            self.write(f"return {typed(results)}")
        header = f"{PRELUDE}func.func @f({declared(arguments)}) -> ({types(results)})"
        return header + "\n".join(self.lines) + "\n", arguments, results
