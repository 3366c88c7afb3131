"""Wrote the folder `version_0_3` when it was run with that release: `python written.py FOLDER`."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import sympy as sp

import bregkit as bk
from bregkit.sklearn import BregmanKMeans

x, y, q, r, a, b = sp.symbols("x y q r a b")
i, j, n = sp.symbols("i j n", integer=True)
P, Q = sp.IndexedBase("p"), sp.IndexedBase("q")
X, v, Y = sp.MatrixSymbol("X", n, n), sp.MatrixSymbol("v", n, 1), sp.MatrixSymbol("Y", 2, 2)
J, UNIT, POSITIVE = (j, 0, n - 1), sp.Interval(0, 1), sp.Interval.open(0, sp.oo)
REALS, DEFINITE = sp.Reals, bk.PositiveDefinite
Potential, Kernel = bk.Potential, bk.Kernel

quartic = Potential("quartic", x**4 + x**2, domain={x: REALS})
SOUND = [
    Potential.from_score("score", a * sp.log(q), params={a: POSITIVE}),
    Potential("guarded", sp.Piecewise((x * sp.log(x), x > 0), (0, True)), domain={x: UNIT}),
    Potential("joint", x**2 / y, domain={x: REALS, y: POSITIVE}),
    Potential("summed", sp.log(sp.Sum(sp.exp(P[j]), J)), domain={P: REALS}),
    Potential.from_score("summed_score", Q[i] / sp.sqrt(sp.Sum(Q[j] ** 2, J))),
    Potential.spectral("spectral", a * x * sp.log(x), domain={x: POSITIVE}, params={a: POSITIVE}),
    Potential("quadratic", sp.Trace(v.T * X * v), domain={v: REALS}, params={X: DEFINITE}),
    Potential(
        "fraction", sp.Trace(v.T * X.I * v) - sp.log(sp.det(X)), domain={v: REALS, X: DEFINITE}
    ),
    Kernel("kernel", sp.exp(-r / a), distance=r, params={a: POSITIVE}),
]
dotted = sp.Piecewise((P[j] ** 2, P[j] > 0), (-1, True))
cancelled = sp.Trace(Y**2) + sp.log(sp.det(Y**3)) - 3 * sp.log(sp.det(Y))
hidden = sp.Piecewise((-1, sp.Eq(r, 0) & sp.Eq(a**5 + a, 1)), (sp.exp(-r), True))
AMBIGUOUS = [
    Potential.from_score("floored", sp.Piecewise((sp.log(q), q > 0), (0, True))),
    Potential("corner", (1 + a / (a + b) ** 2) * x**2, domain={x: UNIT}, params={a: UNIT, b: UNIT}),
    Potential("dotted_joint", dotted.subs(P[j], x) + y**2, domain={x: UNIT, y: UNIT}),
    Potential("dotted_sum", sp.Sum(dotted, J), domain={P: UNIT}),
    Potential("cancelled", cancelled, domain={Y: bk.Symmetric}),
    Kernel("hidden", hidden, distance=r, params={a: UNIT}),
]

folder, found = Path(sys.argv[1]), {}
for one in SOUND:
    is_kernel = isinstance(one, Kernel)
    laws = ["positive_definiteness"] if is_kernel else ["strict_convexity", "properness"]
    found[one.name] = {
        "verdicts": {law: verdict.status for law, verdict in bk.prove(one, laws).items()},
        "derived": str(one.weight if is_kernel else one.mirror_map),
    }
points = np.array([[0.0, 1], [0.2, 1.1], [3, 4], [3.5, 4.2]])
module = bk.compile(quartic)
model = BregmanKMeans(n_clusters=2, potential=quartic, random_state=0).fit(points)
found["points"] = points.tolist()
found["module"] = module.divergence(points, points[::-1]).tolist()
found["estimator"] = model.transform(points).tolist()
stored = {one.name: one for one in SOUND + AMBIGUOUS} | {"module": module, "estimator": model}
for name, one in stored.items():
    (folder / f"{name}.pickle").write_bytes(pickle.dumps(one))
(folder / "found.json").write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n")
