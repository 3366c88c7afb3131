"""Reading a rule from a score or a cross-entropy. Its potential is F(p) = ⟨p, S(p)⟩.

A separable rule is Sᵢ(q) = own(qᵢ) + Σⱼ common(qⱼ), with F(p) = Σ pᵢ·own(pᵢ) + common(pᵢ).
Any other is a function of qᵢ and of sums, and gives a summed potential.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp

from bregkit.symbolic.checker.readers import grammar, reader, validate
from bregkit.symbolic.checker.readers.summed import Reader, Reading
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError

_SHAPE = "a rule is a function of q[i] and of sums such as Sum(g(q[j]), (j, 0, n - 1))"
_SMOOTH = (sp.Add, sp.Mul, sp.exp, sp.log, sp.Piecewise, sp.Tuple)  # but for their conditions


class _NotSeparable(Exception):
    pass


class Rule(NamedTuple):
    variable: Expr
    own: Expr
    common: Expr

    @property
    def formula(self) -> Expr:
        """The shorter of two spellings; the checker compares it with the score."""
        terms = (self.variable * term for term in sp.Add.make_args(self.own))
        plain = sp.Add(*terms, self.common)
        forms = (sp.powsimp(form, combine="exp") for form in (plain, sp.expand_mul(plain)))
        return min(forms, key=sp.count_ops)


Read = tuple[Rule | Reading, dict[Expr, Any]]  # a potential's formula and domain


def _parts(given: Expr, what: str) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """What stands outside the sums, and each sum's index and summand, with its factor taken in."""
    given = given.xreplace({f: validate.expression(f, what, ()) for f in given.atoms(sp.Float)})
    holders = {s: sp.Dummy() for s in sorted(given.atoms(sp.Sum), key=sp.default_sort_key)}
    outer, sums = given.xreplace(holders), []
    for total, holder in holders.items():
        factor = _coefficient(outer, holder)
        if factor is None or _is_nested(total):
            raise _NotSeparable
        if factor.has(sp.Indexed, sp.KroneckerDelta, *holders.values()):
            raise _NotSeparable  # the sum would bind a free index of the same name
        [(index, _, last)] = total.limits
        sums.append((index, factor * total.function))
        if _numbers(given) & {s.name for s in (index, *last.free_symbols)}:
            raise _NotSeparable  # the size is no parameter, free of the number of outcomes
    return outer.xreplace(dict.fromkeys(holders.values(), sp.S.Zero)), sums


def _numbers(expr: Expr) -> set[str]:
    """The symbols that it uses other than as an index or in the limits of a sum."""
    if isinstance(expr, sp.Indexed | sp.KroneckerDelta):
        return set()
    parts = [expr.function] if isinstance(expr, sp.Sum) else expr.args
    return {expr.name} if isinstance(expr, sp.Symbol) else set().union(*map(_numbers, parts))


def _is_nested(total: Expr) -> bool:
    return len(total.limits) > 1 or bool(total.function.has(sp.Sum))


def _coefficient(expr: Expr, x: Expr) -> Expr | None:
    """The c with expr = c·x + expr(0), if expr is affine in x."""
    for part in (part for part in sp.preorder_traversal(expr) if part.args and part.has(x)):
        # A constant slope is not enough where a part can jump, as atan(tan(x)) does.
        is_plain = part.is_Pow and (not part.base.has(x) or (part.exp.is_Integer and part.exp > 0))
        if not (is_plain or isinstance(part, _SMOOTH)):
            return None
    slope = expr.diff(x)
    return next((c for c in (slope, sp.expand_mul(slope)) if not c.has(x)), None)


def _scalar(expr: Expr, index: Expr, what: str) -> Expr:
    """With a plain symbol for each symbol, and for each array's entry at the index."""
    entries = sorted(expr.atoms(sp.Indexed), key=sp.default_sort_key)
    if stray := [entry for entry in entries if entry.indices != (index,)]:
        if all(entry.indices[0].is_Symbol for entry in stray):
            raise _NotSeparable
        raise DeclarationError(f"{what} singles out {stray[0]}: {_SHAPE}")
    expr = expr.xreplace({entry: sp.Symbol(entry.base.name) for entry in entries})
    return expr.xreplace({s: sp.Symbol(s.name) for s in expr.atoms(sp.Symbol)})


