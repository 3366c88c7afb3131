"""Forward mode and higher orders, against finite differences, peers and mpmath."""

from functools import partial
from itertools import product

import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
import sympy as sp
import torch
from derivative_cases import KINDS, NUMBERS, declarations, inputs, module_of, of_floats, smooth
from entmax import entmax15
from jax.test_util import check_grads
from numpy.testing import assert_allclose
from prover_oracle import reference_cases
from torch.func import grad, hessian, jacfwd, jacrev, jvp, vmap
from torch.testing import assert_close

import bregkit.jax
import bregkit.torch
from bregkit.codegen.package import declared
from bregkit.generated import gaussian_kernel, shannon
from bregkit.operations import Operation
from bregkit.symbolic import catalogue

RNG = np.random.default_rng


def wrap(kind):
    return bregkit.torch.wrap(module_of(kind))


def normal(*shape, seed=0):
    return torch.tensor(RNG(seed).normal(size=shape))


def check(call, arrays):
    given = [torch.tensor(x, requires_grad=x.dtype.kind == "f") for x in map(np.array, arrays)]
    options = {"fast_mode": True, "atol": 1e-6, "rtol": 1e-5}
    assert torch.autograd.gradcheck(call, given, check_forward_ad=True, **options)
    assert torch.autograd.gradgradcheck(call, given, check_fwd_over_rev=True, **options)


@pytest.mark.parametrize("kind", [*KINDS, "spherical", "tsallis"])
def test_every_function_has_second_derivatives(kind, subtests):
    module = module_of(kind)
    wrapped = bregkit.torch.wrap(module)
    for function in of_floats(module):
        with subtests.test(function):
            check(smooth(wrapped, module, function), inputs(module, function))


@pytest.mark.parametrize("kind", ["separable", "summed", "spectral", "quadratic"])
def test_steps_on_the_simplex(kind):
    module = module_of(kind)
    check(smooth(wrap(kind), module, "mirror_step", simplex=True), inputs(module, "mirror_step"))


@pytest.mark.parametrize("kind", ["separable", "summed", "spectral", "quadratic", "fraction"])
@pytest.mark.parametrize("function", ["divergence", "primal", "metric"])
def test_a_parameter_for_each_point(kind, function):
    module = module_of(kind)
    given = inputs(module, function)
    given[-1] = np.reshape([0.5, 0.75], (2, *[1] * (given[0].ndim - 1)))
    check(smooth(wrap(kind), module, function), given)


@pytest.mark.parametrize("function", ["divergence", "score", "simplex_map", "mirror_step"])
def test_a_parameter_for_each_entry_along_another_axis(function):
    module = module_of("separable")
    *arrays, _, b = (x.T for x in inputs(module, function))
    call = smooth(wrap("separable"), module, function, axis=0)
    check(call, [*arrays, [[0.5], [0.75], [2.0]], b])


@pytest.mark.parametrize(
    ("kind", "number"), [("tsallis", 1.0), ("pnorm", 2.0), ("kaniadakis", 0.5)]
)
def test_special_values_of_a_parameter(kind, number):
    check(wrap(kind).divergence, [[0.2, 0.3, 0.5], [0.4, 0.5, 0.1], number])


@pytest.mark.parametrize("function", ["field", "score", "mean_shift", "renyi_entropy", "qmi"])
def test_sample_weights_and_a_width_for_each_dimension(function):
    *arrays, _, a = inputs(module_of("radial"), function)
    operation, weights = getattr(wrap("radial"), function), RNG(0).uniform(1, 2, 4)
    weights = weights[: len(arrays[-1])]
    check(lambda w, *given: operation(*given, weights=w), [weights, *arrays, [0.8, 1.5], a])


