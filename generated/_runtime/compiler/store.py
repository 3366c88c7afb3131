# Written by bregkit; do not edit. Digest of the lines below: 6ad5b64e208d3b8d2759
# mypy: ignore-errors
"""Machine code on disk, in place of numba's own cache.

That one runs a damaged file, ignores a folder that it cannot write to, and raises on a full disk.
"""

import hashlib
import os
import pickle
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

_CHECKSUM = hashlib.sha256().digest_size


def _folders() -> list[Path]:
    """In numba's order: its setting, beside the emitted modules, and the user's cache."""
    package = sys.modules[__name__.rsplit(".", 3)[0]]
    beside = Path(package.__path__[0], "__pycache__")
    fallback = Path(user_cache_dir("numba", appauthor=False), "bregkit")
    if not numba.config.CACHE_DIR:
        return [beside, fallback]
    # An image may be warmed while it is built, and need that setting only as it is read-only.
    warmed = [] if os.access(beside, os.W_OK) else [beside]
    return [Path(numba.config.CACHE_DIR, "bregkit"), *warmed, fallback]


class Store:
    """What numba asks of a function's cache. `name` must change whenever the code would."""

    def __init__(self, name: str) -> None:
        self.paths = [folder / f"{name}.nbc" for folder in _folders()]

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self.paths[0].name.encode() + payload).digest()

    def load_overload(self, _: Any, context: Any) -> Any:
        context.refresh()
        for path in self.paths:
            try:
                contents = path.read_bytes()
            except OSError:
                continue
            if contents[:_CHECKSUM] == self._checksum(payload := contents[_CHECKSUM:]):
                return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, _: Any, result: Any) -> None:
        """In the first folder that takes it. If none does, the next process compiles again."""
        if result.library.has_dynamic_globals:  # it holds addresses of this process
            return
        payload = dumps(result._reduce())
        for path in self.paths:
            aside = path.with_suffix(f".{uuid.uuid4().hex}")
            try:
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    aside.write_bytes(self._checksum(payload) + payload)
                    aside.replace(path)
                    return
            finally:
                with suppress(OSError):
                    aside.unlink()
