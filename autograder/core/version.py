"""This release's number. It is written here because a student kit has no package metadata."""

__version__ = "3.0.0"
