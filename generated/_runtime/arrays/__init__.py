# Written by bregkit; do not edit. Digest of the lines below: 2fa700fbd8699c4a6b75
# mypy: ignore-errors
"""The back end for array frameworks: the same forms, traced into their own operations."""
