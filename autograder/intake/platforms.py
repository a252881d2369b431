"""The downloads of Canvas, Moodle, Blackboard, Gradescope and GitHub Classroom.

Each reader takes what a folder holds, and gives no bundles unless the folder is its platform's.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, tzinfo

from autograder.core.config import load_yaml
from autograder.core.errors import UserError
from autograder.core.submission import Person, When
from autograder.intake import times
from autograder.intake.bundle import Bundle
from autograder.intake.tree import Node, printable
from autograder.notebooks.limits import MAX_NOTEBOOK_BYTES
from autograder.notebooks.reading import decode

# Like Canvas itself, take the first two numbers for the user and the attachment. It writes the
# name in lower case, without punctuation.
_AFTER_NAME = (
    r"(?P<late>LATE_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d{0,29})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_CANVAS = re.compile(r"(?P<prefix>(?:(?P<name>[^\sA-Z.,-]*?)_)??" + _AFTER_NAME)
_CANVAS_TEAM = re.compile(r"(?P<prefix>(?P<name>(?P<stem>[^\sA-Z.,-]*?_)??\d{1,3})_" + _AFTER_NAME)
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?)(?P<file>.*)"
)
_BLACKBOARD = re.compile(
    r"(?P<prefix>(?P<who>.+?)_attempt_(?P<at>\d{4}(?:-\d\d){5}))(?:_(?P<file>.+)|\.txt)"
)
_DATED = re.compile(r"(?<!\d)20\d\d_\d\d?_$")
_CLONES = re.compile(r"(?P<slug>.+?)(?:-submissions|_submissions_[\dT_:Z-]+)")
_MOST_ATTACHMENTS = 8  # Of the average student, in one Canvas download.


def read(
    nodes: list[Node], where: str, zone: tzinfo, is_generic: Callable[[str], bool]
) -> list[Bundle]:
    return (
        _gradescope(nodes, where, zone)
        or list(_blackboard(nodes, where, zone))
        or [*_moodle(nodes, where), *_canvas(nodes, where, is_generic)]
    )


def clones(folder: str, nodes: list[Node], where: str) -> list[Bundle]:
    if not (match := _CLONES.fullmatch(folder)):
        return []
    users = ((node, node.name.removeprefix(match["slug"] + "-")) for node in nodes)
    return [
        Bundle(user, [node], where, platform={"github": user})
        for node, user in users
        if node.is_folder and user not in ("", node.name)
    ]


def _moodle(nodes: list[Node], where: str) -> Iterator[Bundle]:
    for node in nodes:
        if match := _MOODLE.fullmatch(node.name):
            yield Bundle(
                match["name"],
                [replace(node, name=match["file"] or node.name)],
                where,
                name=match["name"],
                prefix=match["prefix"],
                participant=match["id"] or "",
                when=When(
                    problem="Moodle's download has no times. Give its worksheet as --roster."
                ),
            )


def _canvas(nodes: list[Node], where: str, is_generic: Callable[[str], bool]) -> list[Bundle]:
    bundles, pattern = [], _CANVAS_TEAM if _are_numbered_teams(nodes) else _CANVAS
    for node in nodes:
        match = pattern.fullmatch(node.name)
        if not match or _DATED.search(match["prefix"]) or _MOODLE.fullmatch(node.name):
            continue
        anonymous = match["id"].startswith("anon")
        if match["name"] is not None or anonymous:
            upload = int(match["upload"]) if match["upload"] else None
            bundle = Bundle(
                "_".join(filter(None, [match["name"], match["id"]])),
                [replace(node, name=match["file"])],
                where,
                platform={} if anonymous else {"canvas_id": match["id"]},
                prefix=match["prefix"],
                when=When(times.CANVAS, late=bool(match["late"]), upload=upload),
            )
            bundles.append(bundle)
    numbered = [bundle for bundle in bundles if bundle.platform]
    return [] if numbered and _only_look_like_canvas(numbered, is_generic) else bundles


def _are_numbered_teams(nodes: list[Node]) -> bool:
    """Whether the first number is part of a group's name throughout, as in team_1 and team_2."""
    teams = [_CANVAS_TEAM.fullmatch(node.name) for node in nodes if _CANVAS.fullmatch(node.name)]
    names = {team["name"]: team["stem"] for team in teams if team}
    return all(teams) and len(names) > 1 and len(set(names.values())) == 1


