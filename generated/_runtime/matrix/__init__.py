# Written by bregkit; do not edit. Digest of the lines below: 1654c61ff9e08877ce4b
# mypy: ignore-errors
"""The functions of a potential of matrices."""
