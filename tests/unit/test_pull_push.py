"""`pull` and `push`, against stand-ins for the platforms' servers."""

import json
from contextlib import closing

import keyring
import pytest
from click.testing import CliRunner
from intake_samples import write
from platform_servers import LATE, TOKEN, Canvas, FileStore, Moodle, Seat
from term_course import POWERS, make_course, pretend, work

from autograder.cli import main
from autograder.commands import pull as pull_command
from autograder.platforms import web
from autograder.platforms.moodle import api
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.worker.sandbox import Sandbox

RIGHT, WRONG = work(), work(halve=10)  # 80 and 60 of 80, which the platforms have as 40 and 30.
LATER = "2021-01-18T23:59:00+05:30"


def course_with(tmp_path, **late):
    policy = {"late": {"percent_per_day": 10} | late}
    return make_course(
        tmp_path / "course", top=policy, second={}, due="2021-01-15 23:59", written={}
    )


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(
        pull_command, "RunOptions", lambda *_, **__: RunOptions(Sandbox.NONE, pretend)
    )
    monkeypatch.setattr(keyring, "get_password", lambda *_: None)
    monkeypatch.setattr(web, "WAITS", (0, 0, 0))
    monkeypatch.setattr(api, "_PAGE_SIZE", 2)
    root = course_with(tmp_path).root

    def run(*arguments, token=TOKEN, code=0, typed=None, assignment="a1"):
        where = ["--out", tmp_path / "out", "--assignment", assignment, "--course", root]
        done = CliRunner().invoke(
            main, list(map(str, [*arguments, *where])), typed, {web.TOKEN_VARIABLE: token}, False
        )
        assert done.exit_code == code, done.output
        assert TOKEN not in done.output
        return done.output

    return run


@pytest.fixture(params=[Moodle, Canvas])
def site(request):
    with closing(request.param()) as server:
        server.seats = {1: Seat("Asha", RIGHT), 2: Seat("Ben", WRONG), 3: Seat("Chen")}
        yield server


on_moodle = pytest.mark.parametrize("site", [Moodle], indirect=True)
on_canvas = pytest.mark.parametrize("site", [Canvas], indirect=True)


def stored(tmp_path):
    return b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())


def page_of(seat):
    return list(seat.feedback.values())[-1].decode()


def test_a_week_is_pull_and_push(run, site, tmp_path):
    site.seats |= {
        4: Seat("Dev", RIGHT, LATE),
        5: Seat("Eve", RIGHT, LATE, extension=LATER),
        6: Seat("Fay", RIGHT, LATE, due=LATER),
    }
    run("pull", site.url)
    assert "): no grade to 30" in run("push", typed="n\n", code=1)
    assert site.saves == 0
    assert "Sent 5" in run("push", typed="y\n")
    assert site.grades() == {"Asha": 40, "Ben": 30, "Chen": None, "Dev": 32, "Eve": 40, "Fay": 40}
    assert "Ben" in page_of(site.seats[2]) and "30 / 40" in page_of(site.seats[2])
    run("pull", site.url)
    assert "5 were there already" in run("push")
    assert site.saves == 5
    assert TOKEN.encode() not in stored(tmp_path)


def test_missing_work_is_zero_on_request_until_it_comes(run, site):
    site.seats[4] = Seat("Dev", extension="2999-01-01T00:00:00+00:00")
    run("pull", site.url)
    assert "not due yet" in run("push", "--yes", "--missing-as-zero")
    assert (site.seats[3].grade, site.seats[4].grade) == (0, None)
    site.seats[3].work, site.seats[3].at = RIGHT, LATE
    assert "Pull again" in run("push", "--yes", "--missing-as-zero")
    run("pull", site.url)
    run("push", "--yes")
    assert site.seats[3].grade == 32


def test_a_regrade_replaces_our_grade_but_not_a_persons(run, site):
    run("pull", site.url)
    site.seats[1].grade = 12
    assert "12 there, 40 here" in run("push", "--yes")
    site.seats[2].work, site.seats[2].at = RIGHT, "2021-01-15T21:00:00+05:30"
    run("pull", site.url)
    run("push", "--yes")
    assert site.grades() == {"Asha": 12, "Ben": 40, "Chen": None}
    site.seats[2].grade = None
    assert "no grade there, 40 here" in run("push", "--yes", "--overwrite", "Asha")
    assert site.grades() == {"Asha": 40, "Ben": None, "Chen": None}


