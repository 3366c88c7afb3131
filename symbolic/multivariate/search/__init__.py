"""Proposals for the checker of potentials that are not separable. Nothing here is trusted."""
