"""Potentials that are a sum of one function of each entry."""
