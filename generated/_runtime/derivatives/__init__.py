# Written by bregkit; do not edit. Digest of the lines below: 0b2d3343d85d5902ac8d
# mypy: ignore-errors
"""The derivative of each function of a potential, written once for all kinds."""
