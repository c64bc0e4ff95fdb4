"""Writes random Python functions, in which compiling should change nothing.

They keep clear of the differences that the manual states. A variable has one type on every path,
Python's integers stay small, and floats are summed only where any order gives one answer. An error
in a value that nothing uses may go unreported, so a function can fail only in statements that write
to `log`, and all of them with one class of exception.
"""

import contextlib
import random
from dataclasses import dataclass, field

import numpy as np
from differential import DTYPES, LAYOUTS, Parameter
from random_expressions import PAIR, POINT, UNION, Expressions, Matrix, Vector, name_of

_NUMBERS = [dtype for dtype in DTYPES if dtype.kind != "b"]

_CLASSES = """\
@dataclasses.dataclass(frozen=True)
class Point:
    a: {first}
    b: {second}

    def __add__(self, other):
        return Point(self.a + other.a, self.b - other.b)

    def size(self):
        return abs(self.a)

class Box(typing.NamedTuple):
    corner: Point
    side: {first}

    def size(self):
        return self.side * self.corner.a
"""


_THREAD = """\
def thread(t, x, y, m, a, b, k, r, flag):
    log = np.zeros(2, np.int64)
    u, v, w = main(log, x, y, m, a + t % 3, b, k + t % 9 - 4, r, flag != (t % 2 == 0))
    return np.array([float(u), float(v), float(w), log[0], log[1]])
"""

# What calls `main`, in each place that it can run in.
ENTRIES = {
    "host": "f = main",
    "map": _THREAD
    + """
def f(log, *arguments):
    return sk.tabulate((19,), lambda t: thread(t, *arguments))
""",
    "kernel": _THREAD
    + """
@sk.kernel
def fill(out, *arguments):
    out[sk.index()] = thread(sk.index(), *arguments)

def f(log, *arguments):
    fill.launch(out := np.empty((19, 5)), *arguments, shape=19)
    return out
""",
}


@dataclass
class _Scope:
    result: list
    variables: dict = field(default_factory=dict)
    fixed: set = field(default_factory=set)
    """Variables that must not be assigned to."""
    loops: int = 0


