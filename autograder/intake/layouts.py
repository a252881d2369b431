"""Telling from the shape of a PATH whose files are whose."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from autograder.config import Config
from autograder.errors import UserError
from autograder.intake import times
from autograder.intake.notebooks import starts_like_notebook
from autograder.intake.recognise import words
from autograder.intake.tree import Node, open_zip, walk

# Like Canvas itself, take the first two numbers for the user and the attachment.
_CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<name>\S*?)_)??(?P<late>LATE_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:[1-9]\d*_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?)(?P<file>.*)"
)
_CLONES = re.compile(r"(?P<slug>.+?)(?:-submissions|_submissions_[\dT_:Z-]+)")
_CLASS_NAMES = {"class", "students", "submissions", "submitted"}
# Words that people put in the names of their own files and folders, and that name nobody.
_FILLER = re.compile(
    r" (?:(?:assignments?|hw|homework|week|lab|part|v|version|copy|untitled|draft) \d\d?"
    r"|assignments?|hw|homework|notebooks?|work|src|kit|starter|copy|of|untitled|scratch|draft"
    r"|old|new|backup|final|my|main|master|checkpoint)(?= )"
)


@dataclass
class Bundle:
    """One student's files in one download."""

    student: str
    nodes: list[Node]
    download: str  # Equal for the students of one download.
    name: str = ""
    platform: dict[str, str] = field(default_factory=dict)  # True of the student all term.
    prefix: str = ""  # What Canvas or Moodle put before the student's own file name.
    participant: str = ""  # Moodle's id, which belongs to this download's assignment.
    when: times.When = field(default_factory=times.When)
    stamped: bool = False  # In nbgrader's layout, where timestamp.txt is not the student's file.
    optional: bool = False  # A loose file that is a student only if it holds answers.


