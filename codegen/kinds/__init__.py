"""Each kind of declaration has an emitter and an audit; the rest of `codegen` serves all kinds."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from bregkit.codegen.audit.errors import Finding, findings
from bregkit.symbolic.checker import timeout
from bregkit.symbolic.checker.arithmetic.terms import TooLarge
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.report import Report


class NotProved(DeclarationError):
    """A law that the emitted code relies on is refuted, or not known to hold."""


def require(report: Report, needed: Mapping[str, str], allow_unproved: bool) -> None:
    """`needed` maps each law to the quality that it states, such as "convex"."""
    name = report.potential.name
    for law, quality in needed.items():
        if report[law].status == "refuted":
            raise NotProved(f"{name} is not {quality}: {report[law].reason}")
    for law in needed:
        if report[law].status == "unknown" and not allow_unproved:
            raise NotProved(
                f"the {law} of {name} is unknown: {report[law].reason}\n"
                "Give a hint, or pass allow_unproved=True (--allow-unproved) to emit it anyway."
            )


def _stage(declaration: Declaration, name: str) -> Any:
    return getattr(import_module(f"{__name__}.{declaration.kind}.{name}"), name)


@lru_cache(maxsize=64)
def emit(declaration: Declaration, allow_unproved: bool) -> str:
    """The source of the declaration's module."""
    return _source(declaration, "emit", allow_unproved)


def higher(declaration: Declaration, *which: Any) -> str:
    """The source of a module with one more derivative. Each kind says what `which` is."""
    return _source(declaration, "higher", *which)


def _source(declaration: Declaration, stage: str, *options: Any) -> str:
    from bregkit.codegen.runtime.compiler import fenv  # not before it is needed, as it loads numba

    seconds = float(os.environ.get("BREGKIT_EMIT_SECONDS") or timeout.SECONDS)
    work = partial(fenv.default(_stage(declaration, stage)), declaration, *options)
    try:
        return str(timeout.within(seconds, work))
    except TimeoutError as error:
        fix = "simplify the formula, or raise the limit with BREGKIT_EMIT_SECONDS"
        raise DeclarationError(f"{declaration.name} is not emitted, as {error}: {fix}") from None
    except (MemoryError, OverflowError, RecursionError, TooLarge) as error:
        raise DeclarationError(f"{declaration.name} is too large to be emitted: {error}") from error


def audit(
    declaration: Declaration,
    module: ModuleType,
    count: int,
    dtypes: Sequence[str] = ("float64", "float32"),
    functions: Sequence[str] | None = None,
    seed: int = 1,
) -> list[Finding]:
    """The measured errors of `count` inputs for each function and type."""
    plan = _stage(declaration, "audit")(declaration)
    return [*findings(plan, module, count, dtypes, functions, seed)]
