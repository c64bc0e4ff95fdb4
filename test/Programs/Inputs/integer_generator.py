"""Makes random maps that are dense in integer arithmetic, casts, tests and loops.

Their mixes of widths, bits and counters are where a driver's own compiler goes wrong.
"""

from nest_generator import NestGenerator
from nest_writer import Shape, Size
from random_programs import DIVISIONS, INTEGER_OPS, Value, declared, typed, types

ELEMENTS = ["i1", "i1", "i8", "i16", "i32", "i32", "i64", "i64"]
PREDICATES = ["eq", "ne", "eq", "ne", "slt", "sge", "ult", "ugt"]
SMALL = [1, 1, 1, 2, 2, 3, 4, 7, 8, 15, 64, -1, -2]
LENGTH = Size("%n", 70, 70)


class IntegerGenerator(NestGenerator):
    def value(self, element: str, shape: Shape = ()) -> Value:
        ways = [self.operand]
        if self.budget > 0:
            ways = [self.combine] * 4 + [self.with_constant] * 3 + [self.recast] * 4
            ways += [self.branch_on, self.repeat]
            ways += [self.compare] * 10 if element == "i1" else [self.divide, self.shift]
        return self.node(lambda: self.random.choice(ways)(element, shape))

    def some_element(self) -> str:
        return self.random.choice(ELEMENTS)

    def test(self) -> Value:
        return self.value("i1")

    def small(self, element: str) -> Value:
        return self.constant(element, 1 if element == "i1" else self.random.choice(SMALL))

    def plain(self, element: str, shape: Shape) -> Value:
        if shape or self.depth == 1:
            return super().plain(element, shape)
        return self.convert(self.rows[-1], element)

    def operand(self, element: str, _: Shape) -> Value:
        return self.convert(self.random.choice([self.pick(False), *self.rows]), element)

    def combine(self, element: str, _: Shape) -> Value:
        op = self.random.choice([*INTEGER_OPS, "addi", "subi"])
        return self.binary(op, self.value(element), self.value(element))

    def with_constant(self, element: str, _: Shape) -> Value:
        op = self.random.choice([*INTEGER_OPS, "andi", "andi", "andi"])
        return self.binary(op, self.value(element), self.small(element))

    def recast(self, element: str, _: Shape) -> Value:
        value = self.value(self.some_element())
        if int(value.element[1:]) < int(element[1:]) and self.random.random() < 0.5:
            return self.define(element, f"arith.extui {typed([value])} to {element}")
        return self.convert(value, element)

    def compare(self, *_: object) -> Value:
        a = self.value(self.random.choice(ELEMENTS[2:]))
        b = self.random.choice([self.value, self.small, lambda e: self.constant(e, 0)])(a.element)
        return self.define(
            "i1", f"arith.cmpi {self.random.choice(PREDICATES)}, {a}, {b} : {a.type}"
        )

    def divide(self, element: str, _: Shape) -> Value:
        divisor = self.small(element)
        if self.random.random() < 0.3:
            divisor = self.binary("ori", self.value(element), divisor)
        return self.binary(self.random.choice(DIVISIONS), self.value(element), divisor)

    def shift(self, element: str, _: Shape) -> Value:
        most = int(element[1:]) - 1
        count = self.constant(element, self.random.choice([1, 2, most // 2 + 1, most]))
        if self.random.random() < 0.3:
            count = self.binary("andi", self.value(element), self.constant(element, most))
        op = self.random.choice(["shli", "shrsi", "shrui"])
        return self.binary(op, self.value(element), count)

    def program(self) -> tuple[str, list[Value], list[Value]]:
        arrays = [self.new(element, (LENGTH,)) for element in ("i8", "i16", "i32", "i64")]
        arguments = [*arrays, self.new("i32"), self.new("i64")]

        def compute(element: str, rows: list[Value]) -> Value:
            self.rows, self.budget = rows, self.random.randint(4, 7)
            return self.value(element)

        def some_map() -> Value:
            element = self.some_element()
            places = self.make("i64", (LENGTH,), f"sarek.iota {LENGTH} : {{type}}")
            return self.map_rows([places, *arrays], element, (), lambda r: compute(element, r))

        with self.region("", arguments):
            first = self.constant("index", 0)
            self.write(f"{LENGTH} = tensor.dim {arrays[0]}, {first} : {arrays[0].type}")
            results = [self.node(some_map) for _ in range(8)]
            if self.focus is not None:
                results = [self.outermost[self.focus]]
            self.write(f"return {typed(results)}")
        header = f"func.func @main({declared(arguments)}) -> ({types(results)})"
        return header + "\n".join(self.lines) + "\n", arguments, results
