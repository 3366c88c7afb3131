"""The files of an emitted package. Each carries its own digest, so ours can be told apart."""

import glob
import hashlib
import os
import tempfile
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

RUNTIME = Path(__file__).parents[1] / "runtime"
_SIGNATURE = "# Written by bregkit; do not edit. Digest of the lines below: {}\n"
# A user's mypy reads the signatures, and has nothing to say of code that nobody edits.
_UNCHECKED = "# mypy: ignore-errors\n"
_SCRATCH = ".bregkit-scratch-"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def signed(text: str) -> str:
    return _SIGNATURE.format(digest(text)) + text


def is_signed(text: str) -> bool:
    return text == signed(text.partition("\n")[2])


def read(path: Path) -> str | None:
    """None if there is no such text. Line ends that a checkout changed are changed back."""
    try:
        return path.read_text("utf-8")
    except (OSError, UnicodeDecodeError):
        return None


def is_ours(path: Path) -> bool:
    """Whether bregkit wrote this file, and nobody has changed it since."""
    return not path.is_symlink() and is_signed(read(path) or "")


@cache
def runtime() -> dict[str, str]:
    """All of it."""
    paths = sorted(RUNTIME.rglob("*.py"))
    sources = {f"_runtime/{path.relative_to(RUNTIME).as_posix()}": path for path in paths}
    return {name: signed(_UNCHECKED + path.read_text("utf-8")) for name, path in sources.items()}


def write(directory: Path, files: Mapping[str, str]) -> None:
    """Write all that differ aside, then rename them into place: none is ever half written."""
    changed = {name: text for name, text in files.items() if read(directory / name) != text}
    if not changed:
        return
    directory.parent.mkdir(parents=True, exist_ok=True)
    home = directory if directory.exists() else directory.parent
    with tempfile.TemporaryDirectory(None, _SCRATCH, home, ignore_cleanup_errors=True) as scratch:
        try:
            _install(Path(scratch, "package"), directory, changed)
        except OSError:
            if os.path.exists(scratch):
                raise
            return write(directory, files)  # another writer has finished, and cleared up
        # What a killed writer left cannot be told from what a live one holds, so both go.
        for other in (*directory.glob(f"{_SCRATCH}*"), *directory.parent.glob(f"{_SCRATCH}*")):
            with suppress(OSError):  # as for this writer's own
                other.rename(Path(scratch, uuid.uuid4().hex))


def remove(path: Path) -> None:
    """A source file and its bytecode."""
    for each in (path, *path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc")):
        each.unlink(missing_ok=True)


def prune(directory: Path) -> None:
    """Remove the empty folders in this one, the deepest first."""
    for folder, _, _ in os.walk(directory, topdown=False):
        with suppress(OSError):  # it is not empty
            os.rmdir(folder)


def _install(staged: Path, directory: Path, files: Mapping[str, str]) -> None:
    staged.mkdir()
    for name, text in files.items():
        for folder in reversed(Path(name).parents[:-1]):  # never `staged`, if that was taken away
            (staged / folder).mkdir(exist_ok=True)
        (staged / name).write_text(text, "utf-8", newline="\n")
    try:
        staged.rename(directory)
    except OSError:  # it has files already
        for name in files:
            _replace(staged / name, directory / name)


def _replace(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Python would run its old bytecode for a file of the same size and the same second.
    if target.exists() and int(old := target.stat().st_mtime) >= int(source.stat().st_mtime):
        os.utime(source, (old + 1, old + 1))
    source.replace(target)
