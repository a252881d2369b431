"""`autograder data`: swap real data in for what the course ships."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import click

from autograder.commands import FILE
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from importers import Imported, downloads
from importers.entities import read_entities
from importers.prices import download_prices, read_prices
from importers.prose import read_prose
from importers.spelling import DATE_ORDERS, DECIMAL_MARKS

_out_option = click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. Default: the one in source_data/real/ that the notebook reads.",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def command() -> None:
    """Import real data for the notebooks. Each command also takes --course DIR."""


@command.command()
@click.argument("file", type=FILE, required=False)
@_out_option
@click.option(
    "--date-order", type=click.Choice(DATE_ORDERS), help="How to read a date like 01/02/2024."
)
@click.option(
    "--decimal", type=click.Choice(list(DECIMAL_MARKS)), help="How to read a number like 1,234."
)
@click.pass_obj
def nifty(
    course: Course, file: Path | None, out: Path | None, date_order: str | None, decimal: str | None
) -> None:
    """Import daily Nifty 50 closes from FILE, or download 2015 to 2024 through yfinance."""
    imported = read_prices(file, date_order, decimal) if file else download_prices()
    _save(imported, file, out or course.root / "source_data/real/nifty.csv")


@command.command()
@click.argument("file", type=FILE, required=False)
@_out_option
@click.option("--hinglish", is_flag=True, help="Replace the Hinglish set, not the news.")
@click.option("--hindi", is_flag=True, help="Add a Hindi set. Without FILE, download HiNER.")
@click.pass_obj
def ner(course: Course, file: Path | None, out: Path | None, hinglish: bool, hindi: bool) -> None:
    """Import sentences with tagged names from FILE: CoNLL columns or CSV."""
    if hinglish and hindi:
        raise click.UsageError("Choose one of --hinglish and --hindi.")
    if not file and not hindi:
        raise click.UsageError("Name a FILE to import, or pass --hindi to download a corpus.")
    name = "hindi.conll" if hindi else "hinglish.conll" if hinglish else "news.conll"
    imported = _read(read_entities, file, downloads.HINDI)
    _save(imported, file, out or course.root / "source_data/real" / name)


@command.command()
@click.argument("file", type=FILE, required=False)
@_out_option
@click.pass_obj
def text(course: Course, file: Path | None, out: Path | None) -> None:
    """Import plain text from FILE, or download Tagore's The Home and the World."""
    imported = _read(read_prose, file, downloads.NOVEL)
    _save(imported, file, out or course.root / "source_data/real/text.txt")


def _read(
    reader: Callable[[Path], Imported], file: Path | None, download: downloads.Download
) -> Imported:
    """Read the file, or else the download. The download's terms are shown however it came."""
    with nullcontext(file) if file else downloads.fetched(download) as path:
        if download.is_at(path):
            click.echo(download.terms)
        return reader(path)


def _save(imported: Imported, source: Path | None, out: Path) -> None:
    if source and out.exists() and out.samefile(source):
        raise UserError(f"That would overwrite {source} itself. Move it, or pass another --out.")
    write_whole(out, imported.text)
    for note in imported.notes:
        click.echo(note)
    click.echo(f"Wrote {imported.summary} to {out}")
