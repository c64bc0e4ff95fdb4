"""Makes random programs in which any array op may stand in any body.

A program fails no check and has one right result: floats are small whole numbers, operators obey
their laws, and no scatter writes a place twice. To that end the generator knows each array's sizes
as values of the program, and asks for "a value of this element type and shape", recursively.
"""

from collections.abc import Callable

from nest_writer import (
    AFFINE,
    LENGTHS,
    MOST_POINTS,
    PRELUDE,
    Operator,
    Shape,
    Size,
    Writer,
    listed,
    points,
    replaced,
    shape_of,
)
from random_programs import FLOATS, INTEGERS, Value, declared, names, typed, types

NUMBERS = ["i8", "i16", "i32", "i32", "i32", "i64", "f32", "f64"]
ELEMENTS = [*NUMBERS, "i1", "index", AFFINE]
MONOIDS = {"addi": 0, "xori": 0, "maxui": 0, "minui": -1}


class NestGenerator(Writer):
    """Each value asked for is a numbered node. Those in `pruned` give way to plain values, and
    `focus`, if there is one, is the only result. Neither changes the rest of the program."""

    def __init__(self, seed: int, pruned: frozenset[int] = frozenset(), focus: int | None = None):
        super().__init__(seed)
        self.pruned, self.focus = pruned, focus
        self.nodes = 0
        self.outermost: dict[int, Value] = {}
        self.budget = 0

    def node(self, make: Callable[[], Value]) -> Value:
        number, budget = self.nodes, self.budget
        self.nodes += 1
        self.budget -= self.random.choice([1, 1, 2])
        value = make()
        self.budget = budget
        if number in self.pruned:
            value = self.plain(value.element, shape_of(value))
        if self.depth == 1:
            self.outermost[number] = value
        self.visible = [*self.visible, value]
        return value

    def value(self, element: str, shape: Shape = ()) -> Value:
        ways = [self.leaf]
        if self.budget > 0 and self.can_afford(points(shape)):
            ways = [self.branch_on, self.repeat, self.mix, self.mix, self.reduce, self.row_of]
            if not shape:
                ways += [self.reduce] * 6 + [self.row_of, self.stream_total]
            else:
                ways += [self.map_over] * 12 + [self.scan, self.scan, self.reshape, self.slice]
                ways += [self.insert, self.insert_slice, self.concat, self.pad, self.replicate]
                ways += [self.scatter, self.hist, self.stream_rows, self.tabulate]
                ways += [self.map_to_two, self.scan_two, self.stencil_of, self.all_pairs]
                ways += [self.sort] if len(shape) == 1 else [self.transpose] * 2
        return self.node(lambda: self.random.choice(ways)(element, shape))

    def recent(self, values: list[Value]) -> Value:
        return values[-1 - min(int(self.random.expovariate(0.6)), len(values) - 1)]

    def some_element(self) -> str:
        return self.random.choice(ELEMENTS)

    def some_row(self, length: Size) -> Shape:
        row: Shape = ()
        while len(row) < 2 and self.random.random() < 0.35:
            row += (self.new_size((length, *row)),)
        return row

    def array_of_length(self, length: Size) -> Value:
        fitting = [value for value in self.visible if shape_of(value)[:1] == (length,)]
        if fitting and self.random.random() < 0.75:
            return self.recent(fitting)
        return self.value(self.some_element(), (length, *self.some_row(length)))

    def some_array(self, beside: Shape = ()) -> Value:
        """An array of any shape, perhaps one that is known only once it is made."""
        known = [v for v in self.visible if v.is_array]
        known = [v for v in known if self.can_afford(points(shape_of(v)[:1] + beside))]
        kind = self.random.randrange(10)
        if kind < 5 and known:
            return self.recent(known)
        if kind < 8 and self.budget > 0:
            ways = [self.filter, self.filter, self.either_length, self.grow]
            return self.node(lambda: self.random.choice(ways)(beside))
        return self.array_of_length(self.new_size(beside))

    def test(self) -> Value:
        bits = self.binary("andi", self.value("i32"), self.constant("i32", 5))
        kind = self.random.choice(["eq", "ne", "ne"])
        return self.define("i1", f"arith.cmpi {kind}, {bits}, {self.constant('i32', 0)} : i32")

    def blend(self, a: Value, b: Value) -> Value:
        """A value that depends on every element of two of one type."""
        if a.element in INTEGERS:
            op = self.random.choice(["addi", "subi", "xori"])
            return self.make(a.element, shape_of(a), f"arith.{op} {a}, {b} : {a.type}")
        if a.is_array:
            return self.zip_with([a, b], a.element, lambda rows: self.blend(*rows))
        return self.convert(self.blend(self.convert(a, "i32"), self.convert(b, "i32")), a.element)

    # Ways to make a value of a given element type and shape

    def leaf(self, element: str, shape: Shape) -> Value:
        if not shape:
            return self.convert(self.pick(False), element)
        fitting = [value for value in self.visible if shape_of(value) == shape]
        if fitting and self.random.random() < 0.85:
            return self.convert(self.recent(fitting), element)
        length, kind = shape[0], self.random.randrange(4)
        if kind == 0 and len(shape) == 1 and element in INTEGERS:
            return self.make(element, shape, f"sarek.iota {length} : {{type}}")
        if kind < 3 and len(shape) == 1 and length.is_static and 0 < length.most < 6:
            if kind == 1 and element in INTEGERS:
                numbers = [self.random.randint(-99, 99) for _ in range(length.most)]
                return self.make(element, shape, f"arith.constant dense<{numbers}> : {{type}}")
            scalars = [self.leaf(element, ()) for _ in range(length.most)]
            return self.make(element, shape, f"tensor.from_elements {names(scalars)} : {{type}}")
        seed = self.leaf("i32", ())

        def scramble(indices: list[Value]) -> Value:
            bits = seed
            for index in indices:
                bits = self.binary("addi", bits, self.convert(index, "i32"))
                bits = self.binary("muli", bits, self.constant("i32", 1103515245))
            return self.convert(self.binary("shrsi", bits, self.constant("i32", 7)), element)

        return self.generate(element, shape, scramble)

    def mix(self, element: str, shape: Shape) -> Value:
        return self.blend(self.value(element, shape), self.value(element, shape))

    def tabulate(self, element: str, shape: Shape) -> Value:
        return self.generate(element, shape, lambda _: self.value(element))

    def replicate(self, element: str, shape: Shape) -> Value:
        if element != AFFINE and self.random.random() < 0.3:
            sizes = [size for size in shape if not size.is_static]
            operands = f"{self.value(element)}" + (f"[{listed(sizes)}]" if sizes else "")
            return self.make(element, shape, f"tensor.splat {operands} : {{type}}")
        text = f"sarek.replicate {shape[0]}, {typed([self.value(element, shape[1:])])}"
        return self.cast(self.make(element, (Size("", 0, 0), *shape[1:]), text), shape)

    def branch_on(self, element: str, shape: Shape) -> Value:
        def branch() -> Value:
            return self.value(element, shape)

        kind = self.random.randrange(5)
        if kind == 0:
            operands = [self.test(), branch(), branch()]
            return self.make(element, shape, f"arith.select {names(operands)} : {{type}}")
        if kind > 1:
            return self.choose(self.test(), self.new(element, shape), branch, branch)
        result, case = self.new(element, shape), self.index_below(self.fixed_size(3))
        switch = f"{result} = scf.index_switch {case} -> {result.type} case 0"
        for header in (switch, "case 2", "default"):
            with self.region(header, []):
                self.write(f"scf.yield {typed([branch()])}")
        return result

    def repeat(self, element: str, shape: Shape) -> Value:
        def advance(carried: list[Value]) -> list[Value]:
            self.visible = self.visible + carried
            following = self.value(element, shape)
            if self.random.random() < 0.4:
                following = self.blend(following, carried[-1])
            return [*carried[1:], following]

        count = self.random.choice([1, 1, 2])
        return self.iterate([self.value(element, shape) for _ in range(count)], advance)

    def map_from(self, inputs: list[Value], element: str, row: Shape) -> Value:
        def compute(rows: list[Value]) -> Value:
            result = self.value(element, row)
            if shape_of(rows[0]) == row and self.random.random() < 0.7:
                return self.blend(result, self.convert(rows[0], element))
            return result

        self.budget += 1
        result = self.map_rows(inputs, element, row, compute)
        self.budget -= 1
        return result

    def map_over(self, element: str, shape: Shape) -> Value:
        inputs = [self.array_of_length(shape[0]) for _ in range(self.random.choice([1, 1, 2]))]
        return self.map_from(inputs, element, shape[1:])

    def map_to_two(self, element: str, shape: Shape) -> Value:
        """The second result is left for others to use."""
        source = self.array_of_length(shape[0])
        if shape[0].least == 0:
            return self.map_from([source], element, shape[1:])
        other = self.new(self.some_element(), (shape[0], *self.some_row(shape[0])))
        results, row = (
            [self.new(element, shape), other],
            self.new(source.element, shape_of(source)[1:]),
        )
        header = f"{names(results)} = sarek.map ins({typed([source])}) -> ({types(results)})"
        with self.body(f"{header} ({declared([row])})", [row], shape[0].most):
            yielded = [self.value(result.element, shape_of(result)[1:]) for result in results]
            self.write(f"sarek.yield {typed(yielded)}")
        self.visible = [*self.visible, other]
        return results[0]

    def stencil_of(self, element: str, shape: Shape) -> Value:
        """Reads an array, perhaps across its rows, at and beside each position."""
        order = self.random.sample(range(len(shape)), len(shape))
        source = self.value(element, tuple(shape[i] for i in order))

        def read(at: list[Value]) -> Value:
            return self.define(
                element, f"tensor.extract {source}[{names([at[i] for i in order])}] : {source.type}"
            )

        def with_neighbour(at: list[Value]) -> Value:
            axis, step = self.random.randrange(len(at)), self.random.choice([-2, -1, 1])
            moved = self.binary("addi", at[axis], self.constant("index", step))
            is_inside = self.define("i1", f"arith.cmpi ult, {moved}, {shape[axis]} : index")
            own, beside = read(at), [*at[:axis], moved, *at[axis + 1 :]]
            found = self.choose(
                is_inside, self.new(element), lambda: read(beside), lambda: self.leaf(element, ())
            )
            return self.blend(own, found)

        return self.generate(element, shape, with_neighbour)

    def all_pairs(self, element: str, shape: Shape) -> Value:
        """The shape of a matrix product. With one dimension, each row of it is reduced."""
        if len(shape) > 2 or element in FLOATS:
            return self.map_over(element, shape)
        width = shape[1] if shape[1:] else self.new_size(shape)
        depth = self.new_size((shape[0], width))
        left = self.value(element, (shape[0], depth))
        right = self.node(lambda: self.transpose(element, (width, depth)))

        def combine(row: Value, column: Value) -> Value:
            return self.fold("reduce", self.blend(row, column), self.operator(element, ()))

        def with_columns(rows: list[Value]) -> Value:
            pairs = self.map_rows([right], element, (), lambda columns: combine(*rows, *columns))
            return pairs if shape[1:] else self.fold("reduce", pairs, self.operator(element, ()))

        return self.map_rows([left], element, shape[1:], with_columns)

    def operand(self, element: str, shape: Shape) -> Value:
        """Floats are small enough for every sum of them to be exact."""
        if element in FLOATS:
            text = f"arith.sitofp {typed([self.value('i8', shape)])} to {{type}}"
            return self.make(element, shape, text)
        return self.value(element, shape)

    def rows_to_combine(self, element: str, row: Shape) -> Value:
        source = self.some_array(row)
        if (source.element, shape_of(source)[1:]) == (element, row) and element not in FLOATS:
            return source
        if element not in FLOATS and self.random.random() < 0.7:
            return self.map_from([source], element, row)
        return self.operand(element, (shape_of(source)[0], *row))

    def operator(self, element: str, row: Shape, commutes: bool = False) -> Operator:
        op, identity = ("addf", 0) if element in FLOATS else self.random.choice([*MONOIDS.items()])
        kind = self.random.randrange(8)

        def compose(a: Value, b: Value) -> Value:
            if a.is_array:
                return self.zip_with([a, b], element, lambda rows: compose(*rows))
            (shift, scale), (next_shift, next_scale) = self.fields(a), self.fields(b)
            if not commutes:
                shift = self.binary("muli", shift, self.convert(next_scale, "i16"))
            shift = self.binary("addi", shift, next_shift)
            return self.affine(shift, self.binary("muli", scale, next_scale))

        def elementwise(a: Value, b: Value) -> Value:
            if a.is_array and kind < 3:
                return self.zip_with([a, b], element, lambda rows: elementwise(*rows))
            return self.make(element, shape_of(a), f"arith.{op} {a}, {b} : {a.type}")

        def through_an_array(a: Value, b: Value) -> Value:
            shape = (self.fixed_size(2, is_static=True),)
            pair = self.make(element, shape, f"tensor.from_elements {a}, {b} : {{type}}")
            return self.fold("reduce", pair, Operator(neutral, elementwise))

        def last_not_zero(a: Value, b: Value) -> Value:
            bits, zero = b, self.constant(element, 0)
            if row:
                bits = self.fold("reduce", b, Operator(zero, lambda *xs: self.binary("ori", *xs)))
            is_zero = self.define("i1", f"arith.cmpi eq, {bits}, {zero} : {element}")
            return self.choose(is_zero, self.new(element, row), lambda: a, lambda: b)

        if element == AFFINE:
            neutral = self.affine(self.constant("i16", 0), self.constant("i32", 1))
            return Operator(self.filled(neutral, row), compose)
        if kind == 7 and element in INTEGERS and len(row) < 2 and not commutes:
            return Operator(self.filled(self.constant(element, 0), row), last_not_zero)
        neutral = self.filled(self.constant(element, identity), row)
        return Operator(neutral, through_an_array if kind == 6 and not row else elementwise)

    def reduce(self, element: str, shape: Shape) -> Value:
        rows = self.rows_to_combine(element, shape)
        return self.fold("reduce", rows, self.operator(element, shape))

    def scan(self, element: str, shape: Shape) -> Value:
        op = self.random.choice(["scan", "scan exclusive"])
        return self.fold(op, self.operand(element, shape), self.operator(element, shape[1:]))

    def scan_two(self, element: str, shape: Shape) -> Value:
        """Scans the array together with one of scalars, or first reduces the two."""
        inputs = [self.operand(element, shape), self.operand(self.some_element(), shape[:1])]
        operators = [self.operator(array.element, shape_of(array)[1:]) for array in inputs]
        neutral = [operator.neutral for operator in operators]
        for op in ["reduce", "scan"][self.random.randrange(2) :]:
            results, left, right = (
                [self.new(value.element, shape_of(value)) for value in like]
                for like in (inputs if op == "scan" else neutral, neutral, neutral)
            )
            header = f"{names(results)} = sarek.{op} ins({typed(inputs)}) neutral({typed(neutral)})"
            with self.region(f"{header} ({declared(left + right)})", []):
                combined = [operators[i].apply(left[i], right[i]) for i in range(2)]
                self.write(f"sarek.yield {typed(combined)}")
            self.visible = self.visible + results
        return results[0]

    def stream_total(self, element: str, shape: Shape) -> Value:
        rows, operator = self.rows_to_combine(element, shape), self.operator(element, shape)
        result, before = self.new(element, shape), self.new(element, shape)
        chunk = self.new(element, (Size("", 0, 0), *shape))
        header = f"{result} = sarek.stream ins({typed([rows])}) init({typed([operator.neutral])})"
        with self.region(f"{header} ({declared([chunk, before])})", []):
            after = operator.apply(before, self.fold("reduce", chunk, operator))
            self.write(f"sarek.yield {typed([after])}")
        return result

    def stream_rows(self, element: str, shape: Shape) -> Value:
        rows = self.array_of_length(shape[0])

        def write_stream() -> Value:
            length = Size("", 1, shape[0].most)
            result = self.new(element, (length, *shape[1:]))
            chunk = self.new(rows.element, (length, *shape_of(rows)[1:]))
            header = f"{result} = sarek.stream ins({typed([rows])}) init() -> {result.type}"
            with self.region(f"{header} ({declared([chunk])})", []):
                self.write(f"sarek.yield {typed([self.map_from([chunk], element, shape[1:])])}")
            return self.cast(result, shape)

        return self.unless_empty(shape[:1] if shape[1:] else (), element, shape, write_stream)

    def scatter(self, element: str, shape: Shape) -> Value:
        length = self.new_size(shape[1:])
        step, first = self.random.choice([-1, 1, 2]), self.index_below(self.fixed_size(9))

        def place(indices: list[Value]) -> Value:
            moved = self.binary("muli", indices[0], self.constant("index", step))
            moved = self.define("index", f"arith.addi {moved}, {first} : index")
            return self.convert(self.binary("subi", moved, self.constant("index", 2)), "i32")

        into, at = self.value(element, shape), self.generate("i32", (length,), place)
        rows = self.value(element, (length, *shape[1:]))
        text = f"sarek.scatter into({typed([into])}) at({typed([at])}) ins({typed([rows])})"
        return self.make(element, shape, text)

    def hist(self, element: str, shape: Shape) -> Value:
        indexed = self.random.randint(1, min(len(shape), 2))
        row, at = shape[indexed:], []
        length = self.new_size(row)
        for size in shape[:indexed]:
            limit = self.filled(self.constant("i32", size.most + 2), (length,))
            text = f"arith.remsi {self.value('i32', (length,))}, {limit} : {{type}}"
            at.append(self.make("i32", (length,), text))
        into, rows = self.operand(element, shape), self.operand(element, (length, *row))
        header = f"hist into({typed([into])}) at({typed(at)}) ins({typed([rows])})"
        return self.combining(self.new(element, shape), header, self.operator(element, row, True))

    def sort(self, element: str, shape: Shape) -> Value:
        inputs = [self.value(element, shape)]
        if element == AFFINE or self.random.random() < 0.5:
            inputs.insert(0, self.value(self.random.choice(["i8", "i32", "i64", "f32"]), shape))
        orders = ["", "descending "] + (["unsigned "] if inputs[0].element in INTEGERS else [])
        results = [self.new(array.element, shape) for array in inputs]
        self.write(
            f"{names(results)} = sarek.sort {self.random.choice(orders)}ins({typed(inputs)})"
        )
        return results[-1]

    def transpose(self, element: str, shape: Shape) -> Value:
        order = self.random.sample(range(len(shape)), len(shape))
        source = self.value(element, tuple(shape[order.index(i)] for i in range(len(shape))))
        return self.make(element, shape, f"sarek.transpose {source} {order} : {source.type}")

    def reshape(self, element: str, shape: Shape) -> Value:
        if len(shape) > 1:
            source = self.value(element, (self.product(shape),))
            sizes = f"output_shape [{listed([size.literal for size in shape])}]"
            text = f"tensor.expand_shape {source} {[[*range(len(shape))]]} {sizes}"
            return self.make(element, shape, f"{text} : {source.type} into {{type}}")
        length = shape[0]
        half = self.size(f"arith.ceildivui {length}, {self.fixed_size(2)} : index", 0, length.most)
        pairs = self.value(element, (half, self.fixed_size(2, is_static=True)))
        text = f"tensor.collapse_shape {pairs} [[0, 1]] : {pairs.type} into {{type}}"
        flat = self.make(element, (half,), text)
        return self.extract_slice(flat, shape, f"[0] [{length.literal}] [1]")

    def slice(self, element: str, shape: Shape) -> Value:
        dimension, stride = self.random.randrange(len(shape)), self.random.choice([1, 1, 2])
        first = self.index_below(self.fixed_size(3))
        span = self.product((shape[dimension], self.fixed_size(stride)))
        source = self.value(element, replaced(shape, dimension, self.add(span, self.fixed_size(3))))
        return self.extract_slice(source, shape, self.window(shape, dimension, first, stride))

    def row_of(self, element: str, shape: Shape) -> Value:
        source = self.value(element, (self.new_size(shape), *shape)) if shape else self.some_array()
        indexed = shape_of(source)[: len(shape_of(source)) - len(shape)]

        def read() -> Value:
            at = [self.index_below(size) for size in indexed]
            if not shape:
                text = f"tensor.extract {source}[{listed(at)}] : {source.type}"
                return self.convert(self.define(source.element, text), element)
            sizes = (self.fixed_size(1, is_static=True), *shape)
            return self.extract_slice(source, shape, self.window(sizes, 0, at[0], 1))

        return self.unless_empty(indexed, element, shape, read)

    def insert(self, element: str, shape: Shape) -> Value:
        into = self.value(element, shape)

        def write() -> Value:
            scalar, at = self.value(element), [self.index_below(size) for size in shape]
            text = f"tensor.insert {scalar} into {into}[{listed(at)}] : {{type}}"
            return self.make(element, shape, text)

        return self.unless_empty(shape, element, shape, write)

    def insert_slice(self, element: str, shape: Shape) -> Value:
        dimension = self.random.randrange(len(shape))
        first, rest = self.split(shape[dimension])
        part = replaced(shape, dimension, self.split(rest)[0])
        into, piece = self.value(element, shape), self.value(element, part)
        text = f"tensor.insert_slice {piece} into {into}{self.window(part, dimension, first, 1)}"
        return self.make(element, shape, f"{text} : {piece.type} into {{type}}")

    def concat(self, element: str, shape: Shape) -> Value:
        dimension = self.random.randrange(len(shape))
        parts = [replaced(shape, dimension, size) for size in self.split(shape[dimension])]
        return self.join([self.value(element, part) for part in parts], dimension, shape)

    def pad(self, element: str, shape: Shape) -> Value:
        dimension = self.random.randrange(len(shape))
        low, rest = self.split(shape[dimension])
        high, kept = self.split(rest)
        source = self.value(element, replaced(shape, dimension, kept))
        low_sizes, high_sizes = (
            listed([size if i == dimension else 0 for i in range(len(shape))])
            for size in (low, high)
        )
        result, indices = self.new(element, shape), [self.fresh("index") for _ in shape]
        header = f"{result} = tensor.pad {source} low[{low_sizes}] high[{high_sizes}]"
        with self.body(header, indices, points(shape)):
            self.write(f"^bb0({declared(indices)}):")
            self.write(f"tensor.yield {typed([self.value(element)])}")
        self.lines[-1] += f" : {source.type} to {result.type}"
        return result

    # Ways to make an array whose length is known only afterwards

    def filter(self, beside: Shape) -> Value:
        source = self.some_array(beside)
        length, *rest = shape_of(source)
        result = self.new(source.element, (Size("", 0, 0), *rest))
        row = self.new(source.element, tuple(rest))
        header = f"{result} = sarek.filter ins({typed([source])}) ({declared([row])})"
        with self.body(header, [row], length.most):
            self.write(f"sarek.yield {typed([self.test()])}")
        return self.measure(result, 0, length.most)

    def either_length(self, beside: Shape) -> Value:
        element, a, b = self.some_element(), self.new_size(beside), self.new_size(beside)
        unknown = (Size("", 0, 0),)
        result = self.choose(
            self.test(),
            self.new(element, unknown),
            lambda: self.cast(self.value(element, (a,)), unknown),
            lambda: self.cast(self.value(element, (b,)), unknown),
        )
        return self.measure(result, min(a.least, b.least), max(a.most, b.most))

    def grow(self, beside: Shape) -> Value:
        element, length = self.some_element(), self.new_size((Size("", 4, 4), *beside))
        unknown = (Size("", 0, 0),)

        def append(carried: list[Value]) -> list[Value]:
            so_far = self.measure(carried[0], length.least, 3 * length.most)
            self.visible = [*self.visible, so_far]
            return [self.join([so_far, self.value(element, (length,))], 0, unknown)]

        result = self.iterate([self.cast(self.value(element, (length,)), unknown)], append)
        return self.measure(result, length.least, 4 * length.most)

    def program(self) -> tuple[str, list[Value], list[Value]]:
        """The source, with its arguments and its results. Each argument's sizes are exact."""
        shape: Shape = ()
        for name in self.random.sample(["%n0", "%n1", "%n2"], 3):
            fitting = [count for count in LENGTHS if count * points(shape) <= MOST_POINTS // 4]
            count = self.random.choice(fitting[1:] * 2 + [0])
            shape += (Size(name, count, count),)
        shape = tuple(sorted(shape, key=str))
        shapes = [shape, shape[:2], shape[1:], shape[:1], shape[1:2], ()]
        arguments = [self.new(self.random.choice(NUMBERS), sizes) for sizes in shapes]
        with self.region("", arguments):
            for dimension, size in enumerate(shape):
                number = self.constant("index", dimension)
                self.write(f"{size} = tensor.dim {arguments[0]}, {number} : {arguments[0].type}")
            results = []
            for _ in range(2):
                self.budget = self.random.randint(3, 5)
                length = shape_of(self.some_array())[0]
                results.append(self.value(self.some_element(), (length, *self.some_row(length))))
            results.append(self.random.choice([*self.outermost.values()]))
            if self.focus is not None:
                results = [self.outermost[self.focus]]
            self.write(f"return {typed(results)}")
        header = f"{PRELUDE}func.func @main({declared(arguments)}) -> ({types(results)})"
        return header + "\n".join(self.lines) + "\n", arguments, results
