"""Natural-gradient variational inference, and fitting a family by forward or reverse KL."""

from .fitting import forward_kl, reverse_kl
from .gaussian import Gaussian
from .inference import Posterior, natural_gradient
from .noisy import noisy_adam, noisy_natural_gradient

__all__ = [
    "Gaussian",
    "Posterior",
    "forward_kl",
    "natural_gradient",
    "noisy_adam",
    "noisy_natural_gradient",
    "reverse_kl",
]
