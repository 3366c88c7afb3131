"""Redraws the manual's pictures: python docs/site/draw.py"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

import bregkit as bk
from bregkit.generated import gaussian_kernel, shannon
from bregkit.symbolic import catalogue


def save(figure, name):
    with plt.rc_context({"svg.hashsalt": "bregkit"}):
        figure.savefig(Path(__file__).parents[1] / "images" / name, metadata={"Date": None})


x, a = sp.symbols("x a")
ranges = {"domain": {x: sp.Interval(0, 1)}, "params": {a: sp.Interval(0, 2)}}
draft = bk.Potential("draft", x * sp.log(x) - a * x**2 / 2, **ranges)
save(bk.plot.witness(bk.prove(draft, ["convexity"])).figure, "witness.svg")

figure, axes = plt.subplots(2, 2, figsize=(9.6, 7.6), layout="constrained")
bk.plot.potential(catalogue.tsallis, 1.2, 0.3, alpha=0.5, ax=axes[0, 0])
bk.plot.balls(shannon, ax=axes[0, 1])
bk.plot.flow(shannon, [0.0, 0.6, 1.0], time=4, ax=axes[1, 0])
bk.plot.field(gaussian_kernel, np.random.default_rng(0).normal(size=(30, 2)), h=0.5, ax=axes[1, 1])
save(figure, "gallery.svg")
