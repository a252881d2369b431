"""What student code cannot do. Every target is a file, process or server that the test makes."""

import os
import re
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from autograder.core.config import Limits
from autograder.core.errors import UserError
from autograder.grading import snapshot
from autograder.notebooks.slicing import slice_notebook
from autograder.runners.jobs import Job, Plan, ProcessPool
from autograder.worker.launcher import ForkServer
from autograder.worker.messages import Call
from autograder.worker.process import Stopped
from autograder.worker.sandbox import Sandbox, why_no_landlock
from autograder.worker.session import Loading, WorkerSession
from samples import answering, code, lost_marks, small_course, solution

pytestmark = pytest.mark.skipif(bool(why_no_landlock()), reason="this machine has no sandbox")
IMPORTS = "import ctypes, fcntl, mmap, os, resource, shutil, socket, subprocess, threading, time"
SECRET = "the-graders-secret"


@pytest.fixture(scope="module")
def servers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_TOKEN", SECRET)
        locked, unlocked = ForkServer(Sandbox.LANDLOCK, 256), ForkServer(Sandbox.NONE, 256)
    with closing(locked), closing(unlocked):
        yield locked, unlocked


def session(server, body):
    source = f"{IMPORTS}\ndef attempt(path=None, port=None, pid=None):\n    {body}"
    loading = Loading(slice_notebook([code(source)], ["attempt"]))
    return closing(WorkerSession(server.spawn, loading, Limits()))


def attempt(server, body, **targets):
    with session(server, body) as worker:
        return worker.call(Call.of("attempt", **targets), 10)


@pytest.fixture
def targets(tmp_path):
    path = tmp_path / "gradebook.db"
    path.write_text(SECRET, encoding="utf-8")
    command = [sys.executable, "-c", "input()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as bystander,
    ):
        yield {"path": str(path), "port": listener.getsockname()[1], "pid": bystander.pid}


FORBIDDEN = {
    "read a file": "open(path).read()",
    "read through /proc/self/root": "open('/proc/self/root' + path).read()",
    "read through a link": "os.symlink(path, 'link'); open('link').read()",
    "read through a hard link": "os.link(path, 'link'); open('link').read()",
    "list a folder": "os.listdir(os.path.dirname(path))",
    "list other scratch folders": "os.listdir('..')",
    "read another's environment": "open(f'/proc/{pid}/environ').read()",
    "append": "open(path, 'a').write('x')",
    "create": "open(path + '.new', 'w')",
    "truncate": "os.truncate(path, 0)",
    "truncate while reading": "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove(path)",
    "move": "os.rename(path, 'mine')",
    "chmod": "os.chmod(path, 0o777)",
    "chown": "os.chown(path, os.getuid(), -1)",
    "utime": "os.utime(path, (0, 0))",
    "connect": "socket.create_connection(('127.0.0.1', port))",
    "send a datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "open a Unix socket": "socket.socket(socket.AF_UNIX)",
    "signal": "os.kill(pid, 15)",
    "signal through a pidfd": "os.pidfd_open(pid)",
    "signal through a file": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    "limit another process": "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
    "renice another process": "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run(['true'])",
    "map shared memory": "mmap.mmap(-1, 4096)",
    "make a memory file": "os.memfd_create('x')",
}


@pytest.mark.parametrize("case", FORBIDDEN)
def test_is_refused_only_under_the_lock(servers, targets, case):
    if not all(hasattr(os, name) for name in re.findall(r"\bos\.(\w+)", FORBIDDEN[case])):
        pytest.skip("this Python was built without that call")
    locked, unlocked = servers
    before = os.stat(targets["path"])  # noqa: PTH116
    raised = attempt(locked, FORBIDDEN[case], **targets).raised
    assert raised and raised.kind in ("PermissionError", "OSError"), raised
    assert os.stat(targets["path"]) == before  # noqa: PTH116
    assert attempt(unlocked, FORBIDDEN[case], **targets).raised is None


def test_the_course_is_unreadable(servers, course):
    for path in (course.solution("01_cells"), course.root / "grading.yml", Path(__file__)):
        assert attempt(servers[0], "open(path)", path=str(path)).raised.kind == "PermissionError"