@pytest.mark.parametrize("form", ["euclidean", "cauchy_schwarz"])
def test_the_options_of_kernel_functions(form):
    G, (X, Y) = wrap("gaussian_kernel"), RNG(0).normal(size=(2, 5, 2))

    def qmi(Z, target, h):
        return G.qmi(
            Z, target, 0.9, form=form, target_kernel=gaussian_kernel, target_params={"h": h}
        )

    check(qmi, [X[:, 0], Y, 0.7])
    check(lambda X, Y, w: G.mmd2(X, Y, 1.0, unbiased=True, y_weights=w), [X, Y, X[:, 0] ** 2])


@pytest.mark.parametrize("kind", ["laplace_kernel", "matern32_kernel", "epanechnikov_kernel"])
def test_a_sample_meets_itself_at_a_cusp(kind):
    check(wrap(kind).renyi_entropy, [RNG(0).normal(size=(5, 2)), 1.5])


def test_a_query_at_which_the_field_underflows():
    X, Y = normal(5, 2), torch.tensor([[100.0, 0.0]], dtype=torch.float64)
    ours = hessian(lambda Y: wrap("gaussian_kernel").log_field(Y, X, 1.0).sum())(Y)
    assert_close(ours, hessian(lambda Y: (-(Y - X).square().sum(1) / 2).logsumexp(0))(Y))


def softmax_kl(z, softmax, kl):
    return kl(softmax(z), softmax(z.flip(-1) ** 2))


