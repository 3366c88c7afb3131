"""From a smoothing kernel to its module."""
