"""The public functions of a potential's module: one table for all kinds of potential."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bregkit.codegen.package.render import Function, literal, tupled

ROLES = ("p", "q", "theta", "g", "y", "v")  # the arrays' names, unless a parameter has taken one
ROWS = "Each point is a row along `axis`."
_WITH_MASS = {"simplex_map", "log_simplex_map", "simplex_conjugate", "fenchel_young_loss"}
_WITH_MASS |= {"project", "mirror_step"}
_WITH_LOGITS = {"entropy", "cross_entropy", "divergence", "jensen_divergence", "f_divergence"}
_OPTIONS = {  # the declaration of each, when it is in use, and what it adds to the docstring
    "from_logits": (
        "{}: bool = False",
        "{}",
        "With `{}`, each array stands for its `simplex_map`.",
    ),
    "skew": (
        "{}: float = 0.5",
        "rt.is_skewed({})",
        "With s = `{}`, it is (1 - s)F(p) + sF(q) - F((1 - s)p + sq).",
    ),
}


def unused(name: str, parameters: Sequence[str]) -> str:
    """For an option. As elsewhere, the potential's parameters choose first."""
    return unused(f"{name}_", parameters) if name in parameters else name


class Public(NamedTuple):
    name: str
    arrays: str
    points: int  # the axes of the result are those of this many points
    doc: str
    needs: str = ""  # "inverse" for strict convexity, "simplex", or "ratios"
    masked: bool = False  # whether it has that option
    vjp_arrays: str = ""  # what its `_vjp` takes, if that starts from the result

    @property
    def is_step(self) -> bool:
        return self.name == "mirror_step"

    @property
    def has_mass(self) -> bool:
        return self.name in _WITH_MASS

    def shapes(self, rank: int) -> str:
        """As a NumPy gufunc states them, for points with this many axes."""
        core = ",".join("n" * rank)
        if self.name == "pairwise_divergence":
            return f"(a,{core}),(b,{core})->(a,b)"
        if self.name == "label_loss":
            return "(n),()->()"
        arrays = ",".join(f"({core})" for _ in self.arrays.split())
        return f"{arrays}->({','.join([core] * self.points)})"


_ORDER = " p is the truth and q the belief."
_OBJECTIVE = "⟨θ, p⟩ - F(p)"
_FUNCTIONS = (
    Public("potential", "p", 0, "F(p)."),
    Public("entropy", "p", 0, "H(p) = -F(p)."),
    Public("score", "q", 1, "The reward S(q) = ∇F(q) + (F(q) - ⟨∇F(q), q⟩)·1."),
    Public("cross_entropy", "p q", 0, "H(p, q) = -F(q) - ⟨∇F(q), p - q⟩." + _ORDER),
    Public("divergence", "p q", 0, "D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩." + _ORDER),
    Public("jensen_divergence", "p q", 0, "(F(p) + F(q))/2 - F((p + q)/2)."),
    Public("pairwise_divergence", "p q", 0, "D(p[i]‖q[j]) at [i, j]."),
    Public("mirror_map", "p", 1, "θ = ∇F(p)."),
    Public("inverse_mirror_map", "theta", 1, "The p with ∇F(p) = θ.", "inverse"),
    Public("conjugate", "theta", 0, f"F*(θ) = sup {_OBJECTIVE}.", "inverse"),
    Public("metric", "p", 2, "The Hessian ∇²F(p), in the last two axes."),
    Public("natural_gradient", "p g", 1, "The inverse of the Hessian at p, times g.", "inverse"),
    Public(
        "primal",
        "theta",
        1,
        f"The p in the domain that maximises {_OBJECTIVE}; it may lie on the boundary.",
        "inverse",
    ),
    Public(
        "mirror_step",
        "p g",
        1,
        "The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.",
        "inverse",
    ),
    Public(
        "simplex_map",
        "theta",
        1,
        f"The p on the simplex that maximises {_OBJECTIVE}. -inf masks an entry and entries of "
        "+inf share the mass. A fully masked row is an error, unless masked='zeros'.",
        "simplex",
        masked=True,
        vjp_arrays="p",
    ),
    Public(
        "log_simplex_map",
        "theta",
        1,
        "The logarithm of `simplex_map`, also where that underflows; -inf where it is zero.",
        "simplex",
        masked=True,
    ),
    Public(
        "simplex_conjugate", "theta", 0, f"The maximum of {_OBJECTIVE} on the simplex.", "simplex"
    ),
    Public("project", "p", 1, "The point p' of the simplex with the least D(p'‖p).", "simplex"),
    Public("fenchel_young_loss", "theta y", 0, "simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.", "simplex"),
    Public(
        "label_loss",
        "theta labels",
        0,
        "`fenchel_young_loss` at the corner of the simplex that each integer label names.",
        "simplex",
    ),
)
F_DIVERGENCE = Public(
    "f_divergence",
    "p q",
    0,
    "Csiszár's divergence Σ qᵢ·d(pᵢ/qᵢ ‖ 1), for the divergence d of φ." + _ORDER,
    "ratios",
)


