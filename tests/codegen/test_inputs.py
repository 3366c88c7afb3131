"""Inputs as people have them: rounded targets, labelled tables and large integers."""

import mpmath
import numba
import numpy as np
import pandas as pd
import pytest
import torch
from kernel_oracle import declare
from scipy.special import log_softmax, rel_entr, softmax, xlogy

import bregkit as bk
from bregkit.generated import burg, euclidean, fermi_dirac, logsumexp, shannon, softplus, tsallis

close, same = np.testing.assert_allclose, np.testing.assert_array_equal
inf = np.inf


@pytest.mark.parametrize("n", [4, 50_000])
@pytest.mark.parametrize("through", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_rounded_target_means_the_point_on_the_simplex(n, through, dtype):
    teacher, student = np.random.default_rng(n).normal(size=(2, 6, n)).astype(dtype) * 2 + 60
    y = torch.tensor(teacher).to(through).softmax(-1).double().numpy().astype(dtype)
    point = y / y.sum(1, float, keepdims=True)
    logs, eps = log_softmax(student.astype(float), 1), np.finfo(dtype).eps
    loss = shannon.fenchel_young_loss(student, y)
    close(loss, (xlogy(point, point) - point * logs).sum(1), rtol=64 * eps)
    to_theta, _ = shannon.fenchel_young_loss_vjp(student, y, 1.0, wanted=(True, False))
    close(to_theta, np.exp(logs) - point, atol=16 * eps * point.max())
    assert (shannon.fenchel_young_loss(teacher, y) >= 0).all()


@pytest.mark.parametrize("module, given", [(shannon, ()), (tsallis, (1.5,)), (fermi_dirac, ())])
def test_a_target_may_miss_on_either_side(module, given):
    theta = np.array([[60.0, 60, 58, -inf], [1, 2, 3, 4]])
    y = np.array([[0.25, 0.75, 0, 0], [0, 0, 0, 1]])
    noisy = y * [[1.002], [1 + 1e-7]] - 1e-9 * (y == 0)
    expected = module.fenchel_young_loss(theta, y, *given)
    close(module.fenchel_young_loss(theta, noisy, *given), expected, rtol=1e-13)
    assert np.isnan(module.fenchel_young_loss(theta[1], [np.nan, 0, 0, 1], *given))


def test_the_loss_of_equal_logits_is_not_negative():
    assert (
        0
        <= shannon.fenchel_young_loss(np.float32([60] * 4), np.full(4, 0.25 + 2**-21, "f4"))
        < 1e-12
    )


@pytest.mark.parametrize(
    "y, message",
    [
        ([0, 2, 1], "class labels"),
        (np.array([0, 1, 0]), "one integer for each row"),
        ([0.0, 2, 1], "sums to 3"),
        ([[0], [2], [1]], r"row \[0\] of y sums to 0"),
        (np.eye(3) * [1, 1, 0.98], r"row \[2\] of y sums to 0.98"),
        ([1.5, -0.5, 0], r"y\[0, 1\] = -0.5 is negative"),
        ([inf, 0, 0], "sums to inf"),
    ],
)
def test_any_other_target_is_refused(y, message):
    for module, given in (shannon, ()), (tsallis, (1.5,)):
        with pytest.raises(ValueError, match=message):
            module.fenchel_young_loss(np.eye(3), y, *given)
        with pytest.raises(ValueError, match=message):
            module.fenchel_young_loss_vjp(np.eye(3), y, 1.0, *given)


def test_a_target_is_checked_in_njit_too():
    loss = numba.njit(lambda theta, y: shannon.fenchel_young_loss(theta, y))
    close(loss(np.zeros(2), np.full(2, 0.501)), 0, atol=1e-30)
    with pytest.raises(ValueError, match="sums to 2"):
        loss(np.zeros(2), np.ones(2))


P = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 4), [*"wxyz"], [*"abc"])
Q = pd.DataFrame(np.random.default_rng(1).dirichlet([1] * 3, 4), P.index, P.columns)


def test_pandas_objects_are_matched_by_label():
    shuffled, p, q = Q.iloc[[2, 0, 3, 1], [1, 2, 0]], P.to_numpy(), Q.to_numpy()
    assert shannon.divergence(P.loc["w"], P.loc["w"][::-1]) == 0
    same(shannon.divergence(P, shuffled), shannon.divergence(p, q))
    same(shannon.divergence(P.T, shuffled.T, axis=0), shannon.divergence(p, q))
    same(shannon.divergence(P, shuffled.loc["x"]), shannon.divergence(p, q[1]))
    same(shannon.divergence(P, shuffled.loc[["x"]]), shannon.divergence(p, q[1]))
    same(shannon.fenchel_young_loss(P, shuffled), shannon.fenchel_young_loss(p, q))
    same(shannon.mirror_step(P, shuffled, 0.1), shannon.mirror_step(p, q, 0.1))
    same(shannon.pairwise_divergence(P, shuffled), shannon.pairwise_divergence(p, q[[2, 0, 3, 1]]))
    same(shannon.divergence(P, pd.DataFrame(q)), shannon.divergence(p, q))


