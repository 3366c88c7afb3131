"""A second opinion on each verdict, from samples of the input as it was typed.

Nothing here imports the rest of bregkit, so a fault in reading the input is not repeated.
"""
