"""A cloud moves down the Euclidean divergence until no test tells it from a ring."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize

from bregkit.generated import gaussian_kernel as kernel
from bregkit.smoothing import mmd_test

rng = np.random.default_rng(0)
angles, radii = rng.uniform(0, 2 * np.pi, 400), rng.normal(2, 0.12, (400, 1))
ring, unseen = np.split(radii * np.c_[np.cos(angles), np.sin(angles)], 2)
X = start = rng.normal(0, 0.4, (150, 2))


def divergence(flat, h):
    value, gradient = kernel.euclidean_divergence(flat.reshape(-1, 2), ring, h=h, grad=True)
    return 1e4 * value, 1e4 * gradient.ravel()  # in the range that the optimiser's tolerances suit


stages = {"start": start}
for h in (1.5, 0.4):  # a wide kernel reaches across the gap, and a narrow one sees the detail
    found = minimize(divergence, X.ravel(), (h,), "L-BFGS-B", True, options={"maxiter": 60})
    stages[f"after descent at h = {h}"] = X = found.x.reshape(-1, 2)

before, after = (mmd_test(kernel, x, unseen, h=0.4, permutations=199).pvalue for x in (start, X))
print(f"against a fresh ring, p = {before} before and {after} after")
values = [kernel.euclidean_divergence(x, ring, h=0.4) for x in stages.values()]
assert before == 0.005 and after > 0.05 and values[-1] < values[0] / 1000

_, panels = plt.subplots(1, 3, figsize=(10, 3.9), layout="constrained")
for panel, (name, x), value in zip(panels, stages.items(), values, strict=True):
    panel.scatter(*ring.T, s=14, color="0.7", label="target")
    panel.scatter(*x.T, s=8, label="moving sample")
    title = f"{name}\ndivergence at h = 0.4: {value:.1e}"
    panel.set(title=title, xlim=(-3, 3), ylim=(-3, 3), aspect="equal")
panels[0].legend(loc="upper center", ncols=2)
plt.savefig("matching.png")
