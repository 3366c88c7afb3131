# Written by bregkit; do not edit. Digest of the lines below: ad745bc08afcbac1b70e
# mypy: ignore-errors
"""pandas objects whose axes meet are matched by their labels, not by position."""

from collections.abc import Sequence
from typing import Any

_BY_POSITION = "call .to_numpy() on one of them to compare by position"


def labels(value: Any) -> Sequence[Any]:
    """The index of each axis of a Series or a DataFrame; none for any other array."""
    return value.axes if hasattr(value, "iloc") and hasattr(value, "axes") else ()


def is_default(index: Any) -> bool:
    """Whether pandas made this index for an axis that nobody has labelled.

    The classes 0, 1, 2 that `value_counts` lists are labels, and their index is no range.
    """
    is_range = getattr(index, "start", None) == 0 and index.step == 1
    return bool(is_range and index.name is None)


def align(
    names: Sequence[str], first: Any, second: Any, axes: tuple[int, int], fixed: bool = False
) -> Any:
    """`second`, with its axis `axes[1]` in the order of the axis `axes[0]` of `first`.

    Unless both are pandas objects, it comes back as it is. Labels that cannot be matched one to
    one raise ValueError. An array that gets a cotangent is `fixed`: it must be in order already.
    """
    if not (labels(first) and labels(second)):
        return second
    wanted, given = labels(first)[axes[0]], labels(second)[axes[1]]
    if wanted.equals(given):
        return second
    unique, both = wanted.is_unique and given.is_unique, f"{names[0]} and {names[1]}"
    order = given.get_indexer(wanted) if unique and len(wanted) == len(given) else None
    permuted = order is not None and bool((order >= 0).all())
    if is_default(wanted) or is_default(given):
        if not permuted:
            return second
        raise ValueError(
            f"one of {both} has no labels but 0, 1, 2, ..., and the other has those in another "
            f"order: sort its labels to compare by label, or {_BY_POSITION}"
        )
    if permuted and fixed:
        raise ValueError(
            f"{names[1]} has the labels of {names[0]} in another order, which a cotangent cannot "
            "show: put them in one order first"
        )
    if permuted:
        return second.take(order, axis=axes[1] % second.ndim)
    if strays := [*wanted.difference(given, sort=False), *given.difference(wanted, sort=False)]:
        raise ValueError(
            f"the labels of {both} differ, as only one has {strays[0]!r}: give them the same "
            f"labels, as .align(other, fill_value=0) does, or {_BY_POSITION}"
        )
    raise ValueError(f"{both} repeat some labels, and not in the same order: {_BY_POSITION}")


def align_broadcast(names: Sequence[str], values: Sequence[Any], fixed: bool = False) -> list[Any]:
    """Arrays that broadcast, with each axis in the order of the first that labels it."""
    aligned = [*values]
    for axis in (-1, -2):
        # A lone row serves for all rows, whatever its label.
        least = 1 if axis == -1 else 2
        labelled = [
            k
            for k, value in enumerate(values)
            if len(labels(value)) >= -axis and len(labels(value)[axis]) >= least
        ]
        for k in labelled[1:]:
            pair = names[labelled[0]], names[k]
            aligned[k] = align(pair, values[labelled[0]], aligned[k], (axis, axis), fixed)
    return aligned
