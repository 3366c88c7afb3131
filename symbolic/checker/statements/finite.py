"""General lemmas on finite sums."""

from bregkit.symbolic.checker.arithmetic.functions import log
from bregkit.symbolic.checker.arithmetic.terms import Term, variable
from bregkit.symbolic.checker.statements.vocabulary import array, claim, eq, ge, gt, le, sigma, x, y
from bregkit.symbolic.checker.sums.language import absolute, entry, index

lo, hi = ANY_RANGE = variable("lo"), variable("hi")
i, k = index("i", lo, hi), index("k", lo, hi)
a, b = array("a"), array("b")
_OTHER_RANGE = variable("first"), variable("last")


def _cell(row: Term, column: Term) -> Term:
    return entry("a", row, column)


sum_a, sum_b = sigma(a.at, ANY_RANGE), sigma(b.at, ANY_RANGE)
weighted = sigma(lambda i: a[i] * b[i], ANY_RANGE)

CLAIMS = {
    "the monotonicity of sums": claim([le(a[i], b[i])], le(sum_a, sum_b)),
    "the sign of a sum": claim([ge(a[i], 0)], ge(sum_a, 0)),
    "the exchange of order": claim(
        [],
        eq(
            sigma(lambda i: sigma(lambda j: _cell(i, j), _OTHER_RANGE), ANY_RANGE),
            sigma(lambda j: sigma(lambda i: _cell(i, j), ANY_RANGE), _OTHER_RANGE),
        ),
    ),
    "the bound on a single term": claim([ge(a[i], 0)], le(a[k], sum_a)),
    "the bounds on a number": claim([], le(x, absolute(x)), le(-absolute(x), x)),
    "the comparison of squares": claim([ge(y, 0), le(x**2, y**2)], le(x, y)),
    "the growth of log": claim([gt(x, 0), gt(y, 0), le(x, y)], le(log(x), log(y))),
    "the triangle inequality": claim([], le(absolute(x + y), absolute(x) + absolute(y))),
    "the triangle inequality for sums": claim(
        [], le(absolute(sum_a), sigma(lambda i: absolute(a[i]), ANY_RANGE))
    ),
    "the positivity of a mean": claim([ge(a[i], 0), gt(sum_a, 0), gt(b[i], 0)], gt(weighted, 0)),
}
