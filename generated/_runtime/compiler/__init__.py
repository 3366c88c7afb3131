# Written by bregkit; do not edit. Digest of the lines below: 479079eb60b1998de345
# mypy: ignore-errors
"""Compiling with numba: caches, callbacks, signals and the floating-point environment."""
