import os
import subprocess
from datetime import UTC, datetime

import pytest
from intake_samples import BLANK, CELLS, NIFTY, OTHER, answer, collect, notebook, write, zipped

from autograder.core.errors import UserError
from autograder.intake import times

ONE, BOTH = ["01_cells"], ["01_cells", "03_nifty"]
TWO = {"asha": ONE, "ben": ONE}
STAMP = b"2026-12-01 10:00:00.000000 UTC"
CANVAS = {"leeana_LATE_481_9072_lstm-1.ipynb": CELLS, "leeana_482_9073_2021_7_a.ipynb": OTHER}

# The files in a PATH called "given", and who should be found with what.
LAYOUTS = {
    "plain": ({"asha/a/b/x.ipynb": CELLS, "ben/cells.ipynb": CELLS, "list.csv": b"a"}, TWO),
    "any script": ({"आशा/a.ipynb": CELLS, "李, <b>/a.ipynb": CELLS}, {"आशा": ONE, "李, <b>": ONE}),
    "loose": ({"asha.ipynb": CELLS, "ben.ipynb.txt": CELLS, "grade.py": b"x = 1"}, TWO),
    "a script": ({"asha.ipynb": CELLS, "ben.py": b"def sigmoid(x): ..."}, TWO),
    "zips": ({"asha.zip": zipped({"a.ipynb": CELLS}), "ben.ZIP": zipped({"b": CELLS})}, TWO),
    "class of one": ({"asha/cells.ipynb": CELLS, "asha/nifty.ipynb": NIFTY}, {"asha": BOTH}),
    "class of one, in weeks": (
        {"asha/week1/a.ipynb": CELLS, "asha/week 3/a.ipynb": NIFTY},
        {"asha": BOTH},
    ),
    "a student called ner": (
        {"ner/a.ipynb": CELLS, "ben/a.ipynb": CELLS},
        {"ner": ONE, "ben": ONE},
    ),
    "a stray starter": (
        {"cells.ipynb": BLANK, "asha/a.ipynb": CELLS, "ben/a.ipynb": CELLS},
        TWO | {"cells": ONE},
    ),
    "own kit": ({"assignments/01_cells/cells.ipynb": CELLS}, {"given": ONE}),
    "own notebooks": ({"cells (1).ipynb": CELLS, "Copy of nifty.ipynb": NIFTY}, {"given": BOTH}),
    "own, with clutter": (
        {"cells.ipynb": CELLS, "play.ipynb": notebook("1"), "data.zip": zipped({"a.csv": b""})},
        {"given": ONE},
    ),
    "by assignment": (
        {f"{d}/{s}.ipynb": n for d, n in [("01_cells", CELLS), ("03_nifty", NIFTY)] for s in TWO},
        {"asha": BOTH, "ben": BOTH},
    ),
    "wrapped class of one": ({"submissions/asha/cells.ipynb": CELLS}, {"asha": ONE}),
    "macOS litter": (
        {"asha/a.ipynb": CELLS, "asha/._a.ipynb": b"\0\5", "__MACOSX/asha/._a.ipynb": b"\0\5"},
        {"asha": ONE},
    ),
    "canvas": (CANVAS, {"leeana_481": ONE, "leeana_482": ONE}),
    "canvas, odd names": (
        {
            "o_neil2_7_80_w.zip": zipped({"a.ipynb": CELLS}),
            "o_neil2_7_81_b.ipynb": NIFTY,
            "आशा_LATE_8_82_a.ipynb": CELLS,
            "LATE_anon_x7Yq2_83_a.ipynb": CELLS,
        },
        {"o_neil2_7": BOTH, "आशा_8": ONE, "anon_x7Yq2": ONE},
    ),
    "dates are not Canvas ids": (
        {"a_2026_12_1.ipynb": CELLS, "b_2027_1_9.ipynb": CELLS},
        {"a_2026_12_1": ONE, "b_2027_1_9": ONE},
    ),
    "nor is a shared number": (
        {"asha_101_1_a.ipynb": CELLS, "ben_101_1_a.ipynb": CELLS},
        {"asha_101_1_a": ONE, "ben_101_1_a": ONE},
    ),
    "nor are roll numbers": (
        {"cs_21_101_asha.ipynb": CELLS, "cs_21_102_ben.ipynb": CELLS},
        {"cs_21_101_asha": ONE, "cs_21_102_ben": ONE},
    ),
    "nor long roll numbers": (
        {f"cs_21_1000{n}_lstm.ipynb": CELLS for n in range(9)},
        {f"cs_21_1000{n}_lstm": ONE for n in range(9)},
    ),
    "moodle": (
        {
            "Ana Lee_11_assignsubmission_file/a.ipynb": CELLS,
            "Ana Lee_12_assignsubmission_file_/a.ipynb": OTHER,
            "Ben Roy_13_assignsubmission_file_a_1.ipynb": CELLS,
            "Ben Roy_13_assignsubmission_onlinetext_onlinetext.html": b"<p>",
        },
        {"Ana Lee": ONE, "Ben Roy": ONE},
    ),
    "brightspace": (
        {
            "501-900 - Asha Rao - Jan 14, 2027 919 PM/cells.ipynb": OTHER,
            "501-900 - Asha Rao - Jan 15, 2027 1005 AM/cells.ipynb": CELLS,
            "502-900 - Ben Roy - 15 January, 2027 2119 - a - b.ipynb": CELLS,
            "index.html": b"<html>",
        },
        {"Asha Rao": ONE, "Ben Roy": ONE},
    ),
    "classroom": ({f"lstm-1-submissions/lstm-1-{s}/cells.ipynb": CELLS for s in TWO}, TWO),
    "classroom 50": ({f"ml-a1_submissions_2026_12_01/ml-a1-{s}/a.ipynb": CELLS for s in TWO}, TWO),
    "nbgrader's root": (
        {f"submitted/{s}/01_cells/cells.ipynb": CELLS for s in TWO}
        | {"submitted/asha/01_cells/timestamp.txt": STAMP, "source/01_cells/cells.ipynb": OTHER},
        TWO,
    ),
}


