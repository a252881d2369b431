"""The marking page in Chromium, on the server that `autograder mark` starts."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from term_course import grade, marking_course, student_cells, work

from autograder.records import marks

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium")]
ANSWERS = {
    f"s{n}": f"It adds $x_{n}$ to itself. <script>document.title = 1</script>" for n in "123"
}
ANSWERS |= {"blank1": "", "blank2": "YOUR ANSWER HERE"}
PATIENCE = 60


class Site:
    def __init__(self, root, browser):
        self.course, self.out, self.browser = marking_course(root), root / "grades", browser
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.base, self.errors = f"http://127.0.0.1:{self.port}", []
        self.hand_in(**ANSWERS)
        self.start()

    def hand_in(self, **answers):
        files = {f"{s}/sums.ipynb": work(student_cells(text)) for s, text in answers.items()}
        names = "".join(f"{s},{'Zoë Sample-Núñez' if s == 's1' else s}\n" for s in ANSWERS)
        grade(self.course, files, roster=f"id,name\n{names}")

    def start(self, token="sample"):
        command = ["-m", "autograder", "mark", "--out", self.out, "--no-browser"]
        with (log := self.course.root / "server.log").open("w") as file:
            self.server = subprocess.Popen(
                [sys.executable, *command, f"--port={self.port}"],
                env=os.environ | {"JUPYTER_TOKEN": token},
                stdout=file,
                stderr=file,
            )
        until(lambda: "?token=" in log.read_text("utf-8") or self.server.poll() is not None)
        assert self.server.poll() is None, log.read_text("utf-8")
        self.link = re.search(rf"{self.base}/(\S+token=\w+)", log.read_text("utf-8"))[1]

    def open(self, marker, place="question/why", context=None):
        context = context or self.browser.new_context()
        context.set_default_timeout(PATIENCE * 1000)
        context.route(re.compile(f"^(?!{self.base}/)http"), lambda route: route.abort())
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error))
        page.add_init_script(f"if (location.port) localStorage.marker = {marker!r}")
        page.goto(f"{self.base}/{self.link}#{place}")
        return page

    def at(self, marker, student, question="why", context=None):
        page = self.open(marker, f"answers/{student}/{question}", context)
        page.wait_for_selector("#work[data-card]")
        return page

    def rows(self, question="why"):
        with marks.opened(self.course, self.out) as book:
            return {row.student: row for row in book.of_question(question)}

    def published(self, student):
        return json.loads((self.out / f"results/{student}.json").read_bytes())["written"]["why"]


def until(is_so):
    end = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < end
        time.sleep(0.1)


def press(page, *keys, status="All saved"):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text(status)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        site = Site(tmp_path_factory.mktemp("course"), browser)
        yield site
        site.server.terminate()
        site.server.wait()


@pytest.fixture
def site(running):
    """One server for all, with no marks."""
    with marks.opened(running.course, running.out, write=True) as book:
        for table in (book.facts.store.marks, book.facts.store.flags, book.facts.store.settled):
            table.drop(*table)
    yield running
    for context in running.browser.contexts:
        for page in context.pages:
            page.goto("about:blank")  # It lets go of what it has reserved.
        context.close()
    assert running.errors == []


def test_a_question_is_marked_by_keyboard(site):
    page = site.open("Mira", "")
    expect(page.locator("#home a.question").first).to_have_text(re.compile("why.*5 of 5 to mark"))
    press(page, "Enter")
    expect(page.locator("#together")).to_contain_text("1 other blank answer")
    assert "blank1" not in page.locator("body").inner_text()
    press(page, "Enter", "0", "Enter")
    expect(page.locator("#work math")).to_have_count(1)
    assert "<script>" in page.locator("#work").inner_text() and page.title() == "why"
    press(page, "f", "q", "c", *"Why?", "Enter", "s", "=", "1", "3", "Enter")
    expect(page.locator("#invalid")).to_contain_text("13 is not between 0 and 12")
    press(page, "Backspace", ",", "5", "Escape", "c", "ArrowDown", "Enter", "Enter")

    def given():
        return sorted((row.entered.score or 0, row.entered.comment) for row in site.rows().values())

    assert given() == [(0, ""), (0, ""), (1.5, "Why?"), (10, ""), (10, "Why?")]
    expect(page.locator("#progress")).to_contain_text("5 of 5")
    press(page, "u", "u")
    assert sum(row.waiting for row in site.rows().values()) == 2
    press(page, "E", "ControlOrMeta+a", "3", "Enter")
    expect(page.locator("#notice")).to_contain_text("1 score changed")
    until(lambda: 9 in [site.published(student)["score"] for student in ANSWERS])
    press(page, "u")
    expect(page.locator("#notice")).to_contain_text("as it was")
    assert given()[-1] == (10, "Why?")
    press(page, "E", "Tab", "Tab", "Enter")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#agree")).to_contain_text("ticked on 1 answer")
    assert given()[-1] == (10, "Why?")
    press(page, "Enter")
    until(lambda: given()[-1] == (6, "Why?"))
    expect(page.locator("#editor")).to_be_hidden()
    press(page, "u")
    until(lambda: given()[-1] == (10, "Why?"))
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_two_markers_are_given_different_answers(site):
    shown = []
    for marker in ("Mira", "Noor"):
        page = site.open(marker)
        shown.append(page.locator("#work[data-card]").get_attribute("data-card"))
        page.wait_for_event(
            "response", lambda r: r.url.endswith("/reserve") and r.request.post_data_json["wanted"]
        )
    expect(page.locator("#progress")).to_contain_text("with Mira")
    assert shown[0] != shown[1]


def test_two_stale_tabs(site):
    mira, noor = site.at("Mira", "s1"), site.at("Noor", "s1")
    press(mira, "f", "Enter")
    expect(noor.locator("#notice")).to_contain_text("Score 12, by Mira")
    press(noor, "1", "Enter", status="1 not saved")
    expect(noor.locator("#refused")).to_contain_text(re.compile("Score 4.*Score 12, by Mira"))
    expect(noor.locator("#refused")).to_contain_text("Zoë Sample-Núñez (s1)")
    assert site.rows()["s1"].entered.score == 12
    press(noor, "x", "Tab", "Enter")
    press(mira, "u", status="1 not saved")
    assert (site.rows()["s1"].entered.score, site.rows()["s1"].marker) == (4, "Noor")


@pytest.mark.parametrize(
    ("typed", "leave", "choice", "expected"),
    [
        (["1"], "Enter", "Use mine", (4, "Hers")),
        (
            ["c", *"His", "Escape"],
            "ArrowRight",
            "Use mine, and keep both comments",
            (12, "Hers\n\nHis"),
        ),
        (["1", "c", *"His", "Escape"], "Enter", "Keep what is there", (12, "Hers")),
    ],
)
def test_two_browsers_lose_no_mark(site, typed, leave, choice, expected):
    def stored():
        entered = site.rows()["s1"].entered
        return entered.score, entered.comment

    alice, bob = site.at("Alice", "s1"), site.at("Bob", "s1")
    press(bob, *typed)
    press(alice, "f", "c", *"Hers", "Enter")
    expect(bob.locator("#notice")).to_contain_text("Press Esc to see it")
    press(bob, "Escape", status="1 not saved")
    expect(bob.locator("#comment")).to_have_value("Hers")
    press(bob, leave, status="1 not saved")
    expect(bob.locator("#refused")).to_contain_text(re.compile("Yours.*Score 12, by Alice.*Hers"))
    assert stored() == (12, "Hers")
    bob.get_by_role("button", name=choice, exact=True).click()
    press(bob)
    assert stored() == expected
    until(lambda: (site.published("s1")["score"], site.published("s1")["comment"]) == expected)


def test_two_browsers_comment_on_lines_and_override(site):
    alice, bob = site.at("Alice", "s1", "double"), site.at("Bob", "s1", "double")
    bob.get_by_label("Comment on line 1").click()
    press(bob, *"A docstring?", "Escape", "=", "7")
    press(alice, "L", "ArrowDown", "Enter", *"Neat", "Enter")
    press(bob, "Enter", status="1 not saved")
    expect(bob.locator("#refused")).to_contain_text(re.compile("1: A doc.*2: Neat", re.S))
    press(bob, "x", "Tab", "Enter")
    entered = site.rows("double")["s1"].entered
    assert (entered.score, entered.lines) == (7, ((1, "A docstring?"), (2, "Neat")))
    until(lambda: "A docstring?" in (site.out / "feedback/s1.html").read_text("utf-8"))
    page = site.at("Alice", "s1", "double")
    expect(page.get_by_label("Your comment on line 2")).to_have_value("Neat")
    expect(page.locator("#standing")).to_contain_text("a1: 37 of 100")
    press(page, "=", "Backspace", "Enter", "ArrowLeft", "c", "!", "Enter", "ArrowLeft")
    expect(page.locator("#given")).to_contain_text("The automatic score, 50, by Alice")
    expect(page.locator("#standing")).to_contain_text("a1: 80 of 100")


def test_one_student_is_found_flagged_and_settled(site):
    page = site.at("Mira", "s1")
    press(page, "!", *"Ask Noor", "Enter")
    expect(page.locator("#work")).to_contain_text("Flagged by Mira. Ask Noor")
    press(page, "/", *"nune zo sam", "Enter")
    expect(page.locator("#title")).to_have_text("Zoë Sample-Núñez (s1)")
    expect(page.locator("#home")).to_contain_text("Mira flagged why. Ask Noor")
    page.get_by_role("button", name="Accept as shown").click()
    press(page, "Enter")
    expect(page.locator("#home")).to_contain_text("unmarked settled by Mira")
    for choice, total in (("Withdraw", "not handed in"), ("Count this one", "80 of 100 so far")):
        page.get_by_role("button", name=choice).click()
        press(page, "Enter")
        expect(page.locator("#home h3")).to_have_text(f"a1: {total}")
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_regrade_during_marking(site):
    first, second = site.at("Mira", "s1"), site.at("Noor", "s2")
    site.hand_in(s2="A new answer.")
    press(first, "f", "Enter")
    press(second, "f", "Enter", status="1 not saved")
    expect(second.locator("#refused")).to_contain_text(re.compile("It adds.*A new answer"))
    assert [site.rows()[student].entered.score for student in ("s1", "s2")] == [12, None]
    site.hand_in(s1="Another.")
    page = site.open("Mira", "flagged/")
    expect(page.locator("#home")).to_contain_text("why: the answer changed after it was marked 12")
    page.get_by_text("Go through the answers").click()
    expect(page.locator("#standing")).to_contain_text("changed-answer")
    expect(page.locator("#work")).to_contain_text(re.compile("changed after.*It adds.*Another"))
    press(page, "Enter")
    assert site.rows()["s1"].entered.confirmed
    expect(page.locator("#standing")).not_to_contain_text("changed-answer")


def test_the_token_opens_the_page_and_nothing_else(site):
    request, token = site.browser.new_context().request, {"X-Token": "sample"}

    def status(path, method="GET", **options):
        return request.fetch(f"{site.base}/{path}", method=method, **options).status

    assert status("marking/") == status("marking/?token=wrong") == 403
    assert status("?token=sample") == status("marking/") == 200
    assert status("marking/api/home", "POST", data={}) == 403  # The cookie is not enough.
    assert status("marking/api/home", "POST", data={}, headers=token) == 200
    assert status("marking/api/save", "POST", data={"changes": 1}, headers=token) == 400
    for path in ("api/kernels", "api/terminals", "api/contents/records.db", "marking/records.db"):
        for method in ("GET", "POST", "DELETE"):
            assert status(f"{path}?token=sample", method, headers=token) == 404


def test_a_failure_to_write_the_feedback_is_shown(site):
    page, extensions = site.open("Mira", ""), site.course.root / "extensions.csv"
    extensions.write_text("no such column\n1\n", encoding="utf-8")
    try:
        press(site.at("Mira", "s1"), "f", "Enter")
        expect(page.locator("#trouble")).to_contain_text(re.compile("are behind.*extensions.csv"))
    finally:
        extensions.unlink()
    (refresher,) = psutil.Process(site.server.pid).children()
    refresher.kill()
    expect(page.locator("#trouble")).to_contain_text("has stopped")
    site.server.terminate()
    assert site.server.wait() == 0
    site.start()


def test_a_server_stopped_in_the_middle_of_a_save(site):
    first, page = site.at("Mira", "s1"), site.at("Mira", "s3")
    press(first, "1", "Enter")
    with closing(sqlite3.connect(site.out / "records.db", PATIENCE)) as other:
        other.execute("BEGIN IMMEDIATE")  # The save reaches the server, and waits there.
        with page.expect_request("**/api/save"):
            press(page, "f", "Enter", status="Saving…")
        site.server.send_signal(signal.SIGKILL)
        site.server.wait()
    expect(page.locator("#trouble")).to_contain_text("Not saved yet: 1 mark")
    until(lambda: site.published("s1")["score"] == 4)  # With no server.
    assert site.rows()["s3"].entered.score is None
    press(page, "h", status="1 not saved")
    expect(page.locator("#said")).to_contain_text("cannot be shown")
    press(page, "=", "3", "Enter", status="2 not saved")  # Marking goes on, with the next question.
    page.route("**/api/**", lambda route: route.abort())  # This tab sleeps through the restart.
    site.start(token="")
    later = site.at("Mira", "s3", context=page.context)
    until(lambda: site.published("s3")["score"] == 12)
    press(later, "0", "Enter")
    page.unroute("**/api/**")
    press(page)
    expect(page.locator("#trouble")).to_be_hidden()
    assert [site.rows(name)["s3"].entered.score for name in ("why", "how")] == [0, 3]
