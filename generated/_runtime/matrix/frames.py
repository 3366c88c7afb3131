# Written by bregkit; do not edit. Digest of the lines below: 5e1344c635785de5abda
# mypy: ignore-errors
"""pandas arguments, put in one order of their coordinates."""

from collections.abc import Sequence
from typing import Any

from ..arguments.labels import align, labels


def _square(name: str, X: Any) -> Any:
    """A matrix with the same labels on both axes. One axis may speak for both."""
    if len(labels(X)) != 2 or X.shape[0] != X.shape[1] or X.index.equals(X.columns):
        return X
    if set(X.index) == set(X.columns):
        return align((f"the columns of {name}", "its rows"), X, X, (1, 0))
    if [*X.columns] == [*range(len(X))]:
        return X.set_axis(X.index, axis=1)
    return X.set_axis(X.columns, axis=0)


def matched(
    function: str, names: list[str], arrays: list[Any], given: Sequence[Any], rank: int, axis: int
) -> tuple[list[Any], list[Any]]:
    """The arrays and the parameters, in the order of the first that has labels."""
    values, count = [*arrays, *given], len(arrays)
    leader = None
    for k, value in enumerate(values):
        if not labels(value):
            continue
        is_matrix = k >= count or rank == 2
        values[k] = _square(names[k], value) if is_matrix else value
        axes = range(value.ndim) if is_matrix else [axis % value.ndim]
        leader = leader or (k, axes[-1])
        for own in axes if leader[0] != k else ():
            pair = names[leader[0]], names[k]
            values[k] = align(pair, values[leader[0]], values[k], (leader[1], own))
    are_tables = count == 2 and rank == 1 and all(len(labels(x)) == 2 for x in arrays)
    if are_tables and not function.startswith("pairwise"):
        other = 1 - axis % 2
        if min(x.shape[other] for x in arrays) > 1:  # a lone row serves for all
            values[1] = align((names[0], names[1]), values[0], values[1], (other, other))
    for name, old, new in zip(names, (*arrays, *given), values, strict=True):
        if function.endswith("_vjp") and new is not old and _is_reordered(old, new):
            raise ValueError(
                f"{name} has its labels in another order, which a cotangent cannot show: put all "
                "labels in one order first"
            )
    return values[:count], values[count:]


def _is_reordered(old: Any, new: Any) -> bool:
    pairs = zip(labels(old), labels(new), strict=True)
    return any(set(a) == set(b) and not a.equals(b) for a, b in pairs)
