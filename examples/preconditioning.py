"""Learning the mean w of x ~ N(w, Σ) from a stream, with one preconditioner or with two.

The natural gradient of the log-likelihood is x - w. Multiplying that by the surrogate's covariance
as well gives a move in the wrong units, so what happens depends on the unit of length. The score of
the predictive distribution N(μ, Σ + Σ_q), preconditioned once, is Bayes' rule in any unit.
"""

import matplotlib.pyplot as plt
import numpy as np

from bregkit.variational import Gaussian

rng, truth, spread = np.random.default_rng(0), np.array([3.0, -2.0]), np.array([[1, 0.6], [0.6, 1]])
stream = Gaussian(truth, spread).sample(300, rng)


def errors(unit, twice):
    noise, q = unit**2 * spread, Gaussian([0, 0], 4 * unit**2 * np.eye(2))
    for x in unit * stream:
        after = Gaussian(q.mean, precision=q.precision + np.linalg.inv(noise))
        if twice:
            likelihood = Gaussian(q.mean, noise)
            move = after.precondition(likelihood.precondition(likelihood.score(x)))
        else:
            move = q.precondition(q.predictive(noise).score(x))
        q = Gaussian(q.mean + move, after.covariance)
        yield np.linalg.norm(q.mean / unit - truth)


_, axes = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True, layout="constrained")
titles = "once: Σ_q(Σ + Σ_q)⁻¹(x - μ)", "twice: Σ_q(x - μ)"
for twice, (ax, title) in enumerate(zip(axes, titles, strict=True)):
    for unit, style in ((0.1, "-"), (1, "--"), (10, ":")):
        path = np.array([*errors(unit, twice)])
        ax.loglog(np.arange(1, 301), path, style, linewidth=2, label=f"lengths × {unit}")
        print(f"{title}, lengths × {unit}: largest error {path.max():.2g}, last {path[-1]:.2g}")
    ax.set(title=title, xlabel="observations", ylim=(1e-2, 1e3))
axes[0].set_ylabel("error of the mean, in the original unit")
axes[0].legend()
plt.savefig("preconditioning.png")
