"""Measuring emitted functions against their definitions."""
