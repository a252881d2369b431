"""Folders and zips as one kind of read-only tree. Nothing is unpacked, and no link is followed."""

import io
import os
import re
import stat
import struct
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from autograder.core.errors import UserError
from autograder.notebooks.limits import MAX_FILES, MAX_FOLDER_DEPTH, MAX_ZIP_INDEX_BYTES, MB
from autograder.notebooks.reading import starts_like_notebook
from autograder.notebooks.scripts import is_script_name

_LITTER = {"__MACOSX", "__pycache__", ".git", ".Trash", ".DS_Store", "Thumbs.db", "desktop.ini"}
_LIBRARIES = {"site-packages", "node_modules", "conda-meta"}
_ENVIRONMENT = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error),
    *(EOFError, ValueError, OverflowError, RuntimeError),
)
_UNICODE_PATH = 0x7075  # The extra field in which 7-Zip and WinRAR repeat a name in UTF-8.
_ZIPS_OF_OTHER_THINGS = {".npz", ".keras", ".pt", ".pth", ".docx", ".xlsx", ".pptx", ".odt", ".whl"}
_LINK = "is a link, and links are not followed"


@dataclass
class Node:
    """A file, a folder, or something that cannot be opened."""

    name: str
    label: str  # Where a TA would find it.
    disk: str | None = None  # Unless it is inside a zip.
    opener: Callable[[], IO[bytes]] | None = None
    lister: Callable[[], list["Node"]] | None = None
    size: int = 0
    problem: str | None = None
    refused: bool = False  # The problem is the system's, such as a missing permission.

    @property
    def is_folder(self) -> bool:
        return self.lister is not None

    @property
    def suffix(self) -> str:
        return "" if self.is_folder else "".join(self.name.lower().rpartition(".")[1:]).strip()

    @property
    def stem(self) -> str:
        if self.is_folder:
            return self.name
        return re.sub(r"(?i)(?<=.)(\.ipynb|\.py)?\.\w+$", "", self.name)

    @cached_property
    def head(self) -> bytes:
        """The first bytes, if there are any to be had."""
        with suppress(UserError):
            return self.read(4096)
        return b""

    @property
    def is_zip(self) -> bool:
        """By its content, whatever a browser named it. An empty or unreadable .zip counts too."""
        if self.head.startswith(b"PK\x03\x04"):
            return self.suffix not in _ZIPS_OF_OTHER_THINGS
        return self.suffix == ".zip" and not starts_like_notebook(self.head)

    @property
    def is_script(self) -> bool:
        return not self.is_folder and is_script_name(self.name)

    def children(self) -> list["Node"]:
        try:
            found = self.lister() if self.lister else []
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
            found = [Node(self.name, self.label, problem=problem, refused=True)]
        return sorted((node for node in found if not _is_litter(node.name)), key=lambda n: n.name)

    def child(self, *names: str) -> "Node | None":
        for node in self.children():
            if node.name == names[0]:
                return node.child(*names[1:]) if names[1:] else node
        return None

    def read(self, count: int) -> bytes:
        """Up to `count` bytes from the start."""
        if self.opener is None:
            raise UserError(f"{self.label} {self.problem}.")
        try:
            with self.opener() as stream:
                return stream.read(min(count, self.size + 1))
        except OSError as error:
            raise UserError(f"{self.label} cannot be read: {error.strerror or error}.") from None
        except _DAMAGE:
            raise UserError(f"{self.label} is damaged inside its zip.") from None


def _is_litter(name: str) -> bool:
    return name in _LITTER or name in _LIBRARIES or name.startswith(("._", "~$", ".~"))


