"""The registry of small edits. docs/slips.md shows how to add a rule.

scope                             what a rule sees and makes, and the named costs
expressions, calls, statements    the pack for Python
arrays, tables                    the packs for NumPy and pandas
borrowed                          parts of the aligned donor, which only the grader has

A course adds rules of its own in tests/public/edit_rules.py.
"""

import runpy
from functools import lru_cache
from pathlib import Path

from autograder.grading.slips.edits import arrays, borrowed, calls, expressions, statements, tables
from autograder.grading.slips.edits.scope import Rule

_PACKS = (statements, expressions, calls, arrays, tables, borrowed)


@lru_cache(8)
def registry(course_root: Path) -> list[Rule]:
    packs = [vars(pack) for pack in _PACKS]
    if (own := course_root / "tests/public/edit_rules.py").is_file():
        packs.append(runpy.run_path(str(own)))
    return [value for pack in packs for value in pack.values() if isinstance(value, Rule)]
