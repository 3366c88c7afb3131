# Written by bregkit; do not edit. Digest of the lines below: 3b7f348e1d06a450a39e
# mypy: ignore-errors
"""The functions of a smoothing kernel: sums over all pairs of points."""
