"""The command line. Exit status: 0 all is as declared, 1 something is not, 2 bad input.

Each command imports what it needs, so that `verify` loads no search and `check` no numba.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bregkit.kernel_commands import audit, build
from bregkit.report_command import write_report
from bregkit.terminal import Effort, File, Names, bad_input, declarations, say, write

if TYPE_CHECKING:
    from bregkit.symbolic.declaration import Declaration
    from bregkit.symbolic.report import Report, Verdict

app = typer.Typer(
    help="Derive, prove and compile the potentials and kernels that a Python file declares.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Laws = Annotated[list[str] | None, typer.Option("--law", help="Only this law; repeatable.")]

_COLOURS = {"proved": "green", "refuted": "red", "unknown": "yellow", "missing": "yellow"}


def _chosen(
    file: Path, names: list[str] | None, laws: list[str] | None
) -> dict[Declaration, list[str]]:
    """Each declaration with those of the laws that its kind has."""
    from bregkit.symbolic.checker.laws import known_laws

    found = declarations(file, names)
    with bad_input():
        laws = known_laws(laws or (), {name: law for d in found for name, law in d.laws.items()})
    return {d: [law for law in laws or d.laws if law in d.laws] for d in found}


def _prove(potential: Declaration, laws: list[str], effort: float) -> Report:
    from bregkit.symbolic.report import prove

    with bad_input():
        return prove(potential, only=laws, effort=effort)


def _ranges(ranges: dict[Any, Any]) -> str:
    from bregkit.symbolic.prose import interval

    return ", ".join(f"{symbol} in {interval(extent)}" for symbol, extent in ranges.items())


def _print_verdicts(report: Report) -> None:
    width, said = max(map(len, report)), set()
    for v in report.values():
        say(f"  {v.law:{width}}  ", (v.status, _COLOURS[v.status]), v.remark)
        if v.reason and v.reason not in said and not v.excused:
            said.add(v.reason)
            say(f"    {v.reason}")
            if v.holds_for:
                say(f"    It is proved for {_ranges(v.holds_for)}.")


@app.command()
def show(
    file: File,
    name: Names = None,
    proof: Annotated[
        str | None, typer.Option(metavar="LAW", help="Print this law's proof.")
    ] = None,
    effort: Effort = 1,
) -> None:
    """Print the derived formulas and the verdicts, or the proof of one law."""
    from bregkit.symbolic.prose import interval

    for potential, laws in _chosen(file, name, None if proof is None else [proof]).items():
        if not laws:
            continue
        report = _prove(potential, laws, effort)
        ranges = _ranges(potential.ranges)
        say((potential.name, "bold"), f": {potential.heading} = {potential.formula}, {ranges}")
        if potential.description:
            say(potential.description)
        say()
        if proof is not None:
            say(report[proof].proof, "\n")
            continue
        for part in potential.derived:
            say(f"  {part:18}  {interval(potential.shown(part))}")
        say()
        _print_verdicts(report)
        say()


@app.command()
def check(
    file: File,
    name: Names = None,
    law: Laws = None,
    against: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also fail if the package in DIR is stale.")
    ] = None,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write NAME.json for each declaration.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    effort: Effort = 1,
) -> None:
    """Prove the laws. Exit 0 if all are as declared, 1 if not, 2 on bad input."""
    chosen = _chosen(file, name, law)
    if against and name:
        raise typer.BadParameter("--against compares the whole package, so cannot go with --name")
    reports = [_prove(potential, laws, effort) for potential, laws in chosen.items() if laws]
    stale_files: list[str] = []
    with bad_input():
        if against:
            from bregkit.codegen.build import stale

            stale_files = stale([*chosen], against)
        if certificates:
            texts = {f"{r.potential.name}.json": r.certificate for r in reports}
            write(certificates, texts, '"bregkit_certificate"', "a certificate")
    failed = [report.potential.name for report in reports if not report.as_declared]
    ok = not failed and not stale_files
    if as_json:
        entries = {r.potential.name: {law: _entry(v) for law, v in r.items()} for r in reports}
        print(json.dumps({"ok": ok, "potentials": entries, "stale": stale_files}, indent=2))
    else:
        for report in reports:
            say((report.potential.name, "bold"))
            _print_verdicts(report)
        say(f"Not as declared: {', '.join(failed)}." if failed else "Every law is as declared.")
        if stale_files:
            say(("stale", "red"), f" in {against}: {', '.join(stale_files)}. Run bregkit build.")
    raise typer.Exit(0 if ok else 1)


def _entry(verdict: Verdict) -> dict[str, Any]:
    def strings(values: dict[Any, Any] | None) -> dict[str, str] | None:
        return None if values is None else {str(key): str(value) for key, value in values.items()}

    return {
        "status": verdict.status,
        "as_declared": verdict.as_declared,
        "reason": verdict.reason,
        "witness": strings(verdict.witness),
        "holds_for": strings(verdict.holds_for),
        "z3_queries": verdict.queries,
    }


@app.command()
def verify(
    file: File,
    certificates: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of NAME.json, or one such file.")
    ],
    name: Names = None,
    law: Laws = None,
) -> None:
    """Replay certificates with the checker alone. Exit 0 if they show all that is declared."""
    potentials = {d: laws for d, laws in _chosen(file, name, law).items() if laws}
    with bad_input():
        if not certificates.exists():
            raise FileNotFoundError(f"{certificates}: no such file or folder")
        if certificates.is_file() and len(potentials) > 1:
            raise ValueError(
                f"{certificates} is one certificate: choose its declaration with --name"
            )
    paths = [
        certificates / f"{p.name}.json" if certificates.is_dir() else certificates
        for p in potentials
    ]
    failed = [
        p.name
        for p, path in zip(potentials, paths, strict=True)
        if not _replay(p, path, potentials[p])
    ]
    say(f"Not verified: {', '.join(failed)}." if failed else "Every law is verified.")
    raise typer.Exit(1 if failed else 0)


def _replay(potential: Declaration, path: Path, laws: list[str]) -> bool:
    from bregkit.symbolic.checker import certificate
    from bregkit.symbolic.checker.laws import standing
    from bregkit.symbolic.checker.steps import Rejected

    say((potential.name, "bold"))
    if not path.exists():
        say(("  missing", "red"), f": there is no {path}")
        return False
    with bad_input():
        try:
            theorems = certificate.replay(potential.problem, certificate.read(path), potential.laws)
        except Rejected as error:
            say(("  rejected", "red"), f": {error}")
            return False
        except certificate.Unreadable as error:
            raise ValueError(f"{path}: {error}") from error
    holds = {law: theorem.holds for law, theorem in theorems.items()}
    for law in laws:
        status = {True: "proved", False: "refuted", None: "missing"}[holds.get(law)]
        trust = ", resting on z3" if law in theorems and theorems[law].queries else ""
        say(f"  {law:{max(map(len, laws))}}  ", (status, _COLOURS[status]), trust)
        if holds.get(law) and (scope := potential.scope(theorems[law])):
            say(f"    {scope}")
    return all(
        standing(law, holds.get, potential.expect_refuted, potential.laws) != "failed"
        for law in laws
    )


app.command()(build)
app.command()(audit)
app.command("report")(write_report)
