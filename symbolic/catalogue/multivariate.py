"""Potentials that are not separable."""
