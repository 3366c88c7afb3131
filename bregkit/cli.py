"""The command line. Exit status: 0 all is as declared, 1 something is not, 2 bad input.

Each command imports what it needs, so that `verify` loads no search and `check` no numba.
"""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bregkit.kernel_commands import audit, build
from bregkit.report_command import write_report
from bregkit.terminal import Effort, File, Names, bad_input, read, say, select, write
from bregkit.version import __version__

if TYPE_CHECKING:
    from bregkit.declarations import Contents
    from bregkit.symbolic.declaration import Declaration
    from bregkit.symbolic.report import Report, Verdict
    from bregkit.symbolic.sums.stated import StatedClaim
    from bregkit.symbolic.sums.verdicts import Verdict as ClaimVerdict

app = typer.Typer(
    help="Derive, prove and compile the potentials and kernels that a Python file declares.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Laws = Annotated[list[str] | None, typer.Option("--law", help="Only this law; repeatable.")]

_COLOURS = {"proved": "green", "refuted": "red", "unknown": "yellow", "missing": "yellow"}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"bregkit {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version and exit."
        ),
    ] = False,
) -> None:
    pass


def _chosen(
    found: Contents, names: list[str] | None, laws: list[str] | None
) -> dict[str, list[str]]:
    """The label of each declaration and claim that has any of the laws, with those that it has."""
    from bregkit.symbolic.standing import known_laws

    tables = {label: made.laws for label, made in (found.declarations | found.claims).items()}
    tables = select(found.file, tables, names)
    with bad_input():
        laws = known_laws(laws or (), dict(pair for t in tables.values() for pair in t.items()))
    chosen = {label: [law for law in laws or t if law in t] for label, t in tables.items()}
    return {label: own for label, own in chosen.items() if own}


def _decide(claim: StatedClaim, effort: float) -> ClaimVerdict:
    with bad_input():
        return claim.verdict(effort)


def _prove(potential: Declaration, laws: list[str], effort: float) -> Report:
    from bregkit.symbolic.report import prove

    with bad_input():
        return prove(potential, only=laws, effort=effort)


def _ranges(ranges: dict[Any, Any]) -> str:
    from bregkit.symbolic.prose import interval

    return ", ".join(f"{symbol} in {interval(extent)}" for symbol, extent in ranges.items())


def _aside(label: str) -> tuple[str, str]:
    return f"  {label}" if label else "", "dim"


def _print_verdicts(report: Report) -> None:
    width, said = max(map(len, report)), set()
    for v in report.values():
        say(f"  {v.law:{width}}  ", (v.status, _COLOURS[v.status]), v.remark, _aside(v.label))
        if v.reason and v.reason not in said and not v.excused:
            said.add(v.reason)
            say(f"    {v.reason}")
            if v.holds_for:
                say(f"    It is proved for {_ranges(v.holds_for)}.")


def _print_claim(label: str, place: str, verdict: ClaimVerdict) -> None:
    say((label, "bold"), f" ({place}): {verdict.statement}")
    status = verdict.status, _COLOURS[verdict.status]
    say(f"  {verdict.law}  ", status, verdict.remark, _aside(verdict.label))
    if verdict.reason:
        say(f"    {verdict.reason}")


@app.command()
def show(
    file: File,
    name: Names = None,
    proof: Annotated[
        str | None, typer.Option(metavar="LAW", help="Print the proof of this law, or named claim.")
    ] = None,
    effort: Effort = 1,
) -> None:
    """Print the derived formulas and the verdicts, or the proof of one law."""
    from bregkit.symbolic.prose import interval

    found = read(file)
    has_law = (proof in declared.laws for declared in found.declarations.values())
    if proof in found.claims and (name == [proof] or not (name or any(has_law))):
        name, [proof] = [proof], found.claims[proof].laws
    for label, laws in _chosen(found, name, None if proof is None else [proof]).items():
        if claim := found.claims.get(label):
            verdict = _decide(claim, effort)
            if proof is None:
                _print_claim(label, found.place(claim), verdict)
            else:
                say((label, "bold"), f" ({found.place(claim)})\n\n{verdict.proof}")
            say()
            continue
        potential = found.declarations[label]
        report = _prove(potential, laws, effort)
        ranges = _ranges(potential.ranges)
        say((label, "bold"), f": {potential.heading} = {potential.formula}, {ranges}")
        if (typed := getattr(potential, "typed", None)) and typed.role in (
            "score",
            "cross-entropy",
        ):
            say(f"Declared by the {typed.role} {typed.formula}. The formulas below follow from F.")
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
        Path | None,
        typer.Option(metavar="DIR", help="Write NAME.json for each declaration and claim."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    effort: Effort = 1,
) -> None:
    """Prove the laws and claims. Exit 0 if all are as declared, 1 if not, 2 on bad input."""
    from bregkit.symbolic.checker.certificate import dumps

    found = read(file)
    chosen = _chosen(found, name, law)
    if against and name:
        raise typer.BadParameter("--against compares the whole package, so cannot go with --name")
    reports = {
        label: _prove(found.declarations[label], laws, effort)
        for label, laws in chosen.items()
        if label in found.declarations
    }
    claims = {
        label: _decide(found.claims[label], effort) for label in chosen if label in found.claims
    }
    results: dict[str, Report | ClaimVerdict] = {**reports, **claims}
    stale_files: list[str] = []
    with bad_input():
        if against:
            from bregkit.codegen.package.build import stale

            stale_files = stale(found.package(), against)
        if certificates:
            texts = {
                f"{label}.json": r.certificate or dumps(label, ()) for label, r in results.items()
            }
            write(certificates, texts, '"bregkit_certificate"', "a certificate")
    failed = [label for label, result in results.items() if not result.as_declared]
    ok = not failed and not stale_files
    if as_json:
        document = {
            "ok": ok,
            "potentials": {
                label: {law: _entry(v, v.holds_for) for law, v in report.items()}
                for label, report in reports.items()
            },
            "claims": {label: _entry(v, None) for label, v in claims.items()},
            "stale": stale_files,
        }
        print(json.dumps(document, indent=2))
    else:
        for label, report in reports.items():
            is_bound = report.potential in found.bound
            say((label, "bold"), "" if is_bound else f" ({found.place(report.potential)})")
            _print_verdicts(report)
        for label, verdict in claims.items():
            _print_claim(label, found.place(found.claims[label]), verdict)
        passed = f"Every {'chosen ' if name or law else ''}law is as declared."
        culprits = (_with_failed_laws(label, reports.get(label)) for label in failed)
        say(f"Not as declared: {', '.join(culprits)}." if failed else passed)
        for label, result in results.items():
            if remedy := result.remedy:
                say(f"  {label}: {remedy}")
        if stale_files:
            say(("stale", "red"), f" in {against}: {', '.join(stale_files)}. Run bregkit build.")
    raise typer.Exit(0 if ok else 1)


