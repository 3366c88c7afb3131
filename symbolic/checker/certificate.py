"""Certificates: the evidence for theorems as versioned JSON, and its replay."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from bregkit.symbolic.checker.arithmetic.terms import Term, number, rebuild, variable
from bregkit.symbolic.checker.steps import Rejected, replaying, require
from bregkit.symbolic.checker.tables import laws_of
from bregkit.symbolic.checker.theorem import Theorem, establish, refute
from bregkit.symbolic.checker.timeout import within

VERSION, MAX_BYTES, SECONDS = 1, 8_000_000, 20
_WORK = MAX_BYTES  # ordinary terms take about half a unit for each byte
_NUMBER = re.compile(r"-?[0-9]{1,4000}(/[0-9]{1,4000})?")
_ARITY = {"pow": 2, "where": 4, "pi": 0, "oo": 0, "-oo": 0}


class Unreadable(ValueError):
    """The text is not a certificate of this version."""


def _no_migration(problem: Hashable, law: str, entry: Any, error: Rejected) -> Any:
    raise error


# Given a rejected entry, it may propose another, or None to drop the law. It is not trusted.
migrate: Callable[[Hashable, str, Any, Rejected], Any] = _no_migration


def _tree(term: Term) -> Any:
    """A number is "2/3", a variable ["variable", name], anything else [op, *args]."""
    if term.value is not None:
        return str(term.value)
    return ["variable", term.name] if term.op == "variable" else [term.op, *map(_tree, term.args)]


class _Reader:
    """Terms fold their numbers and list their variables, so a short text can ask for much work."""

    def __init__(self) -> None:
        self.work = 0

    def _spend(self, *terms: Term) -> None:
        parts = [part for term in terms for part in (term, *term.args)]
        bits = sum(n.bit_length() for p in parts if p.value for n in p.value.as_integer_ratio())
        self.work += len(parts) + sum(len(term.variables) for term in terms) + bits**2 // 100_000
        require(self.work <= _WORK, "its terms are too large")

    def term(self, tree: Any) -> Term:
        if isinstance(tree, str):
            require(_NUMBER.fullmatch(tree), f"{tree[:40]!r} is not a number")
            return number(Fraction(tree))
        op, *args = tree
        if op == "variable":
            require(len(args) == 1 and isinstance(args[0], str), "a variable has one name")
            return variable(args[0])
        require(isinstance(op, str) and op != "number", "an operation has a name")
        require(len(args) == _ARITY.get(op, len(args)), f"{op} has the wrong number of arguments")
        self._spend(*(terms := [*map(self.term, args)]))
        self._spend(term := rebuild(Term(op), terms))
        return term


def dumps(name: str, theorems: Iterable[Theorem]) -> str:
    """A certificate for the theorems and all that they rest on."""
    everything = {law: t for theorem in theorems for law, t in theorem.lineage().items()}
    laws = {
        law: {"status": "proved" if t.holds else "refuted", "evidence": t.evidence}
        for law, t in everything.items()
    }
    document = {"bregkit_certificate": VERSION, "potential": name, "laws": laws}
    return json.dumps(document, default=lambda term: {"term": _tree(term)}) + "\n"


def read(path: Path) -> str:
    """No more of the file than `loads` needs in order to refuse it."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(MAX_BYTES + 1)


def loads(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise Unreadable(f"a certificate may have at most {MAX_BYTES} bytes")
    term = _Reader().term
    try:
        with replaying():
            document = json.loads(
                text, object_hook=lambda d: term(d["term"]) if [*d] == ["term"] else d
            )
    except Rejected as error:
        raise Unreadable(f"not a certificate: {error.__cause__ or error}") from None
    if not isinstance(document, dict) or "bregkit_certificate" not in document:
        raise Unreadable("not a bregkit certificate")
    if (version := document["bregkit_certificate"]) != VERSION:
        raise Unreadable(f"the certificate has version {version!r}; this checker reads {VERSION}")
    if not isinstance(document.get("laws"), dict):
        raise Unreadable("the certificate has no table of laws")
    return document


def replay(problem: Hashable, text: str) -> dict[str, Theorem]:
    """The theorems that a certificate establishes about `problem`. Raises `Rejected` at a fault."""
    entries, laws = loads(text)["laws"], laws_of(problem)
    for name in entries:
        require(name in laws, f"there is no law named {name!r}")
    theorems: dict[str, Theorem] = {}
    for name in filter(entries.__contains__, laws):
        try:
            check = partial(_replayed, problem, name, entries[name], theorems)
            if theorem := within(SECONDS, check):
                theorems[name] = theorem
        except TimeoutError:
            raise Rejected(f"{name}: its replay takes more than {SECONDS} seconds") from None
        except Rejected as error:
            raise Rejected(f"{name}: {error}") from error
    require(theorems, "the certificate claims nothing")
    return theorems


def _replayed(
    problem: Hashable, name: str, entry: Any, known: dict[str, Theorem]
) -> Theorem | None:
    while True:
        try:
            with replaying():
                holds = {"proved": True, "refuted": False}[entry["status"]]
                evidence = entry["evidence"]
            check = partial(establish, known=known) if holds else refute
            return check(problem, name, evidence)
        except Rejected as error:
            if (entry := migrate(problem, name, entry, error)) is None:
                return None
