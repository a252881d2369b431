"""The files beside a notebook. One may be an answer key, so only those in use are carried over."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from autograder.authoring.importing.source import Part, Source
from autograder.core.errors import UserError
from autograder.notebooks.slicing.statements import statements_in

MOST_FILE_BYTES = 30 << 20  # These three are a little under the worker's limits.
MOST_BYTES = 100 << 20
MOST_FILES = 400
_MOST_LISTED = 20_000
_ABOVE = re.compile(r"""(?<=["'(])((?:\.\./)+)([^"'()\n]+)""")
_LINK = re.compile(r"""\]\( *<?([^)>"]+?)>?(?: +"[^"]*")? *\)|(?:src|href) *= *["']?([^"'> ]+)""")


class Folder:
    """What lies beside a notebook, by the path that the imported notebook will use."""

    def __init__(self, notebook: Path, source: Source) -> None:
        self._root = notebook.parent
        self.paths = dict(islice(_listed(self._root, ""), _MOST_LISTED))
        for item in source.items:
            for field in ("text",) if isinstance(item, Part) else ("code", "visible", "body"):
                text = getattr(item, field)
                setattr(item, field, _ABOVE.sub(self._brought_down, text))
                if getattr(item, field) != text:
                    source.notes.append((item.cell, "Its files in ../ now lie beside it."))
        code = "\n".join(part.text for part in source.parts if part.kind == "code")
        if "sys.path" in code:  # Modules that several notebooks share are kept one folder up.
            for module in re.findall(r"(?m)^(?:from|import) +(\w+)", code):
                above = self._root.resolve().parent / module
                found = dict(islice(_listed(above, f"{module}/"), MOST_FILES))
                if (file := above.with_suffix(".py")).is_file():
                    found[file.name] = file
                self.paths = found | self.paths

    def _brought_down(self, found: re.Match[str]) -> str:
        name, path = found[2].rstrip("/"), self._root / found[0]
        if ".." in name or name.endswith(".ipynb") or not os.path.exists(path):  # noqa: PTH110
            return found[0]
        above = dict(islice(_listed(path, f"{name}/"), _MOST_LISTED)) or {name: path}
        if any(not self.paths.get(key, file).samefile(file) for key, file in above.items()):
            return found[0]
        self.paths |= {key: file for key, file in above.items() if file.is_file()}
        return found[2]

    def named_in(self, code: str) -> set[str]:
        """The files whose paths the code spells out, and the modules that it imports."""
        found = set()
        for statement in statements_in(code):
            words = statement.magic.arguments.split() if statement.magic else []
            found |= {text.removeprefix("./") for text in (*statement.texts, *words)}
            for module in (name.replace(".", "/") for name in statement.imports):
                found |= {f"{module}.py", f"{module}/__init__.py"}
        return found & self.paths.keys()

    def linked_in(self, text: str) -> set[str]:
        links = (unquote(a or b).removeprefix("./") for a, b in _LINK.findall(text))
        return self.paths.keys() & links

    def matching(self, patterns: Iterable[str]) -> set[str]:
        wanted = [pattern.removeprefix("./").rstrip("/") for pattern in patterns]
        return {n for n in self.paths for w in wanted if fnmatch(n, w) or n.startswith(f"{w}/")}

    def for_rehearsal(self, code: str) -> set[str]:
        """As many as fit, and first those that the code may mean."""
        named, words = self.named_in(code), set(re.findall(r"[\w-]+", code))

        def distance(name: str) -> tuple[bool, int]:
            return name not in named, len(set(re.findall(r"[\w-]+", name)) - words)

        chosen: set[str] = set()
        room = MOST_BYTES // 2
        for name in sorted(self.paths, key=distance)[:MOST_FILES]:
            size = self.paths[name].stat().st_size
            if name in named or size <= min(room, MOST_FILE_BYTES):
                chosen.add(name)
                room -= size
        return chosen

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        sizes = {name: self.paths[name].stat().st_size for name in sorted(names)}
        for name in (name for name, size in sizes.items() if size > MOST_FILE_BYTES):
            raise UserError(f"{name} is over the limit of {MOST_FILE_BYTES >> 20} MB for a file.")
        if sum(sizes.values()) > MOST_BYTES or len(sizes) > MOST_FILES:
            raise UserError(
                f"Its data is over the limit of {MOST_BYTES >> 20} MB or {MOST_FILES} files."
            )
        return {name: self.paths[name].read_bytes() for name in sizes}


def _listed(folder: Path, prefix: str) -> Iterable[tuple[str, Path]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith((".", "__pycache__")))
        for path in (Path(parent, name) for name in sorted(names)):
            name = prefix + path.relative_to(folder).as_posix()
            is_usable = path.is_file() and not {"\\", ":"} & set(name)
            if is_usable and not path.name.startswith(".") and path.suffix != ".ipynb":
                yield name, path
