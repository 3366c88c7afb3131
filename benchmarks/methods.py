"""The methods that stand on emitted modules."""

from functools import partial

import numpy as np
from racing import report
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans, MeanShift
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from bregkit import smoothing
from bregkit.generated import epanechnikov_kernel, gaussian_kernel
from bregkit.sklearn import BregmanKMeans


def row(work, ours, name, peer, compare, dtype=np.float64):
    report(work, dtype, ours, {name: peer}, compare=compare)


def kmeans():
    def ratio(ours, theirs):
        return abs(2 * ours.inertia_ / theirs.inertia_ - 1) < 0.1

    for n, d, k, dtype in [
        (100_000, 16, 10, "f8"),
        (100_000, 16, 10, "f4"),
        (20_000, 128, 50, "f8"),
    ]:
        X = make_blobs(n, d, centers=2 * k, cluster_std=4, random_state=0)[0].astype(dtype)
        for start, options in ("given centres", {"init": X[:k]}), ("k-means++", {"n_init": 3}):
            ours, peer = (
                partial(c(k, random_state=0, **options).fit, X) for c in (BregmanKMeans, KMeans)
            )
            row(
                f"k-means, {n} × {d}, {k} clusters, {start}",
                ours,
                "KMeans",
                peer,
                ratio,
                X.dtype.type,
            )
    X, digits = load_digits(return_X_y=True)
    X /= X.sum(1, keepdims=True)
    row(
        "k-means of digits by KL, 10 starts",
        partial(BregmanKMeans(10, potential="shannon", random_state=0).fit_predict, X),
        "Euclidean KMeans",
        partial(KMeans(10, n_init=10, random_state=0).fit_predict, X),
        lambda *both: min(adjusted_rand_score(digits, x) for x in both) > 0.6,
    )


def modes():
    for n, binned in (1000, False), (20_000, True):
        X = make_blobs(n, centers=[[0, 0], [6, 1], [2, 7]], random_state=0)[0]
        row(
            f"mean shift, {n} × 2",
            lambda X=X: smoothing.find_modes(epanechnikov_kernel, X, h=2.5).labels,
            "MeanShift" + " with bin_seeding" * binned,
            partial(MeanShift(bandwidth=2.5, bin_seeding=binned).fit_predict, X),
            lambda ours, theirs: adjusted_rand_score(ours, theirs) > 0.98,
        )


def two_sample():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(2, 2000, 3))

    def stored():
        Z = np.vstack([X, Y])
        K, a = np.exp(cdist(Z, Z, "sqeuclidean") / -2), np.repeat([1.0, -1.0], 2000)
        A = np.vstack([a, rng.permuted(np.tile(a, (999, 1)), axis=1)])
        values = np.vecdot(A @ K, A)
        return np.mean(values >= values[0])

    row(
        "MMD test, 2000 + 2000 points, 999 permutations",
        lambda: smoothing.mmd_test(gaussian_kernel, X, Y, h=1).pvalue,
        "NumPy with the Gram matrix stored",
        stored,
        lambda ours, theirs: abs(ours - theirs) < 0.1,
    )
    row(
        "median rule, 2000 × 3",
        lambda: smoothing.median_rule(gaussian_kernel, X).h,
        "median of pdist",
        lambda: np.median(pdist(X)),
        np.isclose,
    )


GROUPS = kmeans, modes, two_sample
