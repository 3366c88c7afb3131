"""Each named law: the claims that it makes."""

from __future__ import annotations

from typing import NamedTuple


class Entry(NamedTuple):
    claims: tuple[str, ...]
    premise: str = ""  # the law that a potential must have
    granted: str = ""  # the key of the axioms that its proofs may use, if that is not the premise


PROPERNESS = Entry(
    ("the sign of the divergence", "the expected score", "the honest score"), "convexity"
)
STRICT_PROPERNESS = Entry(
    ("the strict sign of the divergence", "the honest score", "the cost of any other belief"),
    "strict_convexity",
)

OF_POTENTIALS = {
    "cross_entropy": Entry(("the split of the cross-entropy",), "convexity"),
    "three_point": Entry(("the three-point identity",), "convexity"),
    "divergence_derivatives": Entry(("the derivatives of the divergence",), "convexity"),
    "value_of_information": Entry(("the value of information",), "convexity"),
    "duality": Entry(
        (
            "the round trip",
            "the Fenchel–Young inequality",
            "the duality of divergences",
            "the derivatives of the conjugate",
        ),
        "strict_convexity",
    ),
    "mirror_step": Entry(("the best step", "the best step on the simplex"), "strict_convexity"),
    "semigroup": Entry(
        ("the composition of steps", "the composition of steps on the simplex"), "strict_convexity"
    ),
    "natural_gradient": Entry(("the flow in continuous time",), "strict_convexity"),
    "cumulants": Entry(("the cumulant law",), "strict_convexity"),
}

OF_KERNELS = {
    "information_force": Entry(
        (
            "the force",
            "the gradient of the information potential",
            "the gradient of the cross potential",
            "the gradient in a model's parameter",
        ),
        "definedness",
    ),
    "mmd": Entry(
        (
            "the squared discrepancy",
            "the Euclidean divergence as a potential",
            "the Bregman divergence of the information potential",
        ),
        "definedness",
    ),
    "divergence_sign": Entry(
        (
            "the Bregman divergence of the information potential",
            "the sign of the kernel divergences",
        ),
        "positive_definiteness",
    ),
}
CONVOLUTION = "the product of two Gaussians"
OF_GAUSSIANS = {
    "semigroup": Entry((CONVOLUTION, "the square of a density estimate")),
    "mean_shift": Entry(("the mean shift of a Gaussian",)),
    "two_gaussians": Entry((CONVOLUTION, "the divergences of two Gaussians")),
}
