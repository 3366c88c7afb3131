"""Each named law: its words, and the claims that make them exact."""

from __future__ import annotations

from typing import NamedTuple


class Entry(NamedTuple):
    words: str
    claims: tuple[str, ...]
    premise: str = ""  # the law that a potential must have


PROPERNESS = Entry(
    "H(p, q) ≥ H(p, p), and on the simplex ⟨p, S(q)⟩ = -H(p, q) ≤ F(p) = ⟨p, S(p)⟩.",
    ("the sign of the divergence", "the expected score", "the honest score"),
    "convexity",
)
STRICT_PROPERNESS = Entry(
    "Unless q = p, H(p, q) > H(p, p), and on the simplex ⟨p, S(q)⟩ < F(p) = ⟨p, S(p)⟩.",
    ("the strict sign of the divergence", "the honest score", "the cost of any other belief"),
    "strict_convexity",
)

OF_POTENTIALS = {
    "cross_entropy": Entry(
        "D(p‖q) = H(p, q) - H(p), and H(p, p) = H(p).",
        ("the split of the cross-entropy",),
        "convexity",
    ),
    "three_point": Entry(
        "D(p‖q) + D(q‖r) - D(p‖r) = ⟨∇F(r) - ∇F(q), p - q⟩.",
        ("the three-point identity",),
        "convexity",
    ),
    "divergence_derivatives": Entry(
        "Where F is smooth, D(p‖q) has the gradient ∇F(p) - ∇F(q) in p, and the metric as its "
        "Hessian.",
        ("the derivatives of the divergence",),
        "convexity",
    ),
    "value_of_information": Entry(
        "E F(posterior) - F(prior) = E D(posterior‖prior) ≥ 0.",
        ("the value of information",),
        "convexity",
    ),
    "duality": Entry(
        "F(p) + F*(∇F(p)) = ⟨p, ∇F(p)⟩, D(p‖q) = D*(∇F(q)‖∇F(p)), and ∇²F* inverts the metric "
        "G where G > 0.",
        (
            "the round trip",
            "the Fenchel–Young inequality",
            "the duality of divergences",
            "the derivatives of the conjugate",
        ),
        "strict_convexity",
    ),
    "mirror_step": Entry(
        "For t > 0, an interior p′ with ∇F(p′) = ∇F(p) + tg alone maximises ⟨g, p′⟩ - D(p′‖p)/t.",
        ("the best step", "the best step on the simplex"),
        "strict_convexity",
    ),
    "semigroup": Entry(
        "Φ_s(Φ_t(p)) = Φ_(s + t)(p) while the path stays interior, on the simplex or off it.",
        ("the composition of steps", "the composition of steps on the simplex"),
        "strict_convexity",
    ),
    "natural_gradient": Entry(
        "If dθ/dt = ∇U then dp/dt = G⁻¹∇U and dU/dt ≥ 0, at interior points where G > 0.",
        ("the flow in continuous time",),
        "strict_convexity",
    ),
    "cumulants": Entry(
        "ψ(t) = F*(∇F(p) + tg) has ψ′ = ⟨g, p(t)⟩ and ψ″ = gᵀG⁻¹g ≥ 0, "
        "at interior points where G > 0.",
        ("the cumulant law",),
        "strict_convexity",
    ),
}

OF_KERNELS = {
    "information_force": Entry(
        "∂V₂/∂xᵢ = (2/N)·force(xᵢ), and the chain rule gives the gradient in a model's parameter, "
        "where k(0) is finite and no two samples are at a distance of zero or of a knot.",
        (
            "the force",
            "the gradient of the information potential",
            "the gradient of the cross potential",
            "the gradient in a model's parameter",
        ),
        "definedness",
    ),
    "mmd": Entry(
        "Where it has a value, the Euclidean divergence is the biased MMD², "
        "and the Bregman divergence of V₂.",
        (
            "the squared discrepancy",
            "the Euclidean divergence as a potential",
            "the Bregman divergence of the information potential",
        ),
        "definedness",
    ),
    "divergence_sign": Entry(
        "The Bregman divergence of V₂ is not negative for any weights, "
        "so neither is the Euclidean divergence.",
        (
            "the Bregman divergence of the information potential",
            "the sign of the kernel divergences",
        ),
        "positive_definiteness",
    ),
}
CONVOLUTION = "the product of two Gaussians"
OF_GAUSSIANS = {
    "semigroup": Entry(
        "Gaussians convolve with variances adding, so ∫p̂² at bandwidth σ is V₂ at h = √2·σ.",
        (CONVOLUTION, "the square of a density estimate"),
    ),
    "mean_shift": Entry(
        "For a Gaussian, mean shift = h²·score.", ("the mean shift of a Gaussian",)
    ),
    "two_gaussians": Entry(
        "Two unit Gaussians Δ apart have the Euclidean divergence 2(1 - exp(-Δ²/4))/(4π)^(d/2) "
        "and the Cauchy–Schwarz divergence Δ²/2.",
        (CONVOLUTION, "the divergences of two Gaussians"),
    ),
}

