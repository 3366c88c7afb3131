"""Writes declarations as an importable package, and tells whether one is up to date."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bregkit.codegen.kinds import NotProved, emit
from bregkit.codegen.package import files, render
from bregkit.symbolic.declaration import Declaration


def _package(modules: Mapping[str, str]) -> dict[str, str]:
    sources = {f"{name}.py": files.signed(source) for name, source in modules.items()}
    sources |= {"__init__.py": files.signed(render.package(modules)), "py.typed": files.signed("")}
    return files.runtime() | sources


def _left_over(directory: Path, wanted: Mapping[str, str]) -> list[str]:
    paths = sorted([*directory.glob("*.py"), *directory.glob("_runtime/**/*.py")])
    names = (path.relative_to(directory).as_posix() for path in paths if files.is_ours(path))
    return [name for name in names if name not in wanted]


def build(
    declarations: Sequence[Declaration], directory: Path, allow_unproved: bool = False
) -> None:
    """One module a declaration. Modules of an earlier build that are no longer declared go."""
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
        (directory / name).unlink()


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
