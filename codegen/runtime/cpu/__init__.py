"""Threads, and loops over memory."""
