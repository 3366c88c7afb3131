# Written by bregkit; do not edit. Digest of the lines below: d7951527fc9b0ee506c0
# mypy: ignore-errors
"""Threads, and loops over memory."""
