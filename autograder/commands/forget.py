import shutil
from pathlib import Path

import click

from autograder.commands import FOLDER, course_option
from autograder.commands._out import course_of
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.spreadsheet import csv_bytes
from autograder.core.tables import read_table
from autograder.records import database, extensions, students, term
from autograder.reports import batch, terminal
from autograder.reports.similarity import earlier


@click.command("forget")
@click.argument("student")
@click.option("--out", type=FOLDER, required=True, help="The folder that `grade` wrote.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@course_option
def command(student: str, out: Path, yes: bool, course: Course) -> None:
    """Erase one student from the records, the backups, the caches and every page.

    Their teammates keep their work. This cannot be undone.
    """
    course = course_of(out, course)
    with term.opened(course, out) as opened:
        student, store = opened.facts().directory.find(student, out), opened.store
        known = store.students[student]
        if not yes:
            who = terminal.plain(f"{student} ({known.name})" if known.name else student)
            click.confirm(f"Erase {who}, and replace the backups with a new one?", abort=True)
        batch.publish(opened)  # Whatever could stop the last step stops this one instead.
        # Files go first: while the student is in the store, the same command finishes the rest.
        _erase_files(out, {student, *known.ids})
        store.db.execute("PRAGMA secure_delete = ON")
        earlier.forget(out, {student, *known.ids})
        with opened.changing() as facts:
            lines = [
                row for row in store.extensions if facts.directory.fitting(row.student) == {student}
            ]
            store.extensions.drop(*lines)
            students.erase(store, student)
            store.drop_unused()
        store.db.execute("VACUUM")  # Deleted rows stay in a file's free pages until then.
        batch.publish(opened)
    click.echo(
        terminal.plain(f"Erased {student} from {out}. Export again for new files to upload.")
    )
    for row in lines:
        click.echo(f"Delete line {row.line} of {extensions.FILE} yourself: it names them.")
    click.echo("Your downloads, rosters and copies of this folder still hold them.")


def _erase_files(out: Path, ids: set[str]) -> None:
    """Sheets may hold marks that are not imported yet, so they lose only this student's rows."""
    sheets = set(out.glob("export/**/marks-*.csv"))
    for path in sheets:
        try:
            table = read_table(path, {"student", "score"}.issubset, "the columns student and score")
        except UserError as error:
            raise UserError(f"{error} Mend or remove that sheet, and run this again.") from None
        column = [heading.casefold() for heading in table.header].index("student")
        rows = [row for row in table.rows.values() if row[column].lstrip("'") not in ids]
        for row in rows:  # Partners are listed by their ids.
            row[column] = " and ".join(
                part for part in row[column].split(" and ") if part not in ids
            )
        write_whole(path, csv_bytes([table.header, *rows]))
    made = [path for path in out.glob("export/**/*") if path.is_file() and path not in sheets]
    made += (
        path for path in (out / term.CACHE).iterdir() if path.is_file() and "lock" not in path.name
    )
    made += (
        path
        for part in ("submitted", "returned")
        for path in out.glob(f"{part}/*")
        if path.name in ids
    )
    made += (
        out / name for name in (database.BACKUPS, "viva", "changes.csv", "nbgrader_grades.csv")
    )
    for path in made:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
