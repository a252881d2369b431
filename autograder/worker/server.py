"""The fork server. It imports the libraries once, then forks a locked child for each request.

It never sees a solution, a suite or anyone's code: those go straight to a child, on a socket that
the server closes. It runs no TensorFlow operation, since threads do not survive a fork.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import types
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from autograder.worker import child
from autograder.worker.messages import framed

REQUEST_BYTES = 8  # A process id to end, or zero with a socket attached to start a child.


def install_probes(sources: dict[str, str], warm: bool) -> None:
    sys.modules["toolkit"] = package = types.ModuleType("toolkit")
    package.__path__ = []
    for name in sources:
        sys.modules[name] = types.ModuleType(name)
        setattr(package, name.partition(".")[2], sys.modules[name])
    for name, source in sources.items():
        module = sys.modules[name]
        exec(compile(source, name, "exec"), vars(module))
        if warm and hasattr(module, "warm_up"):
            module.warm_up()


def _become_child(descriptor: int, home: Path, lock: Any, settings: dict[str, Any]) -> NoReturn:
    try:
        os.setsid()
        connection = socket.socket(fileno=descriptor)
        try:
            nowhere = os.open(os.devnull, os.O_RDWR)
            for standard in (0, 1, 2):
                os.dup2(nowhere, standard)
            os.closerange(3, descriptor)
            os.closerange(descriptor + 1, 256)
            scratch = home / str(os.getpid())
            scratch.mkdir(mode=0o700)
            os.chdir(scratch)
            tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
            if lock:
                lock.close_around(scratch, settings["memory_mb"])
        except Exception as error:
            connection.sendall(framed(f"the lock would not close: {error}"))
        else:
            child.serve(connection)
    finally:
        os._exit(0)


def _end(pid: int, home: Path) -> None:
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    _remove(home / str(pid))


def _remove(folder: Path) -> None:
    try:
        folder.rmdir()
    except OSError:
        # Unlike shutil.rmtree, these cope with any depth and any permissions.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], check=False, capture_output=True)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    home = Path.cwd()
    children: set[int] = set()
    try:
        settings = json.load(sys.stdin)
        lock = None
        if settings["sandbox"] != "none":
            from autograder.worker.lock import Lock

            lock = Lock(settings["sandbox"] == "user", settings["libraries"])
        gc.disable()  # Collecting during a large import only wastes time.
        for module in ("numpy.random", "numpy.linalg", *settings["preload"], *settings["extras"]):
            import_module(module)
        install_probes(settings["probes"], warm="tensorflow" in sys.modules)
        sys.path[:] = settings["libraries"]
        gc.freeze()  # A child's collections then leave the shared pages alone.
        gc.enable()
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, REQUEST_BYTES, 1)
            if not request:
                return
            if ended := int.from_bytes(request):
                children.remove(ended)
                _end(ended, home)
                continue
            if (pid := os.fork()) == 0:
                _become_child(descriptors[0], home, lock, settings)
            os.close(descriptors[0])
            children.add(pid)
            control.sendall(pid.to_bytes(REQUEST_BYTES))
    finally:
        for pid in children:
            _end(pid, home)
        _remove(home)