TRANSFORMS = {
    "hessian": hessian,
    "forward twice": lambda f: jacfwd(jacfwd(f)),
    "reverse over forward": lambda f: jacrev(jacfwd(f)),
    "third order": lambda f: jacfwd(jacrev(jacfwd(f))),
    "mapped": lambda f: lambda z: vmap(hessian(f))(torch.stack([z, 2 * z])),
    "functional": lambda f: partial(torch.autograd.functional.hessian, f),
    "vectorised": lambda f: partial(torch.autograd.functional.hessian, f, vectorize=True),
    "vectorised forward": lambda f: partial(
        torch.autograd.functional.jacobian, f, vectorize=True, strategy="forward-mode"
    ),
    "vectorised twice": lambda f: partial(
        torch.autograd.functional.jacobian,
        partial(torch.autograd.functional.jacobian, f, vectorize=True, create_graph=True),
        vectorize=True,
    ),
    "compiled": lambda f: torch.compile(hessian(f), backend="aot_eager", fullgraph=True),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_each_transform_agrees_with_plain_torch(transform):
    K, z = wrap("shannon"), normal(4)
    ours = partial(softmax_kl, softmax=K.simplex_map, kl=K.divergence)
    theirs = partial(softmax_kl, softmax=lambda z: z.softmax(-1), kl=lambda p, q: p @ (p / q).log())
    assert_close(TRANSFORMS[transform](ours)(z), TRANSFORMS[transform](theirs)(z))


def test_a_sparse_map_agrees_with_the_entmax_package():
    z, v = 3 * normal(8), normal(8, seed=1)

    def objective(sparse, z):
        return (sparse(z) * v).sum().square()

    maps = partial(wrap("tsallis").simplex_map, alpha=1.5), entmax15
    assert not entmax15(z).all()
    slopes = [partial(torch.autograd.functional.jacobian, partial(objective, f)) for f in maps]
    ours = hessian(partial(objective, maps[0]))(z)
    differences = [
        (slopes[1](z + e) - slopes[1](z - e)) / 2e-6 for e in 1e-6 * torch.eye(8).double()
    ]
    assert_close(ours, torch.stack(differences), rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("kind", ["shannon", "von_neumann"])
@pytest.mark.parametrize("mask", [-torch.inf, -1e30])
def test_a_mask_has_no_say(kind, mask):
    K, z = wrap(kind), normal(3)

    def entropy(z):
        return K.entropy(K.simplex_map(z.diag() if kind == "von_neumann" else z))

    true = hessian(lambda z: -z.softmax(0) @ z.log_softmax(0))(z)
    masked = hessian(entropy)(torch.cat([z, torch.tensor([mask])]))
    assert_close(masked, torch.nn.functional.pad(true, (0, 1, 0, 1)))


def test_a_map_onto_states_of_low_rank():
    K = bregkit.torch.wrap(bregkit.compile(bregkit.Potential.spectral(catalogue.tsallis)))
    for eigenvalues in [1.0, 0.7, -3.0], [5.0, 0.0, -1.0]:
        V = np.linalg.qr(RNG(0).normal(size=(3, 3)))[0]
        check(lambda X, a: K.simplex_map((X + X.mT) / 2, a), [V * eigenvalues @ V.T, 1.5])


@pytest.mark.parametrize("gap", [0, 1e-14, 1e-9, 1e-5, 1e-2])
def test_nearly_equal_eigenvalues_lose_nothing(gap):
    X, E = np.diag([1, 1 + gap, 1 + 3 * gap]), normal(3, 3)
    E = E + E.T

    def along(t):
        return wrap("von_neumann").mirror_map(torch.tensor(X) + t * E)

    ours = jacfwd(jacfwd(along))(torch.zeros((), dtype=torch.float64))
    with mpmath.workdps(60):
        step = mpmath.mpf(10) ** -20
        low, middle, high = (
            mpmath.logm(mpmath.matrix(X) + k * step * mpmath.matrix(E.numpy())) for k in (-1, 0, 1)
        )
        true = np.array(((low - 2 * middle + high) / step**2).tolist(), float)
    assert_allclose(ours, true, rtol=0, atol=1e-13 * abs(true).max())


@pytest.mark.parametrize("function", ["divergence", "pairwise_divergence"])
def test_forward_mode_keeps_its_digits_for_close_points(function):
    q = torch.tensor([[0.3, 0.7]], dtype=torch.float64)
    p = q * (1 + 1e-13)
    found = jvp(
        lambda p: getattr(wrap("shannon"), function)(p, q), (p,), (torch.ones(1, 2).double(),)
    )
    assert_allclose(found[1].item(), ((p - q) / q).log1p().sum(), rtol=1e-14)


def test_more_directions_than_a_formula_takes():
    z, t = normal(3), normal(3, seed=1)

    def sixth(f):
        def along(s):
            return f(z + s * t)

        for _ in range(6):
            along = grad(along)
        return along(torch.zeros((), dtype=torch.float64))

    assert_close(sixth(wrap("logsumexp").potential), sixth(lambda z: z.logsumexp(0)))


def test_single_precision_stays_single():
    z = normal(2, 4).float()
    K = wrap("shannon")
    assert_close(jacfwd(K.simplex_map)(z), jacfwd(lambda z: z.softmax(-1))(z))
    assert_close(hessian(K.simplex_conjugate)(z), hessian(lambda z: z.logsumexp(-1))(z))


def test_an_older_package_says_what_to_do(monkeypatch):
    monkeypatch.delattr(shannon, "_DECLARATION")
    with pytest.raises(NotImplementedError, match="run `bregkit build` again"):
        hessian(wrap("shannon").entropy)(torch.ones(2))


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        *product(["separable", "summed", "spectral"], ["divergence", "simplex_map", "mirror_step"]),
        ("radial", "cauchy_schwarz_divergence"),
        ("radial", "qmi"),
    ],
)
def test_jax_has_both_modes_to_second_order(kind, function):
    module = module_of(kind)
    call, given = smooth(bregkit.jax.wrap(module), module, function), inputs(module, function)

    def of_floats(*floats):
        left = iter(floats)
        return call(*(next(left) if x.dtype.kind == "f" else x for x in given))

    with jax.enable_x64():
        check_grads(of_floats, [jnp.array(x) for x in given if x.dtype.kind == "f"], 2, eps=1e-6)


