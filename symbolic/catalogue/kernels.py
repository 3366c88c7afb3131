"""Smoothing kernels, each of width h."""
