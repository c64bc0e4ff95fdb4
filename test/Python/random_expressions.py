"""Writes random expressions of a given type, which cannot fail."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Vector:
    dtype: np.dtype
    is_writable: bool = True


@dataclass(frozen=True)
class Matrix(Vector):
    """An array with two axes."""


POINT, UNION, PAIR = "Point", "Point | Box | None", "tuple"


def name_of(dtype):
    return f"np.{dtype.name}"


def _is(a, b):
    """NumPy takes `int` and `int64` for equal."""
    return isinstance(a, np.dtype) == isinstance(b, np.dtype) and type(a) is type(b) and a == b


class Expressions:
    """A subclass supplies `random`, `place`, `dtypes`, `scalars`, `helpers` and `scope`."""

    def pick(self, *choices):
        """One of these. A function stands for its result."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) and not isinstance(choice, type) else choice

    def variables(self, type):
        return [name for name, own in self.scope.variables.items() if _is(own, type)]

    def array(self, kind=Vector, dtype=None, writable=False):
        """A variable of that kind and its type, or else None."""
        found = [
            (name, own)
            for name, own in self.scope.variables.items()
            if type(own) is kind and (dtype is None or own.dtype == dtype)
            if own.is_writable or not writable
        ]
        return self.pick(*found) if found else (None, None)

    def value(self, type, depth=2):
        if isinstance(type, Vector):
            return self.vector(type, depth)
        if (names := self.variables(type)) and (depth <= 0 or self.random.random() < 0.2):
            return self.pick(*names)
        if depth > 0 and self.random.random() < 0.12:
            then, otherwise = self.value(type, depth - 1), self.value(type, depth - 1)
            return f"({then} if {self.condition(depth - 1)} else {otherwise})"
        helpers = [helper for helper in self.helpers if _is(helper[2], type)]
        if helpers and depth > 0 and self.random.random() < 0.25:
            name, parameters, _ = self.pick(*helpers)
            return f"{name}(log, {', '.join(self.value(p, depth - 1) for p in parameters)})"
        if isinstance(type, np.dtype):
            return self.number(type, depth)
        return self.integer(depth) if type is int else self.aggregate(type, depth)

    def integer(self, depth):
        if depth <= 0:
            return str(self.random.randint(-3, 5))

        def inner():
            return self.value(int, depth - 1)

        def of_array(form):
            return lambda: form.format(self.array()[0], i=inner(), c=self.condition(0))

        return self.pick(
            lambda: self.integer(0),
            lambda: f"({inner()} {self.pick('+', '-', '&', '|', '^')} {inner()})",
            lambda: f"({inner()} {self.pick('//', '%', '*')} {self.pick(2, 3, -2, 4, -5)})",
            lambda: f"{self.pick('min', 'max')}({inner()}, {inner()})",
            lambda: f"{self.pick('abs', '-', '~')}({inner()})",
            lambda: f"({inner()} {self.pick('and', 'or')} {inner()})",
            lambda: f"int({self.condition(depth - 1)})",
            lambda: f"int({self.small(self.value(self.pick(*self.dtypes), depth - 1))})",
            lambda: f"len({self.vector(Vector(self.pick(*self.dtypes), False), depth - 1)})",
            lambda: f"({inner()}, {inner()}, {inner()})[{inner()} % 3]",
            lambda: f"{self.value(PAIR, depth - 1)}[0]",
            of_array("(int({0}.argmax()) if len({0}) else {i})"),
            of_array("sum(1 for each in {0} if each > 1 or {c})"),
        )

    def small(self, text):
        """A whole number from 0 to 7, in the same type, or an array of them."""
        return f"np.fmin(np.fmax({text}, 0), 7) // 1"

    def index(self, length):
        return f"{self.value(int, 1)} % {length}{self.pick('', f' - {length}')}"

    def weak(self, dtype):
        if dtype.kind == "f" and self.random.random() < 0.5:
            return self.pick("0.5", "-1.25", "r")
        return self.pick("1", "3", lambda: f"({self.value(int, 0)} % 100)")

    def combined(self, dtype, left, right):
        """Of two operands, the first is of this type."""
        signs = ["+", "-", "*"] if dtype.kind == "f" else ["+", "-", "*", "&", "|", "^"]
        left, right = self.pick((left, right), (right, left))
        return self.pick(
            f"({left} {self.pick(*signs)} {right})",
            f"({left} {self.pick(*signs)} {right})",
            f"np.{self.pick('minimum', 'maximum')}({left}, {right})",
        )

    def number(self, dtype, depth):
        literal = f"{name_of(dtype)}({self.random.randint(0, 7)})"
        if depth <= 0:
            return literal

        def inner():
            return self.value(dtype, depth - 1)

        def element():
            if name := self.array(Vector, dtype)[0]:
                i = self.value(int, 0)
                return f"({name}[{i}] if -len({name}) <= {i} < len({name}) else {inner()})"
            return literal

        def entry():
            if name := self.array(Matrix, dtype)[0]:
                row, column = self.index(f"len({name})"), self.index(f"{name}.shape[1]")
                return (
                    f"({name}[{row}{self.pick(', ', '][')}{column}] if {name}.size else {inner()})"
                )
            return literal

        def total():
            vector = self.vector(Vector(dtype, False), depth - 1)
            if dtype.kind == "f":
                return f"({self.small(vector)}).sum()"
            return f"{vector}.sum(dtype={name_of(dtype)})"

        lesser = [other for other in self.dtypes if np.result_type(other, dtype) == dtype]
        other = self.pick(*self.dtypes)
        return self.pick(
            element,
            element,
            entry,
            total,
            lambda: self.combined(dtype, inner(), self.value(self.pick(*lesser), depth - 1)),
            lambda: self.combined(dtype, inner(), self.weak(dtype)),
            lambda: f"({inner()} {self.pick('//', '%')} {self.pick(2, 3, 4)})",
            lambda: f"{self.pick('min', 'max')}({inner()}, {inner()})",
            lambda: f"{self.pick('abs', '-')}({inner()})",
            lambda: f"({inner()} {self.pick('and', 'or')} {inner()})",
            lambda: f"{name_of(dtype)}({self.small(self.value(other, depth - 1))})",
            lambda: f"{self.vector(Vector(dtype, False), depth - 1)}.max(initial=0)",
            lambda: f"{self.value(POINT, depth - 1)}.{'a' if dtype == self.dtypes[0] else 'b'}",
        )

    def aggregate(self, type, depth):
        def part(type):
            return self.value(type, depth - 1)

        first, second = self.dtypes
        if type == PAIR:
            return f"({part(int)}, {part(first)})"
        if type == UNION:
            return self.pick("None", part(POINT), f"Box({part(POINT)}, side={part(first)})")
        if depth <= 0 or self.random.random() < 0.5:
            return f"Point({part(first)}, {part(second)})"
        return self.pick(
            lambda: f"({part(POINT)} + {part(POINT)})",
            lambda: f"dataclasses.replace({part(POINT)}, b={part(second)})",
        )

    def slice(self):
        start, stop = (self.pick("", lambda: self.value(int, self.pick(0, 1))) for _ in range(2))
        return f"{start}:{stop}{self.pick('', '', '', ':2', ':-1', ':-2')}"

    def vector(self, type, depth):
        dtype = type.dtype
        name = self.array(Vector, dtype, type.is_writable)[0]
        name = name or f"np.arange(4, dtype={name_of(dtype)})"
        if depth <= 0:
            return name

        def operand():
            return self.vector(Vector(dtype, False), depth - 1)

        def with_other(form):
            other = self.array(Vector, dtype)[0] or name
            return lambda: form(f"{name}[:len({other})]", f"{other}[::-1][:len({name})]")

        def of_matrix():
            if not (matrix := self.array(Matrix, dtype, type.is_writable)[0]):
                return name
            row, column = self.index(f"len({matrix})"), self.index(f"{matrix}.shape[1]")
            view = self.pick(f"[{row}]", f"[:, {column}]", f".T[{column}]")
            return f"({matrix}{view} if {matrix}.size else {name})"

        def either():
            choices = self.vector(type, depth - 1), self.vector(type, depth - 1)
            return f"({choices[0]} if {self.condition(0)} else {choices[1]})"

        def part():
            return f"{self.vector(type, depth - 1)}[{self.slice()}]"

        views = name, part, part, of_matrix, either
        if self.place == "kernel":
            return self.pick(*views)
        return self.pick(
            *views,
            lambda: f"{operand()}.copy()",
            lambda: self.combined(dtype, operand(), self.value(dtype, depth - 1)),
            lambda: self.combined(dtype, operand(), self.weak(dtype)),
            with_other(lambda a, b: self.combined(dtype, a, b)),
            with_other(lambda a, b: f"np.where({a} > {b}, {a}, {self.weak(dtype)})"),
            lambda: f"{name}[{name} > {self.value(dtype, 0)}]",
            lambda: f"{name}[np.arange(len({name})) // 2]",
            lambda: f"np.concatenate(({operand()}[:5], {operand()}[:5]))",
            lambda: f"np.full({self.value(int, 1)} % 5, {self.value(dtype, 0)})",
            lambda: f"np.cumsum({self.small(operand())}, dtype={name_of(dtype)})",
            lambda: f"np.sort({operand()})",
        )

    def condition(self, depth):
        def scalar():
            return self.value(self.pick(*self.scalars), depth)

        def comparison():
            return f"{scalar()} {self.pick('<', '<=', '>', '>=', '==', '!=')} {scalar()}"

        if depth <= 0:
            return self.pick("flag", "not flag", comparison, comparison, comparison)
        name, i = self.array()[0], self.value(int, 0)
        return self.pick(
            comparison,
            comparison,
            lambda: f"bool({scalar()})",
            lambda: f"{scalar()} < {scalar()} <= {scalar()}",
            lambda: f"({self.condition(depth - 1)} {self.pick('and', 'or')} {self.condition(0)})",
            lambda: f"(not {self.condition(depth - 1)})",
            lambda: f"(0 <= {i} < len({name}) and {name}[{i}] > 1)",
            lambda: f"({name} > 2).{self.pick('any', 'all')}()",
            lambda: f"{self.value(UNION, 0)} is None",
        )
