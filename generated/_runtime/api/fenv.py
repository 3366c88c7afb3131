# Written by bregkit; do not edit. Digest of the lines below: da11b5984e6c766cc6aa
# mypy: ignore-errors
"""The floating-point environment: `default` runs a function with IEEE's default settings."""

from ..compiler.fenv import default

__all__ = ["default"]
