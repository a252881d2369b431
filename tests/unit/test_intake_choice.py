import json
import os
import random

import pytest
from intake_samples import (
    BLANK,
    CELLS,
    HALF,
    NIFTY,
    OTHER,
    answer,
    collect,
    notebook,
    write,
    zipped,
)

from autograder.notebooks import limits
from autograder.notebooks.reading import read_cells

CHECKPOINT = ".ipynb_checkpoints/cells-checkpoint.ipynb"
CUT = CELLS[:-60]


@pytest.fixture
def asha(course, tmp_path):
    """Collect Asha's files beside a sound submission, which must never suffer."""

    def run(files):
        (tmp_path / "asha").mkdir(exist_ok=True)
        write(tmp_path / "asha", files)
        write(tmp_path, {"ben/cells.ipynb": CELLS})
        first, ben = collect([tmp_path], course)
        assert ben.submissions["01_cells"].cells == read_cells(CELLS, "cells.ipynb")
        return first

    return run


ONLY_ID = {"cells": [{"source": "", "metadata": {"nbgrader": {"grade_id": "entity_f1"}}}]}
RECOGNISED = {
    "content beats the name": ({"cells.ipynb": NIFTY}, ["03_nifty"]),
    "any extension": ({"work.pdf": CELLS, "more": NIFTY}, ["01_cells", "03_nifty"]),
    "markdown": ({"a.ipynb": notebook(answer("sigmoid"), kind="markdown")}, ["01_cells"]),
    "lambda": ({"a.ipynb": notebook("sigmoid = lambda x: x")}, ["01_cells"]),
    "grade id": ({"cells.ipynb": json.dumps(ONLY_ID).encode()}, ["04_ner"]),
    "name": ({"My NER (2).ipynb": notebook("")}, ["04_ner"]),
    "merged": (
        {"a.ipynb": notebook(answer("gru_cell_forward"), answer("create_sequences"))},
        ["01_cells", "03_nifty"],
    ),
    "pasted helper": ({"a.ipynb": notebook(answer("sigmoid"), answer("scan_rnn"))}, ["02_memory"]),
    "script": ({"a.py": answer("sigmoid").encode(), "ner.py": b"x = 1"}, ["01_cells"]),
    "nested zips": ({"a.zip": zipped({"b.zip": zipped({"c.ipynb": CELLS})})}, ["01_cells"]),
    "zip paths that climb": ({"a.zip": zipped({"../..\\c.ipynb": CELLS})}, ["01_cells"]),
    "zip called a notebook": ({"a.ipynb": zipped({"c.ipynb": CELLS})}, ["01_cells"]),
}


@pytest.mark.parametrize(("files", "expected"), RECOGNISED.values(), ids=RECOGNISED)
def test_recognition(asha, files, expected):
    delivery = asha(files)
    assert [key for key, found in delivery.submissions.items() if found.cells] == expected
    assert not delivery.notes


# The files, the one graded, and whether that earns a note and a flag.
CHOICES = {
    "most answered": ({"cells.ipynb": HALF, "old/b.ipynb": CELLS}, "old/b.ipynb", True, False),
    "a starter": ({"cells.ipynb": BLANK, "b.ipynb": HALF}, "b.ipynb", False, False),
    "only written answers": (
        {"cells.ipynb": notebook("YOUR ANSWER HERE"), "my cells.ipynb": notebook("Because.")},
        "my cells.ipynb",
        False,
        False,
    ),
    "a copy": ({"cells.ipynb": CELLS, "z.ipynb": CELLS}, "cells.ipynb", False, False),
    "the course's name": ({"cells.ipynb": CELLS, "z.ipynb": OTHER}, "cells.ipynb", True, True),
    "not the old one": ({"old/cells.ipynb": CELLS, "a/b.ipynb": OTHER}, "a/b.ipynb", True, True),
    "the last version": ({"v9.ipynb": CELLS, "v10.ipynb": OTHER}, "v10.ipynb", True, True),
    "notebook over script": (
        {"a.ipynb": HALF, "cells.py": answer("sigmoid").encode()},
        "a.ipynb",
        True,
        False,
    ),
    "not a fuller checkpoint": ({"a.ipynb": HALF, CHECKPOINT: CELLS}, "a.ipynb", False, False),
    "a broken checkpoint": ({"a.ipynb": HALF, CHECKPOINT: CUT}, "a.ipynb", False, False),
    "checkpoint over blank": ({"a.ipynb": BLANK, CHECKPOINT: HALF}, CHECKPOINT, True, True),
    "checkpoint over broken": ({"a.ipynb": CUT, CHECKPOINT: HALF}, CHECKPOINT, True, True),
    "older over broken": ({"a.ipynb": CUT, "b.ipynb": HALF}, "b.ipynb", True, True),
    "its own PDF": ({"a.ipynb": HALF, "cells.pdf": b"%PDF"}, "a.ipynb", False, False),
    "an unpacked kit": (
        {
            "a.ipynb": HALF,
            "kit/assignments/01_cells/cells.ipynb": BLANK,
            "kit/autograder/__init__.py": answer("sigmoid").encode(),
            "kit/tests/test_a.py": answer("sigmoid").encode(),
            "kit/cases.npz": b"PK\3\4",
            "env/lib/site-packages/a.ipynb": b"",
        },
        "a.ipynb",
        False,
        False,
    ),
}


@pytest.mark.parametrize(("files", "graded", "noted", "flagged"), CHOICES.values(), ids=CHOICES)
def test_the_candidate_rule(asha, files, graded, noted, flagged):
    delivery = asha(files)
    submission = delivery.submissions["01_cells"]
    assert (submission.file, submission.unreadable) == (f"asha/{graded}", None)
    assert (bool(submission.notes), bool(submission.flags + submission.unread_work)) == (
        noted,
        flagged,
    )
    assert all(graded in note for note in submission.notes)
    assert not delivery.notes


