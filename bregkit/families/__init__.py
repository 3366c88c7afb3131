"""Exponential families: their parameters, KL, Fisher information and conjugate updates."""

from bregkit import generated

from .counts import Bernoulli, Categorical, Poisson
from .family import Distribution, Family, Range
from .gaussians import MultivariateNormal, Normal
from .shapes import Beta, Dirichlet, Exponential, Gamma

normal = Normal(generated.normal)
multivariate_normal = MultivariateNormal(generated.multivariate_normal)
gamma = Gamma(generated.gamma, generated.log_gamma)
beta = Beta(generated.dirichlet, generated.log_dirichlet)
dirichlet = Dirichlet(generated.dirichlet, generated.log_dirichlet)
exponential = Exponential(generated.burg)
poisson = Poisson(generated.exponential)
bernoulli = Bernoulli(generated.softplus)
categorical = Categorical(generated.logsumexp)

__all__ = [
    "Distribution",
    "Family",
    "Range",
    "bernoulli",
    "beta",
    "categorical",
    "dirichlet",
    "exponential",
    "gamma",
    "multivariate_normal",
    "normal",
    "poisson",
]
