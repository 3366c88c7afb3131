"""The public functions of a matrix potential's module."""

from typing import NamedTuple


class Public(NamedTuple):
    name: str
    arrays: str
    points: int  # the axes of the result are those of this many points
    doc: str
    needs: str = ""

    def shapes(self, rank: int) -> str:
        """As a NumPy gufunc states them, for points with this many axes."""
        core = ",".join("n" * rank)
        if self.name == "pairwise_divergence":
            return f"(a,{core}),(b,{core})->(a,b)"
        arrays = ",".join(f"({core})" for _ in self.arrays.split())
        return f"{arrays}->({','.join([core] * self.points)})"


_TRUTH = " p is the truth and q the belief."
_STATES = "the simplex, which for matrices is the positive semidefinite ones of trace one"
FUNCTIONS = (
    Public("potential", "p", 0, "F(p)."),
    Public("entropy", "p", 0, "H(p) = -F(p)."),
    Public("score", "q", 1, "The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1."),
    Public("cross_entropy", "p q", 0, "H(p, q) = -F(q) - ⟨∇F(q), p - q⟩." + _TRUTH),
    Public("divergence", "p q", 0, "D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩." + _TRUTH),
    Public("jensen_divergence", "p q", 0, "(F(p) + F(q))/2 - F((p + q)/2)."),
    Public("pairwise_divergence", "p q", 0, "D(p[i]‖q[j]) at [i, j]."),
    Public("mirror_map", "p", 1, "θ = ∇F(p)."),
    Public("metric", "p", 2, "The Hessian ∇²F(p), which sees only the symmetric part of a matrix."),
    Public("inverse_mirror_map", "theta", 1, "The p with ∇F(p) = θ.", "inverse"),
    Public("conjugate", "theta", 0, "F*(θ) = sup ⟨θ, p⟩ - F(p).", "inverse"),
    Public("natural_gradient", "p g", 1, "The inverse of the Hessian at p, times g.", "inverse"),
    Public("primal", "theta", 1, "The p in the domain that maximises ⟨θ, p⟩ - F(p).", "inverse"),
    Public("mirror_step", "p g", 1, "The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step.", "inverse"),
    Public("simplex_map", "theta", 1, f"The maximiser of ⟨θ, p⟩ - F(p) on {_STATES}.", "simplex"),
    Public(
        "simplex_conjugate", "theta", 0, "The maximum of ⟨θ, p⟩ - F(p) on the simplex.", "simplex"
    ),
    Public("project", "p", 1, "The p' on the simplex with the least D(p'‖p).", "simplex"),
    Public("fenchel_young_loss", "theta y", 0, "simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.", "simplex"),
)
