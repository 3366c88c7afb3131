"""Reading the declarations in a user's Python file."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from pathlib import Path

from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.validate import DeclarationError

# What Python and the libraries say of a common slip, and what to write instead.
_ADVICE = {
    "Cannot convert expression to float": "write sp.log, sp.exp and so on, not math's functions",
    "ufunc": "write sp.log, sp.exp and so on, not NumPy's functions",
    "truth value of Relational": "write sp.Max, sp.Min or sp.Piecewise, not max, min or if",
    "for ^": "write ** for a power",
    "null bytes": "save the file as UTF-8",
    "'utf-8' codec": "save the file as UTF-8",
}


def load(path: str | os.PathLike[str]) -> list[Declaration]:
    """Run the file, and return the declarations that it binds at module level, in order."""
    file = Path(path)
    if not file.is_file():
        raise DeclarationError(f"{file}: {'not a file' if file.exists() else 'no such file'}")
    # As for a script, the file can import its neighbours.
    sys.path.insert(0, folder := str(file.resolve().parent))
    try:
        namespace = runpy.run_path(str(file), run_name="bregkit_declarations")
    except (Exception, SystemExit) as error:
        raise DeclarationError(_explain(file, error)) from error
    finally:
        sys.path.remove(folder)
    found = list(dict.fromkeys(v for v in namespace.values() if isinstance(v, Declaration)))
    if not found:
        raise DeclarationError(
            f"{file} declares nothing: assign a bk.Potential or a bk.Kernel at module level"
        )
    names = [potential.name.casefold() for potential in found]  # they will name files
    if twice := [p.name for p in found if names.count(p.name.casefold()) > 1]:
        raise DeclarationError(f"{file} has two declarations named {twice[0]!r}: rename one")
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
