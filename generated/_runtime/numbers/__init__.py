# Written by bregkit; do not edit. Digest of the lines below: 113e7ac2e0e62c52401e
# mypy: ignore-errors
"""The arithmetics in which one formula is evaluated."""
