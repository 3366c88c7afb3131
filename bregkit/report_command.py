"""`bregkit report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bregkit.kernel_commands import Unproved
from bregkit.terminal import Effort, File, Names, bad_input, declarations, say, spare, write


def write_report(
    file: File,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="PAGE", help="By default FILE's name, with .html."),
    ] = None,
    name: Names = None,
    measure: Annotated[bool, typer.Option(help="Compile, and measure the errors.")] = True,
    samples: Annotated[int, typer.Option(min=1, help="Inputs for each function and type.")] = 100,
    allow_unproved: Unproved = False,
    effort: Effort = 1,
) -> None:
    """Write one HTML page of formulas, verdicts, accuracy and plots. Exit 1 if it shows a fault."""
    from bregkit import page

    found, path = declarations(file, name), output or Path(f"{file.stem}.html")
    with bad_input():
        spare(path, page.MARK, "a report")
        sections = []
        for declared in found:
            sections.append(page.Section(declared, effort, samples * measure, allow_unproved))
            say((declared.name, "bold"), f": {sections[-1].fault or 'as declared'}")
        write(path.parent, {path.name: page.render(file.name, sections)}, page.MARK, "a report")
    say(f"Wrote {path}.")
    raise typer.Exit(1 if any(section.fault for section in sections) else 0)