def test_an_interrupted_push_is_finished_by_the_next(run, site):
    run("pull", site.url)
    site.before = lambda *_: site.saves == 1 and (503, {}, b"")
    assert "Run this again later" in run("push", "--yes", code=1)
    site.before = lambda *_: None
    assert "Sent 1, and read them back. 1 were there" in run("push", "--yes")
    assert (site.saves, len(site.seats[1].feedback)) == (2, 1)


def test_a_locked_grade_costs_only_that_student(run, site):
    site.seats[1].locked = True
    run("pull", site.url)
    assert "asha" in run("push", "--yes", code=int(isinstance(site, Canvas)))
    assert site.grades() == {"Asha": None, "Ben": 30, "Chen": None}
    assert not site.seats[1].feedback


def test_lateness_is_charged_once(run, site, tmp_path):
    site.seats[1].at, site.settings = LATE, site.CHARGES
    run("pull", site.url)
    assert "charged twice" in run("push", "--yes", code=1)
    course_with(tmp_path, charged_by="platform")
    run("push", "--yes")
    assert site.seats[1].grade == 40


def test_slip_days_use_the_true_times(run, site, tmp_path):
    course_with(tmp_path, slip_days=1)
    site.seats[1].at = LATE
    run("pull", site.url)
    run("push", "--yes")
    assert site.seats[1].grade == 36


def test_anonymous_work_stays_anonymous_until_it_is_revealed(run, site, tmp_path):
    site.settings = site.ANONYMOUS
    said = run("pull", site.url) + run("push", "--yes")
    assert site.grades() == {"Asha": 40, "Ben": 30, "Chen": None}
    assert "asha" not in said.lower() and b"asha" not in stored(tmp_path).lower()
    results = [json.loads(path.read_bytes()) for path in tmp_path.glob("out/results/*")]
    assert [result["platform"] for result in results] == [{}] * 3
    site.settings = {"blindmarking": 1, "revealidentities": 1}
    run("pull", site.url)
    names = [json.loads(path.read_bytes())["name"] for path in tmp_path.glob("out/results/*")]
    assert sorted(names) == ["Asha", "Ben", "Chen"]


