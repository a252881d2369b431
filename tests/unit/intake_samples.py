"""Small notebooks, zips and folders for the tests of intake and of the exports."""

import io
import json
import zipfile

from autograder.platforms import downloads

STUB = "def {}(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"


def answer(name, value=1):
    return f"def {name}(x):\n    return x + {value}"


def notebook(*sources, kind="code", outputs=()):
    cells = [
        {
            "cell_type": kind,
            "execution_count": 1,
            "metadata": {},
            "outputs": list(outputs),
            "source": source.splitlines(keepends=True),
        }
        for source in sources
    ]
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False).encode()


CELLS = notebook(answer("sigmoid"), answer("gru_cell_forward"))
OTHER = notebook(answer("sigmoid", 2), answer("gru_cell_forward", 2))
HALF = notebook(answer("sigmoid"), STUB.format("gru_cell_forward"))
BLANK = notebook(STUB.format("sigmoid"), STUB.format("gru_cell_forward"))
NIFTY = notebook(answer("create_sequences"))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def collect(paths, course, skip=()):
    """One delivery for each name in the downloads, in order of name."""
    merged = {}
    for download in downloads.collect(paths, course, skip):
        for delivery in download.deliveries:
            first = merged.setdefault((delivery.student, delivery.participant), delivery)
            first.submissions |= delivery.submissions
    return [merged[key] for key in sorted(merged)]
