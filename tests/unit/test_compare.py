import zipfile

import pytest
from term_course import grade, invoke, make_course, student_cells, work

from autograder.records import term
from autograder.reports.similarity import earlier

UNUSUAL = """total = sum(x for _ in range(2))
    parts = sorted({abs(total), -1}, reverse=True)
    while len(parts) > 1 and parts.pop() < 0:
        total = round(total * 1.0, 9)
    return max([total] * len(parts))"""


def snapshot(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def test_a_copy_of_last_years_work_is_listed_from_then_on(tmp_path):
    old, new = make_course(tmp_path / "2026"), make_course(tmp_path / "2027")
    copied = work(student_cells(double=UNUSUAL))
    grade(old, {"asha/a1/sums.ipynb": copied, "ben/a1/sums.ipynb": copied})
    grade(new, {"chen/a1/sums.ipynb": work()})
    out, before = new.root / "grades", snapshot(old.root)
    said = invoke("compare", old.root / "grades", "--out", out, "--course", new.root)
    assert "2 for a1" in said.output
    assert snapshot(old.root) == before
    assert "Similar answers" not in (out / "report.html").read_text("utf-8")

    renamed = work(student_cells(double=UNUSUAL.replace("total", "result")))
    grade(new, {"dev/a1/sums.ipynb": renamed})
    report = (out / "report.html").read_text("utf-8")
    assert '<bdi>asha (earlier/2026-grades)</bdi> and <a href="feedback/dev.html"' in report
    assert "<b>6 unusual statements</b>" in report

    earlier.forget(out, {"asha"})
    assert list(earlier.kept(out)["a1"]) == ["ben (earlier/2026-grades)"]


@pytest.mark.parametrize(("number", "folder"), [(1, "out"), (2, "grades")])
def test_a_folder_of_an_older_release_is_read_and_not_changed(course, tmp_path, number, folder):
    with zipfile.ZipFile(course.root / f"tests/unit/format{number}.zip") as files:
        files.extractall(tmp_path / "old")
    assignment, exercise = ("01_cells", "sigmoid") if number == 1 else ("a1", "double")
    own = course if number == 1 else make_course(tmp_path / "new")
    before = snapshot(tmp_path / "old")
    with term.opened(own, tmp_path / "out", create=True) as opened:
        _, answers = earlier.take(opened, tmp_path / "old" / folder)
    assert snapshot(tmp_path / "old") == before
    assert sum(f"def {exercise}(" in "".join(code) for code in answers[assignment].values()) > 1
