# Written by bregkit; do not edit. Digest of the lines below: baea3438e5641c55f39b
# mypy: ignore-errors
"""Costly work that a value and its gradient have in common, done once when both are asked for."""

from collections.abc import Callable
from contextvars import ContextVar
from copy import deepcopy
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
# A caller sets this to an empty dictionary, for as long as the two calls take.
reusable: ContextVar[dict[Any, Any] | None] = ContextVar("reusable", default=None)


def reused(function: F) -> F:
    """The second call with equal arguments gets a copy of what the first one found."""

    @wraps(function)
    def once(*args: Any, **options: Any) -> Any:
        if (kept := reusable.get()) is None:
            return function(*args, **options)
        parts = ((x.dtype, x.shape, x.tobytes()) if isinstance(x, np.ndarray) else x for x in args)
        if (found := kept.pop(key := (function, *parts, *options.items()), None)) is None:
            kept[key] = deepcopy(found := function(*args, **options))
        return found

    return cast(F, once)
