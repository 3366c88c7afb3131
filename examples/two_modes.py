"""A normal distribution fitted to two modes: forward KL covers both, reverse KL picks one."""

import matplotlib.pyplot as plt
import numpy as np

from bregkit import families, variational

modes, shares = families.normal([-3, 3], [0.7, 1]), np.array([0.4, 0.6])


def log_density(x):
    return np.logaddexp.reduce(modes.log_density(x[:, None]) + np.log(shares), axis=1)


draws = modes.sample(5000, seed=0)  # a column for each mode
covering = variational.forward_kl(families.normal, draws.ravel(), np.tile(shares, 5000))
fits = {"forward KL(p‖q)": covering}
for start in (-2, 2):
    run = variational.reverse_kl(log_density, families.normal(start, 1))
    fits[f"reverse KL(q‖p), from {start}"] = run.distribution

grid = np.linspace(-8, 8, 500)
plt.figure(figsize=(7, 3.5), layout="constrained")
plt.fill_between(grid, np.exp(log_density(grid)), color="0.8", label="target p")
for name, q in fits.items():
    plt.plot(grid, np.exp(q.log_density(grid)), label=name)
    print(f"{name}: mean {q.usual['mean']:.1f}, scale {q.usual['scale']:.1f}")
plt.gca().set(xlabel="x", ylabel="density")
plt.legend(loc="upper right")
plt.savefig("two_modes.png")