def _with_failed_laws(label: str, report: Report | None) -> str:
    """The first law that fails is enough, since the later ones mostly rest on it."""
    laws = [law for law, verdict in (report or {}).items() if not verdict.as_declared]
    more = f" and {len(laws) - 1} more" if laws[1:] else ""
    return f"{label} ({laws[0]}{more})" if laws else label


def _entry(verdict: Verdict | ClaimVerdict, holds_for: dict[Any, Any] | None) -> dict[str, Any]:
    def strings(values: dict[Any, Any] | None) -> dict[str, str] | None:
        return None if values is None else {str(key): str(value) for key, value in values.items()}

    return {
        "status": verdict.status,
        "as_declared": verdict.as_declared,
        "statement": verdict.statement,
        "basis": verdict.basis,
        "conditions": verdict.conditions,
        "lemmas": verdict.lemmas,
        "reason": verdict.reason,
        "witness": strings(verdict.witness),
        "holds_for": strings(holds_for),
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
    found = read(file)
    chosen = _chosen(found, name, law)
    with bad_input():
        if not certificates.exists():
            raise FileNotFoundError(f"{certificates}: no such file or folder")
        if certificates.is_file() and len(chosen) > 1:
            raise ValueError(
                f"{certificates} is one certificate: choose its declaration with --name"
            )
    everything, standings = found.declarations | found.claims, {}
    for label, laws in chosen.items():
        say((label, "bold"))
        path = certificates / f"{label}.json" if certificates.is_dir() else certificates
        standings[label] = _replay(everything[label], path, laws)
    if failed := [label for label, own in standings.items() if "failed" in own]:
        say(f"Not verified: {', '.join(failed)}.")
        folder = certificates if certificates.is_dir() else certificates.parent
        renew = shlex.join(["bregkit", "check", str(file), "--certificates", str(folder)])
        say(f"To see why, and to write the certificates anew, run: {renew}")
        raise typer.Exit(1)
    if excused := [label for label, own in standings.items() if "excused" in own]:
        say(
            f"As declared, but laws of {', '.join(excused)} are not proved: "
            "they rest on a law that is declared as refuted."
        )
    else:
        is_all = chosen == _chosen(found, None, None)
        say("Every law is verified." if is_all else "The chosen laws are verified.")


def _replay(potential: Declaration | StatedClaim, path: Path, laws: list[str]) -> set[str]:
    """The standings that the laws have."""
    from bregkit.symbolic import objections
    from bregkit.symbolic.checker import certificate
    from bregkit.symbolic.checker.steps import Rejected
    from bregkit.symbolic.prose import label
    from bregkit.symbolic.standing import remark, standing

    if not path.exists():
        say(("  missing", "red"), f": there is no {path}")
        return {"failed"}
    with bad_input():
        try:
            if not certificate.loads(text := certificate.read(path))["laws"]:
                say(("  missing", "red"), f": nothing was decided when {path} was written")
                return {"failed"}
            theorems = objections.replay(potential, text)
        except Rejected as error:
            say(("  rejected", "red"), f": {error}")
            return {"failed"}
        except certificate.Unreadable as error:
            raise ValueError(f"{path}: {error}") from error
    holds = {law: theorem.holds for law, theorem in theorems.items()}
    expected = potential.expect_refuted
    standings = {law: standing(law, holds.get, expected, potential.laws) for law in laws}
    for law in laws:
        note = remark(standings[law], law in expected)
        status = {True: "proved", False: "refuted", None: "missing"}[holds.get(law)]
        how = label(theorems[law]) if holds.get(law) else ""
        trust = ", resting on z3" if law in theorems and theorems[law].queries else ""
        say(
            f"  {law:{max(map(len, laws))}}  ", (status, _COLOURS[status]), note, trust, _aside(how)
        )
        if holds.get(law) and (scope := potential.scope(theorems[law])):
            say(f"    {scope}")
    return set(standings.values())


app.command()(build)
app.command()(audit)
app.command("report")(write_report)
