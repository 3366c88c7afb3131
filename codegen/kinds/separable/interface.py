"""The public functions of a potential's module. Slots in braces are filled with its names."""

from typing import NamedTuple

_OPTIONS = "*, axis: int = -1, out: NDArray[Any] | None = None"
_SIMPLEX = "simplex: bool = False, "


class Public(NamedTuple):
    name: str
    arrays: str
    doc: str
    call: str
    jit: str  # the arguments of `rt.jitable`; empty for functions of Python alone
    needs: str  # the kernel without which it is left out
    options: str = _OPTIONS

    @property
    def shapes(self) -> str:
        """As a NumPy gufunc states them; empty for a function of several results."""
        if self.name == "pairwise_divergence":
            return "(a,n),(b,n)->(a,b)"
        rows = ",".join("(n)" for _ in self.arrays.split(", "))
        return self.jit and f"{rows}->({'n' * ('reduce' not in self.jit)})"


def _formula(name: str, arrays: str, doc: str, reduce: bool, needs: str = "") -> Public:
    first, *rest = arrays.split(", ")
    call = f"_{name.upper()}.call({first}, {(rest or [first])[0]}, {{given}}, axis, out, {reduce})"
    return Public(
        name, arrays, doc, call, f"_{name.upper()}{', reduce=True' * reduce}", needs or name
    )


def _composite(name: str, arrays: str, doc: str) -> Public:
    call = f"_{name.upper()}.call({arrays}, {{given}}, axis, out)"
    return Public(name, arrays, doc, call, f"_{name.upper()}", "potential")


def _simplex(name: str, arrays: str, doc: str, reduce: bool = False) -> Public:
    maps = name == "simplex_map"
    named = ", ".join(f'"{x.strip("{}")}": {x}' for x in arrays.split(", "))
    call = f'_SIMPLEX.call("{name}", {{{{{named}}}}}, {{given}}, axis, out{", masked" * maps})'
    jit, options = f"_SIMPLEX{', reduce=True' * reduce}", ', masked: str = "raise"' * maps
    return Public(name, arrays, doc, call, jit, "response", _OPTIONS + options)


def _product(public: Public) -> Public:
    """The vector-Jacobian product. That of `simplex_map` starts from its result."""
    name, is_step = public.name, "{stepped}" in public.call
    arrays = "{p}" if name == "simplex_map" else public.arrays
    named = ", ".join(f'"{x}": {x}' for x in (*arrays.split(", "), "{v}"))
    given, more = ("{stepped}", ", simplex") if is_step else ("{given}", "")
    of = "θ, where p is that result," if arrays != public.arrays else "each array"
    return Public(
        f"{name}_vjp",
        f"{arrays}, {{v}}",
        f"For a cotangent v of `{name}`'s result, the cotangents of {of}"
        f"{', of the step' * is_step} and of each parameter.",
        f'_PRODUCTS.call("{name}", {{{{{named}}}}}, {given}, wanted, axis{more})',
        "",
        public.needs,
        f"{_SIMPLEX * is_step}*, axis: int = -1, wanted: Sequence[bool] | None = None",
    )


_TRUTH = " p is the truth and q the belief."
_FUNCTIONS = (
    _formula("potential", "{p}", "F(p) = Σ φ(pᵢ), along `axis`.", True),
    _formula("entropy", "{p}", "H(p) = -F(p), along `axis`.", True, needs="potential"),
    _composite("score", "{q}", "The reward Sᵢ(q) = F(q) + ∂ᵢF(q) - ⟨∇F(q), q⟩ for i along `axis`."),
    _formula("cross_entropy", "{p}, {q}", "H(p, q) = -F(q) - ⟨∇F(q), p - q⟩." + _TRUTH, True),
    _formula("divergence", "{p}, {q}", "D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩." + _TRUTH, True),
    _formula("jensen_divergence", "{p}, {q}", "(F(p) + F(q))/2 - F((p + q)/2).", True),
    _composite("pairwise_divergence", "{p}, {q}", "D(p[i]‖q[j]) at [i, j]; rows run along `axis`."),
    _formula("mirror_map", "{p}", "θ = ∇F(p).", False),
    _formula("inverse_mirror_map", "{theta}", "The p with ∇F(p) = θ.", False),
    _formula("conjugate", "{theta}", "F*(θ) = sup ⟨θ, p⟩ - F(p), along `axis`.", True),
    _formula("metric", "{p}", "The diagonal of the Hessian ∇²F(p).", False),
    _formula("natural_gradient", "{p}, {g}", "The inverse of the Hessian at p, times g.", False),
    Public(
        "primal",
        "{theta}",
        "The p in the domain that maximises ⟨θ, p⟩ - F(p); it may lie on the boundary.",
        "_MAXIMISER.call({theta}, {theta}, {given}, axis, out)",
        "_MAXIMISER",
        "primal",
    ),
    Public(
        "mirror_step",
        "{p}, {g}",
        "The p' that maximises ⟨g, p'⟩ - D(p'‖p)/step, on the domain or on the simplex.",
        "_STEP.call({p}, {g}, {stepped}, axis, out, simplex)",
        "_STEP",
        "mirror_step",
        _SIMPLEX + _OPTIONS,
    ),
    _simplex(
        "simplex_map",
        "{theta}",
        "The p on the simplex that maximises ⟨θ, p⟩ - F(p). -inf masks an entry and entries of "
        "+inf share the mass. A fully masked row is an error, unless masked='zeros'.",
    ),
    _simplex("simplex_conjugate", "{theta}", "The maximum of ⟨θ, p⟩ - F(p) on the simplex.", True),
    _simplex("project", "{p}", "The point p' of the simplex with the least D(p'‖p)."),
    _simplex("fenchel_young_loss", "{theta}, {y}", "simplex_conjugate(θ) + F(y) - ⟨θ, y⟩.", True),
)
FUNCTIONS = (*_FUNCTIONS, *map(_product, _FUNCTIONS))
