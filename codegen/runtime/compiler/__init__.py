"""Compiling with numba: caches, callbacks, signals and the floating-point environment."""
