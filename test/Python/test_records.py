"""Dataclasses, named tuples, unions and structured arrays."""

import dataclasses
import enum
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from plain import agrees, assert_same, ramp

import sarek as sk


@dataclass(frozen=True, order=True)
class Vec:
    x: float
    y: float = 1.0

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __mul__(self, k):
        return NotImplemented if isinstance(k, Vec) else Vec(self.x * k, self.y * k)

    __rmul__ = __mul__

    def __neg__(self):
        return self * -1

    @property
    def length(self):
        return math.hypot(self.x, self.y)

    @classmethod
    def diagonal(cls, size):
        return cls(size, size)

    @staticmethod
    def zero():
        return Vec(0, 0)


@dataclass
class Body:
    pos: Vec
    mass: np.float32
    weight: np.float32 = dataclasses.field(init=False)

    def __post_init__(self):
        self.weight = self.mass * 2


class Span(NamedTuple):
    low: int
    high: int = 10

    def width(self):
        return self.high - self.low


@dataclass
class Circle:
    radius: float

    def area(self):
        return 3 * self.radius**2


@dataclass
class Rect:
    width: float
    height: float

    def area(self):
        return self.width * self.height


@dataclass
class Empty:
    def area(self):
        return 0


@dataclass
class Particles:
    x: np.ndarray
    v: np.ndarray


class Mode(enum.Enum):
    UP = 1
    DOWN = 2


UNIT = Vec(1.0, 0.0)


@agrees((Vec(3.0, 4.0), 2), (Vec(1.0, 0.0), 0), exact_types=False)
def test_methods_and_operators(v, n):
    total = Vec.zero()
    for i in range(n):
        total += i * v + -UNIT
    moved = dataclasses.replace(v, y=n)
    body = Body(Vec.diagonal(n), np.float32(1.5))
    return total, moved, v.length, Vec(x=n), v == UNIT, v != UNIT, v > UNIT, body


@agrees((Span(1, 4), 2), exact_types=False)
def test_named_tuples(span, n):
    low, high = span
    return Span(n).width(), span[1], span._replace(low=n), low + high, len(span), span == (1, 4)


def shape_for(k) -> Circle | Rect | Empty:
    if k > 2:
        return Circle(k)
    return Rect(k, 2) if k > 0 else Empty()


def perimeter(shape):
    match shape:
        case Circle(radius):
            return 6 * radius
        case Rect(width=w, height=h) if w == h:
            return -1
        case Rect(w, h):
            return 2 * (w + h)
        case Empty():
            return 0


@agrees(3.0, 2.0, 1.0, 0.0, exact_types=False)
def test_variants(k):
    shape = shape_for(k)
    size = shape.radius if isinstance(shape, Circle) else None
    mode = Mode.UP if k > 1 else Mode.DOWN
    return (
        shape,
        shape.area(),
        perimeter(shape),
        size,
        isinstance(shape, Rect | Empty),
        mode is Mode.UP,
    )


@agrees(3.0, 1.0, exact_types=False)
def test_an_attribute_of_one_case(k):
    return shape_for(k).radius


def test_arrays_of_variants(device):
    @sk.jit
    def measure(shapes):
        return sk.map(lambda shape: (shape.area(), perimeter(shape)), shapes)

    x = ramp(11)
    shapes = sk.map(shape_for, x)
    assert shapes.dtype == sk.dtype(Circle | Rect | Empty)
    areas, perimeters = measure(shapes)
    assert_same(areas, np.array([shape_for(k).area() for k in x]))
    assert_same(perimeters, np.array([perimeter(shape_for(k)) for k in x]))


@agrees((Particles(ramp(5), ramp(5)[::-1].copy()), 0.5))
def test_a_dataclass_of_arrays(p, dt):
    p.x += dt * p.v
    p.v[0] = 0
    return Particles(p.x * 2, p.v - 1)


