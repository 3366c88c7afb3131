"""Each function of a kernel over `Pairs`: its value, and what adds up its gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

from ...numbers.real import Truth, no
from ...radial.definitions import AT_QUERIES, Objective
from ..formulas import weighted
from .sums import Kernel, Pairs, Sample, Scaled, Trace, column_sums, combined, op, total, turned


class Result(NamedTuple):
    """`share` is its size beside that of its terms. Where it is `exact`, it may be not finite."""

    value: Any
    pull: Callable[[Any], None]
    share: Any = None
    exact: Truth = False


class Mean(NamedTuple):
    value: Scaled
    pull: Callable[[Scaled], None]


def gram(pairs: Pairs, w: Any = None) -> Result:
    """The Gram matrix, or its product with w."""
    trace, table = pairs.trace, pairs.values()

    def pull(v: Any) -> None:
        v = table.like(v)
        by = v if w is None else op("matmul", v, turned(w))
        pairs.pull("value", by, Scaled(trace.wide.like(1), trace.wide))
        trace.add("W", Scaled(trace.wide.like(op("matmul", turned(table), v)), trace.wide))

    return Result(table if w is None else op("matmul", table, w), pull)


def at_queries(name: str, pairs: Pairs, normalize: bool) -> Result:
    """From S = Σⱼ wⱼ·f and P = Σⱼ wⱼ·slope·δ, for each row."""
    (f, g), kernel, trace, x = AT_QUERIES[name], pairs.kernel, pairs.trace, pairs.b
    w, one, narrow = turned(x.w), trace.wide.like(1), trace.zero.like
    constant = Scaled(1 / x.total, -kernel.log_mass() if normalize else trace.wide)
    if f:
        S = pairs.rows(pairs.terms(f, w, rows=True))
        share = (1 / S.value).where(no(S.value.equals(0)), 0)
        if name != "field":
            trace.doubt_underflow(S)
    if g:
        P = pairs.moments(pairs.terms(g, w, rows=True, kept=pairs.apart))
    columns = -kernel.unit if name == "mean_shift" else 1 / kernel.unit
    if name == "log_field":
        value = (S.value * constant.value).apply("log") + (S.log + constant.log)
    elif name == "field":
        value = S.times(*constant).plain()
    elif name == "force":
        value = P.times(columns).times(*constant).plain()
    else:  # where nothing pulls, a point stays, and has no score
        ratio = P.value / S.value if name == "score" else weighted(P.value, share)
        value = Scaled(ratio * columns, P.log - S.log).plain()

    def pull(v: Any) -> None:
        """The result moves as gain·exp(log)·(u·S + ⟨β, P⟩) does."""
        v, by_result = trace.wide.like(v), Scaled(weighted(trace.wide.like(v), value), trace.wide)
        gain, log, u, beta = constant, None, v, v * columns
        if name not in ("field", "force"):
            gain, log, beta = Scaled(one, trace.wide), -narrow(S.log), beta * share
            u = weighted(share, -op("row_sums", by_result.value) if g else v)
        if f:
            pairs.pull(f, narrow(u) * w, gain, log)
        if g:
            pairs.pull_moments(narrow(beta), gain, log)
            kernel.pull_columns(by_result.times(one if name == "mean_shift" else -one))
        pulled = Scaled(-total(v if name == "log_field" else by_result.value), trace.wide)
        if normalize:
            kernel.pull_log_mass(pulled)
        if x.by in trace.wanted:
            tables = [pairs.terms(f, narrow(u), log, kept=pairs.smooth)] if f else []
            tables += [pairs.terms(g, pairs.dots(narrow(beta)), log)] if g else []
            for table in tables:
                trace.add(x.by, pairs.columns(table).times(*gain).times(1 / x.unit))
            if not (f and g):  # in a ratio, the total weight cancels
                trace.add(x.by, pulled.times(1 / (x.total * x.unit)))

    return Result(value, pull, exact=S.value.equals(0) if f else False)


def mean(pairs: Pairs, hollow: bool) -> Mean:
    a, b, trace = pairs.a, pairs.b, pairs.trace

    def of_pairs(w: Any) -> Any:
        return w.where(no(pairs.diagonal), 0) if hollow and a is b else w

    partners = b.total  # the weight that a point of a meets
    if hollow and a is b:
        partners = trace.wide.like(op("row_sums", of_pairs(turned(b.w))))
    count, by = column_sums(a.wide * partners), of_pairs(a.w * turned(b.w))
    rows, shift = pairs.rows(pairs.terms("value", by))
    value = Scaled(column_sums(rows) / count, shift)

    def pull(v: Scaled) -> None:
        v = v.times(1 / count)
        pairs.pull("value", by, v)
        sides = (a, turned(b.w), pairs.rows, partners), (b, a.w, pairs.columns, a.total)
        for sample, others, summed, met in sides[: 1 + (a is not b)]:
            if sample.by in trace.wanted:
                for part in summed(pairs.terms("value", of_pairs(others))), value.times(-met):
                    trace.add(sample.by, part.times(*v).times((1 + (a is b)) / sample.unit))

    return Mean(value, pull)


def mutual(z: Sample, first: Pairs, second: Pairs | Any) -> list[Mean]:
    """The three means of mutual information. `second` is the target's pairs, or a table of them."""
    trace, w, narrow = first.trace, turned(z.w), first.trace.zero.like
    both = [first, second]
    K, L = (
        x.terms("value", trace.zero.like(1)) if isinstance(x, Pairs) else Scaled(x, trace.wide)
        for x in both
    )

    def rows(table: Any) -> Any:
        return trace.wide.like(op("row_sums", weighted(w, table))) / z.total

    joint, of_K, of_L = map(rows, (K.value * L.value, K.value, L.value))
    values = z.mean(joint), z.mean(of_K) * z.mean(of_L), z.mean(of_K * of_L)

    def pull(k: int, v: Scaled) -> None:
        for pairs, other, own in zip(both, (L, K), (of_L, of_K), strict=True):
            if isinstance(pairs, Pairs):
                by = other.value, narrow(z.mean(own)), narrow((own + turned(own)) / 2)
                gain = v.times(1 / (z.total * z.total), other.log)
                pairs.pull("value", weighted(z.w * w, by[k]), gain)
        crossed = rows(K.value * turned(narrow(of_L))) + rows(L.value * turned(narrow(of_K)))
        slopes = joint * 2, (of_K * z.mean(of_L) + of_L * z.mean(of_K)) * 2, of_K * of_L + crossed
        for part in slopes[k], values[k] * -(2, 4, 3)[k]:  # the mean's degree in the weights
            trace.add(z.by, Scaled(part / (z.total * z.unit), K.log + L.log).times(*v))

    return [Mean(Scaled(x, K.log + L.log), partial(pull, k)) for k, x in enumerate(values)]


