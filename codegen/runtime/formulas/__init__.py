"""A scalar function of an emitted module, and its stages of rising precision."""
