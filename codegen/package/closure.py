"""The part of the runtime that some modules need: the closure of their imports.

A file that holds nothing but imports, such as the runtime's `__init__.py`, is a facade. Only the
names that are taken from it count, and its copy imports only from the files that are there.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

from bregkit.codegen.package import files
from bregkit.codegen.package.render import TEMPLATES

Module = tuple[str, ...]  # the parts of its dotted name within the package; a folder's is its own


@cache
def _paths() -> dict[Module, str]:
    parts = {path: PurePosixPath(path).with_suffix("").parts for path in files.runtime()}
    return {(own[:-1] if own[-1] == "__init__" else own): path for path, own in parts.items()}


@cache
def _tree(module: Module) -> ast.Module:
    return ast.parse(files.runtime()[_paths()[module]])


def _folder(module: Module) -> Module:
    return PurePosixPath(_paths()[module]).parent.parts


def _statements(node: ast.AST) -> Iterator[ast.ImportFrom]:
    """The relative imports that can run, those inside functions included."""
    if isinstance(node, ast.ImportFrom) and node.level:
        yield node
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in getattr(node, "orelse", ()) if is_for_types else ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def _imports(tree: ast.Module, folder: Module) -> Iterator[tuple[Module, str, str]]:
    """(from which module, which name, under what name)"""
    for statement in _statements(tree):
        base = folder[: len(folder) + 1 - statement.level]
        source = (*base, *(statement.module.split(".") if statement.module else ()))
        yield from ((source, alias.name, alias.asname or alias.name) for alias in statement.names)


@cache
def _exports(module: Module) -> dict[str, tuple[Module, str]]:
    """Each name of a facade, with the module that it comes from and its name there."""
    tree, found = _tree(module), dict[str, tuple[Module, str]]()
    if all(isinstance(s, ast.Expr) or getattr(s, "level", 0) for s in tree.body):
        for source, name, alias in _imports(tree, _folder(module)):
            found |= _exports(source) if name == "*" else {alias: (source, name)}
    return found


def _providers(module: Module, name: str) -> Iterator[Module]:
    """The modules that must be there for `from module import name`."""
    yield module
    if (*module, name) in _paths():
        yield (*module, name)
    elif name in _exports(module):
        yield from _providers(*_exports(module)[name])


def _used(tree: ast.Module, folder: Module) -> Iterator[Module]:
    for source, name, alias in _imports(tree, folder):
        if (module := (*source, name)) not in _paths():
            yield from _providers(source, name)
            continue
        yield module
        for node in ast.walk(tree) if _exports(module) else ():
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == alias:
                yield from _providers(module, node.attr)


def _facade(module: Module, present: set[Module]) -> str:
    imports, left_out, up = dict[str, list[str]](), {}, "." * len(_folder(module))
    for alias, (source, name) in _exports(module).items():
        relative = up + ".".join(source[1:])
        if present.issuperset(_providers(source, name)):
            imports.setdefault(relative, []).append(name if name == alias else f"{name} as {alias}")
        else:
            left_out[alias] = relative, name
    template = TEMPLATES.get_template("facade.py.jinja")
    doc = ast.get_docstring(_tree(module))
    return files.signed(template.render(doc=doc, imports=imports, left_out=left_out))


def runtime(sources: Iterable[str]) -> dict[str, str]:
    """The files of the runtime that emitted modules with these sources need."""
    waiting = [module for source in sources for module in _used(ast.parse(source), ())]
    present = set[Module]()
    while waiting:
        if (module := waiting.pop()) and module not in present:
            present.add(module)
            waiting.append(module[:-1])
            waiting += () if _exports(module) else _used(_tree(module), _folder(module))
    return {
        path: _facade(module, present) if _exports(module) else files.runtime()[path]
        for module, path in _paths().items()
        if module in present
    }
