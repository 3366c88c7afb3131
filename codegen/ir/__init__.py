"""Scalar programs: made from SymPy, and printed as Python."""
