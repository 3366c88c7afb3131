"""The functions of a potential of matrices."""
