"""A bar for each ratio, as SVG: a panel for each device, on a logarithmic scale around 1."""

import math
from collections.abc import Mapping
from html import escape

_LABELS, _PANEL, _GAP, _ROW, _TOP = 110, 250, 30, 18, 62
_TICKS = [0.5, 1, 2, 4, 8]
_WIN, _LOSS, _INK, _GRID = "#2a6fb0", "#d1721f", "#222", "#ddd"


def _text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def _panel(left: float, title: str, names: list[str], ratios: Mapping[str, float]) -> list[str]:
    def place(ratio: float) -> float:
        low, high = math.log(0.3), math.log(14)
        return left + _PANEL * (min(max(math.log(ratio), low), high) - low) / (high - low)

    heading, _, peers = title.partition("\n")
    parts = [_text(left, 18, heading, style=' font-weight="bold"'), _text(left, 33, peers)]
    for tick in _TICKS:
        colour = _INK if tick == 1 else _GRID
        line = f"M{place(tick):.0f} {_TOP - 4}v{len(names) * _ROW + 4}"
        parts += [
            f'<path d="{line}" stroke="{colour}"/>',
            _text(place(tick), _TOP - 9, f"{tick}×", "middle"),
        ]
    for number, name in enumerate(names):
        if ratio := ratios.get(name):
            start, end = sorted([place(1), place(ratio)])
            top = _TOP + number * _ROW
            bar = f"M{start:.1f} {top + 2}H{end:.1f}v{_ROW - 5}H{start:.1f}z"
            parts.append(f'<path d="{bar}" fill="{_WIN if ratio >= 1 else _LOSS}"/>')
            parts.append(_text(end + 4, top + 13, f"{ratio:.2f}"))
    return parts


def draw(panels: Mapping[str, Mapping[str, float]]) -> str:
    """Each panel has a title of two lines, and ratios by workload."""
    names = list(dict.fromkeys(name for ratios in panels.values() for name in ratios))
    width, height = _LABELS + len(panels) * (_PANEL + _GAP), _TOP + len(names) * _ROW + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="sans-serif" font-size="12" fill="{_INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        *(_text(_LABELS - 8, _TOP + n * _ROW + 13, name, "end") for n, name in enumerate(names)),
    ]
    for number, (title, ratios) in enumerate(panels.items()):
        parts += _panel(_LABELS + number * (_PANEL + _GAP), title, names, ratios)
    return "\n".join([*parts, "</svg>\n"])
