"""The projection of `bregkit.smoothing.qmi_projection`, as a transformer."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from bregkit.sklearn.base import Holder, by_row, refuse_rounding, resolved
from bregkit.smoothing import qmi_projection


class QMIProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Holder):
    """An orthonormal projection that maximises the quadratic mutual information with y.

    `target` is "classes", "continuous", or "auto" for what scikit-learn's `type_of_target` says.
    Only a continuous target uses `target_kernel`. Missing widths come from Silverman's rule.
    """

    _held: ClassVar = {"kernel": "kernel_params", "target_kernel": "target_params"}

    def __init__(
        self,
        n_components: int = 1,
        *,
        kernel: Any = "gaussian_kernel",
        kernel_params: Mapping[str, float] | None = None,
        form: str = "euclidean",
        target: str = "auto",
        target_kernel: Any = "gaussian_kernel",
        target_params: Mapping[str, float] | None = None,
        restarts: int = 2,
        max_iter: int = 200,
        random_state: Any = None,
    ) -> None:
        self.n_components, self.kernel, self.kernel_params = n_components, kernel, kernel_params
        self.form, self.target, self.target_kernel = form, target, target_kernel
        self.target_params, self.restarts = target_params, restarts
        self.max_iter, self.random_state = max_iter, random_state

    def fit(self, X: Any, y: Any) -> Self:
        if self.target not in ("auto", "classes", "continuous"):
            raise ValueError(
                f"target must be 'auto', 'classes' or 'continuous', not {self.target!r}"
            )
        given, y = X, by_row(X, "y", y)
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, ensure_min_samples=2)
        refuse_rounding("X", given, X)
        y = y[:, 0] if y.shape[1:] == (1,) else y
        kind = self.target
        if kind == "auto":
            kind = "continuous" if y.ndim > 1 else type_of_target(y)
        other: dict[str, Any] = {}
        if kind == "continuous":
            other["target_kernel"] = resolved(self.target_kernel, "kernel")
            other["target_params"] = self.target_params
        found = qmi_projection(
            *(resolved(self.kernel, "kernel"), X, y, self.kernel_params),
            dimensions=self.n_components,
            form=self.form,
            restarts=self.restarts,
            max_iter=self.max_iter,
            seed=check_random_state(self.random_state).randint(2**31),
            **other,
        )
        if not found.converged:
            warnings.warn("the projection has not converged", ConvergenceWarning, stacklevel=2)
        self.components_, self.mean_, self.qmi_ = found.matrix.T, X.mean(0), found.qmi
        self.kernel_params_, self.target_params_ = found.parameters, found.target_params
        self.n_iter_, self._n_features_out = max(found.iterations, 1), len(self.components_)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        given, X = X, validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        refuse_rounding("X", given, X)
        return ((X - self.mean_) @ self.components_.T).astype(X.dtype, copy=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
