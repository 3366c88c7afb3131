"""The back end for array frameworks: the same forms, traced into their own operations."""
