"""Each claim, evaluated with mpmath at a small size, says what the textbook formula says."""

import mpmath as mp
import numpy as np
import pytest

from bregkit.symbolic.checker.statements import gradients, kernels, matrices, table
from bregkit.symbolic.checker.statements.axioms import AXIOMS
from bregkit.symbolic.sums.statements import families
from bregkit.symbolic.sums.statements.table import EVERY_CLAIM, GENERAL

TOLERANCE = 1e-9


# A strictly convex potential with nothing special about it.
def f(x):
    return x * mp.log(x) + x**2 / 2


def slope(x):
    return mp.log(x) + 1 + x


def curvature(x):
    return 1 / x + 1


def inverse(theta):
    return mp.lambertw(mp.exp(theta - 1)).real


OPERATIONS = {
    **{"f": f, "f′": slope, "f″": curvature, "f′⁻¹": inverse},
    **{"finite": lambda x: int(x >= 0), "smooth": lambda x: int(x > 0), "dual": lambda x: 1},
    **{"add": lambda *xs: mp.fsum(xs), "mul": lambda *xs: mp.fprod(xs), "pow": mp.power},
    **{"exp": mp.exp, "log": mp.log, "loggamma": mp.loggamma, "abs": abs},
    "pi": lambda: mp.pi,
    "delta": lambda i, j: int(i == j),
}


def values_of(index, env):
    lo, hi = (int(value(end, env)) for end in index.args[1:])
    return range(lo, hi + 1)


def value(term, env):
    """Shares no code with the checker. Derivatives are finite differences."""
    op, args = term.op, term.args
    if term.value is not None:
        return mp.mpf(term.value.numerator) / term.value.denominator
    if op == "variable":
        return mp.mpf(env[term.name])
    if op == "index":
        return env[term]
    if op.startswith("("):
        return value(args[0], env)
    if op == "sum":
        return mp.fsum(value(args[1], env | {args[0]: k}) for k in values_of(args[0], env))
    if op == "d":
        by = args[1]
        key = by.name or (by.op, tuple(int(value(at, env)) for at in by.args))
        now, h = value(by, env), mp.mpf(10) ** -10
        after, before = (value(args[0], env | {key: now + step}) for step in (h, -h))
        return (after - before) / (2 * h)
    parts = [value(arg, env) for arg in args]
    if op.endswith("[]"):
        at = tuple(map(int, parts))
        return env.get((op, at), mp.mpf(float(env[op][at])))
    if op.endswith("(t)"):
        return env[op](int(parts[0]), parts[1])
    return (env.get(op) or OPERATIONS[op])(*parts)


def unbound(term):
    if term.op == "index":
        return {term}
    inside = set().union(*map(unbound, term.args))
    return inside - {term.args[0]} if term.op == "sum" else inside


def sides(relation, env):
    """(left, right) for every value of the free indices."""
    for index in sorted(unbound(relation.gap) - set(env), key=repr, reverse=True):
        return [s for k in values_of(index, env) for s in sides(relation, env | {index: k})]
    return [(value(relation.left, env), value(relation.right, env))]


def holds(relation, env):
    gaps = [left - right for left, right in sides(relation, env)]
    return {int(mp.sign(gap)) * (abs(gap) > TOLERANCE) for gap in gaps} <= relation.signs


rng = np.random.default_rng(7)
p, q, r, w = rng.dirichlet([2, 2, 2], 4)
K, L = (rng.dirichlet([2, 2, 2], 3).T for _ in "KL")
g, theta, like, kappa = rng.normal(size=3), rng.normal(size=3), *rng.uniform(0.5, 2, (2, 3))
posteriors, signals = rng.dirichlet([2, 2, 2], 2), np.array([0.25, 0.75])
s, t = 0.3, 0.7
ARRAYS = {"p": p, "q": q, "r": r, "u": p, "v": q, "g": g, "θ": theta, "λ": like, "κ": kappa}
ARRAYS |= {"K": K, "L": L, "a": like, "b": like + 1, "η": g, "T": r, "y": np.array([1, 0, 1])}
SCALARS = {"n": 3, "m": 2, "lo": 0, "hi": 2, "first": 1, "last": 2, "s": s, "t": t}
SCALARS |= {"x": 0.2, "y": 0.9, "a": 0.5, "b": 2.0, "ε": np.linalg.norm(K - L, 1)}


