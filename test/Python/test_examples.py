"""The programs in examples/python, against answers that are found another way."""

import importlib
import runpy
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sarek as sk

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "python"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_kmeans(device, example, rng):
    points = rng.standard_normal((1003, 3), np.float32)
    # No point is nearest to the last centre, which stays where it is.
    first = np.vstack([points[:5], np.full(3, 99, np.float32)])
    expected = first.astype(float)
    for _ in range(4):
        nearest = np.array([np.linalg.norm(expected - p, axis=1).argmin() for p in points])
        for cluster in set(nearest):
            expected[cluster] = points[nearest == cluster].mean(axis=0)
    assert_allclose(example("kmeans").kmeans(points, first, 4), expected, atol=1e-4)


def test_nbody(device, example, rng):
    nbody = example("nbody")
    state = rng.random((301, 7), np.float32)
    found = nbody.simulate(state.view(sk.dtype(nbody.Body))[:, 0], 1e-3, 3)

    positions, velocities, masses = np.split(state.astype(float), [3, 6], axis=1)
    for _ in range(3):
        offsets = positions - positions[:, None]
        cubes = ((offsets**2).sum(-1, keepdims=True) + nbody.SOFTENING) ** 1.5
        velocities += 1e-3 * (masses * offsets / cubes).sum(axis=1)
        positions += 1e-3 * velocities
    expected = np.hstack([positions, velocities, masses])
    assert_allclose(np.asarray(found).view(np.float32).reshape(-1, 7), expected, atol=1e-3)


def test_path_tracer(device, example):
    t = example("path_tracer")
    colour, white, black = t.Vector(0.25, 0.5, 0.75), t.Vector(1, 1, 1), t.Vector(0, 0, 0)

    def render(things, sky, samples):
        return np.asarray(t.render(sk.array([t.Thing(*x) for x in things]), sky, 16, 16, samples))

    # Under an even sky, whatever leaves a floor or a ball leaves for good.
    for surface in (t.Matte(colour), t.Mirror(colour)):
        picture = render([(t.Floor(-1), surface)], white, 4)
        assert_allclose(picture[:8], 1)
        assert_allclose(picture[9:], np.broadcast_to([0.25, 0.5, 0.75], (7, 16, 3)))

    # A ball of radius 3 at a distance of 13 covers a disc of radius 3 / sqrt(160) of the picture.
    picture = render([(t.Ball(t.Vector(0, 0, 13), 3), t.Lamp(white))], black, 256)
    assert picture.mean() == pytest.approx(np.pi * 9 / 160, rel=0.02)

    # A far lamp gives a matte floor the square of its angle's sine, times the cosine of its slant.
    lamp = t.Ball(t.Vector(0, 800, -600), 500), t.Lamp(white)
    picture = render([lamp, (t.Floor(-0.01), t.Matte(colour))], black, 256)
    assert_allclose(picture[10:].mean(axis=(0, 1)), 0.2 * np.array([0.25, 0.5, 0.75]), rtol=0.05)

    # A mirror shows a lamp as far below it as the lamp is above.
    lamp = t.Ball(t.Vector(0, 3, 13), 2), t.Lamp(white)
    picture = render([lamp, (t.Floor(-0.01), t.Mirror(white))], black, 256)
    assert picture.max() == 1
    assert_allclose(picture, picture[::-1], atol=0.2)


def test_picture(example, tmp_path):
    example("picture").save_png(tmp_path / "two.png", np.array([[[0, 0.2, 7]], [[1, 1, -1]]]))
    data = (tmp_path / "two.png").read_bytes()
    assert data.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\1\0\0\0\2\x08\2")
    assert data.endswith(b"\0\0\0\0IEND\xaeB`\x82")
    assert list(zlib.decompress(data.partition(b"IDAT")[2])) == [0, 0, 51, 255, 0, 255, 255, 0]


def test_pair_distances(device, example, rng):
    # No distance between whole coordinates is near an edge of these bins, and some are past all.
    points, width = rng.integers(0, 30, (300, 3)).astype(np.float32), 1.1003
    distances = np.linalg.norm(points[:, None] - points, axis=-1)[np.triu_indices(300, 1)]
    expected, _ = np.histogram(distances, width * np.arange(33))
    assert_array_equal(example("pair_distances").pair_distances(points, width), expected)


def test_logistic_regression(device, example, rng):
    features = rng.standard_normal((1003, 5), np.float32)
    labels = features[:, 0] + 0.5 > rng.logistic(size=1003)
    weights, bias = np.zeros(5), 0
    for _ in range(20):
        errors = 1 / (1 + np.exp(-features @ weights - bias)) - labels
        weights, bias = weights - errors @ features / 1003, bias - errors.mean()
    found = example("logistic_regression").train(features, labels, 20, 1.0)
    assert_allclose(np.append(*found), np.append(weights, bias), atol=1e-4)


@pytest.mark.parametrize(
    "name, words",
    [
        ("kmeans", "[9. 9.]"),
        ("nbody", "at time 2, the cloud is 0.8"),
        ("path_tracer", "wrote spheres.png"),
        ("pair_distances", f"0.65 {'#' * 59}"),
        ("logistic_regression", "bias 1.0"),
    ],
)
def test_as_a_script(name, words, example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(EXAMPLES / f"{name}.py", run_name="__main__")
    assert words in capsys.readouterr().out
