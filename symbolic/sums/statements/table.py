"""Each general law: the claims that it makes. The checker is given them as a problem."""

from bregkit.symbolic.checker.statements.axioms import AXIOMS
from bregkit.symbolic.checker.statements.table import OF_GAUSSIANS, Entry
from bregkit.symbolic.checker.sums import library
from bregkit.symbolic.checker.sums.laws import General
from bregkit.symbolic.sums.statements import bayes, families, scores

_OWN = {
    "finite_sums": Entry(
        (
            "the monotonicity of sums",
            "the sign of a sum",
            "the exchange of order",
            "the bound on a single term",
            "the triangle inequality",
            "the triangle inequality for sums",
            "the positivity of a mean",
        )
    ),
    "proper_scores": Entry(
        (
            "the planes of a score",
            "the convexity of a proper score",
            "the score of a tangent plane",
        )
    ),
    "linear_score": Entry(("the failure of the linear score",)),
    "log_score": Entry(("the log score",)),
    "mutual_information": Entry(("the mutual information",)),
    "brier_score": Entry(("the Brier score",)),
    "gradient_ascent": Entry(("the Euclidean step",)),
    "bayes_rule": Entry(("the step of Shannon's potential", "the product of likelihoods")),
    "bayes_semigroup": Entry(("the composition of the flow",)),
    "replicator": Entry(("the replicator equation",)),
    "support": Entry(("the support stays", "the support does not grow")),
    "odds": Entry(("the odds",)),
    "bayes_cumulants": Entry(("the first four cumulants",)),
    "concentration": Entry(("the concentration of the flow",)),
    "filter": Entry(("the prediction keeps the simplex", "the update keeps the simplex")),
    "stability": Entry(("the stability of one step",)),
    "beta_update": Entry(("the Beta posterior", "the sum of natural parameters")),
    "family_moments": Entry(
        (
            "the mean of the statistic",
            "the covariance of the statistic",
            "the curvature of a log-partition",
        )
    ),
    "family_divergence": Entry(("the divergence of a log-partition",)),
    "family_natural_gradient": Entry(
        ("the gradient in the mean parameters", "the best step in the mean parameters")
    ),
    "conjugate_step": Entry(("the natural gradient of a conjugate model", "the step of size one")),
    "preconditioning": Entry(
        ("the gradient of a Gaussian", "the single preconditioning", "the double preconditioning")
    ),
    "predictive_covariance": Entry(("the sum of covariances", "the predictive exponent")),
}
GENERAL = _OWN | OF_GAUSSIANS

_STATED = scores.CLAIMS | bayes.CLAIMS | families.CLAIMS
CLAIMS = library.CLAIMS | _STATED
EVERY_CLAIM = CLAIMS | {name: c for granted in AXIOMS.values() for name, c in granted.items()}
PROBLEM = General(tuple(_STATED.items()), tuple((name, e.claims) for name, e in _OWN.items()))
