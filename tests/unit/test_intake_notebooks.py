import json
import subprocess
import sys

import pytest
from intake_samples import CELLS, answer, notebook

from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.notebooks import limits
from autograder.notebooks.reading import read_cells

CODE = "# आशा\ndef sigmoid(x):\n    return x"
TEXT = notebook(CODE).decode()


def as_json(cells, **more):
    return json.dumps({"cells": cells, **more}).encode()


def conflicted(ours, theirs, base=""):
    return f"<<<<<<< HEAD\n{ours}\n{base}=======\n{theirs}\n>>>>>>> origin/main"


def with_conflict_at(line, theirs, base=""):
    assert line in TEXT
    return TEXT.replace(line, conflicted(line, theirs, base)).encode()


SAME = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "crlf in the file": TEXT.replace("\n", "\r\n").encode(),
    "crlf in the code": notebook(CODE.replace("\n", "\r\n")),
    "source as a string": as_json([{"cell_type": "code", "source": CODE}]),
    "lines without ends": as_json([{"cell_type": "code", "source": CODE.split("\n")}]),
    "odd fields": as_json([None, 3, {"source": [CODE, None], "metadata": {"nbgrader": []}}]),
    "foreign kernel": as_json([{"source": CODE}], metadata={"kernelspec": {"name": "ir"}}),
    "wrong version": as_json([{"source": CODE}], nbformat=3),
    "nbformat 3": json.dumps({"worksheets": [{"cells": [{"input": CODE}]}]}).encode(),
    "plain code": CODE.encode(),
    "conflict in a count": with_conflict_at('   "execution_count": 1,', '"execution_count": 7,'),
    "diff3 conflict": with_conflict_at('   "outputs": [],', '"outputs": [1],', "||||||| a\nx\n"),
}


@pytest.mark.parametrize("data", SAME.values(), ids=SAME)
def test_every_way_of_saving_gives_the_same_cell(data):
    assert read_cells(data, "a.ipynb") == (Cell("code", CODE),)