GENERAL = {
    "finite_sums": Entry(
        "The general lemmas on finite sums.",
        (
            "the monotonicity of sums",
            "the sign of a sum",
            "the exchange of order",
            "the bound on a single term",
            "the triangle inequality",
            "the triangle inequality for sums",
            "the positivity of a mean",
        ),
    ),
    "proper_scores": Entry(
        "A score is proper exactly when F(p) = ⟨p, S(p)⟩ is convex with the score as its tangents.",
        (
            "the planes of a score",
            "the convexity of a proper score",
            "the score of a tangent plane",
        ),
    ),
    "linear_score": Entry(
        "The score S(q) = q is improper: it pays to put all belief on the likeliest outcome.",
        ("the failure of the linear score",),
    ),
    "log_score": Entry(
        "x log x gives the log score, the Kullback–Leibler divergence and the metric diag(1/p).",
        ("the log score",),
    ),
    "mutual_information": Entry(
        "For x log x the value of information is the mutual information.",
        ("the mutual information",),
    ),
    "brier_score": Entry(
        "x² gives the Brier score, the Gini impurity less one, and the squared distance.",
        ("the Brier score",),
    ),
    "gradient_ascent": Entry("For x²/2 the mirror step is p + tg.", ("the Euclidean step",)),
    "bayes_rule": Entry(
        "For x log x the step on the simplex is Bayes' rule, and likelihoods multiply.",
        ("the step of Shannon's potential", "the product of likelihoods"),
    ),
    "bayes_semigroup": Entry("The Bayesian flow is a semigroup.", ("the composition of the flow",)),
    "replicator": Entry(
        "The Bayesian flow stays on the simplex and solves dp/dt = (g - ⟨g, p⟩)p.",
        ("the replicator equation",),
    ),
    "support": Entry(
        "The Bayesian flow keeps its support.", ("the support stays", "the support does not grow")
    ),
    "odds": Entry("Odds grow by the factor exp(t(g[k] - g[j])).", ("the odds",)),
    "bayes_cumulants": Entry(
        "The derivatives of ψ(t) = log Σ exp(tg)p are the cumulants of g, to the fourth.",
        ("the first four cumulants",),
    ),
    "concentration": Entry(
        "The mass outside the leading set is at most exp(-δt)(1 - m)/m.",
        ("the concentration of the flow",),
    ),
    "filter": Entry(
        "Prediction keeps the simplex, and so does an update with positive evidence.",
        ("the prediction keeps the simplex", "the update keeps the simplex"),
    ),
    "stability": Entry(
        "For a ≤ λ ≤ b, ‖B(Kp) - B(Lq)‖₁ ≤ (2b/a)(‖p - q‖₁ + ‖K - L‖).",
        ("the stability of one step",),
    ),
    "beta_update": Entry(
        "Beta(a, b) and s successes in n trials give Beta(a + s, b + n - s).",
        ("the Beta posterior", "the sum of natural parameters"),
    ),
    "family_moments": Entry(
        "∇A is the mean of the statistic, and ∇²A its covariance and the Fisher information.",
        (
            "the mean of the statistic",
            "the covariance of the statistic",
            "the curvature of a log-partition",
        ),
    ),
    "family_divergence": Entry(
        "KL(p_θ‖p_η) = D_A(η‖θ) ≥ 0, so a log-partition A is convex.",
        ("the divergence of a log-partition",),
    ),
    "family_natural_gradient": Entry(
        "The natural gradient in θ is the gradient in the mean parameters, and a mirror step.",
        ("the gradient in the mean parameters", "the best step in the mean parameters"),
    ),
    "conjugate_step": Entry(
        "For a conjugate model, a natural-gradient step of size one gives the posterior.",
        ("the natural gradient of a conjugate model", "the step of size one"),
    ),
    "preconditioning": Entry(
        "For x ~ N(w, Σ) the natural gradient in w is x - w; S(x - w) has the wrong scale.",
        ("the gradient of a Gaussian", "the single preconditioning", "the double preconditioning"),
    ),
    "predictive_covariance": Entry(
        "For x ~ N(w, Σ) and w ~ N(μ, S), x ~ N(μ, Σ + S): covariances add.",
        ("the sum of covariances", "the predictive exponent"),
    ),
}
GENERAL |= OF_GAUSSIANS
