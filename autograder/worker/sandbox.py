"""The kinds of lock, and whether this machine has the usual one."""

import platform
import sys
from enum import StrEnum


class Sandbox(StrEnum):
    LANDLOCK = "landlock"
    USER = "user"  # For root on a machine without Landlock: file permissions keep the secrets.
    NONE = "none"


def why_no_landlock() -> str | None:
    """What keeps this machine from locking a worker, if anything."""
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        return "the sandbox needs Linux, on x86-64 or 64-bit ARM"
    import py_landlock

    try:
        py_landlock.get_abi_version()
        import pyseccomp  # noqa: F401
    except py_landlock.LandlockError:
        return "this kernel has no Landlock (Linux 5.13 or newer, with Landlock enabled)"
    except (RuntimeError, OSError):
        return "libseccomp is not installed (Debian and Ubuntu: libseccomp2)"
    return None


def best_available() -> Sandbox:
    """For running the course's own code, which needs no lock."""
    if reason := why_no_landlock():
        print(f"Note: {reason}. Only the course's own code runs, so we go on.", file=sys.stderr)
        return Sandbox.NONE
    return Sandbox.LANDLOCK
