"""Claims about rational functions, put to z3. A theorem that uses this says so."""

from __future__ import annotations

from typing import Any

from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.intervals import ANY, Signs
from bregkit.symbolic.checker.arithmetic.terms import Term, subterms
from bregkit.symbolic.checker.steps import require

WORK, TIMEOUT_MS, MAX_WRITTEN = 3_000_000, 20_000, 1_000_000


def is_rational(*terms: Term) -> bool:
    """And short enough to write out, with each power as a product."""
    sizes: dict[Term, int] = {}
    for t in (t for term in terms for t in subterms(term)):
        n = t.args[1].integer if t.op == "pow" else 1
        if t.op not in ("number", "variable", "add", "mul", "pow") or n is None or abs(n) > 64:
            return False
        digits = sum(k.bit_length() for k in (t.value or 0).as_integer_ratio()) // 64
        sizes[t] = 1 + digits + abs(n) * sum(sizes[arg] for arg in t.args)
    return all(size <= MAX_WRITTEN for size in sizes.values())


def query(term: Term, cell: Cell, wanted: Signs) -> str:
    """SMT-LIB that asks for a point of the cell where the term has another sign."""
    margins = [margin for r in cell.ranges for margin in r.margins]
    require(
        is_rational(term, *margins),
        "z3 is asked only about rational functions that are not too large",
    )

    def text(t: Term) -> str:
        if t.value is not None:
            size = f"(/ {abs(t.value.numerator)}.0 {t.value.denominator}.0)"
            return f"(- {size})" if t.value < 0 else size
        if t.op == "variable":
            return f"v{cell.names.index(t.name)}"
        if t.op == "pow":
            n = t.args[1].integer or 0
            product = f"(* 1.0 1.0{f' {text(t.args[0])}' * abs(n)})"
            return f"(/ 1.0 {product})" if n < 0 else product
        return f"({'+' if t.op == 'add' else '*'} {' '.join(map(text, t.args))})"

    others = " ".join(f"({'<=>'[s + 1]} {text(term)} 0.0)" for s in sorted(ANY - wanted))
    lines = [f"(declare-const v{i} Real)" for i in range(len(cell.names))]
    lines += [f"(assert (> {text(margin)} 0.0))" for margin in margins]
    return "\n".join([*lines, f"(assert (or false {others}))"])


def ask(question: str) -> tuple[str, Any]:
    """ "unsat", "unknown", or "sat" with a model."""
    import z3  # slow to load, and seldom needed

    solver = z3.SolverFor("QF_NRA", ctx=z3.Context())
    solver.set(rlimit=WORK, timeout=TIMEOUT_MS)
    solver.from_string(question)
    answer = str(solver.check())
    return answer, solver.model() if answer == "sat" else None
