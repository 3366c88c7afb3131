# Written by bregkit; do not edit. Digest of the lines below: c3fb189ad49082d53444
# mypy: ignore-errors
"""From what users pass to checked arrays, and from results back."""
