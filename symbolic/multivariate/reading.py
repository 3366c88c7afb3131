"""Pickles from 0.3.0 name this class here."""

from bregkit.symbolic.checker.readers.summed import Reading

__all__ = ["Reading"]
