# Written by bregkit; do not edit. Digest of the lines below: d9a935f8826c4495e791
# mypy: ignore-errors
"""The memory of results. A caller that needs them in its own memory is spared a copy."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np

from .arrays import Array

allocator: ContextVar[Callable[[tuple[int, ...], Any], Array]]
allocator = ContextVar("allocator", default=np.empty)


def space_for(shape: tuple[int, ...], dtype: Any) -> Array:
    """As `np.empty`. The memory may be on loan until the call ends, so no cache may keep it."""
    return allocator.get()(shape, dtype)