def found(deliveries):
    return {delivery.student: list(delivery.submissions) for delivery in deliveries}


@pytest.mark.parametrize("form", ["folder", "zip"])
@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(course, tmp_path, form, files, expected):
    if form == "folder":
        path = write(tmp_path / "given", files)
    else:
        path = write(tmp_path, {"given.zip": zipped(files)}) / "given.zip"
    deliveries = collect([path], course)
    assert found(deliveries) == expected
    assert len(deliveries) == len(expected) + ("Ana Lee" in expected)  # There are two of her.
    assert not any(h.notes or any(s.flags for s in h.submissions.values()) for h in deliveries)


@pytest.mark.parametrize("layout", ["plain", "loose", "zips", "canvas", "moodle"])
def test_a_zip_may_have_a_wrapping_folder(course, tmp_path, layout):
    files, expected = LAYOUTS[layout]
    write(tmp_path, {"a.zip": zipped({f"Batch B/{name}": data for name, data in files.items()})})
    assert found(collect([tmp_path / "a.zip"], course)) == expected


@pytest.mark.parametrize("member", ["x.ipynb", "homework/x.ipynb", "asha/cells.ipynb"])
def test_a_students_own_zip(course, tmp_path, member):
    write(tmp_path, {"asha.zip": zipped({member: CELLS})})
    assert found(collect([tmp_path / "asha.zip"], course)) == {"asha": ONE}


def test_a_download_left_zipped_in_a_folder(course, tmp_path):
    write(tmp_path, {"week1.zip": zipped(CANVAS)})
    assert list(found(collect([tmp_path], course))) == ["leeana_481", "leeana_482"]


def test_a_student_cannot_pose_as_a_download(course, tmp_path):
    write(tmp_path, {"asha.zip": zipped(CANVAS), "ben/a.ipynb": CELLS})
    assert found(collect([tmp_path], course)) == TWO


