"""`compile`: a declaration's module, from a cache that is addressed by content.

Stored pickles name `compile` by this module's path.
"""

import importlib.util
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import platformdirs
import sympy as sp
from numba.core.compiler_lock import global_compiler_lock as _LOCK

from bregkit.codegen.kinds import emit, higher
from bregkit.codegen.package import declared, files
from bregkit.symbolic.declaration import Declaration
from bregkit.version import __version__

# A fork waits for a module that is being emitted. The lock is numba's, for which the runtime makes
# it wait too: two locks could be taken in either order.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


@cache
def _generator() -> str:
    """A digest of everything that decides what is emitted."""
    roots = [
        Path(str(sys.modules[f"bregkit.{part}"].__file__)).parent
        for part in ("codegen", "symbolic")
    ]
    paths = (
        path for root in roots for kind in ("*.py", "*.jinja") for path in sorted(root.rglob(kind))
    )
    texts = (path.read_text("utf-8") for path in paths)
    return files.digest("".join([__version__, sp.__version__, *texts]))


class _Text(SourceLoader):
    """Runs source that has been checked. Bytecode on disk has no checksum, so none is kept."""

    def __init__(self, path: Path, source: str) -> None:
        self.path, self.source = path, source

    def get_filename(self, fullname: str) -> str:
        return str(self.path)

    def get_data(self, path: str) -> bytes:
        return self.source.encode()


def _load(spec: ModuleSpec | None) -> ModuleType:
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        if spec.loader:
            spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[spec.name]
        raise
    return module


@cache
def _package() -> tuple[str, Path]:
    """One package for all declarations, so that they share the runtime's compiled drivers.

    Its folder holds their source and machine code. Its runtime is read from bregkit's own.
    """
    name = f"_bregkit_{_generator()}"
    directory = Path(
        os.environ.get("BREGKIT_CACHE_DIR") or platformdirs.user_cache_dir("bregkit"), name
    ).absolute()
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(directory)]
    _load(spec)
    _load(importlib.util.spec_from_file_location(f"{name}._runtime", files.RUNTIME / "__init__.py"))
    return name, directory


def compile(potential: Declaration, *, allow_unproved: bool = False) -> ModuleType:
    """The emitted module. A potential must be proved convex, or be unknown and `allow_unproved`."""
    if not isinstance(potential, Declaration):
        raise TypeError(f"compile takes a Potential or a Kernel, not {type(potential).__name__}")
    key = repr((sp.srepr(potential), allow_unproved))
    with _LOCK:
        module = _cached(potential.name[:40], key, lambda: emit(potential, allow_unproved))
        _remember(module, potential, allow_unproved)
        return module


@cache
def derivative(declaration: str, *which: Any) -> ModuleType:
    """A module with one more derivative of what an emitted module has as `_DECLARATION`."""
    with _LOCK:
        key = repr((declaration, which))
        return _cached("derivative", key, lambda: higher(declared.read(declaration), *which))


def _cached(stem: str, key: str, emitted: Callable[[], str]) -> ModuleType:
    (package, directory), name = _package(), f"{stem}_{files.digest(key)}"
    if module := sys.modules.get(f"{package}.{name}"):
        return module
    source = files.read(path := directory / f"{name}.py") or ""
    if not files.is_signed(source):
        source = files.signed(emitted())
        with suppress(OSError):  # a full or read-only cache costs time, and nothing else
            files.write(directory, {path.name: source})
    return _load(importlib.util.spec_from_loader(f"{package}.{name}", _Text(path, source)))


class _Name(str):
    """A module's name, whose pickle brings the module: that of a function holds nothing else."""

    def __reduce__(self) -> Any:
        return getattr, (sys.modules[self], "__name__")


def _remember(module: ModuleType, declaration: Declaration, allow_unproved: bool) -> None:
    """Pickle the module and its functions as the declaration, which any release can compile."""
    vars(module)["__origin__"] = partial(compile, allow_unproved=allow_unproved), (declaration,)
    for name in module.__all__:
        if isinstance(function := getattr(module, name), FunctionType):
            function.__module__ = _Name(module.__name__)