@pytest.mark.parametrize("stage", [lambda f: f, jax.jit])
@pytest.mark.parametrize("modes", [*product([jax.jacfwd, jax.jacrev], repeat=2)])
def test_jax_transforms_agree_with_plain_jax(stage, modes):
    K = bregkit.jax.wrap(shannon)

    def second(softmax, kl):
        def loss(z, shared):
            return jax.vmap(lambda row: kl(softmax(row), softmax(shared)))(z).sum()

        return stage(modes[0](modes[1](loss, (0, 1)), (0, 1)))(z, z[0] ** 2)

    with jax.enable_x64():
        z = jnp.array(normal(2, 3))
        theirs = second(jax.nn.softmax, lambda p, q: p @ jnp.log(p / q))
        jax.tree.map(
            partial(assert_allclose, atol=1e-14), second(K.simplex_map, K.divergence), theirs
        )


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        ("von_neumann", "divergence"),
        ("spherical", "fenchel_young_loss"),
        ("gaussian_kernel", "mmd2"),
    ],
)
def test_a_value_comes_with_its_gradient(kind, function, monkeypatch):
    module = module_of(kind)
    x, *rest = inputs(module, function)
    v = RNG(0).normal(size=np.shape(value := getattr(module, function)(x, *rest)))
    true = getattr(module, f"{function}_vjp")(x, rest[0], v, *rest[1:])[0]
    operation, others = getattr(wrap(kind), function), [*map(torch.tensor, rest)]
    check(lambda x: smooth(wrap(kind), module, function)(x, *others), [x])
    for run in operation, torch.compile(operation, backend="aot_eager", fullgraph=True):
        found = run(tensor := torch.tensor(x, requires_grad=True), *others)
        assert_allclose(found.detach(), value, rtol=1e-13)
        with monkeypatch.context() as patch:
            patch.delattr(Operation, "cotangents")
            assert_allclose(
                torch.autograd.grad(found, tensor, torch.tensor(v))[0], true, rtol=1e-13
            )
    with jax.enable_x64():
        call = getattr(bregkit.jax.wrap(module), function)
        slope = jax.grad(lambda x: (call(x, *rest) * v).sum())
        assert_allclose(jax.jit(jax.vmap(slope))(x[None])[0], true, rtol=1e-13)
        check_grads(lambda x: smooth(bregkit.jax.wrap(module), module, function)(x, *rest), [x], 2)


def test_a_matrix_is_diagonalised_once_for_its_value_and_gradient(monkeypatch):
    orders, eigh = [], np.linalg.eigh
    for name in "eigh", "eigvalsh":
        solver = getattr(np.linalg, name)
        monkeypatch.setattr(np.linalg, name, lambda X, f=solver: orders.append(len(X.T)) or f(X))
    A = normal(100, 300)
    P = (A @ A.T / 300).requires_grad_()
    wrap("von_neumann").entropy(P).backward()
    values, V = eigh(P.detach())
    assert orders == [100]
    assert_allclose(P.grad, -V * (np.log(values) + 1) @ V.T, atol=1e-13)


def gaussian_field(Y, X, h):
    logs = -((Y[:, None] - X) / h).square().sum(-1) / 2
    return (logs - (h.expand(X.shape[1]) * (2 * np.pi) ** 0.5).log().sum()).exp().mean()


@pytest.mark.parametrize(
    ("X", "h"),
    [
        (normal(4, 2) * 1e-60, 1e-60),
        (normal(4, 2) * 1e60, 1e60),
        (normal(4, 2) + 1e9 * (torch.arange(4) % 2)[:, None], [0.7, 1.3]),
        (normal(4, 1000) / 10, 0.1),
    ],
    ids=["narrow", "wide", "clusters far apart", "volume out of range"],
)
def test_kernels_at_any_scale(X, h):
    def ours(h):
        return wrap("gaussian_kernel").field(X[:2], X[2:], h).mean()

    h = torch.tensor(h, dtype=torch.float64)
    true = hessian(partial(gaussian_field, X[:2], X[2:]))(h)
    assert true.all()
    assert_close(hessian(ours)(h), true, rtol=1e-10, atol=0)


