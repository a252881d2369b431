"""Keeps the feedback and result files up to date while people mark.

It is a process of its own, so that a save never waits for Python to finish with it. It runs until
its standard input closes, which happens however the server stops, and then brings in the last
marks. If it is killed too, nothing is lost: every command derives its totals afresh.
"""

import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.locate import CONFIG_FILE
from autograder.records import extensions, origin, store, term

QUIET_SECONDS = 2  # After a mark, in case another follows.
LONGEST_SECONDS = 30  # However busy the markers are. Also the wait after a failure.


class Refresher:
    """The server's end. The process prints a line after each attempt: why it failed, or nothing."""

    def __init__(self, out: Path) -> None:
        command = [sys.executable, "-P", "-m", __name__, str(out)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._problem = ""
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            self._problem = line.decode("utf-8", "replace").strip()

    def problem(self) -> str:
        """Why the files are behind the marks, if they are."""
        stopped = "The process that writes them has stopped. Start `autograder mark` again."
        return self._problem if self._process.poll() is None else stopped

    def close(self) -> None:
        """Waits until the last marks are in the files."""
        if self._process.stdin:
            self._process.stdin.close()
        self._process.wait()


def course_of(out: Path) -> Course:
    """As it is now, so that an edit to grading.yml is not undone by a server started before it."""
    return Course.load(_root(out))


def _root(out: Path) -> Path:
    found = origin.read(out)
    return found.root if found else out.parent


def _settings(out: Path) -> list[Path]:
    """The files in which a TA gives what a hold asks for."""
    return [_root(out) / name for name in (CONFIG_FILE, extensions.FILE)]


def _times(paths: list[Path]) -> dict[Path, int]:
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path] = path.stat().st_mtime_ns
    return found


def _refresh(out: Path, published: str) -> str:
    """Returns the revision that is now in the files, or "" after a failure."""
    from autograder.reports import batch

    try:
        with term.opened(course_of(out), out) as opened:
            # Read first, so that a mark which lands meanwhile is published next time.
            if (marks := str((opened.store.revision, _times(_settings(out))))) != published:
                batch.publish(opened)
        problem = ""
    except Exception as error:  # Whatever it is, the markers are told, and it is tried again.
        marks, expected = "", isinstance(error, UserError | OSError)
        problem = str(error) if expected else f"A fault of ours: {error!r}"
        details = problem if expected else traceback.format_exc()
        with suppress(OSError):  # The terminal may be gone.
            print(f"The feedback and result files are behind the marks: {details}", file=sys.stderr)
    with suppress(OSError):  # So may the server.
        os.write(1, f"{' '.join(problem.split())}\n".encode("utf-8", "replace"))
    return marks


def _watch(out: Path, stopped: threading.Event) -> None:
    published, seen, since = "", None, None
    changed, settings = time.monotonic(), _settings(out)
    while not stopped.wait(0.5):
        now, stamp = time.monotonic(), _times([out / store.FILE, *settings])
        if stamp != seen:
            seen, changed, since = stamp, now, since or now
        if since and (now - changed >= QUIET_SECONDS or now - since >= LONGEST_SECONDS):
            published, since = _refresh(out, published), None
            if not published:
                seen = None
                stopped.wait(LONGEST_SECONDS)
    _refresh(out, published)


def _main() -> None:
    for number in (signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
        signal.signal(number, signal.SIG_IGN)  # Ctrl-C and a closed terminal are for the server.
    stopped = threading.Event()

    def wait_for_the_server() -> None:
        os.read(0, 1)
        stopped.set()

    threading.Thread(target=wait_for_the_server, daemon=True).start()
    _watch(Path(sys.argv[1]), stopped)


if __name__ == "__main__":
    _main()
