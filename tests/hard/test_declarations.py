"""Declarations of every kind, as people write them."""

import inspect
import math
import symtable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import sympy as sp
from hard_cases import generated, run
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.codegen.ir.names import identifiers
from bregkit.codegen.kinds.separable import emit
from bregkit.declarations import load
from bregkit.symbolic.checker import timeout

POSITIVE = sp.Interval.open(0, sp.oo)
x, y, i, size, a = sp.symbols("x y i size a")
u, M = sp.IndexedBase("u"), sp.MatrixSymbol("M", size, size)


def potential(formula, domain):
    return lambda c, name="own", **rest: bk.Potential(name, formula(c), domain=domain, **rest)


def kernel(c, name="own", **rest):
    return bk.Kernel(name, c * sp.exp(-(x**2)), distance=x, **rest)


# Each is a multiple c of a plain formula.
KINDS = {
    "separable": potential(lambda c: c * x**2, {x: sp.Reals}),
    "joint": potential(lambda c: c * (x**2 + y**2), {x: sp.Reals, y: sp.Reals}),
    "summed": potential(lambda c: c * sp.Sum(u[i] ** 2, (i, 0, size - 1)), {u: sp.Reals}),
    "matrix": potential(lambda c: c * sp.Trace(M**2), {M: bk.Symmetric}),
    "radial": kernel,
}
each_kind = pytest.mark.parametrize("declare", KINDS.values(), ids=KINDS)
TEXT = 'a """ quote\\ \\N{x} {{ 1/0 }} [bold]<b>\r\n\0 é \'\'\' "'


def value(module, **parameters):
    """The multiple c."""
    if module.KIND == "radial":
        return module.gram([0.0], [0.0], **parameters)[0, 0]
    return module.potential([[1.0]] if module.KIND == "matrix" else [1.0, 0.0], **parameters)


@each_kind
def test_awkward_names_and_text(declare):
    names = ["lambda", "ϕ", "out", "v", "X", "p", "theta", "n"]
    symbols = sp.symbols(names)
    params = dict.fromkeys(symbols, POSITIVE)
    declared = declare(sp.prod(symbols), "lanes", params=params, description=TEXT)
    module = bk.compile(declared)
    assert ("lambda_", "φ", "out_", *names[3:]) == module.PARAMETERS
    assert value(module, **dict(zip(module.PARAMETERS, range(1, 9), strict=True))) == 40320
    assert "quote\\ \\N{x} {{ 1/0 }} [bold]<b>" in module.__doc__
    for name in module.SIGNATURES:
        for function in getattr(module, name), getattr(module, f"{name}_vjp"):
            given = inspect.signature(function).parameters
            assert all(given[k].kind is given[k].POSITIONAL_OR_KEYWORD for k in module.PARAMETERS)


@pytest.mark.parametrize("name", ["tsallis", "pnorm", "mahalanobis", "cauchy_kernel"])
def test_no_parameter_can_hide_a_name_that_emitted_code_needs(name):
    module, needed = generated(name), set()

    def visit(scope, inside):
        inside = inside or {*module.PARAMETERS} <= {*scope.get_identifiers()}
        needed.update(s.get_name() for s in scope.get_symbols() if inside and s.is_global())
        for child in scope.get_children():
            visit(child, inside)

    visit(symtable.symtable(Path(module.__file__).read_text("utf-8"), name, "exec"), False)
    symbols = [*map(sp.Symbol, needed)]
    kept = {s.name for s, name in identifiers(symbols, []).items() if name == s.name}
    # The emitters of these kinds set aside the rest.
    assert "rt" in needed and kept <= {"fields", "mutual", "objectives", "Quadratic", "Term"}


@each_kind
def test_equal_declarations_have_one_key_and_others_their_own(declare):
    def key(c, extent=POSITIVE, symbol=a, **rest):
        return sp.srepr(declare(c * symbol, params={symbol: extent}, **rest))

    half = sp.S.Half
    assert key(half) == key(half) == key(half, symbol=sp.Symbol("a", positive=True))
    others = [key(half), key(half + sp.S(10) ** -30), key(half, sp.Interval(1, 2))]
    others += [key(half, sp.Interval.open(1, 2)), key(half, symbol=sp.Symbol("b"))]
    assert len({*others, key(half, description="another")}) == 6


@each_kind
def test_floats_and_assumptions(declare):
    assert declare(0.1).problem == declare(sp.Rational(1, 10)).problem
    assert not declare(0.1).formula.atoms(sp.Float)
    assumed = sp.Symbol("a", positive=True)
    with pytest.raises(bk.DeclarationError, match="a is assumed not to be negative"):
        declare(sp.sqrt(assumed**2), params={assumed: sp.Reals})
    for number in math.inf, math.nan, 1j:
        with pytest.raises(bk.DeclarationError):
            declare(number)


def test_matrix_domains_of_one_name_are_told_apart():
    sets = bk.Symmetric, bk.PositiveDefinite, bk.PositiveSemidefinite, bk.NegativeDefinite
    keys = {sp.srepr(bk.Potential("own", sp.Trace(M**2), domain={M: s})) for s in sets}
    assert len(keys) == len(sets)


HEAD = "import math, numpy as np, sympy as sp, bregkit as bk\nx = sp.Symbol('x')\n"
KERNEL = "k = bk.Kernel('jit', {}, distance=x, description='é')\n"


