"""The product behind `pairwise_divergence`, at the edges of its tiles and of the floats."""

import numpy as np
import pytest

from bregkit.generated import shannon


@pytest.mark.parametrize("dtype, close", [(np.float64, 1e-10), (np.float32, 1e-5)])
@pytest.mark.parametrize("m, n, d", [(67, 33, 31), (3, 4100, 3), (9, 17, 515), (130, 1, 257)])
def test_tables_agree_with_the_direct_sums(m, n, d, dtype, close):
    rng, info = np.random.default_rng(d), np.finfo(dtype)
    for scale in 1, info.tiny**0.5, info.tiny**0.9, info.max**0.49, info.max / 1e6:
        P, Q = (scale * rng.random((count, d)).astype(dtype) for count in (m, n))
        Q[-1], P[0] = P[-1], Q[0] * 1.0001
        if scale == 1:
            P[1, 0] = Q[n // 2, 1] = 0
            P[m // 2, 2] = Q[1:2, 2] = np.nan
        with np.errstate(over="ignore"):
            direct = shannon.divergence(P[:, None].astype(float), Q).astype(dtype)
        np.testing.assert_allclose(shannon.pairwise_divergence(P, Q), direct, close, info.tiny)
