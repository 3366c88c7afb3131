# Written by bregkit; do not edit. Digest of the lines below: 315c3ef6efc71ea0d64d
# mypy: ignore-errors
"""A separable potential's functions on the simplex."""