def test_large_integers_are_subtracted_exactly():
    times, h = torch.tensor([1, 4, 2047, 2049]), torch.tensor(2.0).double()
    second = hessian(wrap("gaussian_kernel").renyi_entropy, 1)
    assert_close(second(times + 18 * 10**17, h), second(times.double(), h))


def test_a_sample_without_weight_has_no_say():
    X, Y, w = normal(3, 2), normal(2, 2, seed=1), torch.tensor([0.0, 1, 1])
    X[0] = torch.nan
    field = partial(wrap("gaussian_kernel").field, h=1.0)
    assert_close(hessian(partial(field, weights=w))(Y, X), hessian(field)(Y, X[1:]))


@pytest.mark.parametrize(("kind", "away"), [("laplace_kernel", 0), ("epanechnikov_kernel", 100)])
def test_a_mean_shift_that_stays_put(kind, away):
    shift, X = partial(wrap(kind).mean_shift, h=3.0), normal(3, 2)
    assert not jacfwd(shift)(X + away, X).any()
    assert not hessian(shift)(X + away, X).any()


def test_projecting_a_singular_matrix():
    def theirs(A):
        return A @ A.T / A.square().sum()

    ours = jacfwd(lambda A: wrap("von_neumann").project(A @ A.T))
    assert_close(ours(normal(3, 2)), jacfwd(theirs)(normal(3, 2)))


def test_a_declaration_is_read_back_from_its_text():
    for declaration in *declarations().values(), *(p for _, p in reference_cases()):
        again = declared.read(declared.written(declaration))
        assert (again.formula, again.params) == (declaration.formula, declaration.params)


@pytest.mark.parametrize("kind", ["shannon", "tsallis", "summed"])
def test_a_row_that_is_masked_all_over(kind):
    numbers = [NUMBERS[name] for name in module_of(kind).PARAMETERS]

    def first(z, masks):
        theta = torch.stack([z, z - torch.inf][: 1 + masks])
        return wrap(kind).simplex_map(theta, *numbers, masked="zeros").square().sum()

    for transform in jacfwd, hessian:
        assert_close(transform(first)(normal(3), 1), transform(first)(normal(3), 0))


@pytest.mark.parametrize("alpha", [0.5, 1.0, 1.5])
@pytest.mark.parametrize("transform", [grad, hessian])
def test_a_learnt_target_that_shares_the_mask(alpha, transform):
    def loss(z, masks):
        theta, teacher = (torch.cat([x, torch.full([masks], -torch.inf)]) for x in (z, z * z))
        return wrap("tsallis").fenchel_young_loss(theta, teacher.softmax(0), alpha)

    assert_close(transform(loss)(normal(3), 1), transform(loss)(normal(3), 0))


@pytest.mark.parametrize("kind", ["shannon", "von_neumann"])
@pytest.mark.parametrize("low", [-400, -700, -1e4])
def test_log_softmax_where_it_underflows(kind, low):
    def ours(z):
        logs = wrap(kind).log_simplex_map
        return logs(z) if kind == "shannon" else logs(z.diag()).diag()

    z = torch.tensor([0.5, low, -0.25]).double()
    for transform in jacfwd, hessian, TRANSFORMS["third order"]:
        true = transform(lambda z: z.log_softmax(0))(z)
        assert_close(transform(ours)(z), true, rtol=0, atol=1e-12)


def test_a_power_that_underflows_has_second_derivatives_in_its_exponent():
    def logarithm(low, alpha):
        """The other entry is 1."""
        return mpmath.log(1 + (alpha - 1) * low) / (alpha - 1)

    def ours(x):
        return wrap("tsallis").log_simplex_map(torch.stack([0 * x[0], x[0]]), x[1])[1]

    at = -900.0, 1.001
    with mpmath.workdps(30):
        true = [[mpmath.diff(logarithm, at, (2 - j - k, j + k)) for j in (0, 1)] for k in (0, 1)]
    found = hessian(ours)(torch.tensor(at, dtype=torch.float64))
    assert_allclose(found, np.array(true, float), rtol=1e-10)


