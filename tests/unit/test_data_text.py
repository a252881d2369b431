"""`data text`, and the downloads. No test leaves this machine: HOST is always a local server."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.core.errors import UserError
from importers import downloads
from importers.prose import read_prose

CLEAN = "Café, घर.\n    An indent stays.\n\n" * 700 + "End.\n"
TAGGED = "पुणे\tB-LOC\nमें\tO\n\n"


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def serve(tmp_path, download, data):
    path = tmp_path / "served" / download.repository / download.commit / download.path
    path.parent.mkdir(parents=True)
    path.write_bytes(data)
    return path


def data(tmp_path, *arguments):
    return CliRunner().invoke(main, ["data", *map(str, arguments), "--out", str(tmp_path / "out")])


def read(tmp_path, content):
    (tmp_path / "book.txt").write_bytes(content)
    return read_prose(tmp_path / "book.txt")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        "\n\n" + CLEAN.replace("\n\n", "\n\t\n\n") + "\n\n",
        CLEAN.replace("é", "e\u0301").replace(", ", ",\xa0"),
    ],
    ids=["clean", "windows", "old mac", "blank lines", "decomposed"],
)
def test_however_it_was_saved_the_text_is_the_same(tmp_path, text):
    assert read(tmp_path, text.encode()).text == CLEAN


def test_a_gutenberg_book_loses_its_wrapping_and_keeps_its_verse(tmp_path):
    long = "A line of prose that was wrapped because it is long.  It"
    book = f"Terms\n*** START OF THIS PROJECT GUTENBERG EBOOK X ***\n{long}\n{long}\nends.\n\n"
    book += f"{CLEAN}*** END OF THIS PROJECT GUTENBERG EBOOK X ***\nMore terms\n"
    joined = f"{long} {long} ends.".replace("  ", " ")
    assert read(tmp_path, book.encode()).text == f"{joined}\n\n{CLEAN}"
    assert read(tmp_path, f"{long}\n{CLEAN}".encode()).text == f"{long}\n{CLEAN}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has 0 characters"),
        (b"A short note.", "has 13 characters"),
        ("Zoë".encode("cp1252"), "not UTF-8"),
        ("one\ntwo".encode("utf-16-le"), "line 1: .* is not text"),
    ],
    ids=["empty", "short", "cp1252", "utf-16 without a mark"],
)
def test_what_cannot_be_learnt_from_is_refused(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "command", "text", "encoding"),
    [
        ("NOVEL", ["text"], "Café.\n" * 4000, "latin-1"),
        ("HINDI", ["ner", "--hindi"], TAGGED, "utf-8"),
    ],
    ids=["novel", "hindi"],
)
def test_a_download_and_its_file_give_the_same_text_and_credit(
    tmp_path, monkeypatch, name, command, text, encoding
):
    content = text.encode(encoding)
    pin = {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
    download = getattr(downloads, name)._replace(**pin)
    monkeypatch.setattr(downloads, name, download)
    for file in ([], [serve(tmp_path, download, content)]):
        done = data(tmp_path, *command, *file)
        assert download.credit in done.output and download.licence in done.output
        assert (tmp_path / "out").read_text(encoding="utf-8") == text
        (tmp_path / "out").unlink()


def test_another_file_gets_no_credit(tmp_path):
    (tmp_path / "own").write_text(TAGGED, encoding="utf-8")
    assert data(tmp_path, "ner", "--hindi", tmp_path / "own").output.startswith("Wrote 1 sent")


@pytest.mark.parametrize("cause", ["wrong SHA-256", "answered 404", "offline"])
def test_a_failed_download_names_its_cause_and_loses_nothing(tmp_path, server, cause):
    if cause == "wrong SHA-256":
        serve(tmp_path, downloads.NOVEL, b"<h1>Sign in to this network</h1>")
    elif cause == "offline":
        server.shutdown()
        server.server_close()
    (tmp_path / "out").write_text("kept")
    done = data(tmp_path, "text")
    assert done.exit_code == 1 and cause in done.output and downloads.NOVEL.url in done.output
    assert (tmp_path / "out").read_text() == "kept"


@pytest.mark.parametrize("options", [[], ["--hinglish"], ["--hindi", "--hinglish"]])
def test_ner_needs_a_file_or_hindi_alone(tmp_path, options):
    done = data(tmp_path, "ner", *options)
    assert done.exit_code == 2 and "--hindi" in done.output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("download", "source", "command", "summary"),
    [
        (downloads.NOVEL, "text/7166-8.txt", ["text"], "364,949 characters"),
        (downloads.HINDI, "ner/hiner/validation.conll", ["ner", "--hindi"], "10,851 sentences"),
    ],
    ids=["novel", "hindi"],
)
def test_the_pins_match_the_real_files(shared, tmp_path, download, source, command, summary):
    serve(tmp_path, download, (shared / "data" / source).read_bytes())
    printed = data(tmp_path, *command).output
    assert download.licence in printed and summary in printed