def each(function, vector):
    return np.array([float(function(x)) for x in vector])


def F(p):
    return each(f, p).sum()


def D(p, q):
    return F(p) - F(q) - each(slope, q) @ (p - q)


def score(q):
    return F(q) + each(slope, q) - each(slope, q) @ q


def mirror(p, time):
    return each(inverse, each(slope, p) + time * g)


def on_simplex(p, time):
    """The step, and its multiplier."""
    shift = float(mp.findroot(lambda c: sum(map(inverse, each(slope, p) + time * g - c)) - 1, 0))
    return each(inverse, each(slope, p) + time * g - shift), shift


def bayes(weights, p):
    return weights * p / (weights @ p)


def norm(v):
    return np.abs(v).sum()


u, a = on_simplex(p, t)
(v, b), (both, c) = on_simplex(u, s), on_simplex(p, s + t)
pt = bayes(np.exp(t * g), p)
centred = [pt @ (g - pt @ g) ** k for k in range(5)]
prior, signal = signals @ posteriors, {"r[]": posteriors, "w[]": signals}
joint, mixed = signals[:, None] * posteriors, (1 - t) * p + t * q
leading, top = np.array([1.0, 1.0, 0.0]), np.array([2.0, 2.0, 0.5])
scores = {"S(p)[]": score(p), "S(q)[]": score(q), "S(r)[]": score(mixed)}
face = np.array([0.4, 0.0, 0.6])
KL = p @ np.log(p / q)

# What differs from the usual values. A fixed index j is 0, and k is 1.
SETTINGS = {
    "the exchange of order": {"a[]": K},
    "the value of information": signal,
    "the mutual information": signal,
    "the increase of f′": {"y": SCALARS["x"]},
    "the best step on the simplex": {"u[]": u, "a": a},
    "the composition of steps on the simplex": {
        **{"u[]": u, "v[]": v, "w[]": both},
        **{"a": a, "b": b, "c": c},
    },
    "the flow in continuous time": {
        "θ(t)": lambda i, time: theta[i] + g[i] * mp.sin(time - t),
        "θ′(t)": lambda i, time: g[i] * mp.cos(time - t),
    },
    "the planes of a score": scores,
    "the convexity of a proper score": scores,
    "the score of a tangent plane": {"F(p)": F(p), "F(q)": F(q), "∇F(q)[]": each(slope, q)},
    "the failure of the linear score": {"p[]": np.array([0.2, 0.5, 0.3])},
    "the support does not grow": {"p[]": face},
    "the concentration of the flow": {"M[]": leading, "g[]": top, "γ": 2, "δ": 1.5},
}

