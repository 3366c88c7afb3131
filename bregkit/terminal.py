"""What all the commands share: their arguments, their output and their errors."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from bregkit.symbolic.declaration import Declaration

File = Annotated[Path, typer.Argument(metavar="FILE", help="A Python file of declarations.")]
Names = Annotated[
    list[str] | None, typer.Option("--name", help="Only this declaration; repeatable.")
]


def say(*parts: str | tuple[str, str], error: bool = False) -> None:
    """Print text, or (text, style) pairs. Nothing in it is read as markup."""
    stream = sys.stderr if error else sys.stdout
    text = Text.assemble(*parts)
    encoding = stream.encoding or "utf-8"
    text.plain = text.plain.encode(encoding, "backslashreplace").decode(encoding)
    Console(file=stream, soft_wrap=True).print(text)


@contextmanager
def bad_input() -> Iterator[None]:
    """End with status 2 and one line that names the cause."""
    try:
        yield
    except (ValueError, OSError) as error:
        say(("error: ", "bold red"), str(error), error=True)
        raise typer.Exit(2) from error


def declarations(file: Path, names: list[str] | None = None) -> list[Declaration]:
    from bregkit.declarations import load

    with bad_input(), redirect_stdout(sys.stderr):  # what the file prints must not spoil the JSON
        found = {potential.name: potential for potential in load(file)}
        if missing := [name for name in names or () if name not in found]:
            raise ValueError(f"{file} declares no {missing[0]!r}; it has {', '.join(found)}")
    return [found[name] for name in dict.fromkeys(names or found)]
