"""Declarations and verdicts in a notebook."""

import re
from html import escape, unescape
from html.parser import HTMLParser
from random import Random
from xml.etree import ElementTree

import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic import catalogue, report, typeset
from bregkit.symbolic.declaration import Declaration

x, a, i, j, n = sp.symbols("x a i j n")
AWKWARD = r"""<b onclick="x">'costs' $5 & 10% </b> \frac{a_b}^~#"""
CATALOGUE = [d for d in vars(catalogue).values() if isinstance(d, Declaration)]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.open, self.text = [], [], ""
        self.feed(markup)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data.replace("\N{INVISIBLE TIMES}", "")


def is_one_formula(latex):
    bare = re.sub(r"\\[\\${}%&#_]", "", latex)
    return bare.count("$") == 2 and bare.count("{") == bare.count("}") and "%" not in bare


@pytest.mark.parametrize("declaration", CATALOGUE, ids=lambda d: d.name)
def test_a_declaration_displays_without_a_proof(declaration):
    before = report.decide.cache_info()
    page, latex = Page(declaration._repr_html_()), declaration._repr_latex_()
    assert report.decide.cache_info() == before
    assert "math" in page.tags and declaration.description in page.text
    assert is_one_formula(latex) and f"{declaration.heading} = " in latex


def test_a_description_stays_text():
    declared = bk.Potential("a_b", x**2, domain={x: sp.Reals}, description=AWKWARD)
    page, latex = Page(declared._repr_html_()), declared._repr_latex_()
    assert AWKWARD in page.text and page.tags.count("b") == 1
    assert is_one_formula(latex) and r"\frac" not in latex and r"\text{a}\_\text{b: }" in latex


def test_a_symbol_stays_text():
    odd = sp.MatrixSymbol("<i>$", n, n)
    assert Page(typeset.mathml(sp.Trace(odd))).text == "tr(<i>$)"
    assert is_one_formula(f"${typeset.latex(sp.Trace(odd))}$")


def test_verdicts_display_with_their_reasons_and_proofs():
    cubic = bk.prove(
        bk.Potential("cubic", x**3, domain={x: sp.Reals}), ["definedness", "convexity"]
    )
    claim = bk.prove_claim(x**2 < x, {x: sp.Reals})
    for shown, verdict in (cubic, cubic["convexity"]), (cubic["convexity"],) * 2, (claim, claim):
        page = Page(shown._repr_html_())
        assert all(words in page.text for words in ("refuted", verdict.reason, verdict.proof))
        assert is_one_formula(shown._repr_latex_()) and r"\text{refuted}" in shown._repr_latex_()


@pytest.mark.parametrize(
    ("formula", "read"),
    [
        (sp.Sum(sp.IndexedBase("u")[i, j] + 1, (j, 0, i), (i, 0, n)), "∑i=0n∑j=0i(ui,j+1)"),
        (sp.Piecewise((-x, x < 1), (sp.loggamma(x), True)), "{−xif\xa0x<1log Γ(x)otherwise"),
        (sp.Interval.Lopen(-1, a), "(−1,a]"),
        (sp.exp(x) * (a - x), "(a−x)ex"),
    ],
)
def test_mathml_reads_as_the_formula(formula, read):
    assert Page(typeset.mathml(formula)).text == read


def spoken(node):
    """MathML as SymPy's input. A row adds no brackets, as a reader sees none."""
    parts = [*map(spoken, node)]
    forms = {
        "mfrac": "(({})/({}))",
        "msup": "{}**({})",
        "msqrt": "sqrt({})",
        "mroot": "root({},{})",
    }
    words = {"\N{INVISIBLE TIMES}": "*", "e": "E", "π": "pi"}
    if node.tag in forms:
        return forms[node.tag].format(*parts)
    return "".join(parts) if parts else words.get(node.text, node.text.replace("−", "-"))


def random_formula(random, depth):
    if not depth:
        return random.choice([x, a, -x, sp.Rational(-2, 3), sp.Integer(2), sp.pi, sp.E])
    u, v = (random_formula(random, random.randrange(depth)) for _ in "uv")
    kept = sp.factor_terms(-u - v, sign=True), sp.factor(2 * u - 2 * v * x)
    return random.choice(
        [u + v, u - v, u * v, u / v, u**v, sp.exp(u), sp.sqrt(u), sp.log(u), *kept]
    )


def test_mathml_has_every_bracket_that_it_needs():
    random, at = Random(0), {x: 0.7, a: 0.4}
    unevaluated = sp.Mul(-1, x + a, evaluate=False)
    formulas = [unevaluated, sp.Add(1, unevaluated, evaluate=False), sp.exp(x) ** a, (1 / x) ** a]
    for formula in formulas + [random_formula(random, 3) for _ in range(100)]:
        if not formula.has(sp.zoo, sp.nan, sp.I):
            read = sp.sympify(spoken(ElementTree.fromstring(entities(typeset.mathml(formula)))))
            assert complex(read.subs(at)) == pytest.approx(complex(formula.subs(at))), formula


def entities(markup):
    return re.sub(r"&\w+;", lambda found: escape(unescape(found[0])), markup)
