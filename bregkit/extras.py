"""The optional libraries."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def extra(name: str, package: str = "") -> Iterator[None]:
    """Around the imports of `bregkit.NAME`: if one is missing, say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'bregkit.{name} needs {error.name}: run pip install "{package or name}", '
            f"or install bregkit with its [{name}] extra",
            name=error.name,
        ) from error
