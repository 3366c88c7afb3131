"""From kernels to source, and from source to files."""
