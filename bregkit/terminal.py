"""What all the commands share: their arguments, their output and their errors."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from bregkit.declarations import Contents
    from bregkit.symbolic.declaration import Declaration

T = TypeVar("T")
File = Annotated[Path, typer.Argument(metavar="FILE", help="A Python file of declarations.")]
Names = Annotated[
    list[str] | None, typer.Option("--name", help="Only this declaration or claim; repeatable.")
]
Effort = Annotated[float, typer.Option(help="Scale the search's budget of work.")]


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


def read(file: Path) -> Contents:
    from bregkit.declarations import contents

    with bad_input(), redirect_stdout(sys.stderr):  # what the file prints must not spoil the JSON
        return contents(file)


def select(file: Path, found: Mapping[str, T], names: list[str] | None) -> dict[str, T]:
    with bad_input():
        if missing := [name for name in names or () if name not in found]:
            raise ValueError(f"{file} declares no {missing[0]!r}; it has {', '.join(found)}")
    return {name: found[name] for name in names or found}


def declarations(file: Path, names: list[str] | None = None) -> list[Declaration]:
    """Those that make up the file's package."""
    found = read(file)
    with bad_input():
        bound = {potential.name: potential for potential in found.package()}
    if left_out := ", ".join(label for label in found.declarations if label not in bound):
        say(("note: ", "bold"), f"left out, as not bound at module level: {left_out}", error=True)
    return list(select(file, bound, names).values())


def spare(path: Path, mark: str, what: str) -> None:
    """Refuse to replace anything but a file that has the mark near its start."""
    if path.is_file():
        with path.open("rb") as file:
            if mark.encode() in file.read(100):
                return
    if path.exists() or path.is_symlink():
        raise FileExistsError(f"{path} is not {what}, so it is not overwritten")


def write(directory: Path, texts: Mapping[str, str], mark: str, what: str) -> None:
    """Write all aside, then rename them into place, over files of their own kind alone."""
    for name in texts:
        spare(directory / name, mark, what)
    directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory) as staging:
        for name, text in texts.items():
            Path(staging, name).write_text(text, encoding="utf-8")
        for name in texts:
            Path(staging, name).replace(directory / name)
