"""The parts of a written proof about sums that only a reader needs."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term
from bregkit.symbolic.checker.sums.abstract import PREDICATES
from bregkit.symbolic.checker.sums.language import extent, fresh, is_group, summand
from bregkit.symbolic.checker.sums.notation import Line, Shown, text

_LONGEST_FORM = 120


def argument(relation: Line, form: Term | None, labels: tuple[str, ...]) -> str:
    """Why a relation holds: a form that its gap equals, and the lines that give that its sign."""
    names = sorted(set(labels) - {""}, key=lambda label: (len(label), label))
    names += ["what is given"] * ("" in labels)
    lines = f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else "".join(names)
    if form is None:
        return f", by {lines}" if lines else ""
    if relation[1] == "=" or form.op in PREDICATES:
        return f", by expanding and using {lines}" if lines else ", by expanding"
    if len(written := text(form)) > _LONGEST_FORM and lines:
        return f", by combining {lines}"
    what = "it" if relation[2] is ZERO else "the difference"
    return f", since {what} is {written}" + (f", by {lines}" if lines else "")


def abbreviations(*terms: Term) -> str:
    """The definition of each label, at its first use."""
    found: dict[tuple[str, ...], Line] = {}

    def visit(t: Term) -> None:
        if t.op == "sum":
            visit(summand(t, next(fresh(extent(t.args[0]), t, prefix=""))))
            return
        for arg in t.args:
            visit(arg)
        if is_group(t) and t.op != "()":
            shown = (repr(arg) for arg in t.args[1:] if arg.op != "index")
            found.setdefault((t.op, *shown), (t, "=", t.args[0]))

    for term in terms:
        visit(term)
    return f"Write {Shown(*found.values())}." if found else ""