@pytest.mark.parametrize(
    "first, second, message",
    [
        ("abc", "abd", "only one has 'c'"),
        ("abc", "a", "only one has 'b'"),
        ("aab", "aba", "repeat some labels"),
        ([0, 1], [2, 1], "only one has 0"),
        ([0], [1, 0, 2], "only one has 1"),
        (range(3), [2, 0, 1], "another order"),
    ],
)
def test_labels_that_do_not_match_are_refused(first, second, message):
    p, q = (
        pd.Series(0.5, [*labels] if isinstance(labels, str) else labels)
        for labels in (first, second)
    )
    with pytest.raises(ValueError, match=message):
        shannon.divergence(p, q)


def test_counts_of_integer_classes_are_matched_by_label():
    p, q = (pd.Series(x).value_counts(normalize=True) for x in ([0, 0, 0, 1], [1, 1, 1, 0]))
    close(shannon.divergence(p, q), np.log(3) / 2)
    with pytest.raises(ValueError, match="only one has 0"):
        shannon.divergence(p, pd.Series([2, 2, 1]).value_counts(normalize=True))


@pytest.mark.parametrize("module", [shannon, logsumexp])
def test_the_rows_of_a_table_of_pairs_have_labels_of_their_own(module):
    others, v = Q.rename(index=str.upper), np.arange(16.0).reshape(4, 4)
    expected = module.pairwise_divergence_vjp(P.to_numpy(), Q.to_numpy(), v)
    close(module.pairwise_divergence_vjp(P, others, v), expected, rtol=1e-13)


def test_a_cotangent_is_never_in_another_order():
    with pytest.raises(ValueError, match="in one order"):
        shannon.divergence_vjp(P, Q[[*"cba"]], 1.0)


@pytest.mark.parametrize("start", [1_700_000_000_000_000_001, 2**63 - 500, 2**64 - 500, 10**30 + 1])
def test_integers_keep_the_digits_that_floats_would_lose(start):
    offsets = np.random.default_rng(0).integers(0, 400, (2, 5, 3)).tolist()
    p, q = (np.array([[start + k for k in row] for row in side]) for side in offsets)
    gaps = np.subtract(*offsets)
    same(euclidean.divergence(p, q), (gaps**2).sum(1) / 2)
    same(euclidean.divergence(p, q, axis=0), (gaps**2).sum(0) / 2)
    same(euclidean.pairwise_divergence(p, q).diagonal(), (gaps**2).sum(1) / 2)
    same(euclidean.jensen_divergence(p.tolist(), q.tolist()), (gaps**2).sum(1) / 8)
    assert euclidean.divergence(start, float(start)) == (start - int(float(start))) ** 2 / 2
    close(shannon.simplex_map(p), softmax(offsets[0], 1), rtol=1e-14)
    with mpmath.workprec(400):
        ratios = [mpmath.mpf(a) / b for a, b in zip(p[0].tolist(), q[0].tolist(), strict=True)]
        close(burg.divergence(p[0], q[0]), float(sum(r - mpmath.log(r) - 1 for r in ratios)), 1e-15)
    with pytest.raises(ValueError, match="outside the domain"):
        fermi_dirac.divergence(p, q)
    with pytest.raises(ValueError, match="float64 would round"):
        euclidean.divergence_vjp(p, q, 1.0)


@pytest.mark.parametrize("start", [10**40, 10**100])
def test_integers_of_any_length(start):
    assert euclidean.divergence([start + 100], [start]) == 5000


def test_integers_beside_floats_in_a_table_or_a_list():
    table = pd.DataFrame({"time": [2**60 + 1, 2**60 + 7], "value": [0.5, 1.5]})
    same(euclidean.divergence(table, table + [100, 0]), [5000, 5000])  # noqa: RUF005
    assert euclidean.divergence([2**60 + 1, 0.5], [2**60 + 101, 0.5]) == 5000


def test_integers_under_a_formula_from_outside_the_catalogue():
    origin = 1_700_000_000_000_000_000
    k = bk.compile(declare("late", f"(x - {origin})**4", ("-oo", "oo")))
    times = origin + np.arange(-40_000, 40_000)
    close(k.mirror_map(times), 4 * np.arange(-40_000.0, 40_000) ** 3, rtol=1e-15)
    assert k.divergence(origin + 3, origin + 1) == 81 - 1 - 4 * 2


def test_the_conjugate_is_infinite_outside_the_dual_domain():
    same(burg.conjugate([[-1.0], [0.5], [inf], [np.nan]]), [-1, inf, inf, np.nan])
    same(softplus.conjugate([[-1e-300], [0], [1], [1.5], [-inf]]), [inf, 0, 0, inf, inf])
    same(tsallis.conjugate([[5.0], [inf]], alpha=0.5), [inf, inf])
    assert tsallis.conjugate(-5.0, alpha=2) == 0 and euclidean.conjugate(-inf) == inf
    close(softplus.conjugate(0.25), rel_entr([0.25, 0.75], 1).sum())
    (slope,) = burg.conjugate_vjp([[-2.0], [1.0]], [1, 0])
    same(slope, [[0.5], [0]])
    with pytest.raises(ValueError, match="outside the dual domain"):
        burg.inverse_mirror_map(0.5)
