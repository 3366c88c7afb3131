"""k-means under the divergence of any potential."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv
from bregkit.sklearn.base import Holder, by_row, potential_parameters, refuse_rounding, resolved
from bregkit.sklearn.lloyd import Lloyd
from bregkit.sklearn.points import Geometry, Points
from bregkit.sklearn.seeding import seedings


def _axes(X: Any) -> Axes:
    (axes := Axes()).read("X", X, None, "features")
    return axes


def _weights(given: Any, count: int) -> Array:
    weights = checks.weights("sample_weight", 1 if given is None else given).astype(float)
    if weights.shape not in ((), (count,)):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {count} samples")
    if not weights.any():
        raise ValueError("sample_weight must not be all zero")
    return np.broadcast_to(weights, count)


class BregmanKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Holder):
    """Minimises `inertia_`, the weighted sum of D(point‖its centre).

    `potential` is an emitted module, a declaration or a name in the catalogue. `init` is
    "k-means++", "random" or the centres. The other arguments are those of scikit-learn's KMeans.
    """

    _held: ClassVar = {"potential": "potential_params"}

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        potential: Any = "euclidean",
        potential_params: Mapping[str, Any] | None = None,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.potential, self.potential_params = potential, potential_params
        self.max_iter, self.tol, self.random_state = max_iter, tol, random_state

    def _geometry(self, size: int, axes: Axes) -> Geometry:
        module = resolved(self.potential, "potential")
        parameters = potential_parameters(module, self.potential_params)
        return Geometry(module, axes.parameters(parameters, "features"), size)

    def _read(self, X: Any, reset: bool = False) -> tuple[Array, Geometry]:
        if not reset:
            check_is_fitted(self)
        given, X = X, validate_data(self, X, dtype=[np.float64, np.float32], order="C", reset=reset)
        refuse_rounding("X", given, X)
        geometry = self._geometry(X.shape[1], _axes(given)) if reset else self._fitted
        try:
            geometry("potential", X)
        except ValueError as error:
            negative = X.min() < 0 and self.__sklearn_tags__().input_tags.positive_only
            fault = "Negative values in data" if negative else "The potential refuses X"
            raise ValueError(f"{fault}: {error}") from None
        return X, geometry

    def _starts(self, points: Points, axes: Axes) -> Iterable[Array]:
        if not isinstance(self.init, str):
            init = axes.read("init", self.init, None, "features")
            centres = check_array(init, dtype=points.X.dtype, input_name="init")
            refuse_rounding("init", init, centres)
            if centres.shape != (shape := (self.n_clusters, points.X.shape[1])):
                raise ValueError(f"init has shape {centres.shape}, not {shape}")
            return [centres]
        if self.init not in ("k-means++", "random"):
            raise ValueError(f"init must be 'k-means++', 'random' or centres, not {self.init!r}")
        rng = check_random_state(self.random_state)
        return seedings(points, self.n_clusters, self.n_init, rng, self.init != "random")

    @fenv.default
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        for name in ("n_clusters", "n_init", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.tol, "tol", Real, min_val=0)
        sample_weight = by_row(X, "sample_weight", sample_weight)
        axes, (X, geometry), k = _axes(X), self._read(X, reset=True), self.n_clusters
        if len(X) < k:
            raise ValueError(f"n_samples={len(X)} should be >= n_clusters={k}")
        weights = _weights(sample_weight, len(X))
        kept = slice(None) if weights.all() else weights > 0
        with np.errstate(all="ignore"):
            points = Points(geometry, X[kept], weights[kept])
            if (far := ~np.isfinite(points.spread)).any():
                raise ValueError(
                    f"X[{np.flatnonzero(weights)[far.argmax()]}] is infinitely far from the mean "
                    "of X, so no clustering has a finite inertia: is the potential infinite there?"
                )
            starts = self._starts(points, axes)
            runs = (Lloyd(points, centres).run(self.max_iter, self.tol) for centres in starts)
            best = next(runs)
            for run in runs:  # the same clustering, in another order, may differ by rounding
                if run.inertia < best.inertia * (1 - 64 * np.finfo(X.dtype).eps):
                    best = run
        if (found := np.count_nonzero(np.bincount(best.labels))) < k:
            message = f"only {found} of {k} clusters have points: X may have too few distinct ones"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = best
        if not weights.all():
            self.labels_ = geometry.nearest(X, best.centres)
        self._fitted, self._n_features_out = geometry, k
        return self

    @fenv.default
    def predict(self, X: Any) -> Array:
        X, geometry = self._read(X)
        return geometry.nearest(X, self.cluster_centers_)

    @fenv.default
    def transform(self, X: Any) -> Any:
        """D(X[i]‖centre j) at [i, j]. It may be infinite."""
        X, geometry = self._read(X)
        return geometry("pairwise_divergence", X, self.cluster_centers_).astype(X.dtype, copy=False)

    @fenv.default
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of X."""
        sample_weight = by_row(X, "sample_weight", sample_weight)
        (X, geometry), centres = self._read(X), self.cluster_centers_
        weights = _weights(sample_weight, len(X))
        X, weights = X[weights > 0], weights[weights > 0]
        return -float(weights @ geometry("divergence", X, centres[geometry.nearest(X, centres)]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        with suppress(TypeError, ValueError):  # `fit` reports bad arguments
            geometry = self._geometry(1, Axes())
            geometry("potential", np.ones((1, 1)))
            tags.input_tags.positive_only = True
            geometry("potential", np.full((1, 1), -np.finfo(float).tiny))
            tags.input_tags.positive_only = False
        return tags