def _only_look_like_canvas(bundles: list[Bundle], is_generic: Callable[[str], bool]) -> bool:
    """Whether names like cs_21_101_asha.ipynb would merge a class into a student or two."""
    work = [b for b in bundles if b.nodes[0].suffix in (".ipynb", ".zip")]
    each = len(work) / (len({b.student for b in work}) or 1)
    short = all((b.when.upload or 0) < 1000 for b in work)  # Attachment ids are long.
    personal = len({b.nodes[0].name for b in work}) == len(work)
    # In Canvas one number goes with one name, and one attachment id with one file.
    named_twice = len({b.student for b in bundles}) > len(
        {b.platform["canvas_id"] for b in bundles}
    )
    files = {(b.prefix, b.nodes[0].stem.partition(" (")[0]) for b in work}
    return (
        named_twice
        or len(files) > len({b.prefix for b in work})
        or all(b.nodes[0].is_folder for b in bundles)  # A few would be zips that were unpacked.
        or each > _MOST_ATTACHMENTS
        or (each >= 2 and personal and (short or all(is_generic(b.label) for b in work)))
    )


def _blackboard(nodes: list[Node], where: str, zone: tzinfo) -> Iterator[Bundle]:
    """TITLE_USER_attempt_TIME_FILE, beside a receipt. TITLE and USER may hold underscores."""
    found = [(node, match) for node in nodes if (match := _BLACKBOARD.fullmatch(node.name))]
    receipts = {m["prefix"]: _text(node) for node, m in found if not m["file"]}
    title = os.path.commonprefix([match["who"] for _, match in found]).rpartition("_")[0]
    latest = {m["who"]: m["at"] for _, m in sorted(found, key=lambda one: one[1]["at"])}
    for node, match in sorted(found, key=lambda one: one[1]["at"]):
        receipt = receipts.get(match["prefix"], "")
        named = re.match(r"[^:\n]+: *(.*?) *\((\S+)\)\s*$", receipt, re.MULTILINE)
        user = printable(named[2]) if named else match["who"].removeprefix(title + "_")
        stated = re.search(r"\d:\d\d:\d\d\b.* ([A-Z]{2,5})\s*$", receipt, re.MULTILINE)
        stamp = "{}-{}-{} {}:{}:{}".format(*match["at"].split("-"))
        if stated and stated[1] not in ("AM", "PM"):
            stamp += f" {stated[1]}"
        yield Bundle(
            user,
            [replace(node, name=match["file"] or node.name)],
            # An earlier attempt is a download of its own, so that its time orders it.
            where if match["at"] == latest[match["who"]] else f"{where}/{match['at']}",
            name=named[1] if named else "",
            platform={"login": user},
            prefix=match["prefix"],
            when=times.stamped(times.BLACKBOARD, stamp, node.label, zone, zone),
        )


def _gradescope(nodes: list[Node], where: str, zone: tzinfo) -> list[Bundle]:
    """Folders called submission_N, whose owners are in submission_metadata.yml."""
    index = next((node for node in nodes if node.name == "submission_metadata.yml"), None)
    if index is None:
        return []
    listed = load_yaml(index.read(MAX_NOTEBOOK_BYTES), index.label, as_text=True)
    bundles = []
    for node in nodes:
        entry = listed.get(node.name) if isinstance(listed, dict) else None
        if not isinstance(entry, dict):
            continue
        stamp = str(entry.get(":created_at"))
        when = times.stamped(times.GRADESCOPE, stamp, index.label, zone, UTC)
        members = []
        for person in entry.get(":submitters") or ():
            name, email, number = (
                printable(str(person.get(key) or "")) for key in (":name", ":email", ":sid")
            )
            ids = {key: text for key, text in (("email", email), ("sis_id", number)) if text}
            members.append(Person(name or email or node.name, name, platform=ids))
        bundles.append(Bundle(node.name, [node], where, members=members, when=when))
    return bundles


def _text(node: Node) -> str:
    with suppress(UserError):
        return decode(node.read(4096))
    return ""
