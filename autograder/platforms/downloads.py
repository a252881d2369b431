"""From the PATHs that a TA gives to Downloads. The input is only read.

a PATH -> tree (folders and zips alike) -> layouts (whose files) -> Bundles
a student's Bundles -> intake.deliver -> a Delivery
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Delivery, Download
from autograder.intake.bundle import Bundle
from autograder.intake.delivery import deliver
from autograder.intake.recognise import Recogniser
from autograder.intake.tree import open_path, printable
from autograder.platforms.layouts import Layouts


def collect(
    paths: Sequence[Path],
    course: Course,
    skip: Sequence[Path] = (),
    with_roster: bool = False,
    shelf: IO[bytes] | None = None,
) -> list[Download]:
    """The downloads under the paths, in the order given. Folders in `skip` are not searched.

    With a `shelf`, which is a temporary file, the notebooks wait there and not in memory.
    """
    recogniser = Recogniser(course.config)
    skipped = frozenset(str(path.resolve()) for path in skip)
    downloads: list[Download] = []
    for path in paths:
        root, before = open_path(path, skipped), len(downloads)
        if root.disk in skipped:
            raise UserError(f"{path} is also the output folder. Choose another --out.")
        # By download, then by upload or student. One PATH may hold a download for each week.
        sorted_out: dict[str, dict[str, list[Bundle]]] = defaultdict(lambda: defaultdict(list))
        with ExitStack() as stack:
            bundles = Layouts(course.config, stack).split(root, alone=len(paths) == 1)
            for bundle in bundles:
                if bundle.needs_roster and not with_roster:
                    raise UserError(bundle.needs_roster)
                # No file's name holds a slash.
                owner = f"/{bundle.upload}" if bundle.upload else bundle.student
                sorted_out[bundle.download][unicodedata.normalize("NFC", owner)].append(bundle)
            for students in sorted_out.values():
                found = (deliver(own, recogniser, course.config) for own in students.values())
                if deliveries := [_shelved(delivery, shelf) for delivery in found if delivery]:
                    by_platform = any(own[0].upload for own in students.values())
                    named = not root.is_folder and bundles[0].nodes[0] is root
                    downloads.append(Download(deliveries, printable(str(path)), by_platform, named))
        if len(downloads) == before:
            raise UserError(
                f"{path} holds no submissions. Expected notebooks, zips, or a folder a student."
            )
    return downloads


def _shelved(delivery: Delivery, shelf: IO[bytes] | None) -> Delivery:
    if shelf:
        for submission in delivery.submissions.values():
            submission.shelve(shelf)
    return delivery