# (claim, conclusion, side): its values by the textbook formula, in the order of the index.
TEXTBOOK = {
    ("the split of the cross-entropy", 0, 0): D(p, q),
    ("the sign of the divergence", 0, 0): D(p, q),
    ("the expected score", 0, 0): p @ score(q),
    ("the honest score", 1, 1): p @ score(p),
    ("the cost of any other belief", 0, 0): p @ score(q),
    ("the three-point identity", 0, 0): D(p, q) + D(q, r) - D(p, r),
    ("the derivatives of the divergence", 1, 0): each(slope, p) - each(slope, q),
    ("the derivatives of the divergence", 2, 0): np.diag(each(curvature, p)).ravel(),
    ("the value of information", 1, 0): signals @ each(F, posteriors) - F(prior),
    ("the duality of divergences", 1, 1): D(p, q),
    ("the Fenchel–Young inequality", 0, 1): theta @ each(inverse, theta) - F(each(inverse, theta)),
    ("the derivatives of the conjugate", 0, 0): each(inverse, theta),
    ("the best step", 0, 1): g @ mirror(p, t) - D(mirror(p, t), p) / t,
    ("the best step on the simplex", 0, 0): g @ r - D(r, p) / t,
    ("the composition of steps", 0, 0): mirror(mirror(p, t), s),
    ("the flow in continuous time", 0, 0): g / each(curvature, each(inverse, theta)),
    ("the cumulant law", 0, 0): g @ mirror(p, t),
    ("the cumulant law", 1, 0): g @ (g / each(curvature, mirror(p, t))),
    ("the convexity of a proper score", 0, 0): F(mixed),
    ("the score of a tangent plane", 0, 0): p @ score(q),
    ("the log score", 0, 0): np.log(q),
    ("the log score", 1, 0): KL,
    ("the mutual information", 0, 0): (joint * np.log(joint / np.outer(signals, prior))).sum(),
    ("the Brier score", 0, 0): 2 * q - q @ q,
    ("the Brier score", 1, 0): (1 - p @ p) - 1,
    ("the Euclidean step", 1, 1): g @ p + t * g @ g / 2,
    ("the step of Shannon's potential", 1, 1): g @ pt - pt @ np.log(pt / p) / t,
    ("the product of likelihoods", 0, 0): bayes(kappa, bayes(like, p)),
    ("the composition of the flow", 0, 0): bayes(np.exp((s + t) * g), p),
    ("the replicator equation", 2, 0): (g - g @ pt) * pt,
    ("the odds", 0, 0): pt / pt[0],
    ("the first four cumulants", 0, 0): g @ pt,
    ("the first four cumulants", 1, 0): centred[2],
    ("the first four cumulants", 4, 0): centred[3],
    ("the first four cumulants", 5, 0): centred[4] - 3 * centred[2] ** 2,
    ("the concentration of the flow", 0, 0): bayes(np.exp(t * top), p)[2],
    ("the concentration of the flow", 0, 1): np.exp(-1.5 * t) * p[2] / (p[0] + p[1]),
    ("the prediction keeps the simplex", 0, 0): K @ p,
    ("the update keeps the simplex", 0, 0): bayes(like, p),
    ("the stability of one step", 0, 0): norm(bayes(like, K @ p) - bayes(like, L @ q)),
    ("the stability of one step", 0, 1): 8 * (norm(p - q) + np.linalg.norm(K - L, 1)),
    ("the Beta posterior", 0, 0): 0.2**-0.5 * 0.8 / float(mp.beta(0.5, 2)) * 0.2**2 * 0.8,
}

# A family over three outcomes in two dimensions, and Gaussians in the plane.
T, (x, mu, at) = rng.normal(size=(3, 2)), rng.normal(size=(3, 2))
Sigma, S = np.array([[2, 0.5], [0.5, 1]]), np.array([[0.3, -0.2], [-0.2, 0.9]])
member, other = (bayes(np.exp(T @ natural[:2]), like) for natural in (theta, kappa))
evidence, fisher = other * np.exp(0.4 + T @ like[:2]), np.cov(T.T, aweights=member, ddof=0)
noise, innovation = K[:2, :2] - signals @ K[:2, :2], np.linalg.solve(Sigma + S, x - mu)
FAMILY = {"h[]": like, "T[]": T, "η[]": kappa, "c": 0.4, "x[]": x, "w[]": at, "μ[]": mu}
FAMILY |= {"Σ[]": Sigma, "S[]": S, "P[]": np.linalg.inv(Sigma), "Q[]": np.linalg.inv(S)}
FAMILY |= {"r[]": innovation, "z[]": mu + S @ innovation}
SETTINGS |= dict.fromkeys(families.CLAIMS, FAMILY)
SETTINGS["the sum of covariances"] = {"W[]": T, "μ[]": p @ T, "E[]": noise, "q[]": signals, "l": 2}
TEXTBOOK |= {
    ("the mean of the statistic", 1, 0): member @ T,
    ("the covariance of the statistic", 1, 0): fisher,
    ("the curvature of a log-partition", 1, 0): q[:2] @ fisher @ q[:2],
    ("the divergence of a log-partition", 0, 1): member @ np.log(member / other),
    ("the gradient in the mean parameters", 0, 0): fisher @ g[:2],
    ("the best step in the mean parameters", 0, 0): (
        other @ T @ g[:2] - other @ np.log(other / member) / t
    ),
    ("the natural gradient of a conjugate model", 0, 0): fisher @ (kappa + like - theta)[:2],
    ("the step of size one", 0, 0): evidence / evidence.sum(),
    ("the step of size one", 1, 0): member @ np.log(evidence / member),
    ("the gradient of a Gaussian", 0, 0): np.linalg.solve(Sigma, x - at),
    ("the single preconditioning", 0, 0): x - at,
    ("the double preconditioning", 0, 0): S @ (x - at),
    ("the sum of covariances", 1, 0): (
        np.cov(T.T, aweights=p, ddof=0) + np.cov(noise.T, aweights=signals, ddof=0)
    ),
    ("the predictive exponent", 1, 0): x - mu,
}

