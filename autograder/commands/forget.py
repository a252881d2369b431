import shutil
from collections.abc import Iterator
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
from autograder.records.facts import Facts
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
            advice = list(_pass_on_extensions(facts, student))
            students.erase(store, student)
            store.drop_unused()
        store.db.execute("VACUUM")  # Deleted rows stay in a file's free pages until then.
        changes = batch.publish(opened).changes
    for line in (
        f"Erased {student} from {out}. Export again for new files to upload.",
        *(f"Changed: {change}" for change in changes),
        *advice,
        "They are still in your downloads and rosters, nbgrader's exchange, and whatever you "
        "copied or exported out of this folder. Grading or collecting those brings them back.",
    ):
        click.echo(terminal.plain(line))


def _pass_on_extensions(facts: Facts, student: str) -> Iterator[str]:
    """A team shares its members' extensions, so a teammate takes them over. Says what to edit."""
    store = facts.store
    own = store.teams.where("members", student)
    heirs = {team.assignment: m for team in own for m in team.members if m != student}
    for row in store.extensions:
        if facts.directory.fitting(row.student) == {student}:
            where = f"line {row.line} of {extensions.FILE}"
            if heir := heirs.get(row.assignment):
                store.extensions.put(row, student=heir)
                yield f"On {where}, put {heir} in their place: the team shares that line."
            else:
                store.extensions.drop(row)
                yield f"Delete {where} yourself: it names them."
    for listing in store.listings.where("student", student):
        theirs = store.listings.get(listing.assignment, heirs.get(listing.assignment))
        if theirs and listing.due:
            store.listings.put(theirs, due=max(listing.due, theirs.due or listing.due))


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
