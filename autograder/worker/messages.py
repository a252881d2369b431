"""What the grader asks of a worker, and what comes back."""

from dataclasses import astuple, dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import IO, Any, Self

from autograder.worker.wire import WireError, decode, decode_trusted, encode

HEADER_BYTES = 4
NOTHING = encode(None)
_MOST_DIGESTS = 20_000
_decodable: set[bytes] = set()  # Most of a class gives the same replies, and decoding is slow.


def framed(message: Any) -> bytes:
    data = encode(message)
    return len(data).to_bytes(HEADER_BYTES) + data


def receive(stream: IO[bytes]) -> Any:
    """The next message from a process that we trust, or None if it has gone."""
    size = int.from_bytes(stream.read(HEADER_BYTES))
    data = stream.read(size)
    return decode_trusted(data) if size and len(data) == size else None


@dataclass(frozen=True)
class Call:
    """Equal calls are interchangeable, so replies can be remembered."""

    function: str
    arguments: bytes  # Encoded (args, kwargs).
    probe: tuple[str, str] | None = None  # The module and name of a function to call it through.

    @classmethod
    def of(cls, function: str, /, *args: Any, **kwargs: Any) -> Self:
        return cls(function, encode((args, kwargs)))


@dataclass(frozen=True)
class Raised:
    """An exception in the worker. Every field is the student's to choose, so none is trusted."""

    kind: str  # The nearest built-in exception type.
    text: str
    cell: int = -1  # The innermost line of notebook code in the traceback, if any.
    line: int = -1
    name: str = ""  # What a NameError or ImportError could not find.

    @property
    def message(self) -> str:
        """The text, without the exception's type."""
        return self.text.partition(": ")[2]


@dataclass(frozen=True)
class Reply:
    result: bytes = NOTHING
    raised: Raised | None = None
    arguments_after: bytes | None = None  # Set only if the call changed its arguments.
    printed: str = field(default="", compare=False)

    @cached_property
    def value(self) -> Any:
        """The result, shared between readers."""
        return decode(self.result)

    @cached_property
    def digest(self) -> bytes:
        """Equal only for replies that no suite can tell apart."""
        rest = repr((len(self.result), self.raised, self.arguments_after is None)).encode()
        return sha256(rest + self.result + (self.arguments_after or b"")).digest()

    def take(self) -> Any:
        """The result, for a reader that may change it."""
        return vars(self).pop("value") if "value" in vars(self) else decode_trusted(self.result)

    def pack(self) -> tuple[Any, ...]:
        return self.result, self.raised and astuple(self.raised), self.arguments_after, self.printed

    @classmethod
    def unpack(cls, packed: Any) -> Self:
        """Check every field of what a worker sent."""
        match packed:
            case (bytes(result), raised, None | bytes() as after, str(printed)):
                pass
            case _:
                raise WireError("not a reply")
        match raised:
            case (str(), str(), int(), int(), str()):
                raised = Raised(*raised)
            case None:
                pass
            case _:
                raise WireError("not an exception")
        reply = cls(result, raised, after, printed)
        if reply.digest not in _decodable:
            vars(reply)["value"] = decode(result)  # Undecodable parts fail here, not in a suite.
            if after is not None:
                decode(after)
            if len(_decodable) >= _MOST_DIGESTS:
                _decodable.clear()
            _decodable.add(reply.digest)
        return reply
