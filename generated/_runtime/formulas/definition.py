# Written by bregkit; do not edit. Digest of the lines below: 0c37ec696859806684fa
# mypy: ignore-errors
"""One function of entries, as an emitted module states it."""

from collections.abc import Sequence
from typing import Any

from ..arguments.parameters import Parameter
from ..compiler.native import source_digest
from .regions import Region


class Definition:
    """A result may be off by `ulps`. `key` names its compiled code in the cache.

    A formula that is derived from another is given that one's key.
    """

    def __init__(
        self,
        name: str,
        arrays: Sequence[str],
        parameters: Sequence[Parameter],
        *regions: Region,
        domain: str,
        ulps: float,
        nonnegative: bool = False,
        key: Any = None,
    ) -> None:
        self.name, self.arrays, self.parameters = name, tuple(arrays), parameters
        self.regions, self.domain, self.ulps, self.nonnegative = regions, domain, ulps, nonnegative
        self.key = name, key or source_digest(regions[0].where.__globals__)
