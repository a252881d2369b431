"""Rosters from, and grades and feedback for, the platforms that a class is run on."""

from autograder.lms.roster import Roster

__all__ = ["Roster"]
