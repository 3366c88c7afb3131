"""The trusted rules for potentials that are not separable."""
