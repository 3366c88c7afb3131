"""The orthonormal projection whose image says most about a target."""

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from bregkit.checks import Array
from bregkit.generated._runtime.api.radial import by_rows, class_codes
from bregkit.smoothing.kernels import Parameters, completed, count, sample
from bregkit.smoothing.widths import silverman

_SLICES = 8  # of each column of a continuous target, for the first guesses


class Projection(NamedTuple):
    matrix: Array  # d × dimensions, with orthonormal columns: the image is X @ matrix
    qmi: float  # of the image, with the kernels as declared (normalize=False)
    iterations: int
    converged: bool
    parameters: dict[str, float]
    target_params: dict[str, float] | None


def _guesses(x: Array, groupings: list[Array], k: int) -> Iterator[Array]:
    """The directions in which the groups' means differ most, then their second moments.

    Far from an informative direction the gradient is mostly noise, so chance alone finds few.
    """
    u, s, vt = np.linalg.svd(x, full_matrices=False)
    rank = int((s > s[0] * max(x.shape) * np.finfo(float).eps).sum())
    white, back = u[:, :rank] * len(x) ** 0.5, vt[:rank].T * (s[0] / s[:rank])
    first, second = np.zeros((2, rank, rank))
    for groups in groupings:
        for part in np.split(white[groups.argsort()], np.bincount(groups).cumsum()[:-1]):
            if len(part):
                mean, excess = part.mean(0), part.T @ part / len(part) - np.eye(rank)
                first += len(part) * np.outer(mean, mean)
                second += len(part) * excess @ excess
    for scatter in (first + second / 1024, second) if k <= rank else ():
        yield np.linalg.qr(back @ np.linalg.eigh(scatter)[1][:, -k:])[0]


def _ascend(qmi: Callable[..., Any], x: Array, start: Array, limit: int) -> tuple[Array, int, bool]:
    """L-BFGS over any matrix A = QR. Only the span of Q matters, as the kernel is radial."""
    size = abs(qmi(x @ start)) or 1.0

    def loss(flat: Array) -> tuple[float, Array]:
        q, r = np.linalg.qr(flat.reshape(start.shape))
        value, slope = qmi(x @ q, grad=True)
        pull = x.T @ slope / size
        return -value / size, -np.linalg.solve(r, (pull - q @ (q.T @ pull)).T).T.ravel()

    options = {"maxiter": limit, "ftol": 1e-8}
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.linalg.qr(found.x.reshape(start.shape))[0], found.nit, found.status != 1


def qmi_projection(
    kernel: ModuleType,
    X: ArrayLike,
    labels: Any,
    parameters: Parameters | None = None,
    /,
    *,
    dimensions: int = 1,
    form: str = "euclidean",
    target_kernel: ModuleType | None = None,
    target_params: Parameters | None = None,
    restarts: int = 2,
    max_iter: int = 200,
    seed: Any = 0,
    **named: float,
) -> Projection:
    """Maximise `kernel.qmi(X @ matrix, labels)`, from two guesses and `restarts` random matrices.

    `labels` are classes, or points if there is a `target_kernel`. Missing widths come from
    Silverman's rule.
    """
    labels = by_rows({"X": X, "labels": labels})[1]
    x, k, rng = sample("X", X), count("dimensions", dimensions, 1), np.random.default_rng(seed)
    if k > x.shape[1]:
        raise ValueError(f"dimensions = {k}, but X has only {x.shape[1]} columns")
    x, given = x - x.mean(0), {**(parameters or {}), **named}
    given = completed(kernel, given, lambda rest: silverman(kernel, x, rest, k).potential)
    target = class_codes(labels) if target_kernel is None else sample("labels", labels)
    if len(target) != len(x):
        raise ValueError(f"there are {len(x)} samples but {len(target)} labels")
    if (target == target[0]).all():
        raise ValueError("all labels are equal: one class or value leaves nothing to learn")
    if target_kernel is None:
        if target.max() + 1 == len(x) > 2:
            raise ValueError("no two labels are equal: a continuous target needs a target_kernel")
        groupings, other = [target], dict(target_params) if target_params else None
    else:
        groupings = [np.sort(t).searchsorted(t) * _SLICES // len(t) for t in target.T]
        other = completed(
            target_kernel,
            target_params or {},
            lambda rest: silverman(target_kernel, target, rest, name="labels").potential,
        )
    options = {"form": form, "target_kernel": target_kernel, "target_params": other}

    def qmi(z: Array, grad: bool = False) -> Any:
        return kernel.qmi(z, target, **given, **options, normalize=False, grad=grad)

    starts = [*_guesses(x, groupings, k)]
    chance = max(count("restarts", restarts, 0), not starts)
    starts += [*np.linalg.qr(rng.normal(size=(chance, x.shape[1], k)))[0]]
    ends = map(partial(_ascend, qmi, x, limit=count("max_iter", max_iter, 1)), starts)
    matrix, iterations, converged = max(ends, key=lambda end: qmi(x @ end[0]))
    # Any rotation of the image is as good: take its principal axes, each with a fixed sign.
    image = x @ matrix
    matrix = matrix @ np.linalg.svd(image, full_matrices=len(x) < k)[2].T
    matrix *= np.sign(matrix[abs(matrix).argmax(0), range(k)])
    if not np.isfinite(value := float(qmi(x @ matrix))):
        raise ValueError(f"the QMI is {value}: the kernel must be finite, also at distance 0")
    return Projection(matrix, value, iterations, converged, given, other)