class Writer(Expressions):
    def __init__(self, seed, place):
        self.random, self.place = random.Random(seed), place
        self.dtypes = self.random.sample(_NUMBERS, 2)
        self.scalars = [*self.dtypes, *self.dtypes, int]
        self.vectors = [Vector(dtype, is_writable=place != "kernel") for dtype in self.dtypes]
        self.risk = self.pick(None, None, "index", "division", "assert", "raise", "broadcast")
        self.lines = _CLASSES.format(first=name_of(self.dtypes[0]), second=name_of(self.dtypes[1]))
        self.lines, self.indent, self.count, self.helpers = self.lines.splitlines(), 0, 0, []

    def line(self, text):
        self.lines.append("    " * self.indent + text)

    def new_name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    # Statements

    def any_type(self):
        return self.pick(*self.scalars, POINT, UNION, PAIR, *self.vectors * 2)

    def stored(self, type):
        """A value that may go round a loop."""
        return f"{self.value(int)} % 19 - 7" if type is int else self.value(type)

    def declare(self, type=None):
        type, name = self.any_type() if type is None else type, self.new_name("v")
        self.line(f"{name} = {self.stored(type)}")
        self.scope.variables[name] = type

    def assign(self):
        names = [name for name in self.scope.variables if name not in self.scope.fixed]
        name = self.pick(*names)
        type = self.scope.variables[name]
        other = self.pick(*(each for each in self.variables(type) if each in names))
        if isinstance(type, Matrix):
            self.line(f"{name} = {name}{self.pick('[::-1]', '[:, 1:]', '[::2, ::-1]')}")
        elif isinstance(type, np.dtype) and self.random.random() < 0.5:
            self.line(f"{name} {self.pick('+=', '-=', '*=')} {self.value(type)}")
        elif other != name and self.random.random() < 0.4:
            self.line(f"{name}, {other} = {other}, {self.pick(name, lambda: self.stored(type))}")
        elif type is PAIR:
            self.line(f"{name} = {self.stored(int)}, {self.value(self.dtypes[0])}")
        else:
            self.line(f"{name} = {self.stored(type)}")

    def write(self):
        name, type = self.array(self.pick(Vector, Vector, Vector, Matrix), writable=True)
        if name is None:
            return self.observe()
        sign, dtype = self.pick("=", "=", "+=", "*="), type.dtype
        if isinstance(type, Matrix):
            place = self.pick(f"{self.slice()}, {self.slice()}", f"{name} > 2")
            return self.line(f"{name}[{place}] {sign} {self.value(dtype)}")
        other, at = self.array(Vector, dtype)[0], self.index(f"len({name})")
        self.line(
            self.pick(
                lambda: f"if len({name}): {name}[{at}] {sign} {self.value(dtype)}",
                lambda: f"if len({name}): {name}[{at}] {sign} {self.value(dtype)}",
                lambda: f"{name}[{self.slice()}] {sign} {self.value(dtype, 1)}",
                lambda: f"{name}[:len({other})] {sign} {other}[::-1][:len({name})]",
                lambda: f"{name}[1:] {sign} {name}[:-1]",
                lambda: f"{name}[{name} > 2] {sign} {self.weak(dtype)}",
                lambda: f"{name}[...] += {self.weak(dtype)}",
            )
        )

    def observe(self):
        self.line(f"log[0] = log[0] * 3 + {self.value(int)}")

    def fail(self):
        name, i = self.array()[0], self.value(int, 1)
        rarely = f"{self.condition(1)} and {self.value(int, 0)} > 1"
        if self.risk is None:
            return self.observe()
        self.line(
            {
                "index": f"log[1] += {name}[{i}] > 0",
                "division": f"log[1] += 7 // {i}",
                "assert": f"assert not ({rarely})",
                "raise": f"if {rarely}: raise ValueError('no')",
                "broadcast": f"log[1] += ({name} < {self.array()[0]}[1:]).sum()",
            }[self.risk]
        )

    @contextlib.contextmanager
    def block(self, header, **bound):
        self.line(header)
        outer = dict(self.scope.variables)
        self.scope.variables |= bound
        self.scope.fixed |= set(bound)
        self.indent += 1
        yield
        self.indent -= 1
        self.scope.variables = outer

    def body(self, header, depth, may_jump=True, **bound):
        with self.block(header, **bound):
            for _ in range(self.pick(1, 1, 2)):
                self.statement(depth - 1)
            if may_jump and self.random.random() < 0.4:
                self.jump()

    def jump(self):
        results = ", ".join(self.value(type, 1) for type in self.scope.result)
        self.line(self.pick(f"return {results}", *["break", "continue"] * 2 * self.scope.loops))

    def branch(self, depth):
        self.body(f"if {self.condition(1)}:", depth)
        for header in self.pick([], ["else:"], [f"elif {self.condition(1)}:", "else:"]):
            self.body(header, depth, may_jump=header != "else:" or self.random.random() < 0.3)

    def match(self, depth):
        subject, (first, second) = self.new_name("u"), self.dtypes
        a, b = self.new_name("a"), self.new_name("b")
        self.line(f"{subject} = {self.value(UNION)}")
        if self.random.random() < 0.4:
            test = self.pick(f"{subject} is not None", f"isinstance({subject}, Point | Box)")
            with self.block(f"if {test}:", **{a: first}):
                self.line(f"{a} = {subject}.size()")
                self.statement(depth - 1)
            return
        with self.block(f"match {subject}:"):
            self.body(f"case Point({a}, {b}) if {a} > 1:", depth, **{a: first, b: second})
            self.body(f"case Box(corner={a}):", depth, **{a: POINT})
            self.body(f"case {self.pick('None', '_', 'Point()')}:", depth)

    def loop(self, depth):
        i, each, (name, type) = self.new_name("i"), self.new_name("e"), self.array()
        start, stop = f"{self.value(int, 1)} % 4", f"{self.value(int, 1)} % 7 - 1"
        header, bound = self.pick(
            (f"for {i} in reversed(range({stop})):", {i: int}),
            (f"for {i} in range({stop}):", {i: int}),
            (f"for {i} in range({start}, {stop}, {self.pick(2, -1, -2)}):", {i: int}),
            (f"for {i} in range(len({name})):", {i: int}),
            (f"for {each} in {name}[{self.slice()}]:", {each: type.dtype}),
            (f"for {i}, {each} in enumerate({name}):", {i: int, each: type.dtype}),
            (f"for {each}, {i} in zip({name}, range(5)):", {i: int, each: type.dtype}),
            (f"for {i} in (2, {stop}):", {i: int}),
            (f"while ({i} := {i} + 1) < 4 and {self.condition(1)}:", {i: int}),
            (f"while {i} < {stop}:", {i: int}),
            ("while True:", {i: int}),
        )
        if header.startswith("while"):
            self.line(f"{i} = 0")
            self.scope.variables[i] = int
        self.scope.loops += 1
        with self.block(header, **bound):
            if header.startswith("while"):
                self.line(f"{i} += 1")
            if header == "while True:":
                self.line(f"if {i} > 4: break")
            for _ in range(self.pick(1, 2)):
                self.statement(depth - 1)
        self.scope.loops -= 1
        if self.random.random() < 0.2:
            self.body("else:", depth)

    def accumulate(self):
        """A Python number that adopts a type as it goes round a loop, or if a branch is taken."""
        total, each, (name, type) = self.new_name("t"), self.new_name("e"), self.array()
        self.line(f"{total} = {self.weak(type.dtype)}")
        with self.block(f"for {each} in {name}:", **{each: type.dtype}):
            change = self.combined(type.dtype, self.value(type.dtype, 1), total)
            self.line(f"{self.pick('', f'if {self.condition(0)}: ')}{total} = {change}")
        self.line(f"{total} = {name_of(type.dtype)}({total})")
        self.scope.variables[total] = type.dtype

    def statement(self, depth):
        simple = [
            self.declare,
            *[self.assign, self.write] * 3,
            self.accumulate,
            self.observe,
            self.fail,
        ]
        if depth <= 0 or self.random.random() < 0.5:
            return self.pick(*simple)
        self.random.choice([self.branch, self.branch, self.loop, self.loop, self.match])(depth)

    # Functions

    def function(self, name, parameters, result, length):
        """It starts with a variable for each result. `flag` and `r` are never assigned."""
        variables = {each: type for each, type in parameters.items() if each not in ("flag", "r")}
        self.scope = _Scope(result, variables)
        with self.block(f"def {name}(log, {', '.join(parameters)}):"):
            if name != "main":
                self.line("flag, r = log[0] % 2 == 0, 0.75")
            for type in result:
                self.declare(type)
            kept = list(self.scope.variables)[-len(result) :]
            for _ in range(length):
                self.statement(1 if name != "main" else self.pick(2, 2, 3))
            self.line(f"return {', '.join(kept)}")

    def program(self):
        """The source, and the parameters of its function `f`."""
        for _ in range(self.pick(0, 0, 1, 2)):
            name, result = self.new_name("helper"), self.any_type()
            types = [*self.vectors, int, self.any_type()]
            self.function(name, {self.new_name("p"): type for type in types}, [result], 1)
            self.helpers.append((name, types, result))

        (first, second), is_host = self.dtypes, self.place == "host"
        parameters = {
            "x": Parameter(first, "p", self.pick(*LAYOUTS), "tame"),
            "y": Parameter(
                self.pick(*[first] * is_host, second), "s", self.pick(*LAYOUTS, "shared"), "tame"
            ),
            "m": Parameter(self.pick(first, second), "pq", self.pick(*LAYOUTS[:-2]), "tame"),
            "a": Parameter(first),
            "b": Parameter(second),
            "k": Parameter(int),
            "r": Parameter(float),
            "flag": Parameter(bool),
        }
        types = {name: parameter.type for name, parameter in parameters.items()}
        for name, kind in ("x", Vector), ("y", Vector), ("m", Matrix):
            types[name] = kind(types[name], is_host and parameters[name].layout != "broadcast")
        result = [self.any_type() if is_host else self.pick(*self.scalars) for _ in range(3)]
        self.function("main", types, result, self.pick(1, 2, 3))
        log = Parameter(np.dtype(np.int64), "2")
        return "\n".join([*self.lines, ENTRIES[self.place], ""]), [log, *parameters.values()]
