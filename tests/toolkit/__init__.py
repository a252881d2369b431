"""Inputs and comparisons that hidden and public suites share. Students receive these files."""
