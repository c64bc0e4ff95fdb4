"""Compares a device with the interpreter on random flat programs.

Usage: random_programs.py FIRST_SEED COUNT sarek-run --device DEVICE

The programs fail no check and use only ops with one right result, so outputs match bit for bit.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

import numpy as np
from runner import Array, expect_same, run

INTEGERS = {"i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8"}
FLOATS = {"f16": "f2", "f32": "f4", "f64": "f8"}
NUMBERS = INTEGERS | FLOATS
LENGTHS = [0, 1, 2, 7, 31, 33, 100, 385, 1025, 2049, 4097, 8193]

INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "minimumf", "maximumf"]
# Associative ops, each with its neutral element.
INTEGER_MONOIDS = {"addi": 0, "muli": 1, "xori": 0, "andi": -1, "maxui": 0, "minui": -1}


@dataclass(frozen=True)
class Value:
    name: str
    element: str
    is_array: bool = False

    @property
    def type(self) -> str:
        return f"tensor<?x{self.element}>" if self.is_array else self.element

    def __str__(self) -> str:
        return self.name


def names(values: list[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: list[Value]) -> str:
    return ", ".join(value.type for value in values)


def typed(values: list[Value]) -> str:
    return f"{names(values)} : {types(values)}"


def declared(values: list[Value]) -> str:
    return ", ".join(f"{value}: {value.type}" for value in values)


class Generator:
    """All arrays of a program have one length, `%n`."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.lines: list[str] = []
        self.depth = 0
        self.count = 0
        self.visible: list[Value] = []

    def fresh(self, element: str, is_array: bool = False) -> Value:
        self.count += 1
        return Value(f"%v{self.count}", element, is_array)

    def write(self, line: str) -> None:
        self.lines.append("  " * self.depth + line)

    def define(self, element: str, text: str, is_array: bool = False) -> Value:
        value = self.fresh(element, is_array)
        self.write(f"{value} = {text}")
        return value

    @contextmanager
    def region(self, header: str, arguments: list[Value]) -> Iterator[None]:
        self.write(header + " {")
        outer, self.visible = self.visible, self.visible + arguments
        self.depth += 1
        yield
        self.depth -= 1
        self.visible = outer
        self.write("}")

    def pick(self, is_array: bool) -> Value:
        """Favours recent values, so that ops form chains."""
        fitting = [value for value in self.visible if value.is_array == is_array]
        return fitting[-1 - min(int(self.random.expovariate(0.5)), len(fitting) - 1)]

    def any_element(self) -> str:
        return self.random.choice(list(NUMBERS))

    # Scalars

    def constant(self, element: str, number: int) -> Value:
        literal = float(number) if element in FLOATS else number
        return self.define(element, f"arith.constant {literal} : {element}")

    def binary(self, op: str, a: Value, b: Value) -> Value:
        return self.define(a.element, f"arith.{op} {a}, {b} : {a.type}", a.is_array)

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self.define(a.element, f"arith.select {condition}, {a}, {b} : {a.type}")

    def convert(self, value: Value, element: str) -> Value:
        if value.element == element:
            return value
        if value.element in FLOATS and element in INTEGERS:
            # A cast would have no defined result for most floats.
            limit = self.constant(value.element, self.random.randint(-9, 9))
            above = self.define("i1", f"arith.cmpf ogt, {value}, {limit} : {value.type}")
            return self.define(element, f"arith.extui {above} : i1 to {element}")
        widens = int(element[1:]) > int(value.element[1:])
        if value.element in FLOATS:
            op = "extf" if widens else "truncf"
        elif element in FLOATS:
            op = self.random.choice(["sitofp", "uitofp"])
        else:
            op = self.random.choice(["extsi", "extui"]) if widens else "trunci"
        return self.define(element, f"arith.{op} {value} : {value.type} to {element}")

    def condition(self, budget: int) -> Value:
        element = self.any_element()
        a, b = self.scalar(element, budget), self.scalar(element, 0)
        if element in FLOATS:
            test = "cmpf " + self.random.choice(["olt", "uge", "one"])
        else:
            test = "cmpi " + self.random.choice(["slt", "ugt", "ne"])
        return self.define("i1", f"arith.{test}, {a}, {b} : {element}")

    def small_count(self) -> Value:
        return self.binary("andi", self.scalar("i32", 0), self.constant("i32", 3))

    def branch(self, like: Value, make: Callable[[], Value]) -> Value:
        result = self.fresh(like.element, like.is_array)
        for header in (f"{result} = scf.if {self.condition(1)} -> {result.type}", "else"):
            with self.region(header, []):
                self.write(f"scf.yield {typed([make()])}")
        return result

    def loop(self, start: Value, advance: Callable[[Value], Value]) -> Value:
        result, carried = (self.fresh(start.element, start.is_array) for _ in range(2))
        counter, zero, one = self.fresh("i32"), self.constant("i32", 0), self.constant("i32", 1)
        header = (
            f"{result} = scf.for {counter} = {zero} to {self.small_count()} step {one} "
            f"iter_args({carried} = {start}) -> {start.type} : i32"
        )
        with self.region(header, [counter, carried]):
            self.write(f"scf.yield {typed([advance(carried)])}")
        return result

    def gather(self, element: str) -> Value:
        """Reads any element of an array that has some."""
        array, result = self.pick(True), self.fresh(element)
        with self.region(f"{result} = scf.if %has_elements -> {element}", []):
            wide = self.define("index", f"arith.index_cast {self.scalar('i32', 1)} : i32 to index")
            index = self.define("index", f"arith.remui {wide}, %n : index")
            found = self.define(array.element, f"tensor.extract {array}[{index}] : {array.type}")
            self.write(f"scf.yield {typed([self.convert(found, element)])}")
        with self.region("else", []):
            self.write(f"scf.yield {typed([self.constant(element, 0)])}")
        return result

    def guarded_division(self, a: Value, b: Value) -> Value:
        result, zero = self.fresh(a.element), self.constant(a.element, 0)
        divides = self.define("i1", f"arith.cmpi ne, {b}, {zero} : {b.type}")
        with self.region(f"{result} = scf.if {divides} -> {a.type}", []):
            self.write(f"scf.yield {typed([self.binary(self.random.choice(DIVISIONS), a, b)])}")
        with self.region("else", []):
            self.write(f"scf.yield {typed([a])}")
        return result

    def scalar(self, element: str, budget: int) -> Value:
        def operand() -> Value:
            return self.scalar(element, self.random.randrange(budget))

        ops = FLOAT_OPS if element in FLOATS else INTEGER_OPS
        match self.random.randrange(12) if budget else None:
            case None if self.random.random() < 0.15:
                return self.constant(element, self.random.randint(-9, 9))
            case None:
                return self.convert(self.pick(False), element)
            case 0:
                return self.select(self.condition(budget - 1), operand(), operand())
            case 1:
                return self.branch(self.fresh(element), operand)
            case 2:
                op = self.random.choice(ops)
                return self.loop(operand(), lambda so_far: self.binary(op, so_far, operand()))
            case 3:
                return self.gather(element)
            case 4 if element in INTEGERS:
                odd = self.binary("ori", operand(), self.constant(element, 1))
                return self.binary(self.random.choice(DIVISIONS), operand(), odd)
            case 5 if element in INTEGERS:
                return self.guarded_division(operand(), operand())
        return self.binary(self.random.choice(ops), operand(), operand())

    # Arrays

    def map(self, inputs: list[Value], elements: list[str]) -> list[Value]:
        results = [self.fresh(element, True) for element in elements]
        arguments = [self.fresh(array.element) for array in inputs]
        header = f"{names(results)} = sarek.map ins({typed(inputs)}) -> ({types(results)})"
        with self.region(f"{header} ({declared(arguments)})", arguments):
            yielded = [self.scalar(element, self.random.randint(1, 3)) for element in elements]
            self.write(f"sarek.yield {typed(yielded)}")
        return results

    def stencil(self) -> Value:
        """Reads an array at a function of the position, where that lies inside it."""
        array, position = self.pick(True), self.fresh("index")
        result = self.fresh(array.element, True)
        positions = self.define("index", "sarek.iota %n : tensor<?xindex>", True)
        header = f"{result} = sarek.map ins({typed([positions])}) -> {array.type}"
        with self.region(f"{header} ({declared([position])})", []):
            index = position
            for _ in range(self.random.randint(0, 2)):
                number = self.constant("index", self.random.randint(1, 3))
                pair = [index, self.random.choice([number, Value("%n", "index")])]
                op = self.random.choice(["addi", "subi", "subi", "muli", "minsi", "divui", "remui"])
                if op == "subi":
                    self.random.shuffle(pair)
                index = self.binary(op, *pair)
            is_inside = self.define("i1", f"arith.cmpi ult, {index}, %n : index")
            found = self.fresh(array.element)
            with self.region(f"{found} = scf.if {is_inside} -> {found.type}", []):
                read = self.define(array.element, f"tensor.extract {array}[{index}] : {array.type}")
                self.write(f"scf.yield {typed([read])}")
            with self.region("else", []):
                self.write(f"scf.yield {typed([self.scalar(array.element, 0)])}")
            self.write(f"sarek.yield {typed([found])}")
        return result

    def array(self, element: str) -> Value:
        array = self.pick(True)
        return array if array.element == element else self.map([array], [element])[0]

    def combine(self, op: str) -> list[Value]:
        """A reduce or a scan."""
        first = self.pick(True)
        element, kind = first.element, self.random.choice(["affine", "latest", "one op"])
        monoid, identity = self.random.choice(list(INTEGER_MONOIDS.items()))
        if element in FLOATS:
            kind, monoid = "one op", "maximumf"
            neutral = [self.binary("divf", self.constant(element, -1), self.constant(element, 0))]
        else:
            identities = {"affine": [1, 0], "latest": [0], "one op": [identity]}[kind]
            neutral = [self.constant(element, number) for number in identities]
        inputs = [first] + [self.array(element) for _ in neutral[1:]]
        if kind == "affine":
            # Odd factors never multiply to zero, so every element counts.
            one = self.constant(element, 1)
            ones = self.define(element, f"sarek.replicate %n, {one} : {element}", True)
            inputs[0] = self.binary("ori", first, ones)

        results = [self.fresh(element, op != "reduce") for _ in inputs]
        left, right = ([self.fresh(element) for _ in inputs] for _ in range(2))
        header = f"{names(results)} = sarek.{op} ins({typed(inputs)}) neutral({typed(neutral)})"
        with self.region(f"{header} ({declared(left + right)})", []):
            if kind == "affine":
                shift = self.binary("addi", self.binary("muli", left[1], right[0]), right[1])
                yielded = [self.binary("muli", left[0], right[0]), shift]
            elif kind == "latest":
                is_zero = self.define("i1", f"arith.cmpi eq, {right[0]}, {neutral[0]} : {element}")
                yielded = [self.select(is_zero, left[0], right[0])]
            else:
                yielded = [self.binary(monoid, left[0], right[0])]
            self.write(f"sarek.yield {typed(yielded)}")
        return results

    def array_after_steps(self, element: str) -> Value:
        self.steps(self.random.randint(0, 2))
        return self.array(element)

    def step(self) -> list[Value]:
        element = self.any_element()
        match self.random.randrange(16):
            case 0 | 1:
                return self.combine("reduce")
            case 2 | 3 | 4:
                return self.combine(self.random.choice(["scan", "scan exclusive"]))
            case 5 if element in INTEGERS:
                return [self.define(element, f"sarek.iota %n : tensor<?x{element}>", True)]
            case 5:
                value = self.scalar(element, 1)
                return [self.define(element, f"sarek.replicate %n, {value} : {element}", True)]
            case 6:
                a = self.pick(True)
                op = self.random.choice(FLOAT_OPS if a.element in FLOATS else INTEGER_OPS)
                return [self.binary(op, a, self.array(a.element))]
            case 7:
                return [self.scalar(element, 2)]
            case 8 if self.depth < 3:
                start = self.pick(True)
                return [self.loop(start, lambda _: self.array_after_steps(start.element))]
            case 9 if self.depth < 3:
                like = self.pick(True)
                return [self.branch(like, lambda: self.array_after_steps(like.element))]
            case 10 | 11:
                return [self.stencil()]
        inputs = [self.pick(True) for _ in range(self.random.randint(1, 3))]
        return self.map(inputs, [self.any_element() for _ in range(self.random.randint(1, 2))])

    def steps(self, count: int) -> None:
        for _ in range(count):
            made = self.step()
            self.visible = self.visible + made

    def program(self) -> tuple[str, list[Value], list[Value]]:
        """The source, with its arguments and its results."""
        arguments = [self.fresh(self.any_element(), is_array) for is_array in (True, True, False)]
        with self.region("", arguments):
            self.write("%c0 = arith.constant 0 : index")
            self.write(f"%n = tensor.dim {arguments[0]}, %c0 : {arguments[0].type}")
            self.write("%has_elements = arith.cmpi ne, %n, %c0 : index")
            self.steps(self.random.randint(3, 7))
            made = self.visible[len(arguments) :]
            results = [made[-1], *self.random.choices(made, k=2), self.random.choice(self.visible)]
            self.write(f"return {typed(results)}")
        header = f"func.func @main({declared(arguments)}) -> ({types(results)})"
        return header + "\n".join(self.lines), arguments, results


def random_input(random: np.random.Generator, argument: Value, length: int) -> Array:
    shape = (length,) if argument.is_array else ()
    if argument.element in FLOATS:
        return np.asarray(random.normal(0, 10, shape)).astype(NUMBERS[argument.element])
    bound = int(random.choice([3, 100, 2**62]))
    return np.asarray(random.integers(-bound, bound, shape)).astype(NUMBERS[argument.element])


def check(seed: int, command: list[str]) -> None:
    source, arguments, results = Generator(seed).program()
    random = np.random.default_rng(seed)
    length = LENGTHS[seed % len(LENGTHS)]
    inputs = [random_input(random, argument, length) for argument in arguments]
    source = f"// Seed {seed}, on {length} elements.\n{source}"
    expected = run([command[0], "--device", "interp"], source, inputs, len(results))
    actual = run(command, source, inputs, len(results))
    for result, got, wanted in zip(results, actual, expected, strict=True):
        expect_same(got, wanted, f"{source}\nresult {result} of seed {seed}")


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    for seed in range(first, first + count):
        check(seed, sys.argv[3:])
