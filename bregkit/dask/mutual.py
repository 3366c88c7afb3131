"""Quadratic mutual information, from tiles of the two Gram matrices K and L."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import dask.array as da
import numpy as np

from bregkit.checks import Array
from bregkit.dask.blocks import mapped, read, reals
from bregkit.dask.shares import weighted
from bregkit.generated._runtime.arrays import is_lazy
from bregkit.generated._runtime.radial.mutual import class_codes
from bregkit.generated._runtime.radial.samples import as_rows

_TILE = 1 << 20  # entries of a Gram matrix that a task holds at once


@dataclass
class _Kernels:
    module: ModuleType
    parameters: dict[str, float]
    target: ModuleType | None
    target_parameters: dict[str, float]
    logarithmic: bool
    dimensions: tuple[int, int] | None  # in which to normalise the two

    def tiles(self, s: Array, t: Array) -> Iterator[tuple[slice, Array]]:
        """Bands of the rows of L."""
        if self.target is None:
            s, t = np.split(class_codes([*s.tolist(), *t.tolist()]), [len(s)])
        for start in range(0, len(s), step := max(1, _TILE // len(t))):
            band = slice(start, start + step)
            if self.target is None:
                yield band, s[band, None] == t
            else:
                yield band, self.target.gram(s[band], t, **self.target_parameters)

    def row_sums(self, y: Array, s: Array, z: Array, t: Array, shares: Array) -> Array:
        """Of K⊙L, K and L."""
        sums = np.empty((len(y), 3))
        for band, L in self.tiles(s, t):
            K = self.module.gram(y[band], z, **self.parameters)
            sums[band] = np.column_stack([(K * L) @ shares, K @ shares, L @ shares])
        return sums

    def outcome(self, means: Array) -> Array:
        """From the means of K⊙L, K, L and the rows' products: the value, and its slopes in the
        first, the second and the last."""
        joint, own, other, cross = means
        if self.logarithmic:
            found = [np.log(joint / cross * (own * other / cross)), 1 / joint, 1 / own, -2 / cross]
        else:
            found = [joint + own * other - 2 * cross, 1, other, -2]
        kernels = [(self.module, self.parameters)]
        kernels += [(self.target, self.target_parameters)] if self.target else []
        if all(module._KERNEL.definite for module, _ in kernels):
            found[0] = np.maximum(found[0], 0)
        for (module, given), d in zip(kernels, self.dimensions or (), strict=False):
            mass = module._KERNEL.at([given[key] for key in module.PARAMETERS]).mass(d)
            found = [float(float(part) / mass) for part in found]
        return np.array(found)

    def pull(self, outcome: Array, *blocks: Array) -> Array:
        y, s, u, left, z, t, w, right = blocks
        _, joint, own, cross = outcome
        wanted, pull = [True, False] + [False] * len(self.parameters), np.empty(y.shape)
        for band, L in self.tiles(s, t):
            v = (2 * (joint * L + own) + cross * (left[band, None] + right)) * w * u[band, None]
            pull[band] = self.module.gram_vjp(y[band], z, v, **self.parameters, wanted=wanted)[0]
        return pull


def evaluate(module: ModuleType, Z: Any, labels: Any, options: dict[str, Any]) -> Any:
    form, target, given = options["form"], options["target_kernel"], options["target_params"] or {}
    if form not in ("euclidean", "cauchy_schwarz"):
        raise ValueError(f"form must be 'euclidean' or 'cauchy_schwarz', not {form!r}")
    if set(given) != set(getattr(target, "PARAMETERS", ())):
        raise TypeError("target_params must give the parameters of a target_kernel")
    if target is not None:
        labels = as_rows({"labels": reals({"labels": labels})[0].astype(float)})[0]
    else:
        labels = read("labels", labels) if is_lazy(labels) else class_codes(labels)
    if labels.shape[: 1 if target else None] != Z.shape[:1]:
        raise ValueError(f"there are {len(Z)} samples, but labels has shape {labels.shape}")
    t = "t" * (labels.ndim - 1)
    z, shares, labels = weighted(Z.astype(float), "weights", options["weights"], (labels, "i" + t))
    normalize = options["normalize"] and form == "euclidean"
    kernels = _Kernels(
        *(module, {key: options[key] for key in module.PARAMETERS}, target, dict(given)),
        *(form != "euclidean", (z.shape[1], labels.shape[-1]) if normalize else None),
    )

    def side(i: str) -> list[tuple[Any, str]]:
        return [(z, i + "d"), (labels, i + t), (shares, i)]

    sums = mapped(kernels.row_sums, "ijc", [*side("i")[:2], *side("j")], summed="j", c=3).sum(1)
    terms = da.concatenate([sums, sums[:, 1:2] * sums[:, 2:]], 1) * shares[:, None]
    outcome = mapped(kernels.outcome, "c", [(terms.sum(0), "m")], c=4)
    value = outcome[0].astype(Z.dtype)
    if not options["grad"]:
        return value
    operands = [(outcome, "c"), *side("i"), (sums[:, 2], "i"), *side("j"), (sums[:, 2], "j")]
    return value, mapped(kernels.pull, "ijd", operands, summed="j").sum(1).astype(Z.dtype)
