#!/usr/bin/env python3
"""Writes the tables and the chart of docs/benchmarks.md, from the files in bench/figures.

Files of figures that are named, such as those from another machine, are first merged into those.
"""

import argparse
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import chart
import figures as data
from figures import Figures, Row, cell

BENCH = Path(__file__).resolve().parent
START, END = "<!-- bench/page.py writes from here -->", "<!-- to here -->"
KINDS = {"cuda": "CUDA", "vulkan": "Vulkan", "cpu": "CPU"}
#: The least geometric mean of the ratios, and the least ratio.
MARKS = {"cuda": (1.0, 0.7), "vulkan": (0.7, None), "cpu": (1.2, 0.7)}
COMPILE_MARKS = {"cuda": 400, "cpu": 150}


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A head that starts with > is that of a column of numbers. Empty columns are left out."""
    body = list(rows)
    kept = [n for n in range(len(heads)) if any(row[n] != "-" for row in body)]
    lines = [
        [head.lstrip(">") for head in heads],
        ["--:" if h[:1] == ">" else "---" for h in heads],
    ]
    return "\n".join("| " + " | ".join(line[n] for n in kept) + " |" for line in [*lines, *body])


def time(milliseconds: float | None) -> str:
    return cell(milliseconds, ".0f" if (milliseconds or 0) >= 1000 else "#.4g").rstrip(".")


def title_of(figures: Figures) -> str:
    hardware = re.sub(r"\((R|TM)\)", "", figures["hardware"].partition(",")[0]).partition(
        " Processor"
    )[0]
    threads = f",{figures['hardware'].split(',')[1]}" if figures["device"] == "cpu" else ""
    return (
        f"{KINDS.get(figures['device'].partition(':')[0], figures['device'])}: {hardware}{threads}"
    )


def headline(figures: Figures) -> list[Row]:
    return [row for row in figures["workloads"].values() if row["group"] in data.HEADLINE]


def marks(figures: Figures) -> str:
    rows, lines = headline(figures), []

    def add(what: str, value: float | None, form: str, sign: str, mark: float | None) -> None:
        if value is not None:
            met = mark is not None and (value >= mark if sign == "≥" else value <= mark)
            verdict = [f"{sign} {mark:{form}}", "yes" if met else "**no**"] if mark else ["", ""]
            lines.append([what, format(value, form), *verdict])

    def extreme(
        choose: Callable[..., str], values: dict[str, float | None], what: str, *rest: object
    ) -> None:
        if known := {name: value for name, value in values.items() if value is not None}:
            name = choose(known, key=known.get)
            add(f"{what} ({name})", known[name], *rest)  # type: ignore[arg-type]

    def median(key: str) -> float | None:
        known = [row[key] for row in rows if key in row]
        return statistics.median(known) if known else None

    ratios = {row["workload"]: data.ratio(row) for row in rows}
    of_mean, of_least = MARKS[figures["kind"]]
    counted = f"{sum(map(bool, ratios.values()))} of {len(ratios)}"
    add(
        f"geometric mean of the ratios, over {counted}",
        data.mean(ratios.values()),
        ".2f",
        "≥",
        of_mean,
    )
    for group in dict.fromkeys(row["group"] for row in figures["workloads"].values()):
        members = [row for row in figures["workloads"].values() if row["group"] == group]
        add(
            f"the same, for the {group} group",
            data.mean(map(data.ratio, members)),
            ".2f",
            "≥",
            None,
        )
    extreme(min, ratios, "lowest ratio", ".2f", "≥", of_least)
    if figures["kind"] == "cuda":
        bound = {name: ratio for name, ratio in ratios.items() if name in data.BOUND_BY_MEMORY}
        extreme(min, bound, "lowest ratio of those bound by memory", ".2f", "≥", 0.9)
    every = figures["workloads"]
    for group, member, mark in (("siblings", "sibling", 0.8), ("python", "in Python", 0.95)):
        shares = {
            n: data.against_original(r, every) for n, r in every.items() if r["group"] == group
        }
        extreme(min, shares, f"lowest {member}, against its original", ".2f", "≥", mark)
    checks = data.mean(row["run_ms"] / row["unchecked_ms"] for row in rows if "unchecked_ms" in row)
    add("cost of checks, geometric mean", checks and checks - 1, ".1%", "≤", 0.05)
    add(
        "compiling the median workload, ms",
        median("compile_ms"),
        ".0f",
        "≤",
        COMPILE_MARKS.get(figures["kind"]),
    )
    add("the same from the cache, ms", median("cached_ms"), ".1f", "≤", 20)
    memory = {name: x for name, x in figures["memory"].items() if name not in ("sort", "filter")}
    extreme(max, memory, "most extra memory, but for sort and filter", ".1%", "≤", 0.1)
    for kind, ((short, before), (long, after)) in figures["growth"].items():
        add(f"compiling {long} {kind}, over {short}", after / before, ".1f", "≤", 12)
    call = figures.get("ceilings", {}).get("call_ms")
    add(
        "a call from Python that does next to nothing, and its wait, µs",
        call and 1000 * call,
        ".1f",
        "≤",
        None,
    )
    return table(["", ">measured", ">mark", "met"], lines)


def timings(figures: Figures, rows: Sequence[Row]) -> str:
    def line(row: Row) -> list[str]:
        peers = [
            f"{name} {time(ms)}" for name, ms in sorted(row["peer_ms"].items(), key=lambda p: p[1])
        ]
        ratio, against = data.ratio(row), data.against_original(row, figures["workloads"])
        checks = row["run_ms"] / row["unchecked_ms"] - 1 if "unchecked_ms" in row else None
        return [
            row["workload"] + (" (**failed**)" if row["problems"] else ""),
            time(row.get("run_ms")),
            peers[0] if peers else "-",
            f"**{ratio:.2f}**" if ratio and round(ratio, 2) < 1 else cell(ratio, ".2f"),
            ", ".join(peers[1:]) or "-",
            time(row.get("floor_ms")),
            cell(data.share_of_floor(row), ".2f"),
            row["original"] or "-",
            f"**{against:.2f}**" if against and against < 0.8 else cell(against, ".2f"),
            cell(data.against_primal(row), ".2f"),
            cell(checks, "+.0%"),
            cell(row.get("compile_ms"), ".0f"),
            cell(figures["memory"].get(row["workload"]), "+.0%"),
        ]

    heads = ["workload", ">ms", "best peer, ms", ">ratio", "other peers", ">floor, ms", ">share"]
    heads += [
        "original",
        ">against it",
        ">over the function's time",
        ">checks",
        ">compiling, ms",
        ">memory",
    ]
    return table(heads, map(line, rows))


def sweeps(figures: Figures) -> list[str]:
    found = {title: data.cliffs(title, points) for title, points in figures["sweeps"].items()}
    lines = [[title, "; ".join(cliffs)] for title, cliffs in found.items() if cliffs]
    lines += [[title, "failed"] for title, points in figures["sweeps"].items() if not points]
    summary = f"Of {len(found)} sweeps, {len(found) - len(lines)} show no cliff."
    return [summary, *([table(["sweep", "cliffs"], lines)] if lines else [])] if found else []


def section(figures: Figures) -> str:
    versions = ", ".join(f"{name} {text}" for name, text in figures["versions"].items() if text)
    facts = [f"{figures['hardware']}, on {figures['date']}.", f"Versions: {versions}."]
    if ceilings := figures.get("ceilings"):
        peaks = [
            f"{ceilings[t] / 1e9:.3g} in `{t}`" for t in ("f32", "f64", "i32") if t in ceilings
        ]
        facts.append(f"A copy moves {ceilings['bytes'] / 1e6:.0f} GB/s.")
        facts[-1] += f" The peak, in 10¹² operations a second, is {', '.join(peaks)}." * bool(peaks)
    if lacking := figures.get("lacking"):
        facts.append(f"Not installed, and so not timed: {', '.join(lacking)}.")
    rows = list(figures["workloads"].values())
    facts += [f"{r['workload']}: {p.splitlines()[0]}" for r in rows for p in r["problems"]]
    others = dict.fromkeys(row["group"] for row in rows if row["group"] not in data.HEADLINE)
    groups = [headline(figures), *([r for r in rows if r["group"] == group] for group in others)]
    parts = [
        f"### {title_of(figures)}",
        "\n".join(f"- {fact}" for fact in facts),
        "\n".join(["```sh", *figures["commands"], "```"]),
        marks(figures),
        *(timings(figures, group) for group in groups if group),
        *sweeps(figures),
    ]
    return "\n\n".join(parts)


def write(folder: Path, page: Path) -> None:
    devices = [data.load(file) for file in sorted(folder.glob("*.json"))]
    devices.sort(key=lambda figures: list(KINDS).index(figures["kind"]))
    before, start, rest = page.read_text().partition(START)
    _, end, after = rest.partition(END)
    if not devices or not start or not end:
        sys.exit(f"error: this needs figures in {folder}, and {START} and {END} in {page}")

    panels = {}
    for figures in devices:
        against = "Sarek on CUDA" if figures["kind"] == "vulkan" else "the best peer"
        ratios = {row["workload"]: x for row in headline(figures) if (x := data.ratio(row))}
        if ratios:
            panels[f"{title_of(figures)}\nspeed over that of {against}"] = ratios
    picture = page.with_suffix(".svg")
    picture.write_text(chart.draw(panels))
    parts = [
        f"![The ratio of each workload on each device]({picture.name})",
        *map(section, devices),
    ]
    page.write_text("\n\n".join([before + START, *parts, END + after]))
    print(f"wrote {page} and {picture}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE.json")
    parser.add_argument("--figures", type=Path, default=BENCH / "figures", metavar="FOLDER")
    parser.add_argument("--page", type=Path, default=BENCH.parent / "docs" / "benchmarks.md")
    options = parser.parse_args()
    for file in options.files:
        if not file.is_file():
            parser.error(f"there is no file {file}")
        options.figures.mkdir(parents=True, exist_ok=True)
        data.merge_into(options.figures, data.load(file))
    write(options.figures, options.page)


if __name__ == "__main__":
    main()
