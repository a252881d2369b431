"""Telling from the shape of a PATH whose files are whose."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

from autograder.core.config import Config
from autograder.core.errors import UserError
from autograder.intake.bundle import Bundle
from autograder.intake.recognise import Recogniser, words
from autograder.intake.tree import Node, open_zip, walk
from autograder.notebooks.limits import MAX_NOTEBOOKS, MB
from autograder.notebooks.reading import decode, starts_like_notebook
from autograder.platforms import blackboard, brightspace, github, gradescope
from autograder.platforms.canvas import download as canvas
from autograder.platforms.folder import Folder
from autograder.platforms.moodle import download as moodle

# The first that knows a file has it. Canvas's names are the least telling.
_PLATFORMS = (gradescope, blackboard, brightspace, moodle, github, canvas)
_PEEK_BYTES = 4 * MB
_CLASS_NAMES = {"class", "students", "submissions", "submitted"}
# Words that people put in the names of their own files and folders, and that name nobody.
_FILLER = re.compile(
    r" (?:(?:assignments?|hw|homework|week|lab|part|v|version|copy|untitled|draft) \d\d?"
    r"|assignments?|hw|homework|notebooks?|work|src|kit|blank|starter|copy|of|untitled|scratch|draft"
    r"|old|new|backup|final|my|main|master|checkpoint"
    r"|data|source|images|figures|plots|models|outputs)(?= )"
)


class Layouts:
    """A name is *generic* if it has only filler and the course's own words, as "hw1 cells" has.
    It is *ours* if it is generic and has one of the course's. Any other may be a person's.
    """

    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._stack = stack
        self._zone = config.zone_of_downloads
        self._recogniser = Recogniser(config)
        self._ids = set(config.assignments)
        notebooks = [a.notebook.removesuffix(".ipynb") for a in config.assignments.values()]
        ours = sorted({words(name).strip() for name in [*self._ids, *notebooks, config.course_id]})
        self._ours = re.compile(f" (?:{'|'.join(sorted(ours, key=len, reverse=True))})(?= )")

    def split(self, root: Node, alone: bool) -> list[Bundle]:
        """The students under one PATH. `alone` says that no other PATH was given."""
        where = root.disk or root.label
        if root.is_folder:
            return self._split(root, where, zipped=False)
        # A broken zip is met again when it is read, and then reported as that student's.
        if (opened := self._open(root)).is_folder:
            return self._split(opened, where, zipped=True)
        student = root.stem if alone else self._owner(root)
        return self._platform("", [root], where) or [Bundle(student, [root], where)]

    def _platform(self, name: str, nodes: list[Node], where: str) -> list[Bundle]:
        found: list[Bundle] = []
        for platform in _PLATFORMS:
            taken = {bundle.nodes[0].label for bundle in found}
            rest = [node for node in nodes if node.label not in taken]
            found += platform.bundles(Folder(name, rest, where, self._zone, self._is_generic))
        return found

    def _split(self, folder: Node, where: str, zipped: bool) -> list[Bundle]:
        """The first that fits: a platform's download, nbgrader's submitted/, wrappers around
        classes, one student's own folder, or a class. `where` becomes Bundle.download.
        """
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
        if self._is_one_student(folder) or (
            zipped and len(holders) == 1 and self._names_nobody(holders[0], children)
        ):
            return [Bundle(self._owner(folder), [folder], where)]
        return self._class(folder, where)

    def _names_nobody(self, holder: Node, children: list[Node]) -> bool:
        """A zip around one notebook, or one folder called "homework", bears the student's name."""
        others = (n for n in children if n.stem != holder.stem and not self._is_generic(n.stem))
        return (holder.suffix == ".ipynb" or self._is_generic(holder.stem)) and not any(
            node.is_folder or self._holds_answers(node) for node in others
        )

    def _open(self, node: Node) -> Node:
        if node.is_zip:
            with suppress(UserError):
                return open_zip(node, self._stack)
        return node

    def _wraps_class(self, node: Node, tops_a_zip: bool) -> bool:
        """Whether a folder or a zip holds a class, and not one student's work."""
        if node.is_zip and node.disk is None:
            return False
        folder = self._open(node)
        if not folder.is_folder:
            return False
        if self._download(folder, ""):
            return True
        if self._is_one_student(folder):
            return False
        if folder.name.lower() in _CLASS_NAMES:
            return any(self._strangers(folder))
        return (tops_a_zip or self._is_ours(folder.name)) and _several(self._strangers(folder))

    def _download(self, folder: Node, where: str) -> list[Bundle]:
        """The students of a platform's download. Any other folder has none."""
        children = _visible(folder)
        found = self._platform(folder.name, children, where)
        if not found:
            return []
        taken = {bundle.nodes[0].label for bundle in found}
        others = [node for node in children if node.label not in taken and _holds_work(node)]
        if len(others) > len(found):
            return []
        return found + [Bundle(node.stem, [node], where) for node in others]

    def _class(self, folder: Node, where: str) -> list[Bundle]:
        """A student for each folder, zip and loose notebook."""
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
            certain = node.is_folder or node.problem or node.suffix == ".ipynb" or node.is_zip
            if certain or (loose and node.suffix in (".pdf", ".html", ".docx", ".rar", ".7z")):
                bundles.append(Bundle(node.stem, [node], where, stamped=stamped))
            elif node.is_script or _is_notebook(node):
                bundles.append(Bundle(node.stem, [node], where, optional=True))
        return bundles

    def _has_stamp(self, student: Node) -> bool:
        return any(n.name in self._ids and n.child("timestamp.txt") for n in student.children())

    def _is_one_student(self, folder: Node) -> bool:
        """Whether a folder's contents are named for the course, rather than for people."""
        if folder.child("assignments") and folder.child("grading.yml"):
            return True
        signs = [
            node
            for node in _visible(folder)
            if (node.name == "assignments" or self._is_ours(node.stem))
            and (node.is_script or _holds_work(node))
        ]
        if any(not n.is_folder or n.name in {"assignments", *self._ids} for n in signs):
            return not _several(filter(self._holds_answers, self._strangers(folder)))
        # A lone folder called "ner" may be a student's. With "cells" beside it, it is not.
        return len(signs) > 1 and not any(self._strangers(folder))

    def _strangers(self, folder: Node) -> Iterator[Node]:
        """The things in a folder that hold work and may be named after a person."""
        return (n for n in _visible(folder) if not self._is_generic(n.stem) and _holds_work(n))

    def _holds_answers(self, node: Node) -> bool:
        with suppress(UserError):
            notebooks = (f for f in walk(self._open(node)) if f.suffix == ".ipynb" or f.is_script)
            texts = (decode(file.read(_PEEK_BYTES)) for file in islice(notebooks, MAX_NOTEBOOKS))
            return any(map(self._recogniser.by_remains, texts))
        return True

    def _is_ours(self, name: str) -> bool:
        return self._is_generic(name) and self._ours.search(words(name)) is not None

    def _is_generic(self, name: str) -> bool:
        name = words(re.sub(r"\(\d+\)$|(?<=[a-z])-\d$", "", name))
        return name != "  " and not _FILLER.sub("", self._ours.sub("", name)).strip()

    def _owner(self, node: Node) -> str:
        """The nearest name that is not the course's own: asha, for asha/01_cells/cells.ipynb."""
        names = [node.stem, *(parent.name for parent in Path(node.disk or "").parents)]
        return next((name for name in names if name and not self._is_generic(name)), node.stem)


def _several(nodes: Iterator[Node]) -> bool:
    return len(list(islice(nodes, 2))) == 2


def _visible(folder: Node) -> list[Node]:
    return [node for node in folder.children() if not node.name.startswith(".")]


def _holds_work(node: Node) -> bool:
    with suppress(UserError):
        return any(f.suffix == ".ipynb" or f.is_zip or _is_notebook(f) for f in walk(node))
    return True


def _is_notebook(node: Node) -> bool:
    return starts_like_notebook(node.head)
