"""One coordinate of ten tells the classes apart, though their means agree and it varies least."""

import matplotlib.pyplot as plt
import numpy as np

from bregkit.generated import gaussian_kernel as kernel
from bregkit.smoothing import qmi_projection

rng, informative = np.random.default_rng(0), 6
X, labels = rng.normal(0, 1.5, (600, 10)), np.repeat(["inner", "outer"], 300)
X[:, informative] = np.r_[np.zeros(300), rng.choice([-1.6, 1.6], 300)] + rng.normal(0, 0.3, 600)

found = qmi_projection(kernel, X, labels).matrix[:, 0]
principal = np.linalg.svd(X - X.mean(0), full_matrices=False)[2][0]
print(f"weight on the informative coordinate: {found[informative]:.3f}")
assert found[informative] > 0.99 and abs(principal[informative]) < 0.2

directions = {"first principal axis": principal, "most quadratic mutual information": found}
_, (bars, *panels) = plt.subplots(1, 3, figsize=(11, 3.3), layout="constrained")
for k, (panel, (name, direction)) in enumerate(zip(panels, directions.items(), strict=True)):
    bars.bar(np.arange(10) + 0.4 * k - 0.2, abs(direction), 0.4, color=("0.7", "k")[k])
    for label in ("inner", "outer"):
        panel.hist(X[labels == label] @ direction, np.linspace(-5, 5, 51), alpha=0.6, label=label)
    panel.set(title=name, xlabel="image")
bars.set(xlabel="coordinate", ylabel="size of weight", xticks=range(10))
bars.legend(["principal axis", "QMI"], loc="upper left")
panels[-1].legend()
plt.savefig("projection.png")
