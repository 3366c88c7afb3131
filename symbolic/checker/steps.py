"""What the checker leaves behind as it replays a proof, and how it refuses one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from flint import ctx

from bregkit.symbolic.checker.arithmetic.cells import PRECISION

# JSON whose leaves may be terms. Nothing in it is believed.
Evidence: TypeAlias = Any


class Rejected(ValueError):
    """The evidence does not establish the claim."""


def require(condition: object, reason: str, *values: object) -> None:
    """`values` fill the reason's {} only on failure, as a term can take long to write out."""
    if not condition:
        raise Rejected(reason.format(*values) if values else reason)


@dataclass(frozen=True, eq=False)
class Step:
    """A sentence, with `{slots}` for `values` (terms, cells, signs), and the steps that justify it.

    A `routine` step is one that a written proof leaves to the reader. The value `cites` names
    a lemma that is taken from the literature, and `query` a question that was put to z3.
    """

    text: str
    values: dict[str, Any] = field(default_factory=dict)
    reasons: tuple[Step, ...] = ()
    routine: bool = False

    def walk(self) -> Iterator[Step]:
        yield self
        for reason in self.reasons:
            yield from reason.walk()


def step(text: str, /, *reasons: Step, **values: Any) -> Step:
    return Step(text, values, reasons)


@contextmanager
def replaying() -> Iterator[None]:
    """Evidence of the wrong shape is rejected like any other."""
    try:
        with ctx.workprec(PRECISION):
            yield
    except Rejected:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as e:
        raise Rejected(f"malformed evidence ({type(e).__name__}: {e})") from e
