"""Particles that lower their Rényi entropy attract each other; those that raise it repel."""

import matplotlib.pyplot as plt
import numpy as np

from bregkit.generated import gaussian_kernel as kernel

start = np.random.default_rng(0).normal(size=(60, 2))
_, (*panels, curves) = plt.subplots(1, 3, figsize=(11, 3.8), layout="constrained")

for panel, name, sign in zip(panels, ("attract", "repel"), (-1, 1), strict=True):
    path, entropies = [start], []
    for _ in range(120):
        entropy, gradient = kernel.renyi_entropy(path[-1], h=0.5, grad=True)
        path.append(path[-1] + sign * 0.8 * gradient)
        entropies.append(entropy)
    print(f"they {name}: the entropy goes from {entropies[0]:.2f} to {entropies[-1]:.2f}")
    assert (sign * np.diff(entropies) > 0).all() and sign * (path[-1].std() - start.std()) > 0

    panel.plot(*np.transpose(path, (2, 0, 1)), color="0.75", linewidth=0.8, zorder=0)
    panel.scatter(*start.T, s=8, color="0.4", label="start")
    panel.scatter(*path[-1].T, s=22, color=f"C{max(sign, 0)}", label="end")
    panel.set(title=name, xlim=(-5, 5), ylim=(-5, 5), aspect="equal")
    panel.legend(loc="upper center", ncols=2)
    curves.plot(entropies, label=name)
curves.set(xlabel="step", ylabel="Rényi entropy")
curves.legend()
plt.savefig("particles.png")
