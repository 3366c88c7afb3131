"""The rules for the laws of a kernel. These are trusted."""
