# Written by bregkit; do not edit. Digest of the lines below: c485f5e0d0d4ce055ed8
# mypy: ignore-errors
"""Elementary and special functions, remainders and solvers, in every arithmetic."""
