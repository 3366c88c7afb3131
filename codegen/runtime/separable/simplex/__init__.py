"""A separable potential's functions on the simplex."""
