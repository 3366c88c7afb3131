"""The functions of a separable potential."""
