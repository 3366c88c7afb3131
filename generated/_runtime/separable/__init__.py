# Written by bregkit; do not edit. Digest of the lines below: 89be86773c6b70356966
# mypy: ignore-errors
"""The functions of a separable potential."""
