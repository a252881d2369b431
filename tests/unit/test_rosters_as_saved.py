"""Rosters and worksheets after a spreadsheet has saved them. All students here are samples."""

from datetime import UTC, datetime

import pytest

from autograder.platforms.rosters import read_roster


def people(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    return read_roster(tmp_path / "roster.csv", UTC).people


@pytest.mark.parametrize(
    "shown", ["20,270,011", "20.270.011", "20\xa0270\xa0011", "２０２７００１１"]
)
def test_a_formatted_number_is_the_same_id(tmp_path, shown):
    [asha] = people(tmp_path, f'Name,SID\nAsha Rao,"{shown}"\n')
    assert (asha.student, asha.platform) == ("20270011", {"sis_id": "20270011"})


def test_an_id_that_is_written_with_points_still_names_its_folder(tmp_path):
    assert people(tmp_path, "id\n12.345.678\n")[0].ids == ["12345678", "12.345.678"]


def test_a_row_of_sums_is_nobody(tmp_path):
    found = people(tmp_path, "First Name,Last Name,SID\nAsha,Total,101\nTotal,,101\n")
    assert [person.name for person in found] == ["Asha Total"]


def test_a_worksheet_with_moved_columns_and_other_spaces(tmp_path):
    [asha] = people(
        tmp_path,
        "Grade,Last modified (grade),Last modified (submission),Status,Email address,Full name,"
        'Identifier\n,-,"Friday, 18 December 2026, 9:59 PM",Submitted\xa0for grading -  - ,'
        "asha@example.org,Asha\xa0Rao,Participant 5\n",
    )
    assert (asha.name, asha.ids, asha.participant) == ("Asha Rao", ["asha@example.org"], "5")
    assert (asha.when.at, asha.when.draft) == (datetime(2026, 12, 18, 21, 59, tzinfo=UTC), "")
