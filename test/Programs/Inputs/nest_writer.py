"""Writes ops on arrays whose sizes are known as values of the program."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod

from random_programs import FLOATS, Generator, Value, declared, names, typed, types

# The map x -> scale * x + shift. Composing two is associative, but not commutative.
AFFINE = "!Affine"
PRELUDE = f'{AFFINE} = !sarek.record<"Affine", shift: i16, scale: i32>\n'
LENGTHS = [0, 1, 2, 3, 4, 5, 7, 9, 17, 33, 70, 130, 300, 1100, 4200]
# About how often the innermost body of a nest may run.
MOST_POINTS = 12_000


@dataclass(frozen=True)
class Size:
    """An `index` of the program, with bounds on it."""

    name: str
    least: int
    most: int
    is_static: bool = False

    @property
    def literal(self) -> str:
        return str(self.most) if self.is_static else self.name

    def __str__(self) -> str:
        return self.name


Shape = tuple[Size, ...]


@dataclass(frozen=True)
class Tensor(Value):
    shape: Shape = ()

    @property
    def type(self) -> str:
        return type_of(self.element, self.shape)


def type_of(element: str, shape: Shape) -> str:
    sizes = "".join(f"{size.most}x" if size.is_static else "?x" for size in shape)
    return f"tensor<{sizes}{element}>" if shape else element


def shape_of(value: Value) -> Shape:
    return value.shape if isinstance(value, Tensor) else ()


def points(shape: Shape) -> int:
    return prod(max(size.most, 1) for size in shape)


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


def replaced(shape: Shape, dimension: int, size: Size) -> Shape:
    return (*shape[:dimension], size, *shape[dimension + 1 :])


@dataclass(frozen=True)
class Operator:
    neutral: Value
    apply: Callable[[Value, Value], Value]


class Writer(Generator):
    """Writes ops on shaped values. Only sizes and trip counts are chosen at random."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.trips = 1

    def new(self, element: str, shape: Shape = ()) -> Value:
        value = self.fresh(element)
        return Tensor(value.name, element, True, shape) if shape else value

    def make(self, element: str, shape: Shape, text: str) -> Value:
        """`{type}` in the text stands for the result's."""
        value = self.new(element, shape)
        self.write(f"{value} = {text.replace('{type}', value.type)}")
        return value

    def cast(self, value: Value, shape: Shape) -> Value:
        return self.make(value.element, shape, f"tensor.cast {typed([value])} to {{type}}")

    @contextmanager
    def body(self, header: str, arguments: list[Value], trips: int) -> Iterator[None]:
        outer, self.trips = self.trips, self.trips * max(trips, 1)
        with self.region(header, arguments):
            yield
        self.trips = outer

    def can_afford(self, count: int) -> bool:
        return self.trips * count <= MOST_POINTS

    def convert(self, value: Value, element: str) -> Value:
        def step(op: str, to: str) -> Value:
            return self.convert(self.define(to, f"arith.{op} {typed([value])} to {to}"), element)

        if value.element == element:
            return value
        if value.is_array:
            return self.zip_with([value], element, lambda row: self.convert(row[0], element))
        if value.element == AFFINE:
            shift, scale = self.fields(value)
            return self.convert(self.binary("xori", self.convert(shift, "i32"), scale), element)
        if element == AFFINE:
            odd = self.binary("ori", self.convert(value, "i32"), self.constant("i32", 1))
            return self.affine(self.convert(value, "i16"), odd)
        if value.element in FLOATS:
            return step("fptosi", "i32")
        if element in FLOATS:
            value = self.convert(value, "i8")
            return step("sitofp", element)
        if "index" in (value.element, element):
            return step("index_cast", element)
        return step("extsi" if int(element[1:]) > int(value.element[1:]) else "trunci", element)

    def fields(self, record: Value) -> tuple[Value, Value]:
        return (
            self.define("i16", f'sarek.get {record}["shift"] : {AFFINE}'),
            self.define("i32", f'sarek.get {record}["scale"] : {AFFINE}'),
        )

    def affine(self, shift: Value, scale: Value) -> Value:
        return self.define(AFFINE, f"sarek.make({shift}, {scale}) : {AFFINE}")

    def choose(self, condition: Value, result: Value, *branches: Callable[[], Value]) -> Value:
        headers = (f"{result} = scf.if {condition} -> {result.type}", "else")
        for header, branch in zip(headers, branches, strict=True):
            with self.region(header, []):
                self.write(f"scf.yield {typed([branch()])}")
        return result

    def generate(self, element: str, shape: Shape, at: Callable[[list[Value]], Value]) -> Value:
        result, indices = self.new(element, shape), [self.fresh("index") for _ in shape]
        sizes = listed([size for size in shape if not size.is_static])
        with self.body(f"{result} = tensor.generate {sizes}", indices, points(shape)):
            self.write(f"^bb0({declared(indices)}):")
            self.write(f"tensor.yield {typed([at(indices)])}")
        self.lines[-1] += f" : {result.type}"
        return result

    def plain(self, element: str, shape: Shape) -> Value:
        """The simplest value whose elements differ."""

        def position(indices: list[Value]) -> Value:
            number = self.constant("index", 3)
            for index in indices:
                number = self.binary("addi", self.binary("addi", number, number), index)
            return self.convert(number, element)

        return self.generate(element, shape, position) if shape else position([])

    def filled(self, scalar: Value, shape: Shape) -> Value:
        return self.generate(scalar.element, shape, lambda _: scalar) if shape else scalar

    def unless_empty(
        self, sizes: Shape, element: str, shape: Shape, make: Callable[[], Value]
    ) -> Value:
        if all(size.least > 0 for size in sizes):
            return make()
        count = self.product(sizes)
        test = self.define("i1", f"arith.cmpi ne, {count}, {self.constant('index', 0)} : index")
        return self.choose(test, self.new(element, shape), make, lambda: self.plain(element, shape))

    def map_rows(
        self, inputs: list[Value], element: str, row: Shape, make: Callable[[list[Value]], Value]
    ) -> Value:
        shape = (shape_of(inputs[0])[0], *row)

        def write_map() -> Value:
            result = self.new(element, shape)
            rows = [self.new(array.element, shape_of(array)[1:]) for array in inputs]
            header = f"{result} = sarek.map ins({typed(inputs)}) -> {result.type}"
            with self.body(f"{header} ({declared(rows)})", rows, shape[0].most):
                self.write(f"sarek.yield {typed([make(rows)])}")
            return result

        # A map with no rows may not know how long they would be.
        return self.unless_empty(shape[:1] if row else (), element, shape, write_map)

    def zip_with(
        self, inputs: list[Value], element: str, make: Callable[[list[Value]], Value]
    ) -> Value:
        return self.map_rows(inputs, element, shape_of(inputs[0])[1:], make)

    def iterate(self, start: list[Value], advance: Callable[[list[Value]], list[Value]]) -> Value:
        """A `for` or a `while` of up to three trips. Gives the first of what it carries."""

        def again() -> list[Value]:
            return [self.new(value.element, shape_of(value)) for value in start]

        def bound(carried: list[Value]) -> str:
            return listed([f"{new} = {old}" for new, old in zip(carried, start, strict=True)])

        trips = self.index_below(self.fixed_size(4))
        zero, one = self.constant("index", 0), self.constant("index", 1)
        if self.random.random() < 0.6:
            results, carried, counter = again(), again(), self.fresh("index")
            header = f"{names(results)} = scf.for {counter} = {zero} to {trips} step {one}"
            with self.body(
                f"{header} iter_args({bound(carried)}) -> ({types(start)})", [counter], 3
            ):
                self.write(f"scf.yield {typed(advance(carried))}")
            return results[0]
        start = [*start, zero]
        results, tested, carried = again(), again(), again()
        signature = f"({types(start)}) -> ({types(start)})"
        with self.region(f"{names(results)} = scf.while ({bound(tested)}) : {signature}", []):
            goes_on = self.define("i1", f"arith.cmpi slt, {tested[-1]}, {trips} : index")
            self.write(f"scf.condition({goes_on}) {typed(tested)}")
        with self.body("do", carried[-1:], 3):
            self.write(f"^bb0({declared(carried)}):")
            advanced = [*advance(carried[:-1]), self.binary("addi", carried[-1], one)]
            self.write(f"scf.yield {typed(advanced)}")
        return results[0]

    def combining(self, result: Value, header: str, operator: Operator) -> Value:
        neutral = operator.neutral
        sides = [self.new(neutral.element, shape_of(neutral)) for _ in range(2)]
        header = f"{result} = sarek.{header} neutral({typed([neutral])}) ({declared(sides)})"
        with self.region(header, []):
            self.write(f"sarek.yield {typed([operator.apply(*sides)])}")
        return result

    def fold(self, op: str, array: Value, operator: Operator) -> Value:
        shape = shape_of(operator.neutral if op == "reduce" else array)
        result = self.new(array.element, shape)
        return self.combining(result, f"{op} ins({typed([array])})", operator)

    @staticmethod
    def window(shape: Shape, dimension: int, first: Size, stride: int) -> str:
        offsets = [first if i == dimension else 0 for i in range(len(shape))]
        strides = [stride if i == dimension else 1 for i in range(len(shape))]
        return f"[{listed(offsets)}] [{listed([size.literal for size in shape])}] {strides}"

    def extract_slice(self, source: Value, shape: Shape, window: str) -> Value:
        text = f"tensor.extract_slice {source}{window} : {source.type} to {{type}}"
        return self.make(source.element, shape, text)

    def join(self, pieces: list[Value], dimension: int, shape: Shape) -> Value:
        text = f"tensor.concat dim({dimension}) {names(pieces)} : ({types(pieces)}) -> {{type}}"
        return self.make(pieces[0].element, shape, text)

    # Sizes

    def size(self, text: str, least: int, most: int, is_static: bool = False) -> Size:
        return Size(self.define("index", text).name, least, most, is_static)

    def fixed_size(self, count: int, is_static: bool = False) -> Size:
        return self.size(f"arith.constant {count} : index", count, count, is_static)

    def product(self, shape: Shape) -> Size:
        a = shape[0]
        for b in shape[1:]:
            text = f"arith.muli {a}, {b} : index"
            a = self.size(text, a.least * b.least, a.most * b.most, a.is_static and b.is_static)
        return a

    def add(self, a: Size, b: Size) -> Size:
        return self.size(f"arith.addi {a}, {b} : index", a.least + b.least, a.most + b.most)

    def measure(self, array: Value, least: int, most: int) -> Value:
        """The same array, with an outer size that is read from it."""
        text = f"tensor.dim {array}, {self.constant('index', 0)} : {array.type}"
        shape = replaced(shape_of(array), 0, self.size(text, least, most))
        return Tensor(array.name, array.element, True, shape)

    def index_below(self, size: Size) -> Size:
        text = f"arith.remui {self.convert(self.pick(False), 'index')}, {size} : index"
        return self.size(text, 0, max(size.most - 1, 0))

    def split(self, size: Size) -> tuple[Size, Size]:
        first = self.index_below(self.add(size, self.fixed_size(1)))
        return first, self.size(f"arith.subi {size}, {first} : index", 0, size.most)

    def new_size(self, beside: Shape = ()) -> Size:
        """A size that another array has, a constant, or one that depends on the data."""
        room = max(MOST_POINTS // (self.trips * points(beside)), 2)
        known = [size for value in self.visible for size in shape_of(value) if size.most <= room]
        kind = self.random.randrange(8)
        if kind < 4 and known:
            return self.random.choice(known[-6:])
        most = self.random.choice([length for length in LENGTHS if length <= room])
        if kind == 4:
            # Upstream refuses any slice of a dimension that is 0 by its type.
            return self.fixed_size(most, is_static=self.random.random() < 0.7 and most > 0)
        size = self.index_below(self.fixed_size(most + 1))
        return size if kind == 5 else self.add(size, self.fixed_size(1))
