"""What a notebook's first cell runs: find the kit, unpack a newer one, and make it importable.

The cell reads this file straight from kit.zip, so it imports only the standard library.

kit.zip holds its notebooks under blank/, and nothing under assignments/, where students work.
So no way of unpacking it can replace their work. The missing notebooks are copied across here.
"""

import hashlib
import importlib
import os
import platform
import re
import sys
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any

MANIFEST, BLANK, WORK, REPLACED = "kit.sha256", "blank/", "assignments/", ".replaced"
_THIS_FILE = "autograder/selfcheck/start.py"
_LIBRARY_NAMES = {"sklearn": "scikit-learn", "yaml": "pyyaml"}
_NO_TENSORFLOW = {("darwin", "x86_64"), ("win32", "ARM64")}


class Pause(Exception):
    """Stops "Run all" with a message, and with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def listed_in(folder: Path) -> dict[str, str]:
    """The digest of each file of a kit, as it was released."""
    path = folder / MANIFEST
    lines = path.read_text(encoding="utf-8") if path.is_file() else ""
    return {name: value for value, name in re.findall(r"(\w{64})  (.+)", lines)}


def zips_in(folder: Path) -> list[Path]:
    """Newest first. A browser saves a second download as `kit (1).zip` or `kit-2.zip`."""
    found = [p for p in folder.glob("kit*.zip") if not p.name[len("kit")].isalpha()]
    return sorted(found, key=os.path.getmtime, reverse=True)


def _read(archive: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(archive) as opened:
            files = {name: opened.read(name) for name in opened.namelist() if name[-1] != "/"}
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise Pause(
            f"{archive.name} is incomplete. Wait for its upload to end, or download it again."
        ) from None
    outside = any(Path(name).anchor or ".." in Path(name).parts for name in files)
    if outside or MANIFEST not in files or _THIS_FILE not in files:
        raise Pause(f"{archive.name} is not the kit for this notebook. Replace it with the newest.")
    return files


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    draft.write_bytes(data)
    draft.replace(path)


def unpack(archive: Path, root: Path) -> bool:
    """Bring a folder up to date, and say whether anything changed.

    A file that the student edited stays, unless the zip has a newer version. Then theirs is set
    aside. A zip that only lacks some of the folder's notebooks is an earlier one, and is ignored.
    """
    files, before = _read(archive), listed_in(root)
    if {n for n in files if n.startswith(BLANK)} < {n for n in before if n.startswith(BLANK)}:
        return False
    changed = False
    # The manifest goes last, so that an interrupted run is finished by the next.
    for name in sorted(files.keys() | before.keys(), key=MANIFEST.__eq__):
        path, new = root / name, files.get(name)
        old = path.read_bytes() if path.is_file() else None
        if old == new or name.startswith(WORK):
            continue
        if old is not None and name != MANIFEST and digest(old) != before.get(name):
            if new is None or digest(new) == before.get(name):
                continue
            aside = root / REPLACED / digest(old)[:8] / name
            _write(aside, old)
            print(f"The kit has a newer {name}. Your version is now {aside}.")
        if new is None:
            path.unlink()
        else:
            _write(path, new)
        changed = True
    copy_notebooks(root, untouched=set(before.values()))
    return changed


def copy_notebooks(root: Path, untouched: set[str] | None = None) -> list[Path]:
    """Give the student their own copy of each notebook. `untouched` digests may be replaced."""
    copies = []
    for name in listed_in(root):
        if name.startswith(BLANK) and (root / name).is_file():
            own, blank = root / WORK / name.removeprefix(BLANK), (root / name).read_bytes()
            old = own.read_bytes() if own.exists() else None
            if old is None or (old != blank and digest(old) in (untouched or ())):
                _write(own, blank)
            copies.append(own)
    return copies


def set_aside_old_checks(root: Path) -> None:
    """Unzipping a new kit by hand leaves the test files that it dropped, which cannot run."""
    listed = listed_in(root)
    for path in root.glob("tests/public/*/test_*.py") if listed else ():
        if (name := path.relative_to(root).as_posix()) not in listed:
            with suppress(OSError):
                data = path.read_bytes()
                _write(root / REPLACED / digest(data)[:8] / name, data)
                path.unlink()


def _find(here: Path) -> tuple[Path | None, bool]:
    """The kit or course that a notebook in this folder belongs to, and whether it just changed."""
    if not (here / MANIFEST).is_file():
        if zips := zips_in(here):
            return here / "kit", unpack(zips[0], here / "kit")
        if (here / "kit" / MANIFEST).is_file():
            return here / "kit", False
    for root in (here, *here.parents):
        if (root / "grading.yml").is_file():
            if root.name == "kit" and (root / MANIFEST).is_file() and not (root / ".git").exists():
                for archive in zips_in(root.parent)[:1]:
                    with suppress(Pause):  # It is not beside the notebook, so it may be anything.
                        return root, unpack(archive, root)
            return root, False
    return None, False


def start() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        raise Pause("The checks need Python 3.11 or newer. Choose another kernel, or use Colab.")
    here = Path.cwd()
    try:
        root, changed = _find(here)
        if root and here.is_relative_to(root / BLANK):
            copy_notebooks(root)
            own = WORK + here.relative_to(root / BLANK).as_posix()
            raise Pause(f"This is the blank copy, which a new kit replaces. Work in {own} instead.")
    except OSError as error:
        raise Pause(f"The kit cannot be unpacked: {error}. Try in another folder.") from None
    if root is None:  # The whole course is installed, as on the staff's machines.
        root = importlib.import_module("autograder.core.locate").packaged_course()
    if changed or sys.path[0] != str(root):
        if (root / MANIFEST).is_file():
            for name in list(sys.modules):
                if name.partition(".")[0] in ("autograder", "lessons"):
                    del sys.modules[name]
        sys.path[:] = [str(root), *(entry for entry in sys.path if entry != str(root))]
        importlib.invalidate_caches()
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        _explain_errors(shell, root)


def advice(error: ImportError, root: Path) -> str | None:
    """What to do about a failed import, if it means that a part of the set-up is missing."""
    name = (error.name or "").partition(".")[0]
    if name in ("autograder", "lessons"):
        return f"The kit in {root} lacks what this cell imports ({error}). Get the newest kit.zip."
    if isinstance(error, ModuleNotFoundError) and error.name == name:
        return how_to_install(name, root)
    return None


def how_to_install(module: str, root: Path) -> str | None:
    """None if the module is not among the kit's requirements."""
    path = root / "requirements.txt"
    pins = path.read_text(encoding="utf-8") if path.is_file() else ""
    if not re.search(rf"(?m)^{re.escape(_LIBRARY_NAMES.get(module, module))}==", pins):
        return None
    if module in ("tensorflow", "keras") and (sys.platform, platform.machine()) in _NO_TENSORFLOW:
        return "TensorFlow has no build for this computer. Use Colab or Codespaces: see HELP.md."
    return f'{module} is missing. Run %pip install -r "{path}" in a cell, then restart the kernel.'


def _explain_errors(shell: Any, root: Path) -> None:
    def show(shell: Any, kind: type, error: BaseException, tb: TracebackType, **_: Any) -> None:
        words, hides_traceback = None, True
        if isinstance(error, ImportError):
            words = advice(error, root)
        else:
            with suppress(ImportError):  # The checks' libraries may not be installed yet.
                from autograder.selfcheck.errors import explain

                words, hides_traceback = explain(error, shell.user_ns, root)
        if not (words and hides_traceback):
            shell.showtraceback((kind, error, tb))
        if words:
            shell.showtraceback((Pause, Pause(words), None))

    shell.set_custom_exc((ImportError, NameError, NotImplementedError, KeyboardInterrupt), show)


if __name__ == "__main__":
    start()