def encrypted(files):
    data = bytearray(zipped(files))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


UNREADABLE = {
    "by what is left": ({"a.ipynb": CUT}, "truncated"),
    "by name": ({"cells.ipynb": b""}, "empty"),
    "by folder": ({"01_cells/a.ipynb": b"version https://git-lfs"}, "LFS"),
    "encrypted": ({"a.zip": encrypted({"cells.ipynb": CELLS})}, "encrypted"),
    "an export": ({"cells.html": b"<html>"}, "HTML"),
    "beside a starter": ({"a.ipynb": CUT, "cells.ipynb": BLANK, CHECKPOINT: BLANK}, "truncated"),
    "a zip beside a starter": ({"a.zip": b"PK\3\4", "cells.ipynb": BLANK}, "not a readable zip"),
}


@pytest.mark.parametrize(("files", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_attempt_is_not_a_zero(asha, files, cause):
    submission = asha(files).submissions["01_cells"]
    assert cause in submission.unreadable
    assert submission.cells == ()


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)}) if depth else zipped({"a.ipynb": CELLS})


NOTHING = [
    ({}, "The folder is empty"),
    ({"report.pdf": b"%PDF"}, "report.pdf is a PDF"),
    ({"a.rar": b"Rar!"}, "archive other than a zip"),
    ({"a.txt": b"sorry"}, "Found: asha/a.txt"),
    ({"a.ipynb": notebook("print(1)")}, "defines none of the exercises"),
    ({"a.ipynb": b"{"}, "truncated"),
    ({"a.zip": zipped({"a.ipynb": CELLS})[:-30]}, "not a readable zip"),
    ({"a.zip": nested(limits.MAX_ZIP_DEPTH)}, "nests zips past the limit"),
    ({"a.zip": zipped({"a/" * 5000 + "a.ipynb": CELLS})}, "nests folders past the limit"),
    ({"a.zip": b"PK\5\6" + b"\xff" * 18}, "too many files"),
]


@pytest.mark.parametrize(("files", "cause"), NOTHING, ids=[cause for _, cause in NOTHING])
def test_nothing_gradable_gives_a_note_and_a_flag(asha, files, cause):
    delivery = asha(files)
    assert delivery.submissions == {}
    assert cause in " ".join(delivery.notes)
    assert delivery.empty or delivery.unreadable


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_NOTEBOOK_BYTES", 5000, "is too large"),
        ("MAX_EXPANDED_BYTES", 50_000, "once unzipped"),
        ("MAX_SOURCE_BYTES", 500, "of code and text"),
        ("MAX_FILES", 10, "10 files"),
        ("MAX_NOTEBOOKS", 10, "10 notebooks"),
    ],
)
def test_a_limit_costs_only_that_student(asha, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    delivery = asha({"a.zip": zipped({f"{n}.ipynb": CELLS + b" " * 9000 for n in range(20)})})
    assert cause in " ".join(delivery.notes)


def test_a_zip_that_understates_its_size_expands_no_further(asha):
    data = bytearray(zipped({"cells.ipynb": CELLS + b" " * limits.MB}))
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = (100).to_bytes(4, "little")
    assert "damaged" in asha({"a.zip": bytes(data)}).submissions["01_cells"].unreadable


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_never_opened(asha, tmp_path):
    folder = tmp_path / "asha"
    folder.mkdir()
    (folder / "cells.ipynb").symlink_to(tmp_path / "ben" / "cells.ipynb")
    (folder / "more").symlink_to(tmp_path / "ben")
    os.mkfifo(folder / "nifty.ipynb")
    submissions = asha({}).submissions
    assert "is a link" in submissions["01_cells"].unreadable
    assert "is a pipe" in submissions["03_nifty"].unreadable


def test_a_folder_that_cannot_be_listed_costs_only_that_student(asha, monkeypatch):
    def scandir(path, real=os.scandir):
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert asha({"locked/a.ipynb": CELLS}).notes == [
        "asha/locked cannot be read: Permission denied."
    ]


def test_fuzzed_files_never_stop_the_class_or_go_unreported(course, tmp_path):
    rng = random.Random(0)
    seeds = {
        "a.ipynb": CELLS,
        "a.py": b"# %%\n" + answer("sigmoid").encode(),
        "a.zip": zipped({"w/é.ipynb": CELLS, "b.zip": zipped({"c.ipynb": NIFTY})}),
    }
    pieces = [b"", b"\0", b"\xff\xff\xff\xff", b'"', b"[", b"\\ud800", b"null", b"\n<<<<<<< a\n"]
    files = {}
    for student in range(900):
        name = rng.choice(list(seeds))
        data = bytearray(seeds[name])
        for _ in range(rng.randint(1, 3)):
            start, piece = rng.randrange(len(data)), rng.choice([*pieces, rng.randbytes(1)])
            data[start : start + rng.choice([len(piece), len(piece), 9])] = piece
        files[f"s{student}/{name}"] = bytes(data)

    deliveries = collect([write(tmp_path, files)], course)

    assert len(deliveries) == len(files)
    for delivery in deliveries:
        assert delivery.notes or delivery.submissions
        assert all(bool(s.cells) != bool(s.unreadable) for s in delivery.submissions.values())
        json.dumps(delivery, default=vars, ensure_ascii=False).encode()
    assert all((tmp_path / name).read_bytes() == data for name, data in files.items())
