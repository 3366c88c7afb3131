"""The release. The package's metadata and every emitted module take it from here."""

__version__ = "0.4.0"
