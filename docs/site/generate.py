"""A MkDocs hook: the catalogue, the reference and the commands, from the code as it is."""

import inspect
import re
from functools import cached_property
from html import escape
from importlib import import_module

import sympy as sp
import typer

import bregkit
from bregkit.cli import app
from bregkit.symbolic import catalogue, display
from bregkit.symbolic.checker.readers.matrix_language import Eigenvalues
from bregkit.symbolic.declaration import Declaration
from bregkit.symbolic.report import Report, Verdict

KINDS = {
    "separable": ("Separable potentials", "modules.md"),
    "multivariate": ("Joint and summed potentials", "multivariate.md"),
    "matrix": ("Potentials in matrices", "matrices.md"),
    "radial": ("Kernels", "smoothing.md"),
}


def _entry(declared):
    notes = [escape(declared.description)]
    if declared.expect_refuted:
        notes.append(f"Refuted: {', '.join(declared.expect_refuted)}.")
    if declared.kind == "radial":
        finite = declared.integrable
        when = {sp.true: "always", sp.false: "never"}.get(finite) or display.html(finite)
        notes.append(f"Integrable in d dimensions: {when}.")
    formula = f"<p>{display.definition(declared)}</p><p>{display.ranges(declared.ranges)}</p>"
    about = f"<p><code>{declared.name}</code></p><p>{' '.join(notes)}</p>"
    return f'<tr id="{declared.name}"><td>{about}</td><td>{formula}</td></tr>'


def _catalogue():
    found = [d for d in vars(catalogue).values() if isinstance(d, Declaration)]
    for kind in sorted({d.kind for d in found}, key=[*KINDS].index):
        title, page = KINDS[kind]
        yield f"## {title}\n\nSee [their functions]({page})."
        yield f"<table>{''.join(_entry(d) for d in found if d.kind == kind)}</table>"


def _signature(name, function):
    """Without annotations, which editors show."""
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"```py\n{name}{inspect.Signature(bare)}\n```"


def _own_doc(thing):
    """Not one that is inherited from another library, or made up by a dataclass."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text = "" if text.startswith(f"{getattr(thing, '__name__', '')}(") else text
    # Formulas such as A*B*C and p[i](x) are not Markdown.
    return re.sub(r"(`.*?`)|([*_\[<])", lambda m: m[1] or f"&#{ord(m[2])};", text)


def _members(cls):
    """Documented methods, then a list of the attributes. `Declaration`'s are for the prover."""
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith("bregkit")]
    names = [name for base in ours for name in (*inspect.get_annotations(base), *vars(base))]
    internal = {*vars(Declaration), "fresh", "derived", "heading", "searches"}
    hidden = internal if issubclass(cls, Declaration) else ()
    attributes = {}
    for name in dict.fromkeys(n for n in names if n[0] != "_" and n not in hidden):
        member = getattr(cls, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            if member.__module__.startswith("bregkit") and member.__doc__:
                yield from (_signature(f"{cls.__name__}.{name}", member), _own_doc(member))
        else:
            doc = _own_doc(member) if isinstance(member, property | cached_property) else ""
            attributes[f"`{name}`"] = " ".join(doc.split())
    if bare := [name for name, doc in attributes.items() if not doc]:
        yield f"Attributes: {', '.join(bare)}."
    yield "\n".join(f"- {name}: {doc}" for name, doc in attributes.items() if doc)


def _described(name, thing):
    yield f"### {name}"
    if not callable(thing):
        yield (
            f"A range for a matrix: {thing}."
            if isinstance(thing, Eigenvalues)
            else _own_doc(type(thing))
        )
        return
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        is_built = inspect.isclass(thing) and inspect.isfunction(thing.__init__)
        yield _signature(name, thing.__init__ if is_built else thing)
    yield _own_doc(thing)
    yield from _members(thing) if inspect.isclass(thing) else ()


def _reference():
    yield "## bregkit"
    for name in sorted(bregkit._HOMES):
        yield from _described(name, getattr(bregkit, name))
    for result in Report, Verdict:
        yield from (f"### {result.__name__}", _own_doc(result), *_members(result))
    for home in sorted({*bregkit._MODULES, *bregkit._EXTRAS} - {"generated"}):
        module = import_module(f"bregkit.{home}")
        yield from (f"## bregkit.{home}", _own_doc(module))
        defined = (n for n, x in vars(module).items() if inspect.getmodule(x) is module)
        for name in getattr(module, "__all__", sorted(n for n in defined if n[0] != "_")):
            yield from _described(name, getattr(module, name))


def _option(p):
    spelt = f"{', '.join([*p.opts, *p.secondary_opts])} {p.metavar or ''}".strip()
    default = "required" if p.required else p.default or ""
    return f"| `{spelt}` | {p.help or ''} | {default} |"


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        yield f"## {name}\n\n```sh\nbregkit {name} {' '.join(p.metavar for p in arguments)}\n```"
        rows = (_option(p) for p in command.params if p not in arguments)
        yield from (
            command.help,
            "\n".join(["| Option | Effect | Default |", "|---|---|---|", *rows]),
        )


def on_page_markdown(markdown, **_):
    parts = {"catalogue": _catalogue, "reference": _reference, "commands": _commands}
    return re.sub(r"<!-- generated: (\w+) -->", lambda m: "\n\n".join(parts[m[1]]()), markdown)