def test_structured_arrays(device):
    @sk.jit
    def step(bodies, dt):
        bodies.pos.x += dt
        bodies[0].pos.y = 7
        bodies[1] = Body(Vec(1, 2), 3)
        bodies["mass"][2:] = bodies.weight[2:] + 1
        local = bodies.copy()
        local.pos.y[::2] = -1
        centre = sk.reduce(lambda a, b: a + b, Vec.zero(), bodies.pos)
        return local, centre, sk.map(lambda body: body.pos * body.mass, bodies)

    bodies = np.zeros(4, sk.dtype(Body))
    bodies["pos"]["x"], bodies["weight"] = ramp(4), 5
    local, centre, moments = step(bodies, 0.5)
    assert bodies.tolist() == [
        ((-0.5, 7), 0, 5),
        ((1, 2), 3, 6),
        ((2.5, 0), 6, 5),
        ((-1.5, 0), 6, 5),
    ]
    assert np.asarray(local)["pos"]["y"].tolist() == [-1, 2, -1, 0]
    assert centre == Vec(1.5, 9)
    assert np.asarray(moments).tolist() == [(0, 0), (3, 6), (15, 0), (-9, 0)]


@agrees(np.array([(1, 2.5), (3, 4.5)], np.dtype([("a", "i1"), ("b", "f8")], align=True)))
def test_a_structured_array_with_no_class(pairs):
    pairs["b"][0] = pairs[1]["a"]
    pairs[1] = 5, 6
    a, b = pairs[0]
    return a + b, pairs["a"] * 2, np.zeros_like(pairs)["b"]


def test_a_record_cannot_change():
    @sk.jit
    def move(body):
        body.mass = 1

    with pytest.raises(sk.CompileError, match="dataclasses.replace"):
        move(Body(UNIT, np.float32(2)))


def test_a_plain_structured_element_adopts_the_class_that_it_meets():
    @dataclass
    class Pair:
        a: float
        b: float

    @sk.jit
    def padded(pairs):
        out = np.empty(3, Pair)
        for i in range(3):
            out[i] = pairs[i] if i < len(pairs) else Pair(0, 0)
        return out

    pairs = np.array([(1, 2), (3, 4)], [("a", "f8"), ("b", "f8")])
    assert np.asarray(padded(pairs)).tolist() == [(1, 2), (3, 4), (0, 0)]


def _particles():
    point = [("x", "f8"), ("y", "f8")]
    particles = np.zeros(3, np.dtype([("pos", point), ("mass", "f4")], align=True))
    particles["pos"]["x"] = 1, 2, 3
    return particles


@agrees((_particles(), 1), (_particles()[::-1], -1), (_particles(), 3))
def test_writes_through_a_record_that_was_read(particles, i):
    def push(position):
        position["y"] += position["x"]

    for particle in particles:
        push(particle["pos"])
        particle["mass"] = particle["pos"]["y"] * 2
    chosen = particles[i]
    before = chosen["mass"]
    if before > 0:
        chosen["mass"] += 1
    particles["mass"][i] *= 2
    return before, chosen["mass"]


@dataclass
class Setting:
    value: int | float | None
    is_on: bool | None = True


@agrees((Setting(1), 0), (Setting(2.5), 0), (Setting(None), 0), (Setting(1), 1), (Setting(1), 2))
def test_a_union_of_numbers(setting, k):
    setting = Setting(7) if k == 1 else Setting(0.5, None) if k == 2 else setting
    match setting.value:
        case int(whole):
            return 1, whole > 1, isinstance(setting.is_on, bool)
        case float():
            return 2, False, isinstance(setting.is_on, bool)
    return 3, False, False


class Layout(enum.IntEnum):
    ROWS = 3


@dataclass
class Scale:
    factor: float

    def dot(self, x, out=1, order="F"):
        return self.factor * x * out + (order == "C")


@dataclass
class Affine(Scale):
    shift: float = 0.5

    def dot(self, x, **options):
        return super().dot(x, **options) + self.shift


@agrees(2.0)
def test_a_method_calls_that_of_its_base_with_any_keywords(x):
    return Affine(x).dot(x, out=Layout.ROWS.value, order="C")