# Samples of three and two points in the plane. Here f is the profile, in r², of a kernel.
X, Y, query = rng.normal(size=(3, 2)), rng.normal(size=(2, 2)), rng.normal(size=2)
SAMPLES = {"N": 3, "M": 2, "d": 2, "h": 0.8, "Δ": 1.5, "x[]": X, "y[]": Y, "z[]": query}
SAMPLES |= {"p′[]": g, "q′[]": theta, "u[]": g, "v[]": theta}
SAMPLES |= {"f": lambda s: 1 / (1 + s), "f′": lambda s: -1 / (1 + s) ** 2, "smooth": lambda s: 1}
SAMPLES |= {"x(t)": lambda n, time: X.flat[n] + (n + 1) * mp.sin(time - t)}
SAMPLES |= {"x′(t)": lambda n, time: (n + 1) * mp.cos(time - t)}
SETTINGS |= dict.fromkeys([*kernels.CLAIMS, "positive definiteness"], SAMPLES)


def squares(A, B):
    return ((A[:, None] - B) ** 2).sum(-1)


def cauchy(A, B):
    return 1 / (1 + squares(A, B))


def forces(A, B):
    return (-2 * cauchy(A, B)[..., None] ** 2 * (A[:, None] - B)).mean(1)


bells = np.exp(-squares(query[None], X)[0] / (2 * 0.8**2))
pooled, gap = np.vstack([X, Y]), np.concatenate([p - q, (g - theta)[:2]])
TEXTBOOK |= {
    ("the force", 0, 0): forces(query[None], X),
    ("the gradient of the information potential", 0, 0): 2 / 3 * forces(X, X),
    ("the gradient of the cross potential", 0, 0): forces(X, Y) / 3,
    ("the squared discrepancy", 0, 1): (
        cauchy(X, X).mean() + cauchy(Y, Y).mean() - 2 * cauchy(X, Y).mean()
    ),
    ("the sign of the kernel divergences", 0, 0): gap @ cauchy(pooled, pooled) @ gap,
    ("the square of a density estimate", 0, 0): (bells.mean() / (2 * np.pi * 0.8**2)) ** 2,
    ("the mean shift of a Gaussian", 0, 0): bells @ X / bells.sum() - query,
    ("the divergences of two Gaussians", 1, 0): (1 - np.exp(-(1.5**2) / 4)) / np.sqrt(np.pi),
}

# A potential that is not separable: ⟨p, Gp⟩/2 + Σ exp(p). A point is named by its place in a list.
G = K @ K.T + np.eye(3)


def height(x):
    return x @ G @ x / 2 + sum(map(mp.exp, x))


def gradient(x):
    return G @ x + np.array([*map(mp.exp, x)])


def hessian(x):
    return G + np.diag([*map(mp.exp, x)])


def bregman(x, y):
    return height(x) - height(y) - gradient(y) @ (x - y)


def newton(start, time, on_simplex):
    """The step from `start`, and its multiplier."""

    def equations(*z):
        x, shift = np.array(z[:3]), z[3]
        rest = sum(x) - 1 if on_simplex else shift
        return [*(gradient(x) - gradient(start) - time * g + shift), rest]

    *x, shift = mp.findroot(equations, [*start, 0], tol=1e-24)
    return np.array(x), shift


# The curve bends, and passes q at the time t, where its gradient has the velocity g.
G_INVERSE = np.linalg.inv(hessian(q).astype(float))
pace = G_INVERSE @ g