def printable(name: str) -> str:
    """A name without control characters, or bytes that were not text."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", name)


def _below(label: str, name: str) -> str:
    return f"{label}/{printable(name)}" if label else printable(name)


def open_path(path: Path, skip: frozenset[str] = frozenset()) -> Node:
    """The tree at a path that the user gave, which may itself be a link."""
    real = path.resolve()
    if not real.exists():
        raise UserError(f"{path} does not exist.")
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 (resolve() would rename a link)
    return _on_disk(str(real), name, "" if real.is_dir() else printable(name), skip)


def _on_disk(path: str, name: str, label: str, skip: frozenset[str]) -> Node:
    node = Node(name, label, path)
    try:
        status = os.lstat(path)
    except OSError as error:
        node.problem, node.refused = f"cannot be read: {error.strerror}", True
        return node
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # Windows's link to a folder.
    if stat.S_ISLNK(status.st_mode) or junction:
        node.problem = _LINK
    elif stat.S_ISREG(status.st_mode):
        node.opener = lambda: io.BufferedReader(io.FileIO(path))
        node.size = status.st_size
    elif not stat.S_ISDIR(status.st_mode):
        node.problem = "is a pipe or a device, not a file"
    else:
        node.lister = partial(_list_folder, path, label, skip)
    return node


def _list_folder(path: str, label: str, skip: frozenset[str]) -> list[Node]:
    with os.scandir(path) as entries:
        return [
            _on_disk(entry.path, entry.name, _below(label, entry.name), skip)
            for entry in entries
            if entry.path not in skip
        ]


@dataclass
class _ZipFolder:
    folders: dict[str, "_ZipFolder"] = field(default_factory=dict)
    files: list[tuple[str, zipfile.ZipInfo]] = field(default_factory=list)


def open_zip(node: Node, stack: ExitStack) -> Node:
    """A zip as a folder, readable until `stack` closes. One inside another is held in memory."""
    try:
        if node.disk and node.opener:
            stream = stack.enter_context(node.opener())
        else:
            stream = stack.enter_context(io.BytesIO(node.read(node.size)))
        if _index_size(stream) > MAX_ZIP_INDEX_BYTES:
            limit = f"its list of them is over the limit of {MAX_ZIP_INDEX_BYTES // MB} MB"
            raise UserError(f"{node.label} holds too many files: {limit}.")
        archive = stack.enter_context(zipfile.ZipFile(stream))
    except (OSError, *_DAMAGE):
        raise UserError(f"{node.label} is not a readable zip: truncated or damaged.") from None
    except MemoryError:
        raise UserError(f"{node.label} is too large for this machine's memory.") from None
    root = _ZipFolder()
    for info in archive.infolist():
        parts = [p for p in re.split(r"[/\\]", _member_name(info)) if p not in ("", ".", "..")]
        is_file = parts and not info.filename.endswith(("/", "\\"))
        folder = root
        for part in (parts[:-1] if is_file else parts)[: MAX_FOLDER_DEPTH + 1]:
            folder = folder.folders.setdefault(part, _ZipFolder())
        if is_file:
            folder.files.append((parts[-1], info))
    return Node(node.stem, node.label, lister=partial(_list_zip, archive, root, node.label))


def _index_size(stream: IO[bytes]) -> int:
    """What the end record says, since zipfile loads the whole index before it can be asked."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 2**16 - 22))
    _, found, record = stream.read().rpartition(b"PK\x05\x06")
    return int.from_bytes(record[8:12], "little") if found else 0


def _member_name(info: zipfile.ZipInfo) -> str:
    """The same on every Python: zipfile reads the Unicode path field only from 3.12 on.

    A name without the flag for UTF-8 is in code page 437, except that macOS omits the flag.
    """
    if info.flag_bits & 0x800:
        return info.filename
    stored, extra = info.orig_filename.encode("cp437"), info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        body, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and body[1:5] == struct.pack("<L", zlib.crc32(stored)):
            stored = body[5:] or stored
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return info.orig_filename


def _list_zip(archive: zipfile.ZipFile, folder: _ZipFolder, label: str) -> list[Node]:
    nodes = []
    for name, inner in folder.folders.items():
        below = _below(label, name)
        nodes.append(Node(name, below, lister=partial(_list_zip, archive, inner, below)))
    for name, info in folder.files:
        node = Node(name, _below(label, name), size=info.file_size)
        if info.flag_bits & 1:
            node.problem = "is in an encrypted zip, which needs a password"
        elif stat.S_ISLNK(info.external_attr >> 16):
            node.problem = _LINK
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what the other methods expand to.
            node.problem = "is zipped with an unusual method; zip it again with Deflate"
        else:
            node.opener = partial(archive.open, info)
        nodes.append(node)
    return nodes


def walk(root: Node) -> Iterator[Node]:
    """Everything but folders at or below a node, shallowest first, without installed code."""
    queue, seen, label = deque([(root, 0)]), 0, root.label or root.name
    while queue:
        node, depth = queue.popleft()
        if not node.is_folder:
            yield node
            continue
        if depth > MAX_FOLDER_DEPTH:
            raise UserError(f"{label} nests folders past the limit of {MAX_FOLDER_DEPTH}.")
        children = node.children()
        names = {child.name for child in children}
        if node.name == "autograder" and "__init__.py" in names:
            continue
        if "pyvenv.cfg" in names:  # Some people make the environment in their work folder.
            children = [c for c in children if c.name.lower() not in _ENVIRONMENT]
        seen += len(children)
        if seen > MAX_FILES:
            raise UserError(f"{label} holds more files than the limit of {MAX_FILES:,}.")
        queue.extend((child, depth + 1) for child in children)
