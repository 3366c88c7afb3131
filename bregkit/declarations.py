"""Reading the declarations and claims in a user's Python file."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from inspect import getattr_static
from itertools import count
from pathlib import Path
from typing import Any

from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.recording import recording
from bregkit.symbolic.sums.stated import StatedClaim

# What Python and the libraries say of a common slip, and what to write instead.
_ADVICE = {
    "Cannot convert expression to float": "write sp.log, sp.exp and so on, not math's functions",
    "ufunc": "write sp.log, sp.exp and so on, not NumPy's functions",
    "truth value of Relational": "write sp.Max, sp.Min or sp.Piecewise, not max, min or if",
    "for ^": "write ** for a power",
    "null bytes": "save the file as UTF-8",
    "'utf-8' codec": "save the file as UTF-8",
}


@dataclass(frozen=True)
class Contents:
    """What a file makes or holds. Each key names a test and a certificate, so they all differ."""

    file: Path
    declarations: dict[str, Declaration]
    claims: dict[str, StatedClaim]
    bound: list[Declaration]  # those that have a name at module level; they make up the package
    lines: dict[object, int | None]

    def place(self, made: object) -> str:
        line = self.lines.get(made)
        return f"{self.file}:{line}" if line else str(self.file)

    def package(self) -> list[Declaration]:
        if not self.bound:
            raise DeclarationError(
                f"{self.file} declares nothing to compile: "
                "assign a bk.Potential or a bk.Kernel at module level"
            )
        return self.bound


def load(path: str | os.PathLike[str]) -> list[Declaration]:
    """Run the file, and return the declarations that it binds at module level, in order."""
    return contents(path).package()


def contents(path: str | os.PathLike[str]) -> Contents:
    """Run the file, and return every declaration and claim that it makes or holds."""
    file = Path(path)
    with recording() as lines:
        namespace = _run(file)
    bound = list(dict.fromkeys(v for v in namespace.values() if isinstance(v, Declaration)))
    names = [potential.name.casefold() for potential in bound]  # they will name files
    if twice := [p.name for p in bound if names.count(p.name.casefold()) > 1]:
        raise DeclarationError(f"{file} has two declarations named {twice[0]!r}: rename one")
    held = _held(value for name, value in namespace.items() if not name.startswith("__"))
    everything = list(dict.fromkeys([*bound, *lines, *held]))
    if not everything:
        raise DeclarationError(
            f"{file} declares nothing: make a bk.Potential or a bk.Kernel, or call bk.prove_claim"
        )
    found = _labelled(everything)
    declarations = {label: made for label, made in found.items() if isinstance(made, Declaration)}
    claims = {label: made for label, made in found.items() if isinstance(made, StatedClaim)}
    return Contents(file, declarations, claims, bound, lines)


def _run(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise DeclarationError(f"{file}: {'not a file' if file.exists() else 'no such file'}")
    # As for a script, the file can import its neighbours.
    sys.path.insert(0, folder := str(file.resolve().parent))
    try:
        return runpy.run_path(str(file), run_name="bregkit_declarations")
    except (Exception, SystemExit) as error:
        raise DeclarationError(_explain(file, error)) from error
    finally:
        sys.path.remove(folder)


def _held(values: Iterable[object]) -> Iterator[Declaration | StatedClaim]:
    """Those among the values and in their containers. Another module may have made them."""
    queue, seen = deque(values), set[int]()
    while queue:
        value = queue.popleft()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Declaration):
            yield value
        elif isinstance(value, dict):
            queue += [*value, *value.values()]
        elif isinstance(value, list | tuple):
            queue += value
        elif isinstance(value, set | frozenset):  # whose order changes from run to run
            queue += sorted(value, key=repr)
        elif isinstance(stated := getattr_static(value, "stated", None), StatedClaim):
            yield stated


def _labelled(everything: list[Any]) -> dict[str, object]:
    """Claims without a name are numbered. The second of a name gets -2, which no name can have."""
    found, uses, numbers = {}, Counter[str](), count(1)
    for made in everything:
        name = made.name or f"claim_{next(numbers)}"
        uses[name.casefold()] += 1
        use = uses[name.casefold()]
        found[name if use == 1 else f"{name}-{use}"] = made
    return found


def _explain(file: Path, error: BaseException) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
    if isinstance(error, SyntaxError) and not lines:
        lines, message = [error.lineno or 1], f"SyntaxError: {error.msg}"
    elif isinstance(error, DeclarationError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}"
    advice = [f"; {fix}" for words, fix in _ADVICE.items() if words in message]
    return f"{file}{f':{lines[-1]}' if lines else ''}: {message}{''.join(advice[:1])}"
