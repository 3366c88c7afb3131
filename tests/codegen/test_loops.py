"""A stage trusts flags and known signs, and packs doubtful entries; none may cost a digit."""

import mpmath
import numpy as np
import pytest
from kernel_oracle import ulps

from bregkit.codegen import runtime as rt
from bregkit.codegen.runtime.compiler import status_flags
from bregkit.codegen.runtime.compiler.callbacks import Callback
from bregkit.codegen.runtime.cpu.words import routine, subroutine
from bregkit.codegen.runtime.formulas.loops import _Loops
from bregkit.codegen.runtime.formulas.stages import Rung
from bregkit.codegen.runtime.numbers.lanes import SINGLE

DTYPES = pytest.mark.parametrize("dtype", [np.float64, np.float32])


def formula(form, where=lambda p, q: rt.inside(p, 0, np.inf) & rt.inside(q, 0, np.inf)):
    return rt.Formula(form.__name__, "pq", [], rt.Region(where, form), domain="", ulps=16)


def worst(form, truth, p, q, **options):
    got = formula(form, **options).apply((p, q), (), -1, False)
    with mpmath.workprec(300):
        true = (truth(*map(mpmath.mpf, x)) for x in zip(p.tolist(), q.tolist(), strict=True))
        return max(ulps(x, t, p.dtype.type) for x, t in zip(got, true, strict=True))


def test_this_machine_keeps_the_flags():
    assert status_flags.range_flags().bit_count() == 2


def there_and_back(p, q):
    return p * q / q


@DTYPES
@pytest.mark.parametrize("power", [-0.55, -0.51, 0.55])
def test_a_step_that_leaves_the_range_is_noticed(dtype, power):
    p, q = np.random.default_rng(0).uniform(1, 2, (2, 100)).astype(dtype)
    for x in p, q:
        x[37] *= dtype(float(np.finfo(dtype).max) ** power)
    assert worst(there_and_back, lambda p, q: p, p, q) <= 2


def faded(p, q):
    return rt.exp(-p) * q


@DTYPES
def test_an_exponential_that_fades_is_noticed(dtype):
    reach = np.log(np.finfo(dtype).max)
    p, q = np.linspace(1, 1.6 * reach, 64, dtype=dtype), np.full(64, np.exp(0.9 * reach), dtype)
    assert worst(faded, lambda p, q: mpmath.exp(-p) * q, p, q) <= 16


def sum_of_products(p, q):
    return p * p * p + q * q * q


@DTYPES
def test_a_sign_is_known_only_if_the_whole_region_has_it(dtype):
    def where(p, q):
        return rt.inside(p, 0, np.inf) & (rt.inside(q, 0, np.inf) | (q < 0))

    p = np.random.default_rng(0).uniform(1, 2, 64).astype(dtype)
    assert worst(sum_of_products, sum_of_products, p, -np.nextafter(p, 3), where=where) <= 16


def test_flags_that_other_code_left_change_nothing():
    p, q = np.random.default_rng(0).uniform(1, 2, (2, 50)) * [[1e-300], [3e-8]]
    function = formula(there_and_back)
    first = function.apply((p, q), (), -1, False)
    assert p.tolist()[0] * 1e-300 == 0
    np.testing.assert_array_equal(function.apply((p, q), (), -1, False), first)


def nearly_cancelled(p, q):
    return p * p - q * q


@DTYPES
@pytest.mark.parametrize("share", [0.02, 0.5, 1])
def test_doubtful_entries_return_to_their_places(dtype, share):
    rng = np.random.default_rng(0)
    p = rng.uniform(1, 2, 1300).astype(dtype)
    q = np.where(rng.random(len(p)) < share, np.nextafter(p, 3), 3 * p)
    assert worst(nearly_cancelled, nearly_cancelled, p, q) <= 16


def scaled(p, q, a):
    return (a * a + a - 1) * rt.exp_remainder(p - q) * rt.exp(q)


def test_small_float32_terms_raise_no_underflow_flag():
    region = rt.Region(lambda p, q, a: (p > 0) & (q > 0), scaled)
    function = rt.Formula("scaled", "pq", [rt.Parameter("a")], region, domain="", ulps=256)

    def write(*at):
        status_flags.left_the_range(at[0].builder)
        subroutine(lambda *args: _Loops(function, SINGLE, Rung(24, 0), False, *args).usual())(*at)
        return status_flags.left_the_range(at[0].builder)

    stage, a = Callback(routine(write, function.key)), np.array([0.7])
    p, q, *results = np.ones((4, 64), np.float32) + np.logspace(-7, 0, 64, dtype=np.float32)
    addresses = [x.ctypes.data for x in (p, q, a, *results)]
    q[:] = 1
    assert not stage(64, *addresses)
    p[:], q[:] = 160, 80
    assert stage(64, *addresses)
