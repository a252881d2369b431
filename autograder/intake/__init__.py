"""From whatever was handed in to (student, assignment, cells, time). The input is only read.

    a PATH -> tree (folders and zips alike) -> layouts, platforms (whose files) -> Bundles
    a Bundle -> search (read each file), recognise (for which assignment) -> Candidates
    a student's Candidates -> choose (one for each assignment), times -> a Delivery

A Download holds a Delivery for each student, which holds a Submission for each assignment.
The records say which student and assignment that is, and which download is the later.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Delivery, Download
from autograder.intake import times
from autograder.intake.bundle import Bundle
from autograder.intake.choose import fill
from autograder.intake.layouts import Layouts
from autograder.intake.recognise import Recogniser
from autograder.intake.search import Findings, Search
from autograder.intake.tree import open_path, printable

__all__ = ["collect"]


class _Part(NamedTuple):
    """A bundle, and what was found in it. Canvas gives a student a bundle for each attachment."""

    bundle: Bundle
    found: Findings


def collect(paths: Sequence[Path], course: Course, skip: Sequence[Path] = ()) -> list[Download]:
    """The downloads under the paths, in the order given. Folders in `skip` are not searched."""
    recogniser = Recogniser(course.config)
    skipped = frozenset(str(path.resolve()) for path in skip)
    downloads = []
    for path in paths:
        root = open_path(path, skipped)
        if root.disk in skipped:
            raise UserError(f"{path} is also the output folder. Choose another --out.")
        # By download, then by student. One PATH may hold a download for each week.
        parts: dict[str, dict[str, list[_Part]]] = defaultdict(lambda: defaultdict(list))
        with ExitStack() as stack:
            bundles = Layouts(course.config, stack).split(root, alone=len(paths) == 1)
            for bundle in bundles:
                found = Search(bundle, recogniser).run()
                if found.candidates or not bundle.optional:
                    parts[bundle.download][_owner(bundle)].append(_Part(bundle, found))
        if not parts:
            raise UserError(
                f"{path} holds no submissions. Expected notebooks, zips, or a folder a student."
            )
        named = not root.is_folder and bundles[0].nodes[0] is root
        for students in parts.values():
            deliveries = [_delivery(own, course) for own in students.values()]
            one = any(b.prefix or b.members for own in students.values() for b, _ in own)
            downloads.append(Download(deliveries, printable(str(path)), one, named))
    return downloads


def _owner(bundle: Bundle) -> str:
    """Equal for one student's bundles. No file's name holds a slash."""
    number = bundle.platform.get("canvas_id") or bundle.participant
    return f"/{number}" if number else unicodedata.normalize("NFC", bundle.student)


def _delivery(parts: list[_Part], course: Course) -> Delivery:
    """One student's chosen files, with the platform's ids that exports will need."""
    first = parts[0].bundle
    delivery = Delivery(first.student, printable(first.name), label=printable(first.label))
    delivery.participant, delivery.members = first.participant, first.members
    delivery.address = _address(first)
    found = Findings()
    for bundle, own in parts:
        delivery.platform |= {key: printable(value) for key, value in bundle.platform.items()}
        found.candidates += own.candidates
        found.exports += own.exports
        found.others += own.others
    chosen = fill(delivery, found, course.config)
    # Feedback goes back beside the graded file.
    for key, submission in delivery.submissions.items():
        submission.address = _address(next(b for b, _ in parts if b.prefix == chosen[key].prefix))
        submission.declared = first.stamped
    return delivery


def _address(bundle: Bundle) -> dict[str, str]:
    if "_assignsubmission_" in bundle.prefix:
        return {"moodle_prefix": printable(bundle.prefix)}
    if bundle.when.source == times.CANVAS:
        return {
            "canvas_prefix": printable(bundle.prefix),
            "canvas_file": printable(bundle.nodes[0].name),
        }
    return {}
