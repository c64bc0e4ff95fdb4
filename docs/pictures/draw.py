"""Draws the tutorial's pictures, beside this file, by running its code."""

import re
import runpy
import sys
import tempfile
from pathlib import Path

import numpy as np

import sarek as sk

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent.parent / "examples" / "python"))

import path_tracer  # noqa: E402
from picture import save_png  # noqa: E402

WIDTH, HEIGHT, MARGIN = 560, 180, 28
GREY, BLUE, RED = "#9aa4ad", "#1f6feb", "#d1482f"


def save_svg(name, parts):
    (HERE / name).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        'font-family="sans-serif" font-size="13" text-anchor="middle">\n'
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def line(xs, ys, colour, width=1.5):
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def label(x, y, words, colour="black"):
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}">{words}</text>'


def across(values, extent):
    return np.interp(values, (min(extent), max(extent)), (MARGIN, WIDTH - MARGIN))


def up(values, extent):
    return np.interp(values, (min(extent), max(extent)), (HEIGHT - MARGIN, MARGIN))


def draw_reduction():
    edges, boxes = [], []
    for level in range(4):
        span, y = 2**level, 24 + 44 * level
        for first in range(0, 8, span):
            x, half = 64 * (first + span / 2) + 24, 10 + 5 * span
            if level:
                edges += [line([x - 16 * span, x, x + 16 * span], [y - 44, y, y - 44], GREY)]
            boxes += [
                f'<rect x="{x - half}" y="{y - 12}" width="{2 * half}" height="24" rx="5" '
                f'fill="white" stroke="{BLUE}"/>',
                label(x, y + 4, "abcdefgh"[first : first + span]),
            ]
    save_svg("reduce.svg", edges + boxes)


def draw_smoothing(smooth, signal):
    xs, levels = across(range(len(signal)), range(len(signal))), np.asarray(smooth(signal, 0.1))
    curves = [line(xs, up(signal, signal), GREY, 1), line(xs, up(levels, signal), BLUE, 2)]
    save_svg(
        "smooth.svg", [*curves, label(180, 18, "xs", GREY), label(300, 18, "smooth(xs, 0.1)", BLUE)]
    )


def draw_descent(surprise, signal):
    measure = sk.value_and_grad(surprise)
    weights = np.linspace(0.05, 1, 60, dtype=np.float32)
    errors = [float(measure(weight, signal)[0]) for weight in weights]
    parts, weight = [line(across(weights, (0, 1)), up(errors, errors), BLUE, 2)], np.float32(0.9)
    for _ in range(40):
        error, slope = measure(weight, signal)
        x, y = across(weight, (0, 1)), up(float(error), errors)
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{RED}"/>']
        weight -= 0.2 * float(slope)
    parts += [label(across(w, (0, 1)), HEIGHT - 6, w) for w in (0, 0.25, 0.5, 0.75, 1)]
    save_svg("descent.svg", [*parts, label(WIDTH / 2, 18, "surprise(weight, signal)", BLUE)])


def draw_mandelbrot(kernel, limit=60):
    steps = np.zeros((288, 360), np.int32)
    kernel.launch(steps, limit, shape=steps.shape)
    save_png(HERE / "mandelbrot.png", (steps % limit / limit)[..., None] ** [1.1, 0.7, 0.35])


def draw_spheres():
    light = path_tracer.render(sk.array(path_tracer.SCENE), path_tracer.SKY, 180, 360, 1024)
    save_png(HERE / "spheres.png", np.asarray(light) ** (1 / 2.2))


def main():
    blocks = re.findall(r"```python\n(.*?)```", (HERE.parent / "tutorial.md").read_text(), re.S)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "tutorial.py"
        script.write_text("\n".join(blocks))
        names = runpy.run_path(str(script))
        signal = np.asarray(names["signal"])
        draw_reduction()
        draw_smoothing(names["smooth"], signal)
        draw_descent(names["surprise"], signal)
        draw_mandelbrot(names["mandelbrot"])
        draw_spheres()


if __name__ == "__main__":
    main()