def test_single_notebooks(course, tmp_path):
    names = ["asha/cells.ipynb", "ben/01_cells/cells.ipynb", "cy.ipynb"]
    write(tmp_path, dict.fromkeys(names, CELLS))
    assert list(found(collect([tmp_path / name for name in names], course))) == [*TWO, "cy"]
    assert list(found(collect([tmp_path / "cy.ipynb"], course))) == ["cy"]


def test_one_name_in_two_unicode_forms_is_one_student(course, tmp_path):
    write(tmp_path, {"José/x.ipynb": CELLS, "Jose\u0301.ipynb": NIFTY})
    (delivery,) = collect([tmp_path], course)
    assert list(delivery.submissions) == BOTH


def test_the_output_folder_is_skipped(course, tmp_path):
    write(tmp_path, {"asha/a.ipynb": CELLS, "out/autograded/ben/cells.ipynb": CELLS})
    assert found(collect([tmp_path], course, skip=[tmp_path / "out"])) == {"asha": ONE}


def test_a_path_with_nothing_in_it_is_an_error(course, tmp_path):
    with pytest.raises(UserError, match="holds no submissions"):
        collect([tmp_path], course)
    with pytest.raises(UserError, match="does not exist"):
        collect([tmp_path / "typo"], course)
    with pytest.raises(UserError, match="also the output folder"):
        collect([tmp_path], course, skip=[tmp_path])


def test_canvas_gives_a_late_flag_and_no_time(course, tmp_path):
    late, punctual = (h.submissions["01_cells"] for h in collect([write(tmp_path, CANVAS)], course))
    assert (late.when.late, punctual.when.late, late.when.at) == (True, False, None)
    assert late.address["canvas_prefix"] == "leeana_LATE_481_9072_"


@pytest.mark.parametrize(
    ("folder", "stamp", "expected"),
    [
        ("submitted", STAMP, datetime(2026, 12, 1, 10, tzinfo=UTC)),
        ("submitted", b"2026-12-01 15:30:00+05:30\r\n", datetime(2026, 12, 1, 10, tzinfo=UTC)),
        ("submitted", b"yesterday", None),
        ("class", STAMP, None),
    ],
)
def test_a_timestamp_counts_only_in_nbgraders_layout(course, tmp_path, folder, stamp, expected):
    files = {"asha/01_cells/cells.ipynb": CELLS, "asha/01_cells/timestamp.txt": stamp}
    write(tmp_path / folder, files | {"ben/cells.ipynb": CELLS})
    submission = collect([tmp_path / folder], course)[0].submissions["01_cells"]
    assert submission.when.at == expected
    assert bool(submission.when.problem) == (stamp == b"yesterday")


@pytest.mark.parametrize("packed", [False, True])
def test_a_clone_is_dated_by_each_notebooks_commit_without_its_config(course, tmp_path, packed):
    repository = write(tmp_path / "asha", {"cells.ipynb": CELLS, "nifty.ipynb": NIFTY})

    def git(*arguments, day=1):
        identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
        environment = os.environ | {"GIT_COMMITTER_DATE": f"2026-12-{day:02}T10:00:00Z"}
        subprocess.run(["git", *identity, *arguments], cwd=repository, env=environment, check=True)

    git("init", "-q")
    for day, name in enumerate(["cells.ipynb", "nifty.ipynb"], 1):
        git("add", name)
        git("commit", "-qm", name, day=day)
    # Run again a week later, with a scratch cell, and renamed: the answers are still as they were.
    rerun = notebook(answer("sigmoid"), answer("gru_cell_forward"), "print(1)", outputs=[{}])
    write(repository, {"cells.ipynb": rerun})
    git("commit", "-qam", "Run again", day=8)
    git("mv", "cells.ipynb", "final.ipynb")
    write(repository, {"nifty.ipynb": notebook(answer("create_sequences", 2))})
    git("commit", "-qam", "Mend", day=9)
    if packed:
        git("gc", "-q")
    # Git stops at once if it reads this, so a date proves that no setting of theirs was read.
    write(repository, {".git/config": b"[not a config"})

    submissions = collect([tmp_path], course)[0].submissions.values()

    assert [submission.when.at.day for submission in submissions] == [1, 9]
    assert all(submission.when.source == times.GIT for submission in submissions)
