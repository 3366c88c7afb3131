"""From a potential of matrices to its module."""
