"""The loop that a locked child runs: read a request, run it, write the reply."""

import builtins
import contextlib
import inspect
import socket
import sys
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.worker import edited
from autograder.worker.messages import Call, Reply, framed, receive
from autograder.worker.runner import Runner, notebook_globals
from autograder.worker.wire import decode_trusted

_MOST_REPLIES_KEPT = 500
_MOST_BYTES_KEPT = 16 << 10  # For each.


class _Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._stream = connection.makefile("rb")
        # Stand-ins' replies. They are kept only for one batch of edits, which mostly ask the same.
        self.known: dict[tuple[str, str, bytes], tuple[bytes, str | None]] | None = None

    def send(self, message: Any) -> None:
        self._connection.sendall(framed(message))

    def receive(self) -> Any:
        return receive(self._stream)


def _stand_in(name: str, runner: Runner, channel: _Channel) -> Callable[..., Any]:
    """A right version of a prerequisite. It asks the grader, so no solution code comes in here."""

    def ask(*args: Any, **kwargs: Any) -> Any:
        # Keywords follow the student's own parameter names, which may not be the solution's.
        with contextlib.suppress(KeyError, TypeError, ValueError):
            if kwargs:
                bound = inspect.signature(runner.own[name]).bind(*args, **kwargs)
                args, kwargs = bound.args, bound.kwargs
        request = ("ask", name, Call.of(name, *args, **kwargs).arguments)
        known = channel.known
        if known and request in known:
            result, error = known[request]
        else:
            channel.send(request)
            result, error = channel.receive()
            small = len(request[2]) + len(result) <= _MOST_BYTES_KEPT
            if known is not None and small and len(known) < _MOST_REPLIES_KEPT:
                known[request] = result, error
        if error:
            raise getattr(builtins, error)(decode_trusted(result))
        return decode_trusted(result)

    return ask


@contextlib.contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """What one answer does to NumPy or to warnings must not reach the next."""
    numpy = vars(np).copy()
    with np.errstate(), warnings.catch_warnings():
        yield
    vars(np).update(numpy)


def serve(connection: socket.socket) -> None:
    channel = _Channel(connection)
    runner = Runner({})
    channel.send("ready")
    while request := channel.receive():
        number, action, *details = request
        channel.known = {} if action == "edited" and details[0] == "each" else None
        if action == "begin":
            notebook = sys.modules["__main__"] = types.ModuleType("__main__")
            vars(notebook).update(notebook_globals())
            runner = Runner(vars(notebook))
            runner.graded, replaced, in_order, files = details
            runner.stand_ins = {name: _stand_in(name, runner, channel) for name in replaced}
            runner.begin(in_order, files)
            if (in_order or files) and "" not in sys.path:
                sys.path.insert(0, "")  # For a module beside the notebook.
            reply = Reply()
        elif action == "run":
            reply = runner.run(*details)
        elif action == "edited":
            with _leaving_no_trace():
                reply = edited.serve(runner, *details)
        else:
            with _leaving_no_trace():
                reply = runner.call(Call(*details))
        runner.last_exception = None  # Its frames may hold all the memory that is allowed.
        channel.send(("reply", number, reply.pack()))
