"""The workflows pass the linters, and the staff's shell steps run against local repositories."""

import base64
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from kit_samples import kit_files

from autograder.hosting import FILES
from autograder.worker.sandbox import why_no_landlock
from samples import answering, notebook, run, solution

ROOT = Path(__file__).parents[2]
WORKFLOWS = [
    *ROOT.glob(".github/workflows/*"),
    *ROOT.glob("autograder/authoring/kit/files/.github/*/*.yml"),
]
STAFF = yaml.safe_load((FILES / "grade.yml").read_bytes())
STEPS = {step["name"]: step for step in STAFF["jobs"]["grade"]["steps"] if "name" in step}
TOKEN = "sample-token-for-tests"
BIN = Path(sys.executable).parent


@pytest.mark.slow
def test_actionlint_and_shellcheck_find_nothing():
    subprocess.run(["actionlint", *WORKFLOWS], check=True)
    subprocess.run(["shellcheck", FILES / "setup.sh", FILES / "run_autograder"], check=True)


def test_zizmor_finds_nothing():
    assert len(WORKFLOWS) == 3
    subprocess.run([BIN / "zizmor", "--offline", "--persona=pedantic", *WORKFLOWS], check=True)


def test_this_course_and_a_new_one_have_the_staff_workflow(tmp_path):
    assert run("init", tmp_path / "new").returncode == 0
    for course in (ROOT, tmp_path / "new"):
        assert yaml.safe_load((course / ".github/workflows/grade.yml").read_bytes()) == STAFF


class GitHost(SimpleHTTPRequestHandler):
    """Serves bare repositories, to the token alone."""

    def do_GET(self):
        password = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if self.headers["Authorization"] == f"Basic {password}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="sample"')
        return self.end_headers()

    def log_message(self, *_):
        pass


class Runner:
    """Runs the staff workflow's shell steps. `gh` and `pip` are stand-ins."""

    def __init__(self, folder, url):
        self.folder, self.temp, self.listed = folder, folder / "temp", []
        self.workspace = folder / "course"
        for name in ("bin", "temp", "course"):
            (folder / name).mkdir()
        for name, body in (("gh", "cat ~/listed.json"), ("pip", 'echo "$@" > ~/installed')):
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
            (folder / "bin" / name).chmod(0o755)
        config = "[user]\nname = Sample\nemail = s@example.org\n[credential]\nhelper = store\n"
        (folder / ".gitconfig").write_text(config, encoding="utf-8")
        self.environment = {
            "PATH": os.pathsep.join([str(folder / "bin"), str(BIN), os.environ["PATH"]]),
            "HOME": str(folder),
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_SERVER_URL": url,
            "GITHUB_REPOSITORY": "school/lstm-course",
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        }
        self.context = {
            "secrets.STUDENTS_TOKEN": TOKEN,
            "vars.GRADER_URL": f"{url}/school/lstm-grader",
            "github.event.repository.private": "true",
            "inputs.organization || github.repository_owner": "school",
            "inputs.slug": "lstm",
        }
        self.host("lstm-grader", {"pyproject.toml": b""})

    def host(self, name, *commits, template=False):
        """One commit a day from 1 January 2027. Without any, it is listed but cannot be cloned."""
        self.listed.append({"name": name, "isTemplate": template})
        (self.folder / "listed.json").write_text(json.dumps(self.listed), encoding="utf-8")
        work, bare = self.folder / "work" / name, self.folder / "host/school" / name
        for day, files in enumerate(commits, 1):
            for path, data in files.items():
                (work / path).parent.mkdir(parents=True, exist_ok=True)
                (work / path).write_bytes(data)
            date = {"GIT_COMMITTER_DATE": f"2027-01-0{day}T10:00:00Z"}
            script = 'git init -q && git add . && git commit -qm Work && rm -rf "$0" && '
            script += 'git gc -q && git clone -q --bare . "$0" && git -C "$0" update-server-info'
            subprocess.run(
                ["sh", "-c", script, bare], cwd=work, env=self.environment | date, check=True
            )

    def step(self, name):
        given = {
            key: re.sub(r"\$\{\{ (.+) \}\}", lambda found: self.context.get(found[1], ""), value)
            for key, value in STEPS[name].get("env", {}).items()
        }
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", STEPS[name]["run"]],
            cwd=self.workspace,
            env=self.environment | given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )


@pytest.fixture
def runner(tmp_path):
    handler = partial(GitHost, directory=tmp_path / "host")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield Runner(tmp_path, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


def test_only_the_clone_step_has_the_token_and_it_leaves_none_behind(runner):
    assert str(STAFF).count("secrets.") == str(STEPS["Clone"]).count("secrets.") == 1
    runner.host("LSTM-Asha", {"a.txt": b""})
    runner.host("lstm-template", {"a.txt": b""}, template=True)
    runner.host("lstm-course", {"a.txt": b""})
    runner.host("lstm2-ravi", {"a.txt": b""})
    runner.context["inputs.slug"] = " lstm- "
    done = runner.step("Clone")
    assert done.returncode == 0, done.stdout
    clones = runner.temp / "clones"
    assert list(clones.glob("*/*/a.txt")) == [clones / "lstm-submissions/lstm-Asha/a.txt"]
    assert len(list(clones.glob("*/*"))) == 1
    assert TOKEN not in done.stdout
    files = (path for path in runner.folder.rglob("*") if path.is_file())
    assert [path for path in files if TOKEN.encode() in path.read_bytes()] == []
    assert runner.step("Report what was not cloned").returncode == 0


@pytest.mark.parametrize("holds_the_grader", [False, True])
def test_the_grader_comes_from_its_url_or_from_this_repository(runner, holds_the_grader):
    runner.host("lstm-asha", {"a.txt": b""})
    if holds_the_grader:
        del runner.context["vars.GRADER_URL"]
        (runner.workspace / "autograder").symlink_to(ROOT / "autograder")
        shutil.copy(ROOT / "pyproject.toml", runner.workspace)
    assert runner.step("Clone").returncode == runner.step("Install").returncode == 0
    source = (runner.folder / "installed").read_text(encoding="utf-8").split()[-1]
    assert (runner.workspace / source / "pyproject.toml").is_file()


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("github.event.repository.private", "false", "is public"),
        ("secrets.STUDENTS_TOKEN", "", "Set the secret"),
        ("secrets.STUDENTS_TOKEN", "expired", "could not be cloned"),
        ("vars.GRADER_URL", "", "Set the variable"),
        ("vars.GRADER_REF", "no-such-tag", "could not be cloned"),
        ("inputs.slug", "../lstm", "The slug"),
        ("inputs.slug", "gru", "sees no repository"),
    ],
)
def test_a_wrong_setting_is_named(runner, key, value, cause):
    runner.context[key] = value
    done = runner.step("Clone")
    assert done.returncode == 1
    assert re.search(f"::error::.*{cause}", done.stdout)


@pytest.mark.slow
@pytest.mark.skipif(bool(why_no_landlock()), reason="this machine has no sandbox")
def test_a_class_is_graded_though_one_repository_cannot_be_cloned(course, runner):
    assert run("init", runner.workspace).returncode == 0
    (runner.workspace / "roster.csv").write_text("username\nasha\nbo\nchen\ndev\nema\n", "utf-8")
    kit, work = kit_files(course.root), "assignments/01_cells/cells.ipynb"
    wrong = answering(course, gru_param_count="def gru_param_count(n, m):\n    return None")
    runner.host("lstm-asha", kit, {work: notebook(solution(course))}, {"README.md": b"Done"})
    runner.host("lstm-bo")
    runner.host("lstm-chen", kit, {work: notebook(wrong), "##[error]x.ipynb": b"{"})
    runner.host("lstm-dev", kit)
    runner.context["inputs.assignments"] = " 01_cells, "

    assert runner.step("Clone").returncode == 0
    graded = runner.step("Grade")
    assert graded.returncode == 0, graded.stdout
    first, *middle, last = graded.stdout.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert "##[error]" in "".join(middle)
    reported = runner.step("Report what was not cloned")
    assert reported.returncode == 1
    assert reported.stdout == "::error::lstm-bo could not be cloned, so it has no grade yet.\n"

    paths = STEPS["Upload grades and feedback"]["with"]["path"]
    assert all(
        Path(p).exists() for p in paths.replace("${{ runner.temp }}", str(runner.temp)).split()
    )
    sheet = (runner.temp / "grades/grades.csv").read_text(encoding="utf-8-sig").splitlines()
    assert {r["student"]: (r["01_cells"], r["01_cells status"]) for r in csv.DictReader(sheet)} == {
        "asha": ("88.0", "graded"),
        "bo": ("", "could not be graded"),
        "chen": ("83.0", "graded"),
        "dev": ("0.0", "graded"),
        "ema": ("", "not handed in"),
    }
    asha = json.loads((runner.temp / "grades/results/asha.json").read_bytes())
    assert asha["assignments"]["01_cells"]["submitted_at"] == "2027-01-02T10:00:00Z"