def table(*more: Public, **changes: Mapping[str, Any]) -> list[Public]:
    """The functions and `more`, with other fields for those in which a kind differs."""
    return [public._replace(**changes.get(public.name, {})) for public in (*_FUNCTIONS, *more)]


@dataclass(frozen=True)
class Interface:
    """How one module spells its functions. `names` has the identifier for each role."""

    names: Mapping[str, str]
    parameters: Sequence[str]
    rank: int = 1  # the axes of a point
    mass: str = ""  # the option for the sum of a point of the simplex, if the kind has it

    def masses(self, public: Public, pattern: str = "mass={}") -> list[str]:
        """The source that passes that option on, or declares it."""
        return [pattern.format(self.mass)] if self.mass and public.has_mass else []

    def arrays(self, roles: str) -> list[str]:
        names = {**self.names, "labels": unused("labels", self.parameters)}
        return [names[role] for role in roles.split()]

    def numbers(self, public: Public) -> str:
        """The runtime takes the step after the potential's parameters."""
        return tupled([*self.parameters, *["step"] * public.is_step])

    def named(self, roles: str, by_role: bool = False) -> str:
        """The source of a dict of the arrays. Errors call each by its key."""
        pairs = zip(roles.split(), self.arrays(roles), strict=True)
        return "{" + ", ".join(f'"{role if by_role else x}": {x}' for role, x in pairs) + "}"

    def call(self, callee: str, public: Public, by_role: bool = False, vjp: bool = False) -> str:
        """The source of a call that gives the runtime the function's name."""
        roles, axis = public.arrays, "axis" if self.rank == 1 else "-1"
        rest = [axis, "out", *["masked"] * public.masked]
        if vjp:
            roles, rest = f"{public.vjp_arrays or roles} v", ["wanted", axis]
        first = literal(public.name), self.named(roles, by_role), self.numbers(public)
        rest += ["simplex"] * public.is_step + self.masses(public)
        return f"{callee}({', '.join([*first, *rest])})"

    def signature(self, public: Public, roles: str, *last: str) -> str:
        arrays = [f"{x}: ArrayLike" for x in self.arrays(roles)]
        numbers = [f"{a}: ArrayLike" for a in [*["step"] * public.is_step, *self.parameters]]
        options = ["simplex: bool = False"] * public.is_step + ["*"]
        options += ["axis: int = -1"] * (self.rank == 1) + self.masses(public, "{}: float = 1.0")
        return f"{', '.join([*arrays, '/', *numbers])},\n    {', '.join([*options, *last])},"

    def functions(
        self, present: Sequence[Public], call: Callable[[Public], str], vjp: Callable[[Public], str]
    ) -> list[Function]:
        """Each function, and then each `_vjp`. `call` and `vjp` give their bodies."""

        has_logits = any(f.name == "label_loss" for f in present)

        def options(f: Public) -> dict[str, str]:
            """Those that make it a composite of other functions, with their identifiers."""
            own = ["from_logits"] * (has_logits and f.name in _WITH_LOGITS)
            own += ["skew"] * (f.name == "jensen_divergence")
            return {option: unused(option, self.parameters) for option in own}

        def written(f: Public, part: int) -> list[str]:
            return [_OPTIONS[option][part].format(name) for option, name in options(f).items()]

        def body(f: Public, is_vjp: bool) -> str:
            roles, axis = f.arrays + " v" * is_vjp, "axis" if self.rank == 1 else "-1"
            given = [literal(f.name), self.named(roles, by_role=True), self.numbers(f)]
            given += ["wanted", axis] if is_vjp else [axis, "out"]
            given += [f"{option}={name}" for option, name in options(f).items()]
            composite = f"_COMPOSITE.{'vjp' if is_vjp else 'call'}({', '.join(given)})"
            if f.name == "label_loss":
                return composite
            usual, tests = (vjp if is_vjp else call)(f), " or ".join(written(f, 1))
            return (
                f"(\n        {composite}\n        if {tests}\n        else {usual}\n    )"
                if tests
                else usual
            )

        def value(f: Public) -> Function:
            last = ["out: NDArray[Any] | None = None", *['masked: str = "raise"'] * f.masked]
            signature = self.signature(f, f.arrays, *last, *written(f, 0))
            doc, shapes = " ".join([f.doc, *written(f, 2)]), f.shapes(self.rank)
            return Function(f.name, signature, "NDArray[Any]", doc, body(f, False), shapes)

        def derivative(f: Public) -> Function:
            roles, last = f"{f.vjp_arrays or f.arrays} v", "wanted: Sequence[bool] | None = None"
            signature = self.signature(f, roles, last, *written(f, 0))
            of = f"θ, where {f.vjp_arrays} is that result," if f.vjp_arrays else "each array"
            doc = f"For a cotangent v of `{f.name}`'s result, the cotangents of {of}"
            doc += f"{', of the step' * f.is_step} and of each parameter."
            return Function(f"{f.name}_vjp", signature, "tuple[Any, ...]", doc, body(f, True))

        return [*map(value, present), *map(derivative, present)]
