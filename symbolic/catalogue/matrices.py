"""Potentials of matrices."""
