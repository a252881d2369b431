"""Rosters from, and grades and feedback for, the platforms that a class is run on."""

from autograder.lms.roster import apply_roster

__all__ = ["apply_roster"]
