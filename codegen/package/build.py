"""Writes declarations as an importable package, and tells whether one is up to date."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from bregkit.codegen.kinds import NotProved, emit
from bregkit.codegen.package import closure, files, render
from bregkit.symbolic.declaration import Declaration


def _is_catalogue(modules: Mapping[str, str]) -> bool:
    """Its package also serves bregkit's own methods, which may import any of the runtime."""
    catalogue = sys.modules.get("bregkit.symbolic.catalogue")  # loaded, if these come from it
    made = vars(catalogue).values() if catalogue else ()
    names = {each.name for each in made if isinstance(each, Declaration)}
    return bool(names) and names == modules.keys()


def _package(modules: Mapping[str, str]) -> dict[str, str]:
    sources = {f"{name}.py": files.signed(source) for name, source in modules.items()}
    sources |= {"__init__.py": files.signed(render.package(modules)), "py.typed": files.signed("")}
    runtime = files.runtime() if _is_catalogue(modules) else closure.runtime(modules.values())
    return runtime | sources


def _left_over(directory: Path, wanted: Mapping[str, str]) -> list[str]:
    paths = sorted([*directory.glob("*.py"), *directory.glob("_runtime/**/*.py")])
    names = (path.relative_to(directory).as_posix() for path in paths if files.is_ours(path))
    return [name for name in names if name not in wanted]


def build(
    declarations: Sequence[Declaration], directory: Path, allow_unproved: bool = False
) -> None:
    """One module a declaration. What an earlier build wrote and this one does not need goes."""
    wanted = _package({d.name: emit(d, allow_unproved) for d in declarations})
    if directory.exists() and not directory.is_dir():
        raise FileExistsError(f"{directory} is a file; name a directory for the package")
    for path in (directory / name for name in wanted):
        if (path.exists() or path.is_symlink()) and not files.is_ours(path):
            raise FileExistsError(
                f"{path} was not written by bregkit, or has been edited since. Nothing was "
                "written: move it away, or name another directory."
            )
    files.write(directory, wanted)
    for name in _left_over(directory, wanted):
        files.remove(directory / name)
    files.prune(directory / "_runtime")


def stale(declarations: Sequence[Declaration], directory: Path) -> list[str]:
    """The files that `build` would write or remove."""
    modules = {}
    for declaration in declarations:
        path = directory / f"{declaration.name}.py"
        try:
            modules[declaration.name] = emit(
                declaration, render.UNPROVED in (files.read(path) or "")
            )
        except NotProved:
            continue  # it has no module, and its verdicts say why
    wanted = _package(modules)
    changed = [name for name, text in wanted.items() if files.read(directory / name) != text]
    return sorted(changed + _left_over(directory, wanted))
