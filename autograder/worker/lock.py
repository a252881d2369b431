"""Lock a freshly forked child, for good, before it receives any code. Linux only.

Landlock decides which files it may open. seccomp allows only the system calls that computing
needs, which shuts out networks, new processes, signals to others and changes to file metadata.
Resource limits cap memory and file size. docs/sandbox.md says what this does not stop.
"""

import contextlib
import ctypes
import errno
import mmap
import os
import resource
import signal
import struct
import sys
import tempfile
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs

MAX_FILE_BYTES = 32 << 20
MAX_OPEN_FILES = 64

_SYSTEM_FILES = """
/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime
/dev/urandom /dev/random /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
_SYSTEM_CALLS = """
read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
recvfrom sendto poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
brk munmap mremap mprotect madvise membarrier futex set_robust_list set_tid_address rseq
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
time times getrusage getrlimit getrandom getcpu sched_yield sched_getaffinity sched_getparam
sched_getscheduler sched_get_priority_min sched_get_priority_max uname sysinfo umask
getpid gettid getppid getuid geteuid getgid getegid exit exit_group
"""
_CLONE_THREAD = 0x10000
_MAP_GROWSDOWN = 0x100
_PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_GET_NAME, _PR_SET_SECCOMP = 1, 15, 16, 22
_PR_SET_NO_NEW_PRIVS = 38
_CAP_DAC_READ_SEARCH = 1 << 2
# Stands for the child's id in the filter, which is compiled once, before any child exists.
_OWN_PID = 0x7A5B3C1D
_FIRST_SPARE_UID = 50_000

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_MANAGE = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
_MANAGE |= AccessFs.REFER  # Moving between its own folders.

_libc = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _prctl(*arguments: int) -> None:
    _checked(_libc.prctl(*map(ctypes.c_ulong, (*arguments, 0, 0, 0, 0)[:5])))


def _compile_filter() -> bytes:
    import pyseccomp as seccomp  # Importing it fails where libseccomp is missing.

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, ...], action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *(seccomp.Arg(*c) for c in conditions))

    for name in _SYSTEM_CALLS.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any readable file.
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        # Shared anonymous memory and stacks would not count against RLIMIT_DATA.
        allow("mmap", (3, seccomp.MASKED_EQ, flag | _MAP_GROWSDOWN, 0))
    allow("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    allow("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # Makes libc fall back on clone.
    for name in ("kill", "tgkill"):
        allow(name, (0, seccomp.EQ, _OWN_PID))
    allow("prlimit64", (0, seccomp.EQ, 0))
    for option in (_PR_SET_NAME, _PR_GET_NAME):
        allow("prctl", (0, seccomp.EQ, option))
    for command in (0, 1, 2, 3, 4, 1030):  # Duplicating and flags, but not F_SETOWN, which signals.
        allow("fcntl", (1, seccomp.EQ, command))
    # SQLite opens no file without F_SETLK. It seems to succeed, and locks nothing.
    allow("fcntl", (1, seccomp.EQ, 6), action=seccomp.ERRNO(0))
    for request in (0x5401, 0x5421, 0x5450, 0x5451):  # TCGETS, FIONBIO, FIONCLEX, FIOCLEX
        allow("ioctl", (1, seccomp.EQ, request))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


class Lock:
    """Made once in the fork server; raises if this machine cannot provide it."""

    def __init__(self, as_other_user: bool, libraries: list[str]) -> None:
        self._filter = b""
        self._as_other_user = as_other_user
        if as_other_user:
            if os.geteuid() != 0:
                raise PermissionError("only root can run student code as another user")
            # Some container runtimes have no seccomp, and the other user is the lock here.
            with contextlib.suppress(ImportError, RuntimeError, OSError):
                self._filter = _compile_filter()
            return
        self._filter = _compile_filter()
        version = landlock.get_abi_version()
        newest = AccessFs.TRUNCATE if version >= 3 else AccessFs.REFER
        self._handled = (newest << 1) - 1 if version >= 2 else AccessFs.REFER - 1
        paths = [*libraries, f"{sys.base_prefix}/lib", *_SYSTEM_FILES.split()]
        self._readable = {
            path: _READ if Path(path).is_dir() else AccessFs.READ_FILE
            for path in paths
            if Path(path).exists()
        }

    def close_around(self, scratch: Path, memory_mb: int) -> None:
        data_pages = int(Path("/proc/self/statm").read_bytes().split()[5])
        for limit, most in (
            (resource.RLIMIT_DATA, data_pages * mmap.PAGESIZE + (memory_mb << 20)),
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_STACK, 8 << 20),
            (resource.RLIMIT_CORE, 0),
        ):
            ceiling = resource.getrlimit(limit)[1]
            most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
            resource.setrlimit(limit, (most, most))
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        if self._as_other_user:
            _become_another_user(scratch)
        else:
            self._restrict_files(scratch)
            _drop_capabilities()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # After the change of user, which clears it.
        try:
            self._restrict_system_calls()
        except OSError:
            if not self._as_other_user:
                raise

    def _restrict_files(self, scratch: Path) -> None:
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self._handled))
        own = {
            "/proc/self": _READ,
            "/dev/null": AccessFs.READ_FILE | _WRITE,
            str(scratch): _READ | _WRITE | _MANAGE,
        }
        for path, access in (self._readable | own).items():
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(access & self._handled, descriptor))
            # If nothing holds one of these, the kernel may remake it, without the rule.
            if not path.startswith(("/proc/", "/sys/")):
                os.close(descriptor)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)

    def _restrict_system_calls(self) -> None:
        code = self._filter.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        buffer = ctypes.create_string_buffer(code)
        program = ctypes.create_string_buffer(
            struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
        )
        _prctl(_PR_SET_SECCOMP, 2, ctypes.addressof(program))


def _drop_capabilities() -> None:
    """Root keeps only the right to read libraries that another user installed."""
    header = ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0))
    held = ctypes.create_string_buffer(24)
    _checked(_libc.capget(header, held))
    kept = struct.unpack_from("I", held)[0] & _CAP_DAC_READ_SEARCH
    _checked(_libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))


def _become_another_user(scratch: Path) -> None:
    user = _FIRST_SPARE_UID + os.getpid() % 10_000
    os.chown(scratch, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    resource.setrlimit(resource.RLIMIT_NPROC, (256, 256))
