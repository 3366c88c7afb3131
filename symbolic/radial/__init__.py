"""Smoothing kernels: the declaration, what it derives, and its laws."""
