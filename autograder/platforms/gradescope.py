"""Gradescope's export: folders called submission_N, whose owners are in a list beside them.

Its roster is a plain class list, which `rosters` reads.
"""

from collections.abc import Iterator
from datetime import UTC

from autograder.core.config import load_yaml
from autograder.core.submission import Person
from autograder.intake import times
from autograder.intake.bundle import Bundle
from autograder.intake.tree import printable
from autograder.notebooks.limits import MAX_NOTEBOOK_BYTES
from autograder.platforms.folder import Folder

_SOURCE = "Gradescope's time of the submission"


def bundles(folder: Folder) -> Iterator[Bundle]:
    index = next((node for node in folder.nodes if node.name == "submission_metadata.yml"), None)
    if index is None:
        return
    listed = load_yaml(index.read(MAX_NOTEBOOK_BYTES), index.label, as_text=True)
    for node in folder.nodes:
        entry = listed.get(node.name) if isinstance(listed, dict) else None
        if not isinstance(entry, dict):
            continue
        when = times.stamped(_SOURCE, str(entry.get(":created_at")), index.label, folder.zone, UTC)
        members = []
        for row in entry.get(":submitters") or ():
            name, email, number = (
                printable(str(row.get(key) or "")) for key in (":name", ":email", ":sid")
            )
            ids = {key: text for key, text in (("email", email), ("sis_id", number)) if text}
            members.append(Person(name or email or node.name, name, platform=ids))
        student = members[0].student if members else node.name
        yield Bundle(student, [node], folder.where, members=members, when=when, upload=node.name)
