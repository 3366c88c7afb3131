"""Estimators that hold a potential or a kernel, and its parameters."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

import bregkit
from bregkit import checks
from bregkit.checks import Array
from bregkit.generated._runtime.api.arguments import align, labels


def resolved(given: Any, role: str) -> ModuleType:
    """The emitted module of a "potential" or a "kernel": itself, a declaration or a name."""
    if isinstance(given, str):
        if not (given.isidentifier() and find_spec(f"bregkit.generated.{given}")):
            raise ValueError(f"the catalogue has no {role} called {given!r}")
        given = import_module(f"bregkit.generated.{given}")
    module: ModuleType = given if isinstance(given, ModuleType) else bregkit.compile(given)
    if not hasattr(module, "gram" if role == "kernel" else "divergence"):
        raise TypeError(f"{module.__name__} is not the emitted module of a {role}")
    return module


def potential_parameters(module: ModuleType, given: Mapping[str, Any] | None) -> dict[str, Any]:
    if set(given := given or {}) != set(module.PARAMETERS):
        raise ValueError(f"the potential's parameters are {module.PARAMETERS}, not {(*given,)}")
    checks.numbers(module, given)
    return dict(given)


def by_row(X: Any, name: str, value: Any) -> Any:
    """`value` in the order of X's rows.

    Row numbers that differ go by position, as in scikit-learn: a fold cuts the default 0, 1, 2, ...
    into numbers that look like labels.
    """
    if not (labels(X) and labels(value)):
        return value
    ours, theirs = X.index, value.index
    are_numbers = "i" in (ours.dtype.kind, theirs.dtype.kind)
    if are_numbers and not (ours.equals(theirs) or set(ours) == set(theirs)):
        return value
    return align(("X", name), X, value, (0, 0))


def refuse_rounding(name: str, given: Any, converted: Array) -> None:
    """scikit-learn's checks convert large integers, such as times in nanoseconds, in silence."""
    if getattr(getattr(given, "dtype", None), "kind", None) == "f":
        return
    if (large := (abs(converted) >= 2.0**53).any(0)).any():
        # A table's columns differ in type, so a common one would round too.
        entries = given.astype(object) if hasattr(given, "iloc") else given
        checks.real(name, np.asarray(entries, object)[:, large])


class Holder(BaseEstimator):
    """A search reaches an entry of `potential_params` as `potential__alpha`, and so on."""

    _held: ClassVar[dict[str, str]]  # each argument that takes a module, and that of its parameters

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        found: dict[str, Any] = super().get_params(deep)
        for name, holder in self._held.items():
            if deep and isinstance(found[holder], Mapping):
                found |= {f"{name}__{key}": value for key, value in found[holder].items()}
        return found

    def set_params(self, **params: Any) -> Self:
        nested = {key: key.partition("__") for key in params if "__" in key}
        nested = {key: parts for key, parts in nested.items() if parts[0] in self._held}
        super().set_params(**{key: params[key] for key in params.keys() - nested})
        for key, (name, _, entry) in nested.items():
            holder = self._held[name]
            setattr(self, holder, {**(getattr(self, holder) or {}), entry: params[key]})
        return self
