"""Potentials that are not separable: joint ones, and those written with `Sum`."""