def vectors(on_simplex=False, p=p):
    with mp.workdps(30):
        u, a = newton(p, t, on_simplex)
        (v, b), (w, c) = newton(u, s, on_simplex), newton(p, s + t, on_simplex)
    points = [p, q, r, u, v, w, *posteriors]

    def at(name):
        """The curve's points are named 100 + (time - t)."""
        lag = name - 100
        return q + lag * pace + lag**2 * theta if name > 50 else points[int(name)]

    return dict(zip("pqruvw", range(6), strict=True)) | {
        **{"a": a, "b": b, "c": c, "r[]": np.array([6, 7]), "w[]": signals, "z[]": theta},
        **{"interior": lambda *_: 1, "regular": lambda *_: 1, "G⁻¹[]": G_INVERSE},
        "curve": lambda time: 100 + time - t,
        "p′(t)": lambda i, time: pace[i] + 2 * (time - t) * theta[i],
        "coordinate": lambda x, _, i: at(x)[int(i)],
        "F": lambda x, _: height(at(x)),
        "∇F": lambda x, _, i: gradient(at(x))[int(i)],
        "G": lambda x, _, i, j: hessian(at(x))[int(i), int(j)],
    }


FREE, BOUND = vectors(), vectors(on_simplex=True)
GRANTED = [name for key, granted in AXIOMS.items() if key.startswith("F is") for name in granted]
SETTINGS |= {n: BOUND if "simplex" in n else FREE for n in (*gradients.CLAIMS, *GRANTED)}
SETTINGS["the value of information under F"] = vectors(p=prior)
SETTINGS["the Hessian of the divergence of F"] = FREE | {"q": 100}
learned = signals @ [height(x) for x in posteriors] - height(prior)
TEXTBOOK |= {
    ("the expected score of F", 0, 0): float(height(p) - bregman(p, q)),
    ("the cross-entropy of F", 0, 0): float(bregman(p, q)),
    ("the Fenchel–Young inequality of F", 0, 1): float(gradient(q) @ q - height(q)),
    ("the value of information under F", 1, 0): float(learned),
    ("the Hessian of the divergence of F", 0, 0): g @ G_INVERSE @ g,
    ("the cumulants of F", 1, 0): g @ G_INVERSE @ g,
}


# Matrices with the eigenvalues p and q. Q is diagonal, and P has the rows of W as eigenvectors.
W = np.linalg.qr(np.random.default_rng(8).normal(size=(3, 3)))[0]
SETTINGS |= {name: {"W[]": W} for name in matrices.CLAIMS}
TEXTBOOK["the divergence of two matrices", 0, 0] = (
    F(p) - F(q) - np.trace(np.diag(each(slope, q)) @ (W.T * p @ W - np.diag(q)))
)


def setting(name):
    fixed = {index: "jk".index(index.args[0].op[1:]) for index in EVERY_CLAIM[name].fixed}
    arrays = {f"{array}[]": entries for array, entries in ARRAYS.items()}
    return SCALARS | arrays | fixed | SETTINGS.get(name, {})


@pytest.fixture(autouse=True)
def precise():
    with mp.workdps(80):
        yield


@pytest.mark.parametrize("name", EVERY_CLAIM)
def test_the_hypotheses_can_be_met_and_then_the_conclusions_hold(name):
    claim, env = EVERY_CLAIM[name], setting(name)
    for relation in (*claim.hypotheses, *claim.conclusions):
        assert holds(relation, env), relation


@pytest.mark.parametrize(("name", "conclusion", "side"), TEXTBOOK)
def test_a_side_is_the_textbook_quantity(name, conclusion, side):
    found = [
        float(s[side]) for s in sides(EVERY_CLAIM[name].conclusions[conclusion], setting(name))
    ]
    assert found == pytest.approx(np.ravel(TEXTBOOK[name, conclusion, side]), abs=TOLERANCE)


def test_every_law_is_made_of_claims_that_exist():
    laws = [table.PROPERNESS, table.STRICT_PROPERNESS, *table.OF_POTENTIALS.values()]
    for law in (*laws, *GENERAL.values()):
        assert law.claims and set(law.claims) <= set(EVERY_CLAIM)