UNREADABLE = [
    (b"", "empty"),
    (b"\0" * 5000, "empty"),
    (b"my answers", "not a notebook"),
    (b'{"a": 1}', "without a list of cells"),
    (b"%PDF-1.7", "PDF"),
    (b"\n<!DOCTYPE html>", "HTML"),
    (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
    (CELLS.replace(b'"metadata": {},', b'"metadata": {}', 1), "invalid at line 7"),
    (b'{"cells":' + b"[" * 100_000, "nested too deeply"),
    (with_conflict_at('    "    return x"', '"    return -x"'), "conflict.*different code"),
    (with_conflict_at('    "    return x"', "]]"), "conflict"),
    (notebook(conflicted(answer("f"), answer("f", 2))), "conflict.*different code"),
    (notebook("x" * (limits.MAX_CODE_BYTES + 1)), "code is over the limit"),
    (as_json([{}] * (limits.MAX_CELLS + 1)), "more cells than the limit"),
]


@pytest.mark.parametrize(("data", "cause"), UNREADABLE, ids=[cause for _, cause in UNREADABLE])
def test_an_unreadable_file_names_the_cause(data, cause):
    with pytest.raises(UserError, match=f"a.ipynb .*{cause}"):
        read_cells(data, "a.ipynb")


def test_a_file_cut_anywhere_is_called_truncated():
    for length in range(1, len(CELLS)):
        with pytest.raises(UserError, match="truncated"):
            read_cells(CELLS[:length], "a.ipynb")


def test_millions_of_tiny_values_are_refused_before_parsing():
    with pytest.raises(UserError, match="values"):
        read_cells(b'{"cells": [' + b"{}," * (limits.MAX_JSON_VALUES // 2 + 1), "a.ipynb")


def test_a_50_mb_notebook_is_ordinary():
    data = notebook(CODE, outputs=[{"data": {"image/png": "A" * limits.MB}}] * 50)
    assert read_cells(data, "a.ipynb") == (Cell("code", CODE),)


def test_a_pasted_picture_does_not_count_as_text():
    data = notebook(f"![](data:image/png;base64,{'A' * 3 * limits.MB}) Why", kind="markdown")
    assert read_cells(data, "a.ipynb")[0].source == "![](data:image/png;base64,) Why"


def test_a_conflict_in_a_scratch_cell_is_left_to_the_slice():
    assert len(read_cells(notebook(CODE, conflicted("print(1)", "print(2)")), "a.ipynb")) == 2


def test_lone_surrogates_are_replaced():
    assert read_cells(as_json([{"source": "# \ud83d"}]), "a.ipynb")[0].source == "# ?"


def test_raw_cells_are_markdown_and_keep_their_grade_id():
    raw = {"cell_type": "raw", "source": "a", "metadata": {"nbgrader": {"grade_id": "why"}}}
    assert read_cells(as_json([raw]), "a.ipynb") == (Cell("markdown", "a", "why"),)


TIMED = "%%time\ndef f():\n    return 1"
SCRIPTS = {
    "none": ("a = 1\n\nb = 2\n", [("code", "a = 1\n\nb = 2")]),
    "percent": (
        "# %% [markdown]\r\n# Hi\r\n\r\n# %%\r\na = 1\r\n#%% two\r\nb = 2\r\n",
        [("markdown", "Hi"), ("code", "a = 1"), ("code", "b = 2")],
    ),
    "jupyter": (
        "# In[1]:\n\n\na = 1\n\n\n# In[ ]:\n\n\n"
        "get_ipython().run_cell_magic('time', '', 'def f():\\n    return 1\\n')\n\n\n# Text\n",
        [("code", "a = 1"), ("code", TIMED), ("markdown", "Text")],
    ),
    "jupyter's text cells": (
        "#!/usr/bin/env python\n# coding: utf-8\n\n# # Title\n\n# In[1]:\n\n\n# mine\n\n\n"
        "# ## Why?\n# \n# Say.\n\n# Because.\n\n# In[2]:\n\n\na = 1\n\n\n# of b\nb = 2\n",
        [
            ("markdown", "# Title"),
            ("code", "# mine"),
            ("markdown", "## Why?\n\nSay."),
            ("markdown", "Because."),
            ("code", "a = 1\n\n\n# of b\nb = 2"),
        ],
    ),
    "pycharm": (
        "#%% md\n# ## Why?\n#%% md\n## So\nBecause.\n#%%\na = 1\n",
        [("markdown", "## Why?"), ("markdown", "## So\nBecause."), ("code", "a = 1")],
    ),
    "marimo": (
        "import marimo\n\napp = marimo.App()\n\nwith app.setup:\n    import os\n\n"
        '@app.cell(hide_code=True)\ndef _(mo):\n    mo.md(r"""\n    Because.\n    """)\n'
        "    return\n\n@app.cell\ndef _(\n    np,\n):\n    # mine\n    @cache\n    def f():\n"
        "        return 1\n    return (f,)\n\n@app.function\ndef g():\n    return 2\n\n"
        'app._unparsable_cell(r"""\n    def h(:\n    """, name="_")\n\n'
        'if __name__ == "__main__":\n    app.run()\n',
        [
            ("code", "import os"),
            ("markdown", "Because."),
            ("code", "# mine\n@cache\ndef f():\n    return 1"),
            ("code", "def g():\n    return 2"),
            ("code", "def h(:"),
        ],
    ),
    "colab": (
        '# Automatically generated by Colab.\n\n"""Hi"""\n\n'
        "# Commented out IPython magic to ensure Python compatibility.\n"
        '# %%time\n# def f():\n#     return 1\n\ndef g():\n    """Doc."""\n\n    return 2\n',
        [
            ("code", "# Automatically generated by Colab."),
            ("markdown", "Hi"),
            ("code", TIMED),
            ("code", 'def g():\n    """Doc."""\n\n    return 2'),
        ],
    ),
}


@pytest.mark.parametrize(("text", "cells"), SCRIPTS.values(), ids=SCRIPTS)
def test_a_py_export_is_split_into_cells(text, cells):
    assert [cell[:2] for cell in read_cells(text.encode(), "a.py")] == cells


def test_a_damaged_marimo_file_is_unreadable():
    with pytest.raises(UserError, match="damaged marimo"):
        read_cells(b"app = marimo.App()\n@app.cell\ndef _(:", "a.py")


def test_intake_imports_nothing_heavy():
    code = "import sys, autograder.intake; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"nbformat", "numpy", "IPython", "resource"} & set(loaded)