def _keys(domain: object) -> list[Expr]:
    if not isinstance(domain, Mapping | None) or not all(
        isinstance(key, sp.Symbol | sp.IndexedBase) for key in domain or ()
    ):
        raise DeclarationError("domain must map symbols to their range: {q: sp.Interval(0, 1)}")
    return [sp.Symbol(key.name) for key in domain or ()]


def _variables(domain: object, params: object, *exprs: Expr) -> list[Expr]:
    """Those that the domain names, and then the other symbols that are not parameters."""
    found = set().union(*(e.free_symbols for e in exprs)) - set(validate.parameters(params))
    return [*dict.fromkeys([*_keys(domain), *sorted(found, key=str)])]


def _rule(
    variable: Expr, parts: tuple[Expr, Expr], domain: object, params: object, what: str
) -> Read:
    known = [variable, *validate.parameters(params)]
    rule = Rule(variable, *(validate.expression(part, what, known) for part in parts))
    return rule, {variable: _extent(domain)}


def _separable_score(score: Expr, domain: object, params: object) -> Read:
    what = "the score"
    outer, sums = _parts(score, what)
    entries = sorted(outer.atoms(sp.Indexed), key=sp.default_sort_key)
    outcomes = [i for entry in entries for i in entry.indices if not i.is_number]
    own, common = sp.S.Zero, sp.S.Zero
    for j, summand in sums:
        # A delta of j and the outcome singles out one term of the sum.
        deltas = [d for d in summand.atoms(sp.KroneckerDelta) if d.args.count(j) == 1]
        outcomes += [i for d in deltas for i in d.args if i != j]
        miss, hit = (
            _scalar(summand.xreplace(dict.fromkeys(deltas, value)), j, what)
            for value in (sp.S.Zero, sp.S.One)
        )
        own, common = own + hit - miss, common + miss
    if len(set(outcomes)) > 1 or not all(isinstance(i, sp.Symbol | sp.Idx) for i in outcomes):
        raise DeclarationError(f"{what} reads several outcomes: {_SHAPE}")
    own += _scalar(outer, next(iter(outcomes), None), what)
    variables = _variables(domain, params, own, common) or [sp.Symbol("q")]
    if len(variables) > 1:
        raise DeclarationError(
            f"{what} must have one variable, the belief, but has {', '.join(map(str, variables))}: "
            "give each parameter a range in params"
        )
    return _rule(variables[0], (own, common), domain, params, what)


def _separable_cross_entropy(cross_entropy: Expr, domain: object, params: object) -> Read:
    what = "the cross-entropy"
    outer, sums = _parts(cross_entropy, what)
    term = sp.Add(*(_scalar(summand, j, what) for j, summand in sums))
    outer = _scalar(outer, None, what)
    term, constant = (term, outer) if sums else (outer, sp.S.Zero)
    variables = _variables(domain, params, term, constant)
    if len(variables) != 2 or constant.has(*variables):
        raise DeclarationError(
            f"{what} must be a sum of terms in two variables, the truth and the belief, but has "
            f"{', '.join(map(str, variables)) or 'none'}: give each parameter a range in params"
        )
    for truth, belief in variables, variables[::-1]:
        if (slope := _coefficient(term, truth)) is not None:
            rest, at = term.xreplace({truth: sp.S.Zero}), {belief: variables[0]}
            own, common = -(slope + constant).xreplace(at), -rest.xreplace(at)
            return _rule(variables[0], (own, common), domain, params, what)
    raise DeclarationError(
        f"{what} is an expected loss, so it must be linear in the truth; if this is a divergence, "
        "drop its terms in the truth alone"
    )


