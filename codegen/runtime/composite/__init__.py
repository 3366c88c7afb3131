"""Functions that are made of a potential's other functions, for every kind and back end."""