def of_means(
    trace: Trace, objective: Objective, means: list[Mean], masses: Sequence[Kernel], definite: bool
) -> Result:
    """Each mean is divided by the mass of all the kernels in `masses`."""
    log_mass = reduce(add, (kernel.log_mass() for kernel in masses), trace.wide)
    terms = [*zip(map(trace.wide.like, objective.coefficients), means, strict=True)]
    if objective.logarithmic:
        for m in means:
            trace.doubt_underflow(m.value)
        product: Any = objective.of([m.value.value for m in means])
        shift = reduce(add, (c * m.value.log for c, m in terms))
        value = product.apply("log") + (shift - log_mass * sum(objective.coefficients))
        share = abs(value) / 4
    else:
        found, size = combined([m.value.times(c) for c, m in terms])
        value, share = Scaled(found.value, found.log - log_mass).plain(), abs(found.value) / size

    def pull(v: Any) -> None:
        v = trace.wide.like(v)
        for c, m in terms:
            rate = Scaled(c / m.value.value, -m.value.log)
            m.pull((rate if objective.logarithmic else Scaled(c, -log_mass)).times(v))
        rate = v * sum(objective.coefficients) if objective.logarithmic else weighted(v, value)
        for kernel in masses:
            kernel.pull_log_mass(Scaled(-rate, trace.wide))

    # Below zero, it is within its error of zero.
    result = value.at_least(0) if definite and objective.is_divergence else value
    return Result(result, pull, share if len(means) > 1 else None)
