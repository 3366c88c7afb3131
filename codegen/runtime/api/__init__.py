"""What bregkit's methods and adapters may use of the runtime: the `__all__` of each module here.

The rest of the runtime is private. This file imports nothing, so a method loads only what it uses.
"""
