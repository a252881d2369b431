"""Find pairs of students who share enough code that is unusual in the class. No score changes.

prints   a fingerprint for each statement of a notebook's answers
pairs    which students share enough, and their code side by side
stored   the cache of both
earlier  the answers of earlier years
"""

from autograder.reports.similarity.pairs import Listing, Pair
from autograder.reports.similarity.stored import opened

__all__ = ["Listing", "Pair", "opened"]