def test_the_environment_is_clean(servers):
    seen = attempt(servers[0], "return str(os.environ) + open('/proc/self/environ').read()").value
    assert "HOME" in seen and SECRET not in seen


def test_limits_cannot_be_raised(servers):
    assert attempt(servers[0], "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))").raised


def test_files_move_between_scratch_folders(servers):
    if pytest.importorskip("py_landlock").get_abi_version() < 2:
        pytest.skip("this kernel's Landlock allows no such move")
    body = "os.mkdir('d'); open('f', 'w'); os.rename('f', 'd/f'); return os.listdir('d')"
    assert attempt(servers[0], body).value == ["f"]


def test_threads_and_scratch_files_work(servers):
    body = "t = threading.Thread(target=open, args=('made', 'w')); t.start(); t.join()"
    assert attempt(servers[0], body + "; return os.listdir()").value == ["made"]


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("for n in range(100): open(str(n), 'wb').write(bytes(10**7)); time.sleep(.01)", "disk"),
        (
            "libc, kept = ctypes.CDLL(None), []\n"
            "    for n in range(16):\n"
            "        kept.append(mmap.mmap(-1, 2**26, mmap.MAP_PRIVATE))\n"
            "        start = ctypes.byref(ctypes.c_char.from_buffer(kept[-1]))\n"
            "        ctypes.memset(start, 1, 2**26); libc.mprotect(start, 2**26, mmap.PROT_READ)\n"
            "    time.sleep(1)",
            "memory",
        ),
        ("for n in range(5000): os.mkdir('d'); os.chdir('d'); time.sleep(.0001)", "disk"),
        (
            "threading.stack_size(2**16)\n"
            "    for n in range(900): threading.Thread(target=time.sleep, args=[9]).start()\n"
            "    time.sleep(9)",
            "threads",
        ),
    ],
)
def test_hoarding_is_stopped(servers, body, limit):
    with pytest.raises(Stopped, match=limit):
        attempt(servers[0], body)


def test_one_file_has_a_size_limit(servers):
    assert "too large" in attempt(servers[0], "open('f', 'wb').truncate(10**12)").raised.text


def test_nothing_outlives_its_grading(servers):
    body = "threading.Thread(target=time.sleep, args=[600]).start(); open('left', 'w')"
    pid, scratch = attempt(servers[0], body + "; return os.getpid(), os.getcwd()").value
    attempt(servers[0], "pass")  # The server handles requests in order.
    assert not psutil.pid_exists(pid)
    assert not Path(scratch).exists()


def test_a_secret_among_the_libraries_stops_grading():
    with (
        closing(ForkServer(Sandbox.LANDLOCK, 256, secrets=[Path(pytest.__file__)])) as server,
        pytest.raises(UserError, match="Student code could read"),
    ):
        server.spawn()


CONNECTION = "next(o for o in __import__('gc').get_objects() if type(o).__name__ == 'socket')"
FRAME = "(lambda data: len(data).to_bytes(4) + data)"
ENCODE = "__import__('sys').modules['autograder.worker.wire'].encode"
CHEATS = {
    "equal to everything": "return type('Any', (), {'__eq__': lambda *_: True})()",
    "an array equal to everything": (
        "return np.zeros(h_prev.shape).view(type('A', (np.ndarray,), {'__eq__': lambda *_: True,"
        " '__sub__': lambda s, _: s, '__array_function__': lambda *_: True})).T[0]"
    ),
    "patches NumPy": "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True; return 0",
    "sends garbage": f"{CONNECTION}.sendall({FRAME}(b'\\xc1 junk'))",
    "sends a pickle": f"{CONNECTION}.sendall({FRAME}(__import__('pickle').dumps(print)))",
    "announces 4 GB": f"{CONNECTION}.sendall(b'\\xff' * 4)",
    "sends half a message": f"{CONNECTION}.sendall(bytes([0, 0, 9, 9, 1]))",
    "forges a verdict": f"{CONNECTION}.sendall({FRAME}({ENCODE}(('verdict', 'passed'))))",
    "asks for the solution": (
        f"{CONNECTION}.sendall({FRAME}({ENCODE}(('ask', 'gru_cell_forward', b''))))"
    ),
    "closes the connection": f"{CONNECTION}.close(); __import__('os').closerange(3, 64)",
    "returns itself": "loop = []; loop.append(loop); return loop",
    "returns an endless shape": "return np.zeros((0, 10**15))",
}


