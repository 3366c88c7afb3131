"""The field of one sample at several widths: too rough, Silverman's, and too smooth."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm

from bregkit.generated import gaussian_kernel as kernel
from bregkit.smoothing import silverman_rule

rng = np.random.default_rng(0)
X, y = np.r_[rng.normal(-2, 0.8, 100), rng.normal(2, 1.2, 200)], np.linspace(-7, 7, 701)
truth = (norm.pdf(y, -2, 0.8) + 2 * norm.pdf(y, 2, 1.2)) / 3
widths = silverman_rule(kernel, X).sigma * np.array([1 / 12, 1, 3])

fields = np.array([kernel.field(y, X, h=sigma) for sigma in widths])
peaks = (np.diff(np.sign(np.diff(fields))) < 0).sum(1)
errors = ((fields - truth) ** 2).sum(1)
print(f"peaks at each width: {peaks}; Silverman's width has the least error")
assert peaks[0] > 10 and peaks[1:].tolist() == [2, 1] and errors.argmin() == 1

_, panels = plt.subplots(1, 3, figsize=(10, 3), sharey=True, layout="constrained")
for panel, sigma, field in zip(panels, widths, fields, strict=True):
    panel.plot(y, field, label="field")
    panel.plot(y, truth, "k--", linewidth=1, label="true density")
    panel.plot(X, 0 * X, "k|", alpha=0.3)
    panel.set(title=f"σ = {sigma:.2f}" + " (Silverman)" * int(sigma == widths[1]), xlabel="y")
panels[-1].legend()
plt.savefig("field.png")
