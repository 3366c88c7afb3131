"""The functions of a smoothing kernel: sums over all pairs of points."""