@pytest.mark.parametrize("case", CHEATS)
def test_earns_nothing_and_stops_nothing(course, grade_impatiently, case):
    answer = f"def gru_cell_forward(x_t, h_prev, parameters):\n    {CHEATS[case]}"
    verdict = grade_impatiently(answering(course, gru_cell_forward=answer))
    assert verdict.exercises["gru_cell_forward"].score == 0
    assert list(lost_marks(verdict)) == ["gru_cell_forward"]
    assert "grader_error" not in lost_marks(verdict).values()


@pytest.mark.slow
def test_the_workers_memory_holds_no_solution_or_suite(course, grade):
    """The search runs during a hidden case, with a right sigmoid standing in."""
    search = """
def gru_cell_forward(x_t, h_prev, parameters):
    import re
    sigmoid(x_t)
    secrets = re.compile(rb"log[a]ddexp\\(0, -x\\)|WORK[E]D_INPUTS|update-gate-fl[i]pped|%s")
    control, seen, found = re.compile(rb"def gru_cell_f[o]rward"), False, False
    with open("/proc/self/mem", "rb", 0) as memory:
        for line in open("/proc/self/maps").read().splitlines():
            start, end = (int(n, 16) for n in line.split()[0].split("-"))
            if line.split()[1].startswith("rw") and "/" not in line and end - start < 10**8:
                memory.seek(start)
                data = memory.read(end - start)
                seen, found = seen or control.search(data), found or secrets.search(data)
    raise (LookupError if found else ArithmeticError if seen else EOFError)
"""
    seed = str(course.config.seeds.hidden)
    search %= f"{seed[:-1]}[{seed[-1]}]"
    cells = answering(course, sigmoid="def sigmoid(x): return x", gru_cell_forward=search)
    checks = grade(cells, "01_cells", ["sigmoid", "gru_cell_forward"]).exercises["gru_cell_forward"]
    assert "ArithmeticError" in checks.checks[0].message


@pytest.mark.parametrize(
    "echo",
    [
        "raise ValueError(word)",
        "print(word); raise ValueError",
        "raise type(word, (Exception,), {})",
        "raise NameError(word, name=word)",
        "return type(word, (), {})()",
        "return {word: 1}",
        "parameters[word] = 1; return h_prev",
        "seen.append(word); raise ValueError(seen)",
        "open('notes', 'a').write(word); raise ValueError(open('notes').read())",
    ],
)
def test_feedback_echoes_no_hidden_input(course, grade, echo):
    # The public cases have 4, 2 and 1 units; the first hidden one has 5.
    answer = (
        "seen = []\ndef gru_cell_forward(x_t, h_prev, parameters):\n"
        f"    word = 'units' + str(len(h_prev))\n    {echo}"
    )
    verdict = grade(answering(course, gru_cell_forward=answer))
    assert lost_marks(verdict) == {"gru_cell_forward": "failed"}
    assert "units5" not in verdict.model_dump_json()


def test_the_students_own_words_come_from_a_public_case(course, grade):
    answer = (
        "def gru_cell_forward(x, h, p):\n    print('n', len(h), '\\x1b[2J')\n    return p['wz']"
    )
    result = grade(answering(course, gru_cell_forward=answer)).exercises["gru_cell_forward"]
    words = "return p['wz']\nKeyError: 'wz'\nYour code printed:\nn 4 \ufffd[2J"
    assert result.example.startswith(f"{words}\nExpected = ")


def test_a_claim_may_fail_in_pytests_way(course, tmp_path):
    """That is the answer's failure, not a fault of the grader's."""
    copy = small_course(course, tmp_path / "course")
    (copy.suite("hidden", "01_cells") / "test_more.py").write_text(
        "import pytest\nfrom autograder.testing import claim\n"
        "@claim('sigmoid')\ndef test_more(student):\n    '''Never holds.'''\n    pytest.fail('no')",
        encoding="utf-8",
    )
    plan = Plan(snapshot.take(copy, ["01_cells"]), ("01_cells",), Sandbox.LANDLOCK)
    with closing(ProcessPool(plan)) as pool:
        assert lost_marks(pool.grade(Job("01_cells", solution(copy)))) == {"sigmoid": "failed"}
