"""A device's figures, as they are kept in a JSON file, and what follows from them."""

import itertools
import json
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Figures = dict[str, Any]

#: The groups that the headline figures are made of.
HEADLINE = ["arrays", "nests", "kernels"]
#: Of those workloads, the ones whose best peer is close to a copy's speed.
BOUND_BY_MEMORY = {
    *("saxpy", "black-scholes", "sum", "argmax", "scan", "filter", "hist-256"),
    *("rowsum-16", "rowsum-16k", "rowsum-16m", "softmax", "stencil", "transpose"),
}


def file_name(figures: Figures) -> str:
    """The same for every run on the same kind of hardware."""
    words = [figures["device"].partition(":")[0], figures["hardware"].partition(",")[0]]
    words += [str(figures["threads"])] if figures["device"] == "cpu" else []
    return (
        "-".join(re.findall(r"[a-z0-9]+", re.sub(r"\(.*?\)", "", " ".join(words).lower())))
        + ".json"
    )


def save(figures: Figures, file: Path) -> None:
    partial = file.with_name(file.name + ".partial")
    text = json.dumps(figures, indent=1)
    partial.write_text(
        re.sub(r"(?<= )\d+\.\d{6,}(?=,?\n)", lambda x: f"{float(x[0]):.5g}", text) + "\n"
    )
    partial.replace(file)


def merge_into(folder: Path, new: Figures) -> None:
    """Each row, sweep and growth test is the newest that there is, whole."""
    file = folder / file_name(new)
    old = load(file)
    merged = old | new
    for key in ("workloads", "memory", "sweeps", "growth", "versions", "ceilings"):
        merged[key] = old.get(key, {}) | new.get(key, {})
    merged["commands"] = list(dict.fromkeys(old.get("commands", []) + new["commands"]))
    save(merged, file)


def load(file: Path) -> Figures:
    figures: Figures = json.loads(file.read_text()) if file.exists() else {}
    return figures


def best_peer(row: Row) -> tuple[str, float] | None:
    return min(row["peer_ms"].items(), key=lambda peer: peer[1], default=None)


def ratio(row: Row) -> float | None:
    """None unless everything ran and agreed."""
    best = best_peer(row)
    return best[1] / row["run_ms"] if best and not row["problems"] else None


def share_of_floor(row: Row) -> float | None:
    return row["floor_ms"] / row["run_ms"] if "floor_ms" in row and not row["problems"] else None


def against_original(row: Row, rows: dict[str, Row]) -> float | None:
    own = share_of_floor(row)
    original = share_of_floor(rows[row["original"]]) if row["original"] in rows else None
    return own / original if own and original else None


def against_primal(row: Row) -> float | None:
    """What a derivative costs, in runs of its function."""
    return row["run_ms"] / row["primal_ms"] if "primal_ms" in row and not row["problems"] else None


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value]
    return statistics.geometric_mean(known) if known else None


def cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def size_cliffs(points: Sequence[Any]) -> list[str]:
    """Growth is excused as far as the arithmetic or a copy shares it, or if a copy is as slow."""
    cliffs = []
    for small, large in zip(points, points[2:], strict=False):
        data, time, copy, work = (
            after / before for before, after in zip(small, large, strict=True)
        )
        if time > 1.2 * max(data, copy, work) and large[1] > 2 * large[2]:
            cliffs.append(f"{large[0]:.0e} takes {time:.0f} times as long as {small[0]:.0e}")
    for (small, before, *_), (large, after, *_) in itertools.pairwise(points):
        if before > 1.5 * after:
            cliffs.append(f"{small:.0e} takes {before / after:.1f} times as long as {large:.0e}")
    return cliffs


def width_cliffs(points: Sequence[Any]) -> list[str]:
    """Widths at which the time, over that of the copy, is more than twice the median's."""
    usual = statistics.median(time / copy for _, time, copy, _ in points)
    slowness = ((width, time / copy / usual) for width, time, copy, _ in points)
    return [f"width {width} is {times:.1f} times slower" for width, times in slowness if times > 2]


def cliffs(title: str, points: Sequence[Any]) -> list[str]:
    return (width_cliffs if title.endswith("widths") else size_cliffs)(points) if points else []
