"""What a real Moodle 5.0 wrote, from `grade` to `export`, against each student's right grade."""

import csv
import json
import re
import zipfile

import pytest
import yaml
from term_course import invoke

from samples import small_course

pytestmark = pytest.mark.slow
FOLDERS = [
    *("1-individual", "1-late-after-extension", "2-flat", "3-team", "3-team-ids-overlap"),
    *("4-anonymous", "4-anonymous-revealed", "5-timezone-west"),
    *("6-language-de", "6-language-de-team", "6-language-es"),
]


@pytest.fixture(scope="module")
def root(course, tmp_path_factory):
    return small_course(course, tmp_path_factory.mktemp("course")).root


def configure(root, **settings):
    config = yaml.safe_load((root / "grading.yml").read_bytes()) | settings
    config["assignments"]["01_cells"]["due"] = "2026-12-20 23:59"
    (root / "grading.yml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")


def exported(root, folder, out):
    """The grade of each participant, the feedback by its folder's number, and what was said."""
    sheet, course = folder / "worksheet.csv", ("--course", root)
    graded = invoke("grade", folder / "submissions.zip", "--roster", sheet, "--out", out, *course)
    assert graded.exit_code == 0, graded.output
    # These sample notebooks have no STUDENT_ID.
    invoke("settle", "--out", out, "--kind", "no-id", "--all", *course)
    said = invoke("export", "moodle", out, "--worksheet", sheet, "--autograded-only", *course)
    assert said.exit_code == 0, said.output
    with (out / "export/moodle-grades-01_cells.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    column = next(
        i for i, name in enumerate(header) if name in ("Grade", "Bewertung", "Calificación")
    )
    grades = {
        int(re.sub(r"\D", "", row[0])): float(row[column]) if row[column] else None for row in rows
    }
    with zipfile.ZipFile(out / "export/moodle-feedback-01_cells.zip") as pages:
        feedback = {name.split("_")[1]: pages.read(name).decode() for name in pages.namelist()}
    return grades, feedback, said.output


@pytest.mark.parametrize("name", FOLDERS)
def test_each_student_gets_the_right_grade_and_their_own_feedback(shared, root, tmp_path, name):
    folder = shared / "data/moodle" / name
    expected = json.loads((folder / "expected.json").read_bytes())
    students = expected["students"].values()
    right = {student["participant"]: student["right_grade_of_100"] for student in students}
    configure(root, platform_timezone=None)
    grades, feedback, said = exported(root, folder, tmp_path / "out")
    if expected["teacher"] == "west":  # Those for whom the zone matters wait until it is set.
        late = [s["participant"] for s in students if s["name"].startswith(("José", "Lou"))]
        assert grades == right | dict.fromkeys(late) and "platform_timezone" in said
        configure(root, platform_timezone="America/Los_Angeles")
        grades, feedback, said = exported(root, folder, tmp_path / "out")
    assert grades == right, said
    # Moodle gives a folder to the participant or the group whose number the download has on it.
    owners = {
        student["file"].split("_")[1]: student
        for student in students
        if student["right_grade_of_100"] is not None and student["group"] != "Default group"
    }
    assert feedback.keys() == owners.keys(), said
    for number, page in feedback.items():
        assert f"it is {owners[number]['right_grade_of_100']:g} / 100" in page
        assert f"_{number}_assignsubmission_file" in page
    assert not any(s["draft"] for s in students) or "Held (draft)" in said
