"""One function of entries, as an emitted module states it."""

from collections.abc import Sequence

from ..arguments.parameters import Parameter
from ..compiler.native import source_digest
from .regions import Region


class Definition:
    """A result may be off by `ulps`. `key` names its compiled code in the cache."""

    def __init__(
        self,
        name: str,
        arrays: Sequence[str],
        parameters: Sequence[Parameter],
        *regions: Region,
        domain: str,
        ulps: float,
        nonnegative: bool = False,
    ) -> None:
        self.name, self.arrays, self.parameters = name, tuple(arrays), parameters
        self.regions, self.domain, self.ulps, self.nonnegative = regions, domain, ulps, nonnegative
        self.key = name, source_digest(regions[0].where.__globals__)