def _names(given: Expr, domain: object, params: object, what: str) -> reader.Reader:
    """A rule has its probabilities all as plain symbols, or all as arrays."""
    keys, known = _keys(domain), validate.parameters(params)
    names = reader.read(grammar.RULE, given, what, domain, params)
    names.apart(known)
    arrays, plain = names.named("array"), names.named("number") - {s.name for s in known}
    if arrays or names.limits:
        if stray := sorted(plain - names.named("size")):
            raise DeclarationError(
                f"{what} has sums or arrays, and beside them {stray[0]}: index it, or give each "
                "parameter a range in params"
            )
        if stray := [key.name for key in keys if key.name not in arrays]:
            raise DeclarationError(f"domain has {stray[0]}, but {what} has no such array")
    variables = {sp.Symbol(name): _extent(domain) for name in sorted(arrays or plain)}
    names.declared((validate.variables(variables, known) if variables else {}) | known, known)
    return names


def of_score(score: Expr, domain: object, params: object) -> Read:
    what = "the score"
    score = validate.sympy_expression(score, what)
    _names(score, domain, params, what)
    with suppress(_NotSeparable):
        return _separable_score(score, domain, params)
    return _summed(score, domain, params, what)


def of_cross_entropy(cross_entropy: Expr, domain: object, params: object) -> Read:
    """The score for an outcome is minus the expected loss when that outcome is certain."""
    what = "the cross-entropy"
    cross_entropy = validate.sympy_expression(cross_entropy, what)
    names = _names(cross_entropy, domain, params, what)
    if free := sorted(names.named("subscript")):
        raise DeclarationError(f"{what} is over all outcomes, so it must sum over {free[0]}")
    with suppress(_NotSeparable):
        return _separable_cross_entropy(cross_entropy, domain, params)
    arrays = sorted({entry.base for entry in cross_entropy.atoms(sp.Indexed)}, key=str)
    for truth in arrays if len(arrays) == len(names.named("array")) == 2 else ():
        if (loss := _certain(cross_entropy, truth, sp.Dummy("i"))) is not None:
            return _summed(-loss, domain, params, what)
    raise DeclarationError(
        "the cross-entropy is an expected loss, so it must have two arrays, the truth and the "
        "belief, and be linear in the truth"
    )


def _certain(expr: Expr, truth: Expr, outcome: Expr) -> Expr | None:
    """With the truth 1 at the outcome and 0 elsewhere, if the expression is affine in it."""
    if not expr.has(truth):
        return expr
    if isinstance(expr, sp.Sum) and len(expr.limits) == 1:
        j, weight = expr.limits[0][0], sp.Dummy()
        inner = [total for total in expr.function.atoms(sp.Sum) if total.has(truth)]
        summand = expr.function.xreplace({truth[j]: weight})
        if inner or summand.has(truth) or (slope := _coefficient(summand, weight)) is None:
            return None
        rest = summand.xreplace({weight: sp.S.Zero})
        return slope.xreplace({j: outcome}) + sp.Sum(rest, *expr.limits)
    if expr.is_Add or (expr.is_Mul and sum(arg.has(truth) for arg in expr.args) == 1):
        parts = [_certain(arg, truth, outcome) for arg in expr.args]
        return None if None in parts else expr.func(*parts)
    return None


def _summed(score: Expr, domain: object, params: object, what: str) -> Read:
    entries = [symbol for symbol in score.free_symbols if isinstance(symbol, sp.Indexed)]
    outcomes = {i for entry in entries for i in entry.indices} & score.free_symbols
    names = {entry.base.name for entry in score.atoms(sp.Indexed)}
    if len(outcomes) > 1 or len(names) != 1:
        raise DeclarationError(f"{what} must read one array, at one outcome: {_SHAPE}")
    known = validate.parameters(params)
    variable, interval = validate.domain({sp.Symbol(*names): _extent(domain)}, known)
    read = Reader(variable, interval, known).score(score, next(iter(outcomes), None), what)
    return read, {sp.IndexedBase(variable): _extent(domain)}


def _extent(domain: Any) -> Any:
    """The one range of the truth and the belief, which must hold every probability."""
    ranges = [*(domain or {}).values()] or [sp.Interval(0, 1)]
    first = ranges[0]
    if any(other != first for other in ranges):
        raise DeclarationError("the truth and the belief must have the same domain")
    if isinstance(first, sp.Interval) and not sp.Interval.open(0, 1).is_subset(first):
        raise DeclarationError(f"the domain {first} must hold every probability between 0 and 1")
    return first
