"""Exact rewrites of a formula, and the choice among them by measured error."""