@pytest.mark.parametrize("spectral", [False, True])
@pytest.mark.parametrize(
    "function",
    ["primal", "conjugate", "simplex_map", "log_simplex_map", "simplex_conjugate"],
)
def test_a_maximiser_moves_with_its_kink(function, spectral):
    x, a = sp.symbols("x a")
    options = {"domain": {x: sp.Reals}, "params": {a: sp.Interval.open(0, 1)}}
    kinked = bregkit.Potential("kinked", x**2 + a * x + sp.Abs(x - a**2), **options)
    K = bregkit.torch.wrap(bregkit.compile(kinked.spectral(kinked) if spectral else kinked))
    theta = np.array([-0.2, 1.2, 2.9])
    assert np.isclose(bregkit.compile(kinked).simplex_map(theta, 0.47), 0.47**2).sum() == 1
    V = np.linalg.qr(RNG(0).normal(size=(3, 3)))[0]
    operation = getattr(K, function)
    if spectral:
        check(lambda X, a: operation((X + X.mT) / 2, a), [V * theta @ V.T, 0.47])
    else:
        check(operation, [theta, 0.47])


@pytest.mark.parametrize("function", ["primal", "conjugate"])
def test_a_maximiser_moves_with_the_end_of_its_domain(function):
    x, a = sp.symbols("x a")
    options = {"domain": {x: sp.Interval(0, a)}, "params": {a: sp.Interval(1, 3)}}
    boxed = bregkit.compile(bregkit.Potential("boxed", x**2 + a * x**3, **options))
    check(getattr(bregkit.torch.wrap(boxed), function), [[-1, 0.9, 30], 1.5])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("transform", [jacrev, jacfwd])
def test_a_summed_maximiser_at_an_end_that_moves(transform, dtype):
    a, p, (i, n) = sp.Symbol("a"), sp.IndexedBase("p"), sp.symbols("i n", integer=True)
    formula = sp.Sum(p[i] ** 2, (i, 0, n - 1)) + sp.Sum(p[i], (i, 0, n - 1)) ** 2 / 10
    options = {"domain": {p: sp.Interval(0, a)}, "params": {a: sp.Interval(1, 3)}}
    K = bregkit.torch.wrap(bregkit.compile(bregkit.Potential("boxed", formula, **options)))
    theta, end = torch.tensor([-1, 0.9, 30], dtype=dtype), torch.tensor(1.3, dtype=torch.float64)
    true = torch.tensor([0, 1 / 2.2, 0], dtype=dtype).diag()
    assert_close(transform(lambda theta: K.primal(theta, 1.3))(theta), true)
    for function in K.primal, K.conjugate:
        assert transform(function, 1)(theta, end).isnan().all()
        assert not transform(function, 1)(theta[:2], end).any()


def test_a_summed_map_onto_the_simplex_keeps_entries_at_their_kinks():
    """The square of the sum is constant there, so the map is that of a separable potential."""
    x, p, (i, n) = sp.Symbol("x"), sp.IndexedBase("p"), sp.symbols("i n", integer=True)
    phi, span = x**2 + sp.Abs(x - sp.Rational(3, 10)), (i, 0, n - 1)
    formula = sp.Sum(phi.subs(x, p[i]), span) + sp.Sum(p[i], span) ** 2 / 10
    summed = bregkit.compile(bregkit.Potential("summed", formula, domain={p: sp.Reals}))
    separable = bregkit.compile(bregkit.Potential("separable", phi, domain={x: sp.Reals}))
    theta = 1.5 * RNG(0).normal(size=(20, 3))
    ours, true = (bregkit.torch.wrap(k).simplex_map for k in (summed, separable))
    assert (abs(true(theta) - 0.3) < 1e-7).any()
    assert_close(ours(torch.tensor(theta)), true(torch.tensor(theta)), rtol=0, atol=1e-13)
