"""Blackboard's download: TITLE_USER_attempt_TIME_FILE, beside a receipt."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from autograder.core.errors import UserError
from autograder.intake import times
from autograder.intake.bundle import Bundle
from autograder.intake.tree import Node, printable
from autograder.notebooks.reading import decode
from autograder.platforms.folder import Folder

_NAME = re.compile(
    r"(?P<prefix>(?P<who>.+?)_attempt_(?P<at>\d{4}(?:-\d\d){5}))(?:_(?P<file>.+)|\.txt)"
)
_OWNER = re.compile(r"[^:\n]+: *(.*?) *\((\S+)\)\s*$", re.MULTILINE)  # "Name: Ana Lee (alee)"
_SOURCE = "Blackboard's time of the attempt"


def bundles(folder: Folder) -> Iterator[Bundle]:
    """TITLE and USER may both hold underscores."""
    found = [(node, match) for node in folder.nodes if (match := _NAME.fullmatch(node.name))]
    receipts = {match["prefix"]: _text(node) for node, match in found if not match["file"]}
    title = os.path.commonprefix([match["who"] for _, match in found]).rpartition("_")[0]
    heads = ((m["who"], _OWNER.match(receipts.get(m["prefix"], ""))) for _, m in found)
    names = {who: named for who, named in heads if named}
    for node, match in sorted(found, key=lambda one: one[1]["at"]):
        receipt = receipts.get(match["prefix"], "")
        named = names.get(match["who"])
        user = printable(named[2]) if named else match["who"].removeprefix(title + "_")
        stated = re.search(r"\d:\d\d:\d\d\b.* ([A-Z]{2,5})\s*$", receipt, re.MULTILINE)
        stamp = "{}-{}-{} {}:{}:{}".format(*match["at"].split("-"))
        if stated and stated[1] not in ("AM", "PM"):
            stamp += f" {stated[1]}"
        yield Bundle(
            user,
            [replace(node, name=match["file"] or node.name)],
            folder.where,
            name=printable(named[1]) if named else "",
            platform={"login": user},
            when=times.stamped(_SOURCE, stamp, node.label, folder.zone, folder.zone),
            upload=match["prefix"],
        )


def _text(node: Node) -> str:
    with suppress(UserError):
        return decode(node.read(4096))
    return ""
