# Written by bregkit; do not edit. Digest of the lines below: 574424ba06bfda78c9eb
# mypy: ignore-errors
"""A smoothing kernel's functions and gradients, as programs of a framework's own operations."""
