"""Canvas's download: a flat zip of NAME[_LATE]_USER_ATTACHMENT_FILE. It carries no times."""

import re
from collections.abc import Callable
from dataclasses import replace

from autograder.core.submission import When
from autograder.intake.bundle import Bundle
from autograder.intake.tree import Node, printable
from autograder.platforms.folder import Folder

# Like Canvas itself, take the first two numbers for the user and the attachment. It writes the
# name in lower case, without punctuation.
_AFTER_NAME = (
    r"(?P<late>LATE_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d{0,29})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_CANVAS = re.compile(r"(?P<prefix>(?:(?P<name>[^\sA-Z.,-]*?)_)??" + _AFTER_NAME)
_CANVAS_TEAM = re.compile(r"(?P<prefix>(?P<name>(?P<stem>[^\sA-Z.,-]*?_)??\d{1,3})_" + _AFTER_NAME)
_SOURCE = "by Canvas, whose downloads carry no time"
_DATED = re.compile(r"(?<!\d)20\d\d_\d\d?_$")
_MOST_ATTACHMENTS = 8  # Of the average student, in one download.


def bundles(folder: Folder) -> list[Bundle]:
    found, pattern = [], _CANVAS_TEAM if _are_numbered_teams(folder.nodes) else _CANVAS
    for node in folder.nodes:
        match = pattern.fullmatch(node.name)
        if not match or _DATED.search(match["prefix"]):
            continue
        anonymous = match["id"].startswith("anon")
        if match["name"] is not None or anonymous:
            late = bool(match["late"])
            bundle = Bundle(
                "_".join(filter(None, [match["name"], match["id"]])),
                [replace(node, name=match["file"])],
                folder.where,
                label="" if anonymous else match["name"],
                platform={} if anonymous else {"canvas_id": match["id"]},
                when=When(_SOURCE, late=late, upload=int(match["upload"] or 0) or None),
                upload=match["id"],
                address={"canvas_prefix": match["prefix"], "canvas_file": printable(match["file"])},
            )
            found.append(bundle)
    numbered = [bundle for bundle in found if bundle.platform]
    return [] if numbered and _only_look_like_canvas(numbered, folder.is_generic) else found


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
    files = {(b.address["canvas_prefix"], b.nodes[0].stem.partition(" (")[0]) for b in work}
    return (
        named_twice
        or len(files) > len({b.address["canvas_prefix"] for b in work})
        or all(b.nodes[0].is_folder for b in bundles)  # A few would be zips that were unpacked.
        or each > _MOST_ATTACHMENTS
        or (each >= 2 and personal and (short or all(is_generic(b.label) for b in work)))
    )
