"""Usage: examples.py FOLDER sarek-run --device DEVICE"""

import struct
import sys
from pathlib import Path

import numpy as np
from runner import Array, run

folder, command = Path(sys.argv[1]), sys.argv[2:]


def check_nbody() -> None:
    count, dt, steps = 37, 0.01, 3
    vector = [("x", "f4"), ("y", "f4"), ("z", "f4")]
    body = np.dtype([("position", vector), ("velocity", vector), ("mass", "f4")])
    start = np.random.default_rng(0).random((count, 7), np.float32)
    inputs = [start.view(body).ravel(), np.array(dt, np.float32), np.array(steps)]
    [bodies] = run(command, (folder / "nbody.mlir").read_text(), inputs, 1)

    position, velocity, mass = np.split(start.astype(np.float64), [3, 6], axis=1)
    for _ in range(steps):
        towards = position[None] - position[:, None]
        falloff = ((towards**2).sum(axis=2, keepdims=True) + 0.01) ** -1.5
        velocity += dt * (mass * falloff * towards).sum(axis=1)
        position += dt * velocity
    assert bodies.dtype == body
    expected = np.hstack([position, velocity, mass])
    np.testing.assert_allclose(bodies.view("f4").reshape(count, 7), expected, atol=1e-4)


# A checkered floor, a mirror ball and a red ball.
CENTRES, RADII = np.array([[0, 0, 5], [-1.9, -0.3, 4.2]]), [1, 0.7]
WHITE, BLUE, RED = np.array([[0.9, 0.9, 0.9], [0.2, 0.3, 0.4], [0.9, 0.2, 0.1]])
POLISH = 0.8
SUN = np.array([-0.48, 0.8, -0.36])


def first_hit(start: Array, along: Array) -> tuple[float, int] | None:
    """The distance, and which ball it is or -1 for the floor."""
    hits = [((-1 - start[1]) / along[1], -1)] if along[1] else []
    for ball, (centre, radius) in enumerate(zip(CENTRES, RADII, strict=True)):
        middle = (centre - start) @ along
        discriminant = middle**2 - (centre - start) @ (centre - start) + radius**2
        if discriminant >= 0:
            hits.append((middle - discriminant**0.5, ball))
    return min((hit for hit in hits if 0.001 < hit[0] < 1000), default=None)


def trace(start: Array, along: Array) -> Array:
    hit = first_hit(start, along)
    if hit is None:
        return np.array([0.8 - abs(along[1]), 0.8 - abs(along[1]) / 2, 1])
    point, ball = start + hit[0] * along, hit[1]
    normal = np.array([0, 1, 0]) if ball < 0 else (point - CENTRES[ball]) / RADII[ball]
    if ball == 0:
        return POLISH * trace(point, along - 2 * (along @ normal) * normal)
    paint = RED if ball == 1 else BLUE if np.floor(point[::2]).sum() % 2 else WHITE
    return np.asarray(
        paint * (0.25 + (0 if first_hit(point, SUN) else 0.75 * max(normal @ SUN, 0)))
    )


def check_ray_tracer() -> None:
    width, height = 50, 27

    def variant(tag: int, *payload: float) -> tuple[int, bytes]:
        return tag, struct.pack(f"{len(payload)}f", *payload)

    objects = [
        (variant(1, -1), variant(1, *WHITE, *BLUE)),
        (variant(0, *CENTRES[0], RADII[0]), variant(2, POLISH)),
        (variant(0, *CENTRES[1], RADII[1]), variant(0, *RED)),
    ]
    shape, surface = ([("tag", "i4"), ("payload", f"V{size}")] for size in (16, 24))
    scene = np.array(objects, [("shape", shape), ("surface", surface)])
    source = (folder / "ray_tracer.mlir").read_text()
    [picture] = run(command, source, [np.array(width), np.array(height), scene], 1)
    assert (picture.dtype, picture.shape) == (np.uint8, (height, width, 3))

    expected = np.empty(picture.shape)
    for row, column in np.ndindex(height, width):
        through = np.array([column - (width - 1) / 2, (height - 1) / 2 - row, height])
        expected[row, column] = 255 * trace(np.zeros(3), through / np.linalg.norm(through))
    # Rounding decides the colour of a pixel that lies on an edge.
    wrong = (abs(picture - expected.clip(0, 255)) > 1).any(axis=2)
    assert wrong.mean() < 0.02, np.argwhere(wrong)


check_nbody()
check_ray_tracer()
