# Written by bregkit; do not edit. Digest of the lines below: b094a436c7da1da362ea
# mypy: ignore-errors
"""Functions that are made of a potential's other functions, for every kind and back end."""
