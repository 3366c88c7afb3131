"""Runs the benchmarks, and rewrites their tables in docs/timings.md and the chart beside it.

make bench
python benchmarks/speed.py simplex pairs     # only these sections
"""

import inspect
import re
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import racing

PAGE = Path(__file__).parents[1] / "docs" / "timings.md"
SECTIONS = {
    "separable": "Separable potentials",
    "simplex": "The simplex",
    "training": "Losses in PyTorch, with their gradients",
    "families": "Joint and summed potentials",
    "matrices": "Matrices",
    "pairs": "Smoothing kernels",
    "jitted": "Single rows in njit",
    "filter": "The hidden Markov filter",
    "methods": "Methods",
    "every": "Every function, through every interface",
    "growth": "At ten times the size",
    "waits": "Waiting",
}
HEADER = "Work", "Type", "bregkit, ms", "Peers, ms", "Speed-up", "Target"


def measure(name):
    module = import_module(name)
    racing.ROWS.clear()
    racing.row(*(header := getattr(module, "HEADER", HEADER)))
    racing.row(*["---"] * len(header))
    for group in module.GROUPS:
        for dtype in racing.DTYPES if inspect.signature(group).parameters else [None]:
            group(dtype) if dtype else group()
    return "\n".join(racing.ROWS)


def draw(tables):
    """One mark for each speed-up."""
    found = defaultdict(list)
    for title, table in tables.items():
        header, _, *rows = (line[2:-2].split(" | ") for line in table.splitlines())
        for cells in rows:
            for column, cell in zip(header, cells, strict=True):
                if ratio := re.fullmatch(r"\**([\d.]+)×[* †]*", cell):
                    label = title if column == "Speed-up" else f"Every function, {column}"
                    verdict = cells[-1] if column == "Speed-up" else cell
                    found[label].append((max(float(ratio[1]), 0.01), "**" not in verdict))
    plt.rcParams["svg.hashsalt"], plt.rcParams["svg.fonttype"] = "bregkit", "none"
    figure, ax = plt.subplots(figsize=(8, 6), layout="constrained")
    for k, rows in enumerate(found.values()):
        ratios, met = map(np.array, zip(*rows, strict=True))
        heights = k + np.linspace(-0.25, 0.25, len(rows))
        for chosen, label, style in (met, "target met", "C0o"), (~met, "target missed", "C3x"):
            ax.plot(ratios[chosen], heights[chosen], style, ms=4, label=label if not k else None)
    ax.axvline(1, color="black", lw=0.8)
    ax.axvline(2, color="grey", lw=0.8, ls="--")
    ax.set(xscale="log", xlabel="the fastest peer's time over bregkit's")
    ax.set_yticks(range(len(found)), found)
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.invert_yaxis()
    ax.legend(loc="upper right")
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        table = measure(name)
        preface, *parts = re.split(r"\n\n## (.*)\n\n", PAGE.read_text("utf-8").rstrip())
        tables = dict(zip(parts[::2], parts[1::2], strict=True)) | {SECTIONS[name]: table}
        tables = {title: tables[title] for title in SECTIONS.values() if title in tables}
        text = preface + "".join(f"\n\n## {title}\n\n{table}" for title, table in tables.items())
        PAGE.write_text(text + "\n", "utf-8")
        draw(tables)
