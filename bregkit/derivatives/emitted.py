"""The derivatives that a module lacks, which are emitted from its declaration when first needed."""

from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from bregkit.generated._runtime.api.arguments import Array


def _source(module: ModuleType) -> str:
    if "_DECLARATION" not in vars(module):
        raise NotImplementedError(
            f"{module.__name__} was built by an older bregkit, and has first derivatives in "
            "reverse mode only: run `bregkit build` again"
        )
    return str(vars(module)["_DECLARATION"])


def checked(module: ModuleType) -> ModuleType:
    _source(module)
    return module


@cache
def declaration(module: ModuleType) -> Any:
    return import_module("bregkit.codegen.package.declared").read(_source(module))


def higher(module: ModuleType, *which: Any) -> ModuleType:
    """Imported late, as SymPy takes a second to load."""
    found: ModuleType = import_module("bregkit.codegen.load").derivative(_source(module), *which)
    return found


def table(
    module: ModuleType, name: str, x: Array, parameters: tuple[Array, ...], *others: Array
) -> Any:
    """One of a module's formulas of one number, or of that and some others, at each entry."""
    given = [a.item() if a.size == 1 else module.rt.entrywise(a) for a in parameters]
    return vars(module)[name].apply((x, *others), given, -1, False)


def has_moving_knots(module: ModuleType) -> bool:
    """Whether a parameter says where a kink or an end is."""
    return "_SIDED_SLOPE" in vars(module)


def with_index(by: tuple[int, ...], k: int) -> tuple[int, ...]:
    """Derivatives commute, so each set of parameters is emitted once."""
    return tuple(sorted((*by, k)))
