"""The derivative of each function of a potential, written once for all kinds."""
