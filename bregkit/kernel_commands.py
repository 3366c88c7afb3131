"""`bregkit build` and `bregkit audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bregkit.terminal import File, Names, bad_input, declarations, say

if TYPE_CHECKING:
    from bregkit.codegen.audit.errors import Finding

Unproved = Annotated[
    bool, typer.Option("--allow-unproved", help="Accept a potential whose convexity is unknown.")
]
_MEASURED = {"radial": "gram"}


def _inputs(finding: Finding) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in finding.where.items())


def _miss(name: str, finding: Finding) -> str:
    return (
        f"{name}.{finding.function} in {finding.dtype} is off by {finding.worst:.3g} ulp at "
        f"{_inputs(finding)}; its bound is {finding.bound}."
    )


def _refuse(error: Exception) -> typer.Exit:
    say(("refused: ", "bold red"), str(error), error=True)
    return typer.Exit(1)


def build(
    file: File,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The package.")],
    allow_unproved: Unproved = False,
    measure: Annotated[bool, typer.Option(help="Measure each divergence's error.")] = True,
) -> None:
    """Write an importable package with one module for each declaration."""
    from bregkit.codegen import kinds, load
    from bregkit.codegen.package import build

    potentials = declarations(file)
    with bad_input():
        try:
            build.build(potentials, output, allow_unproved)
        except kinds.NotProved as error:
            raise _refuse(error) from error
    say(f"Wrote {output}: {', '.join(potential.name for potential in potentials)}.")
    for potential in potentials if measure else ():
        module = load.compile(potential, allow_unproved=allow_unproved)
        for found in kinds.audit(
            potential, module, 60, ["float64"], [_MEASURED.get(potential.kind, "divergence")]
        ):
            if found.worst > found.bound:
                say(("warning: ", "bold yellow"), _miss(potential.name, found), error=True)


def audit(
    file: File,
    name: Names = None,
    function: Annotated[
        list[str] | None, typer.Option(help="Only this function; repeatable.")
    ] = None,
    samples: Annotated[int, typer.Option(min=1, help="Inputs for each function and type.")] = 300,
    seed: int = 1,
    allow_unproved: Unproved = False,
) -> None:
    """Measure the error of each emitted function. Exit 1 if one misses its bound."""
    from bregkit.codegen import kinds, load

    misses = []
    for potential in declarations(file, name):
        with bad_input():
            try:
                module = load.compile(potential, allow_unproved=allow_unproved)
            except kinds.NotProved as error:
                raise _refuse(error) from error
            findings = kinds.audit(potential, module, samples, functions=function, seed=seed)
        say((potential.name, "bold"), ": error in ulp")
        say(f"  {'':38}{'emitted':^16}{'textbook':^20}")
        say(" " * 33, "  bound  worst  median     worst    median  worst input")
        for f in findings:
            theirs = "".join(f"{e:10.3g}" for e in f.textbook) if f.textbook else f"{'-':>10}" * 2
            ours = f"{f.bound:7}{f.worst:7.2f}{f.typical:8.2f}"
            say(f"  {f.function:23}{f.dtype:8}{ours}{theirs}  {_inputs(f)}")
        misses += [_miss(potential.name, f) for f in findings if f.worst > f.bound]
    say("\n".join(misses) or "Every function is within its bound.")
    raise typer.Exit(1 if misses else 0)
