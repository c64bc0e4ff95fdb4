"""Bodies under gravity, as an array of dataclasses."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from vector import Vector

import sarek as sk

SOFTENING = 1e-4


@dataclass
class Body:
    position: Vector
    velocity: Vector
    mass: np.float32


def pull(body, other):
    offset = other.position - body.position
    return offset * (other.mass / math.sqrt(offset @ offset + SOFTENING) ** 3)


def advance(bodies, dt, body):
    pulls = sk.map(lambda other: pull(body, other), bodies)
    velocity = body.velocity + sk.reduce(Vector.__add__, Vector(0, 0, 0), pulls) * dt
    return replace(body, position=body.position + velocity * dt, velocity=velocity)


@sk.jit
def simulate(bodies, dt, steps):
    for _ in range(steps):
        bodies = sk.map(partial(advance, bodies, dt), bodies)
    return bodies


if __name__ == "__main__":
    places = np.random.default_rng(0).normal(size=(2000, 3))
    cloud = sk.array([Body(Vector(*place), Vector(0, 0, 0), 1 / 2000) for place in places])
    for time in range(3):
        print(f"at time {time}, the cloud is {np.std(cloud.position.x):.2f} wide")
        cloud = simulate(cloud, dt=0.02, steps=50)
