"""A declaration as the user gave it, before anything has read it."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

Role = Literal["potential", "score", "cross-entropy", "kernel"]


class Typed(NamedTuple):
    role: Role
    formula: Any
    domain: dict[Any, Any]
    params: dict[Any, Any]

    @classmethod
    def of(cls, role: Role, formula: Any, domain: Any, params: Any) -> Typed:
        """With copies of the mappings, which the caller may change later."""
        return cls(role, formula, dict(domain or {}), dict(params or {}))
