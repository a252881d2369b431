"""Files as zip programs and browsers really write them."""

import struct
import zipfile
import zlib
from contextlib import ExitStack

import pytest
from intake_samples import BLANK, CELLS, answer, collect, write

from autograder.core.errors import UserError
from autograder.core.tables import read_table
from autograder.intake import search
from autograder.intake.tree import open_path, open_zip


def folders_in(tmp_path, stored, unicode_path=None, crc_of=None):
    """Of a zip whose one name is these bytes, without the flag for UTF-8."""
    name, path = stored + b"/cells.ipynb", tmp_path / "class.zip"
    info = zipfile.ZipInfo("#" * len(name))
    if unicode_path:
        body = struct.pack("<BL", 1, zlib.crc32(crc_of or name)) + unicode_path.encode()
        info.extra = struct.pack("<HH", 0x7075, len(body)) + body
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(info, CELLS)
    path.write_bytes(path.read_bytes().replace(b"#" * len(name), name))
    with ExitStack() as stack:
        [folder] = open_zip(open_path(path), stack).children()
        assert folder.child("cells.ipynb").read(len(CELLS)) == CELLS
        return folder.name


def test_a_name_in_a_zip_is_the_same_however_it_was_stored(tmp_path):
    assert folders_in(tmp_path, "José".encode("cp437")) == "José"
    assert folders_in(tmp_path, "José".encode()) == "José"
    assert folders_in(tmp_path, b"_ukasz", "Łukasz/cells.ipynb") == "Łukasz"
    assert folders_in(tmp_path, b"renamed", "Łukasz/cells.ipynb", crc_of=b"old") == "renamed"


@pytest.mark.parametrize("name", ["cells.py.html", "cells.py.txt"])
def test_python_that_a_browser_renamed_is_read(course, tmp_path, name):
    [asha] = collect([write(tmp_path, {f"asha/{name}": answer("sigmoid").encode()})], course)
    assert asha.submissions["01_cells"].cells[0].source == answer("sigmoid")


@pytest.mark.parametrize(
    ("name", "data"),
    [("cells.py.html", b"<!DOCTYPE html>"), ("work.md", b"```python\ndef sigmoid(x):\n```")],
)
def test_work_in_another_format_is_not_a_blank_starter(course, tmp_path, name, data):
    [asha] = collect([write(tmp_path, {f"asha/{name}": data, "asha/cells.ipynb": BLANK})], course)
    assert name in asha.submissions["01_cells"].unreadable


def test_a_file_that_fills_the_memory_costs_only_its_owner(course, tmp_path, monkeypatch):
    def read(data, name, real=search.read_notebook):
        if "asha" in name:
            raise MemoryError
        return real(data, name)

    monkeypatch.setattr(search, "read_notebook", read)
    write(tmp_path, {"asha/cells.ipynb": CELLS, "ben/cells.ipynb": CELLS})
    asha, ben = (one.submissions["01_cells"] for one in collect([tmp_path], course))
    assert "too large for the memory" in asha.unreadable
    assert ben.cells


def test_a_row_of_data_is_never_the_header(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("Class list\nVorname,Nummer,Rolle\nAsha,1,Student\nBen,2,Student\n")
    with pytest.raises(UserError, match="no header row"):
        read_table(path, lambda cells: "student" in cells, "a student", on_top=True)
    assert read_table(path, lambda cells: "nummer" in cells, "", on_top=True).rows[3][0] == "Asha"
