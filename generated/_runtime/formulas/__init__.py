# Written by bregkit; do not edit. Digest of the lines below: e05ea050d4f7d2b98522
# mypy: ignore-errors
"""A scalar function of an emitted module, and its stages of rising precision."""
