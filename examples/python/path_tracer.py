"""A path tracer, in which shapes and surfaces are variants. It writes spheres.png.

The eye is at the origin and looks along z, with y up.
"""

import math
from dataclasses import dataclass

import numpy as np
from picture import save_png
from vector import Vector

import sarek as sk

BOUNCES = 8


@dataclass
class Ball:
    centre: Vector
    radius: np.float32


@dataclass
class Floor:
    height: np.float32


@dataclass
class Matte:
    colour: Vector


@dataclass
class Mirror:
    colour: Vector


@dataclass
class Lamp:
    light: Vector


@dataclass
class Thing:
    shape: Ball | Floor
    surface: Matte | Mirror | Lamp


def meet(shape, start, direction):
    """How far a ray goes to the shape, and the normal there. A miss is at infinity or behind."""
    match shape:
        case Floor(height):
            return (height - start.y) / direction.y, Vector(0, 1, 0)
        case Ball(centre, radius):
            offset = centre - start
            middle = offset @ direction
            spare = radius**2 - offset @ offset + middle**2
            distance = middle - math.sqrt(spare) if spare > 0 else math.inf
            return distance, (direction * distance - offset) * (1 / radius)


def first_hit(scene, start, direction):
    nearest, hit = math.inf, None
    for thing in scene:
        distance, normal = meet(thing.shape, start, direction)
        if 1e-3 < distance < nearest:
            nearest, hit = distance, (start + direction * distance, normal, thing.surface)
    return hit


def trace(scene, sky, direction, path):
    """The light that reaches the eye along one random path."""
    start, tint = Vector(0, 0, 0), Vector(1, 1, 1)
    for bounce in range(BOUNCES):
        hit = first_hit(scene, start, direction)
        if hit is None:
            return tint * sky
        start, normal, surface = hit
        match surface:
            case Lamp(light):
                return tint * light
            case Mirror(colour):
                direction = direction - normal * (2 * (direction @ normal))
            case Matte(colour):
                anywhere = Vector(*[sk.random.normal(path, 2 + 3 * bounce + k) for k in range(3)])
                direction = (normal + anywhere.unit()).unit()
        tint = tint * colour
    return Vector(0, 0, 0)


@sk.jit(default_float=np.float32)
def render(scene, sky, height, width, samples):
    def pixel(row, column):
        total, first = Vector(0, 0, 0), (row * width + column) * samples
        for path in range(first, first + samples):
            x = column + sk.random.uniform(path, 0) - width / 2
            y = height / 2 - row - sk.random.uniform(path, 1)
            total += trace(scene, sky, Vector(x, y, width).unit(), path)
        return total * (1 / samples)

    picture = sk.tabulate((height, width), pixel)
    return np.stack([picture.x, picture.y, picture.z], axis=-1)


SKY = Vector(0.35, 0.45, 0.65)
SCENE = [
    Thing(Floor(-1), Matte(Vector(0.7, 0.7, 0.7))),
    Thing(Ball(Vector(0, 0, 7), 1), Mirror(Vector(0.9, 0.9, 0.9))),
    Thing(Ball(Vector(-1.9, -0.3, 6.2), 0.7), Matte(Vector(0.8, 0.15, 0.1))),
    Thing(Ball(Vector(1.5, -0.5, 5.4), 0.5), Matte(Vector(0.9, 0.7, 0.1))),
    Thing(Ball(Vector(-5, 7, 2), 3.5), Lamp(Vector(6, 5, 3.5))),
]

if __name__ == "__main__":
    light = render(sk.array(SCENE), SKY, height=270, width=480, samples=128)
    save_png("spheres.png", np.asarray(light) ** (1 / 2.2))
    print("wrote spheres.png")
