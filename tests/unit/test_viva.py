import html
import re
import shutil

import pytest
from term_course import invoke

from samples import code, hand_in, small_course, solution

pytestmark = pytest.mark.slow
ROSTER = "id,name,group_name\nasha,<b>Asha</b>,Red\nben,Ben,Red\nchen,Chen,\ndev,Dev,\neve,Eve,\n"


@pytest.fixture(scope="module")
def graded(course, tmp_path_factory):
    """A team with right answers, Chen with none, Dev with a damaged file, and Eve with no file."""
    root = tmp_path_factory.mktemp("viva")
    own = small_course(course, root / "course")
    hand_in(root / "in", "Red", solution(own))
    hand_in(root / "in", "chen", [code("def sigmoid(x):\n    return x + 1")])
    damaged = hand_in(root / "in", "dev", solution(own), "cells.ipynb")
    damaged.write_bytes(damaged.read_bytes()[:5000])
    (root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    common = "--out", root / "out", "--course", own.root, "--assignment", "01_cells", "--jobs", 1
    invoke("grade", root / "in", "--roster", root / "roster.csv", *common)
    said = invoke("viva", *common)
    assert said.exit_code == 0, said.output
    return root / "out/viva", common, said.output


def text(path):
    return html.unescape(re.sub(r"(?s)<style.*?</style>|<.*?>", "", path.read_text("utf-8")))


def test_everyone_has_a_page_and_a_team_has_one_each(graded):
    folder, _, said = graded
    pages = {path.stem: text(path) for path in (folder / "01_cells").iterdir()}
    assert sorted(pages) == ["asha", "ben", "chen", "dev", "eve"]
    assert "<b>Asha</b> (asha)" in pages["asha"]
    assert pages["asha"].partition("comments")[2] != pages["ben"].partition("comments")[2]
    assert all("We changed one line" in pages[student] for student in ("asha", "ben"))
    assert "No answer passes" in pages["chen"]
    assert "could not be read" in pages["dev"]
    assert "No notebook was handed in" in pages["eve"]
    assert "the page says why: chen, dev, eve." in said


def test_the_key_is_apart_and_shares_each_pages_code(graded):
    folder, *_ = graded
    everyone, key = (text(folder / f"01_cells-{part}.html") for part in ("all", "key"))
    codes = re.findall(r"Page code \w{4}", everyone)
    assert len(codes) == 5
    assert codes == re.findall(r"Page code \w{4}", key)
    original = re.search(r"It was (.*?), and is printed as", key)[1]
    assert original not in text(folder / "01_cells/asha.html")


def test_a_second_run_gives_the_same_files_and_keeps_a_key_that_differs(graded):
    folder, common, _ = graded
    before = {path: path.read_bytes() for path in folder.rglob("*.html")}
    shutil.copy(folder / "01_cells/asha.html", folder / "01_cells/left.html")
    (folder / "01_cells-key.html").write_text("An older key.", "utf-8")
    invoke("viva", *common)
    (old,) = (folder / "old-keys").iterdir()
    assert old.read_text("utf-8") == "An older key."
    old.unlink()
    assert {path: path.read_bytes() for path in folder.rglob("*.html")} == before


def test_the_class_prints_one_page_for_each_student(graded):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((graded[0] / "01_cells-all.html").as_uri())
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 5
