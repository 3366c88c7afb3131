"""The floating-point environment: `default` runs a function with IEEE's default settings."""

from ..compiler.fenv import default

__all__ = ["default"]
