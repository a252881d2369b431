"""`autograder mark`: the marking page on a results folder, or a filled-in sheet taken back."""

import asyncio
import os
import secrets
from pathlib import Path
from urllib.parse import quote

import click

from autograder.commands import FILE, FOLDER, course_option
from autograder.commands._out import course_of
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.intake.tree import printable
from autograder.marking import server, sheets
from autograder.records import term
from autograder.reports import batch


@click.command()
@click.option(
    "--out", type=FOLDER, help="The folder that `grade` wrote. Default: the course's grades/."
)
@click.option("--import", "sheet", type=FILE, help="Take in a sheet from `export marks`, and exit.")
@click.option("--port", type=click.IntRange(1, 65535), default=8888)
@click.option("--ip", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--browser/--no-browser", default=True, help="Open the page, or only print its link.")
@course_option
def command(
    out: Path | None, sheet: Path | None, port: int, ip: str, browser: bool, course: Course
) -> None:
    """Mark written answers, comment, override scores and settle holds."""
    out = out or course.root / term.DEFAULT_OUT
    course = course_of(out, course)
    batch.grade(course, (), out)
    if sheet:
        _take_in(course, out, sheet)
        return
    sockets = server.listen(ip, port)
    host = "127.0.0.1" if ip in ("", "*", "0.0.0.0") else f"[{ip}]" if ":" in ip else ip
    address = f"http://{host}:{sockets[0].getsockname()[1]}/marking/"
    token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    click.echo(f"Marks are saved as you enter them. Open {address}?token={quote(token, safe='')}")
    click.echo(f"Serving {address} until you press Ctrl-C.", err=True)
    asyncio.run(server.serve(out.resolve(), sockets, token, address if browser else None))


def _take_in(course: Course, out: Path, sheet: Path) -> None:
    reading = sheets.take_in(course, out, sheet, f"the sheet {printable(sheet.name)}")
    if reading.changes:
        batch.grade(course, (), out)
    click.echo(
        f"Marks taken in: {len(reading.changes)}. Already there: {reading.same}. "
        f"Left blank: {reading.blank}."
    )
    if reading.refused:
        raise UserError(
            "\n  ".join(
                [
                    f"{len(reading.refused)} row(s) changed nothing:",
                    *map(printable, reading.refused),
                ]
            )
            + "\nCorrect them and import again. For a row that is out of date, export a new sheet."
        )
