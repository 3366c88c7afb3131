"""Forces point uphill but fade far from the samples. The mean shift does not, and finds modes."""

import matplotlib.pyplot as plt
import numpy as np

from bregkit.generated import gaussian_kernel as kernel
from bregkit.smoothing import find_modes

rng, h = np.random.default_rng(0), 0.7
centres = np.array([[-2.0, -1.0], [2.0, -1.5], [0.3, 2.0]])
X = np.repeat(centres, 80, 0) + rng.normal(0, 0.6, (240, 2))
grid = np.mgrid[-4:4:17j, -4:4:17j].reshape(2, -1).T

force, shift = kernel.force(grid, X, h=h), kernel.mean_shift(grid, X, h=h)
assert np.allclose(shift, h**2 * force / kernel.field(grid, X, h=h)[:, None])
found = find_modes(kernel, X, h=h)
print(f"{len(found.modes)} modes after {found.iterations} steps")
gaps = np.linalg.norm(found.modes[:, None] - centres, axis=-1)
assert len(found.modes) == 3 and (gaps.min(0) < 0.3).all()

fine = np.mgrid[-4:4:80j, -4:4:80j]
field = kernel.field(fine.reshape(2, -1).T, X, h=h).reshape(80, 80)
_, panels = plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")
for panel, arrows, title in zip(panels, (force, shift), ("force", "mean shift"), strict=True):
    panel.contour(*fine, field, colors="0.8", linewidths=1)
    panel.scatter(*X.T, s=8, color=[f"C{label}" for label in found.labels])
    panel.quiver(*grid.T, *arrows.T, alpha=0.6, scale=14 * abs(arrows).max())
    panel.plot(*found.modes.T, "r*", markersize=14)
    panel.set(title=f"{title}, with the modes as stars", aspect="equal")
plt.savefig("mean_shift.png")
