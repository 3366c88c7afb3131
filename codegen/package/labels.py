"""Words for a form's name: how it computes, and where it is used."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf

from bregkit.codegen.ir.program import Argument, Program, Result

METHODS = {
    "plain": "the shortest way to write it",
    "declared": "from the formula before it is shortened",
    "factored": "as a product",
    "expanded": "as a sum",
    "reduced": "as a product, with functions such as cosh written in exp and log",
    "unfolded": "as a sum, with functions such as cosh written in exp and log",
    "rebased": "one term's exponential is taken out of each sum",
    "reflected": "as rebased, with another term, for the other tail",
    "shifted": "exp - 1 is expm1; in a whole row, the largest entry is first subtracted from all",
    "reshifted": "exp - 1 is expm1, about another term",
    "logarithmic": "(1 + u)^a is exp(a·log1p(u))",
    "peaked": "the largest entry's term is kept apart from each sum",
    "dual": "as F(p) + F*(θ) - ⟨p, θ⟩, with θ = ∇F(q)",
    "far": "with one logarithm of a ratio for two logarithms",
    "remainder": "by exact rules for Taylor remainders, which do not cancel",
    "ruled": "by exact rules for differences, which do not cancel",
    "close": "by quadrature of the curvature, for points that are close",
    "defined": "as ⟨θ, p⟩ - F(p) at the maximiser",
    "solved": "by Newton's method in a bracket",
    "limit": "the value at an end of the domain or at a knot",
    "holds": "whether the closed form applies",
}
_RELATIONS = {"==": "is", "at": "is", "<": "below", "<=": "up_to", ">": "above", ">=": "from"}
_LONGEST = 40


def glossary(source: str) -> dict[str, str]:
    """The methods that the names of this source's functions mention."""
    used = {word for name in re.findall(r"^def (\w+)", source, re.M) for word in name.split("_")}
    return {word: meaning for word, meaning in METHODS.items() if word in used}


def _word(value: Argument) -> str | None:
    if isinstance(value, Fraction | float):
        return str(value).replace("-", "minus_").replace("/", "_over_")
    return value if isinstance(value, str) else None


def _tests(where: Program, result: Argument) -> Iterator[str | None]:
    """Each part of a conjunction in words; None for one that has no short name."""
    op, args = where.steps[result.position] if isinstance(result, Result) else ("", ())
    if op == "&":
        yield from (test for part in args for test in _tests(where, part))
    elif op == "inside" or op in _RELATIONS:
        words = [_word(args[0])]
        if op == "inside":
            for relation, end in zip(("above", "below"), args[1:], strict=True):
                words += [relation, _word(end)] * (end not in (inf, -inf))
        else:
            words += [_RELATIONS[op], _word(args[1])]
        yield None if None in words else "_".join(filter(None, words)) + "_finite" * (not words[1:])
    else:
        yield None


def condition(where: Program, usual: Program | None = None) -> str:
    """The end of a name, such as "_where_alpha_is_1", for what `usual` does not also require.

    It is empty if that has no short name.
    """
    shared = {*_tests(usual, *usual.outputs)} if usual else ()
    own = [test for test in _tests(where, *where.outputs) if test not in shared]
    text = "_".join(filter(None, own))
    return f"_where_{text}" if own and all(own) and len(text) <= _LONGEST else ""


def regions(wheres: Sequence[Program]) -> list[str]:
    """The ends of the names in each region of a table. The first is the usual one, and has none."""
    found = [condition(where, wheres[0]) for where in wheres]
    return [
        "" if k == 1 else text if text and found.count(text) == 1 else f"_in_region_{k}"
        for k, text in enumerate(found, 1)
    ]
