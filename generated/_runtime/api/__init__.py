# Written by bregkit; do not edit. Digest of the lines below: 93c496f424ce03ae9bac
# mypy: ignore-errors
"""What bregkit's methods and adapters may use of the runtime: the `__all__` of each module here.

The rest of the runtime is private. This file imports nothing, so a method loads only what it uses.
"""
