# Written by bregkit; do not edit. Digest of the lines below: 7b7e0ffaf53c31ddadf1
# mypy: ignore-errors
"""The loss of a class label: the Fenchel–Young loss at that corner of the simplex."""

from collections.abc import Sequence
from typing import Any

from .calls import Calls


def value(M: Calls, theta: Any, is_label: Any) -> Any:
    return M.value("fenchel_young_loss", theta, M.where(is_label, 1.0, 0.0))


def vjp(M: Calls, theta: Any, is_label: Any, v: Any, wanted: Sequence[bool]) -> list[Any]:
    arrays = theta, M.where(is_label, 1.0, 0.0)
    by_theta, *rest = M.vjp("fenchel_young_loss", arrays, v, [wanted[0], False, *wanted[2:]])
    return [M.balanced(by_theta, is_label) if wanted[0] else None, *rest]