def test_revealed_work_joins_the_row_that_a_student_has(run, site, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("id,login,email\nrao,asha,asha@example.org\n", encoding="utf-8")
    course, out = course_with(tmp_path), tmp_path / "out"
    write(tmp_path / "week", {"rao/powers.ipynb": work(POWERS)})
    options = RunOptions(Sandbox.NONE, pretend)
    batch.grade(course, [tmp_path / "week"], out, ["a2"], roster=roster, options=options)
    site.settings = site.ANONYMOUS
    run("pull", site.url)
    site.settings = {"blindmarking": 1, "revealidentities": 1}
    run("pull", site.url)
    results = {result.student: result for result in batch.grade(course, (), out).results}
    assert len(results) == 3
    assert (results["rao"].total("a1"), results["rao"].total("a2")) == (80, 100)


@on_moodle
def test_feedback_that_a_marking_workflow_hides_is_sent_once(run, site):
    site.settings = {"markingworkflow": 1}
    run("pull", site.url)
    assert "Released" in run("push", "--yes")
    assert "2 were there already" in run("push", "--yes") and site.saves == 2
    site.seats[2].work, site.seats[2].at = RIGHT, "2021-01-15T21:00:00+05:30"
    run("pull", site.url)
    run("push", "--yes")
    assert (site.seats[2].grade, site.saves) == (40, 3)


def test_teams_of_one_name_get_their_own_grades(run, site):
    site.settings = {"teamsubmission": 1, "group_category_id": 9}
    for seat, group in zip(site.seats.values(), (2, 1, 2), strict=True):
        seat.group = group
    run("pull", site.url)
    run("push", "--yes")
    assert site.grades() == {"Asha": 40, "Ben": 30, "Chen": 40}
    assert "Chen" in page_of(site.seats[3])


@on_canvas
def test_a_groups_one_grade_is_sent_only_if_it_is_right_for_every_member(run, site):
    site.settings = {"group_category_id": 9}
    site.seats[1].group = site.seats[3].group = 2
    site.seats[3].grade = 5
    run("pull", site.url)
    assert "individually" in run("push", "--yes")
    assert site.grades() == {"Asha": None, "Ben": 30, "Chen": 5}


@on_moodle
def test_drafts_and_reopened_attempts_get_no_grade_or_feedback(run, site):
    site.seats[1].status = "draft"
    run("pull", site.url)
    site.seats[2] = Seat("Ben", status="reopened", attempt=1)
    run("pull", site.url)
    said = run("push", "--yes", "--missing-as-zero")
    assert "never submitted" in said and "new attempt" in said
    assert site.grades() == {"Asha": None, "Ben": None, "Chen": 0}
    assert not any(seat.feedback for seat in site.seats.values())


@on_moodle
def test_a_teachers_comment_and_files_survive(run, site):
    site.seats[1].comment, site.seats[1].feedback = "- fix the plot", {"notes.pdf": b"%PDF"}
    run("pull", site.url)
    run("push", "--yes")
    assert (site.seats[1].comment, site.seats[1].feedback["notes.pdf"]) == (
        "- fix the plot",
        b"%PDF",
    )


def test_a_file_that_does_not_come_holds_only_its_owner(run, site):
    site.before = lambda path, _: ("php/1/" in path or path == "/files/1") and (404, {}, b"")
    run("pull", site.url)
    assert "was not downloaded" in run("push", "--yes", "--missing-as-zero")
    assert site.grades() == {"Asha": None, "Ben": 30, "Chen": 0}
    site.before = lambda *_: None
    run("pull", site.url)
    run("push", "--yes")
    assert site.seats[1].grade == 40


@on_moodle
def test_a_token_that_expires_during_the_downloads_is_named(run, site, tmp_path):
    site.before = lambda path, _: "pluginfile" in path and {"errorcode": "accessexception"}
    assert "may have expired" in run("pull", site.url, code=1)
    assert not (tmp_path / "out").exists()


def test_the_token_follows_no_redirect_to_another_host(run, site):
    with closing(FileStore()) as store:
        store.settings["/file"] = RIGHT
        elsewhere = (307, {"Location": f"{store.root}/file"}, b"")
        site.before = lambda path, _: ("php/1/" in path or path == "/files/1") and elsewhere
        run("pull", site.url)
        run("push", "--yes")
        assert site.seats[1].grade == 40
        site.before = lambda *_: elsewhere
        run("pull", site.url, code=1)
        assert store.requests and TOKEN not in "".join(store.requests)


@on_canvas
def test_a_next_page_on_another_host_is_not_read(run, site):
    with closing(FileStore()) as store:
        link = {"Link": f'<{store.root}/api/v1/users>; rel="next"'}
        site.before = lambda path, _: "users" in path and (200, link, [])
        assert "did not answer as Canvas" in run("pull", site.url, code=1)
        assert not store.requests


def test_a_rate_limit_is_waited_out(run, site):
    answers = [(429, {"Retry-After": "0"}, b""), (403, {}, b"403 Forbidden (Rate Limit Exceeded)")]
    site.before = lambda *_: answers and answers.pop()
    assert "limits our rate" in run("pull", site.url)


def test_a_bad_token_or_address_names_the_cause(run, site, tmp_path, monkeypatch):
    assert "There is no token" in run("pull", site.url, token="", code=1)
    assert "may have expired" in run("pull", site.url, token="old", code=1)
    assert "not the address of an assignment" in run("pull", site.root, code=1)
    assert not (tmp_path / "out").exists()
    monkeypatch.setattr(keyring, "get_password", lambda _, host: host in site.url and TOKEN)
    run("pull", site.url, token="")
    assert "a1 was pulled from" in run("pull", site.url, assignment="a2", code=1)
    assert "never pulled" in run("push", assignment="a2", code=1)


def test_plain_http_is_for_loopback_only(run, site, monkeypatch):
    assert web._is_loopback(site.url) and not web._is_loopback("http://127.0.0.1.example/")
    monkeypatch.setattr(web, "_is_loopback", lambda _: False)
    assert "is not HTTPS" in run("pull", site.url, code=1)
    assert not site.requests