@pytest.mark.parametrize(
    ("source", "encoding", "words"),
    [
        (KERNEL.format("math.exp(-x)"), "utf-8", r"py:3: .* not math's"),
        (KERNEL.format("np.exp(-x)"), "utf-8", r"py:3: .* not NumPy's"),
        (KERNEL.format("max(1 - x, 0)"), "utf-8", r"py:3: .*sp\.Max"),
        (KERNEL.format("1 / (1 + x^2)"), "utf-8", r"py:3: .*\*\*"),
        (KERNEL.format("lambda x: x"), "utf-8", r"py:3: .*SymPy expression"),
        (KERNEL.format("x"), "utf-16", "as UTF-8"),
        (KERNEL.format("x"), "cp1252", "as UTF-8"),
        (KERNEL.format("x") + "p = bk.Potential('JIT', x, domain={x: sp.Reals})", "utf-8", "two"),
    ],
)
def test_a_slip_in_a_file_is_explained(tmp_path, source, encoding, words):
    (tmp_path / "mine.py").write_text(HEAD + source, encoding)
    with pytest.raises(bk.DeclarationError, match=words):
        load(tmp_path / "mine.py")


def test_a_file_from_windows_builds_under_names_of_ours(tmp_path):
    file = tmp_path / "Meine Einträge [1]" / "sympy (copy).py"
    file.parent.mkdir()
    source = HEAD + KERNEL.format("sp.exp(-0.5 * x**2)")
    source += "from bregkit.symbolic.catalogue import mahalanobis as m\n"
    source += "m = bk.Potential('numpy', m.formula, domain=m.domain, params=m.params)\n"
    file.write_text(source, "utf-8-sig", newline="\r\n")
    built = str(file.parent / "bregkit_own")
    result = CliRunner().invoke(app, ["build", str(file), "-o", built, "--no-measure"])
    assert result.exit_code == 0, result.output
    code = "from bregkit_own import jit, numpy; print(jit.__doc__[:6] == 'jit: é', numpy.KIND)"
    assert run(file.parent, code) == "True matrix\n"


HUGE = """
    import sympy as sp, bregkit as bk
    from functools import reduce
    from hard_cases import cap

    x, y, a, b, i, n = sp.symbols("x y a b i n")
    u, M, P = sp.IndexedBase("u"), sp.MatrixSymbol("M", n, n), sp.Interval.open(0, sp.oo)
    params, indices = {a: P, b: P}, sp.symbols("i:12")

    def refusal(formula, domain):
        cap(3, gigabytes=1)
        try:
            if domain is None:
                bk.compile(bk.Kernel("huge", formula, distance=x, params=params))
            bk.compile(bk.Potential("huge", formula, domain=domain, params=params))
        except bk.DeclarationError as error:
            print(error)

    def nested(wrap, depth, inside):
        return reduce(lambda inner, _: wrap(inner), range(depth), inside)

    for grown in (
        lambda t: (t + a + b + 1) ** 1000,
        lambda t: t ** -(10**9),
        lambda t: nested(lambda s: (s + b) ** 2, 15, t),
        lambda t: nested(lambda s: sp.atan(s, evaluate=False), 45, t),
        lambda t: nested(lambda s: sp.Pow(s, s, evaluate=False), 13, t),
    ):
        refusal(grown(x), {x: P})
        refusal(grown(x), None)
        refusal(grown(x), {x: P, y: P})
        refusal(grown(sp.Sum(u[i], (i, 0, n - 1))), {u: P})
        refusal(sp.Mul(grown(a), sp.Trace(M), evaluate=False), {M: bk.Symmetric})
    entries = sp.Add(*(u[k] for k in indices))
    refusal(sp.Sum(entries**12, *((k, 0, n - 1) for k in indices)), {u: P})
    refusal(sp.Trace(nested(lambda s: sp.MatPow(s, 8), 9, M)), {M: bk.Symmetric})
    refusal(sp.log(sp.Determinant(2 * M) ** 10**10), {M: bk.PositiveDefinite})
    refusal(x**2, {x: sp.Interval(0, (2**4000 * a + 1) ** 99)})
    refusal(x**2 * nested(sp.exp, 4, 10), {x: P})
    refusal(2**x, {x: sp.Interval(0, 10**12)})
"""


def test_emission_that_would_not_end_is_refused(monkeypatch):
    def endless(*_, **__):  # an inner limit must not take the outer one for its own
        with suppress(BaseException):  # nor may one dropped interrupt end it
            sp.expand(sum(sp.symbols("a:z")) ** 99)
        timeout.within(1000, lambda: sp.expand(sum(sp.symbols("a:z")) ** 99))

    monkeypatch.setattr(emit, "prove", endless)
    monkeypatch.setenv("BREGKIT_EMIT_SECONDS", "0.01")
    declared = KINDS["separable"](77)
    with ThreadPoolExecutor(1) as thread, pytest.raises(bk.DeclarationError, match=r"0\.01 sec"):
        thread.submit(bk.compile, declared).result()


def test_a_formula_past_a_limit_is_refused_at_once(tmp_path):
    lines = run(tmp_path, HUGE).splitlines()
    assert len(lines) == 31 and all("too " in line or "more than" in line for line in lines), lines
