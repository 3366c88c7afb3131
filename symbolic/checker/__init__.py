"""The trusted base: all that a verdict rests on. It imports nothing else of bregkit."""
