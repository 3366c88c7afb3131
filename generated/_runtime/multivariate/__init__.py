# Written by bregkit; do not edit. Digest of the lines below: cb1dc109c8accdb45f00
# mypy: ignore-errors
"""The functions of a joint or a summed potential, which work on whole rows."""
