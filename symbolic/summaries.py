"""Each law in a line, for headings. What a theorem says is its `statement`, which is exact."""

_OF_POTENTIALS = {
    "definedness": "F is real, finite and continuous inside its domain.",
    "convexity": "F is convex.",
    "strict_convexity": "F is strictly convex.",
    "inverse_mirror_map": "∇F*(∇F(p)) = p: the conjugate's gradient undoes the mirror map.",
    "properness": "H(p, q) ≥ H(p, p), and on the simplex ⟨p, S(q)⟩ = -H(p, q) ≤ F(p) = ⟨p, S(p)⟩.",
    "strict_properness": (
        "Unless q = p, H(p, q) > H(p, p), and on the simplex ⟨p, S(q)⟩ < F(p) = ⟨p, S(p)⟩."
    ),
    "cross_entropy": "D(p‖q) = H(p, q) - H(p), and H(p, p) = H(p).",
    "three_point": "D(p‖q) + D(q‖r) - D(p‖r) = ⟨∇F(r) - ∇F(q), p - q⟩.",
    "divergence_derivatives": (
        "Where F is smooth, D(p‖q) has the gradient ∇F(p) - ∇F(q) in p, and the metric as its "
        "Hessian."
    ),
    "value_of_information": "E F(posterior) - F(prior) = E D(posterior‖prior) ≥ 0.",
    "duality": (
        "F(p) + F*(∇F(p)) = ⟨p, ∇F(p)⟩, D(p‖q) = D*(∇F(q)‖∇F(p)), and ∇²F* inverts the metric "
        "G where G > 0."
    ),
    "mirror_step": (
        "For t > 0, an interior p′ with ∇F(p′) = ∇F(p) + tg alone maximises ⟨g, p′⟩ - D(p′‖p)/t."
    ),
    "semigroup": (
        "Φ_s(Φ_t(p)) = Φ_(s + t)(p) while the path stays interior, on the simplex or off it."
    ),
    "natural_gradient": (
        "If dθ/dt = ∇U then dp/dt = G⁻¹∇U and dU/dt ≥ 0, at interior points where G > 0."
    ),
    "cumulants": (
        "ψ(t) = F*(∇F(p) + tg) has ψ′ = ⟨g, p(t)⟩ and ψ″ = gᵀG⁻¹g ≥ 0, "
        "at interior points where G > 0."
    ),
}
_OF_VECTORS = {
    "properness": "⟨p, S(q)⟩ ≤ F(p) = ⟨p, S(p)⟩ for any distributions that lie inside the domain.",
    "strict_properness": "The score is proper, and ⟨p, S(q)⟩ < F(p) = ⟨p, S(p)⟩ for any "
    "distributions p ≠ q that lie inside the domain.",
}
_OF_KERNELS = {
    "definedness": "k is real and finite at every positive distance, and piecewise analytic.",
    "normalization": "The integral of |k| is finite exactly in the dimensions found, which may be "
    "none. In those, k/mass integrates to one unless the mass is zero.",
    "positive_definiteness": "k(0) is finite, and Σ wᵢwⱼk(xᵢ - xⱼ) ≥ 0 for all points and weights, "
    "in every dimension.",
    "gaussian": "k is a positive multiple of exp(-r²/2h²), for some h.",
    "information_force": (
        "∂V₂/∂xᵢ = (2/N)·force(xᵢ), and the chain rule gives the gradient in a model's parameter, "
        "where k(0) is finite and no two samples are at a distance of zero or of a knot."
    ),
    "mmd": (
        "Where it has a value, the Euclidean divergence is the biased MMD², "
        "and the Bregman divergence of V₂."
    ),
    "divergence_sign": (
        "The Bregman divergence of V₂ is not negative for any weights, "
        "so neither is the Euclidean divergence."
    ),
}
_OF_GAUSSIANS = {
    "semigroup": (
        "Gaussians convolve with variances adding, so ∫p̂² at bandwidth σ is V₂ at h = √2·σ."
    ),
    "mean_shift": "For a Gaussian, mean shift = h²·score.",
    "two_gaussians": (
        "Two unit Gaussians Δ apart have the Euclidean divergence 2(1 - exp(-Δ²/4))/(4π)^(d/2) "
        "and the Cauchy–Schwarz divergence Δ²/2."
    ),
}
_GENERAL = {
    "finite_sums": "The general lemmas on finite sums.",
    "proper_scores": (
        "A score is proper exactly when F(p) = ⟨p, S(p)⟩ is convex with the score as its tangents."
    ),
    "linear_score": (
        "The score S(q) = q is improper: it pays to put all belief on the likeliest outcome."
    ),
    "log_score": (
        "x log x gives the log score, the Kullback–Leibler divergence and the metric diag(1/p)."
    ),
    "mutual_information": "For x log x the value of information is the mutual information.",
    "brier_score": (
        "x² gives the Brier score, the Gini impurity less one, and the squared distance."
    ),
    "gradient_ascent": "For x²/2 the mirror step is p + tg.",
    "bayes_rule": "For x log x the step on the simplex is Bayes' rule, and likelihoods multiply.",
    "bayes_semigroup": "The Bayesian flow is a semigroup.",
    "replicator": "The Bayesian flow stays on the simplex and solves dp/dt = (g - ⟨g, p⟩)p.",
    "support": "The Bayesian flow keeps its support.",
    "odds": "Odds grow by the factor exp(t(g[k] - g[j])).",
    "bayes_cumulants": (
        "The derivatives of ψ(t) = log Σ exp(tg)p are the cumulants of g, to the fourth."
    ),
    "concentration": "The mass outside the leading set is at most exp(-δt)(1 - m)/m.",
    "filter": "Prediction keeps the simplex, and so does an update with positive evidence.",
    "stability": "For a ≤ λ ≤ b, ‖B(Kp) - B(Lq)‖₁ ≤ (2b/a)(‖p - q‖₁ + ‖K - L‖).",
    "beta_update": "Beta(a, b) and s successes in n trials give Beta(a + s, b + n - s).",
    "family_moments": (
        "∇A is the mean of the statistic, and ∇²A its covariance and the Fisher information."
    ),
    "family_divergence": "KL(p_θ‖p_η) = D_A(η‖θ) ≥ 0, so a log-partition A is convex.",
    "family_natural_gradient": (
        "The natural gradient in θ is the gradient in the mean parameters, and a mirror step."
    ),
    "conjugate_step": (
        "For a conjugate model, a natural-gradient step of size one gives the posterior."
    ),
    "preconditioning": (
        "For x ~ N(w, Σ) the natural gradient in w is x - w; S(x - w) has the wrong scale."
    ),
    "predictive_covariance": "For x ~ N(w, Σ) and w ~ N(μ, S), x ~ N(μ, Σ + S): covariances add.",
}

# By the kind of declaration.
SUMMARIES = {
    "separable": _OF_POTENTIALS,
    "matrix": _OF_POTENTIALS,
    "multivariate": _OF_POTENTIALS | _OF_VECTORS,
    "radial": _OF_KERNELS | _OF_GAUSSIANS,
    "general": _GENERAL | _OF_GAUSSIANS,
}