class Layouts:
    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._stack = stack
        self._ids = set(config.assignments)
        notebooks = [a.notebook.removesuffix(".ipynb") for a in config.assignments.values()]
        ours = sorted({words(name).strip() for name in [*self._ids, *notebooks, config.course_id]})
        self._ours = re.compile(f" (?:{'|'.join(sorted(ours, key=len, reverse=True))})(?= )")

    def split(self, root: Node, alone: bool) -> list[Bundle]:
        """The students under one PATH. `alone` says that no other PATH was given."""
        where = root.disk or root.label
        if root.is_folder:
            return self._split(root, where, zipped=False)
        if root.suffix == ".zip":
            # A broken zip is met again when it is read, and then reported as that student's.
            with suppress(UserError):
                return self._split(open_zip(root, self._stack), where, zipped=True)
        student = root.stem if alone else self._owner(root)
        return _platform([root], where) or [Bundle(student, [root], where)]

    def _split(self, folder: Node, where: str, zipped: bool) -> list[Bundle]:
        children = _visible(folder)
        where = f"{where}/{folder.label}"
        if found := self._download(folder, where):
            return found
        submitted = folder.child("submitted")
        if submitted and any(map(self._has_stamp, submitted.children())):
            return self._class(submitted, where)
        # A few folders or zips may each hold a class: a wrapping folder, or one for each week.
        holders = list(islice(filter(_holds_work, children), len(self._ids) * 2 + 1))
        if 0 < len(holders) <= len(self._ids) * 2 and all(
            self._wraps_class(node, zipped and len(holders) == 1) for node in holders
        ):
            return [b for node in holders for b in self._split(self._open(node), where, zipped)]
        lone_file = zipped and len(holders) == 1 and holders[0].suffix == ".ipynb"
        if lone_file or self._is_one_student(folder):
            return [Bundle(self._owner(folder), [folder], where)]
        return self._class(folder, where)

    def _open(self, node: Node) -> Node:
        if node.suffix == ".zip":
            with suppress(UserError):
                return open_zip(node, self._stack)
        return node

    def _wraps_class(self, node: Node, tops_a_zip: bool) -> bool:
        if node.suffix == ".zip" and node.disk is None:
            return False
        folder = self._open(node)
        if not folder.is_folder:
            return False
        if self._download(folder, ""):
            return True
        if self._is_one_student(folder):
            return False
        if folder.name.lower() in _CLASS_NAMES:
            return bool(self._strangers(folder))
        named_for_assignment = bool(self._ours.search(words(folder.name))) and self._is_generic(
            node
        )
        return (tops_a_zip or named_for_assignment) and len(self._strangers(folder)) > 1

    def _download(self, folder: Node, where: str) -> list[Bundle]:
        """The students of a Canvas, Moodle or Classroom download. None for any other folder."""
        children = _visible(folder)
        found = _platform(children, where)
        if clones := _CLONES.fullmatch(folder.name):
            prefix = clones["slug"] + "-"
            for node in children:
                if node.is_folder and node.name.startswith(prefix) and node.name != prefix:
                    user = node.name.removeprefix(prefix)
                    found.append(Bundle(user, [node], where, platform={"github": user}))
        if not found or all(self._is_course_word(bundle.student) for bundle in found):
            return []
        taken = {bundle.nodes[0].label for bundle in found}
        others = [node for node in children if node.label not in taken and _holds_work(node)]
        if len(others) > len(found):
            return []
        return found + [Bundle(node.stem, [node], where) for node in others]

    def _is_course_word(self, student: str) -> bool:
        """Whether "cells_2026_12_01.ipynb" was taken for the Canvas user 2026."""
        name = student.rpartition("_")[0]
        return bool(name) and self._is_generic(Node(name, "", lister=list))

    def _class(self, folder: Node, where: str) -> list[Bundle]:
        children = _visible(folder)
        folders = [node for node in children if node.is_folder]
        stamped = folder.name == "submitted" or (
            len(folders) > 1 and all(map(self._has_stamp, folders))
        )
        loose = any(node.suffix == ".ipynb" for node in children) and not folders
        bundles = []
        for node in children:
            if node.is_folder and node.child("grades.csv") and not _holds_work(node):
                continue  # An earlier run's output.
            certain = node.is_folder or node.problem or node.suffix in (".ipynb", ".zip")
            if certain or (loose and node.suffix in (".pdf", ".html", ".docx", ".rar", ".7z")):
                bundles.append(Bundle(node.stem, [node], where, stamped=stamped))
            elif node.suffix == ".py" or _is_notebook(node):
                bundles.append(Bundle(node.stem, [node], where, optional=True))
        return bundles

    def _has_stamp(self, student: Node) -> bool:
        return any(n.name in self._ids and n.child("timestamp.txt") for n in student.children())

    def _is_one_student(self, folder: Node) -> bool:
        """Whether a folder's contents are named for the course, rather than for people."""
        kit = folder.child("assignments")
        if kit and folder.child("grading.yml"):
            return True
        signs = (
            node
            for node in _visible(folder)
            if self._is_generic(node)
            and (self._ours.search(words(node.stem)) or node.name == "assignments")
            and (node.suffix == ".py" or _holds_work(node))
        )
        return any(signs) and len(self._strangers(folder)) < 2

    def _strangers(self, folder: Node) -> list[Node]:
        """Up to two things in a folder that hold work and may be named after a person."""
        named = (node for node in _visible(folder) if not self._is_generic(node))
        return list(islice(filter(_holds_work, named), 2))

    def _is_generic(self, node: Node) -> bool:
        name = words(re.sub(r"\(\d+\)$|(?<=[a-z])-\d$", "", node.stem))
        return name != "  " and not _FILLER.sub("", self._ours.sub("", name)).strip()

    def _owner(self, node: Node) -> str:
        """The nearest name that is not the course's own: asha, for asha/01_cells/cells.ipynb."""
        above = [parent.name for parent in Path(node.disk).parents] if node.disk else []
        names = [Node(name, "", lister=list) for name in above if name]
        return next((n.stem for n in [node, *names] if not self._is_generic(n)), node.stem)


def _platform(nodes: list[Node], where: str) -> list[Bundle]:
    return [bundle for node in nodes for bundle in _platform_file(node, where)]


def _platform_file(node: Node, where: str) -> Iterator[Bundle]:
    if match := _MOODLE.fullmatch(node.name):
        yield Bundle(
            match["name"],
            [replace(node, name=match["file"] or node.name)],
            where,
            name=match["name"],
            prefix=match["prefix"],
            participant=match["id"] or "",
        )
    elif not node.is_folder and (match := _CANVAS.fullmatch(node.name)):
        anonymous = match["id"].startswith("anon")
        if match["name"] is not None or anonymous:
            yield Bundle(
                "_".join(filter(None, [match["name"], match["id"]])),
                [replace(node, name=match["file"])],
                where,
                platform={} if anonymous else {"canvas_id": match["id"]},
                prefix=match["prefix"],
                when=times.from_canvas(bool(match["late"])),
            )


def _visible(folder: Node) -> list[Node]:
    return [node for node in folder.children() if not node.name.startswith(".")]


def _holds_work(node: Node) -> bool:
    with suppress(UserError):
        return any(file.suffix in (".ipynb", ".zip") for file in walk(node))
    return True


def _is_notebook(node: Node) -> bool:
    with suppress(UserError):
        return starts_like_notebook(node.read(4096))
    return False
