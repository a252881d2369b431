"""Daily closes of the Nifty 50, from an exported file or from Yahoo Finance."""

import re
from datetime import date
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.core.errors import UserError
from autograder.core.tables import Table, read_table
from importers import Imported, some
from importers.spelling import (
    DECIMAL_MARKS,
    date_readings,
    number_readings,
    settle,
    settle_dates,
)

TICKER = "^NSEI"
EXCHANGE_ZONE = ZoneInfo("Asia/Kolkata")
MAX_ROWS = 50_000

# Headings, best first, once reduced to their words. A file saved by pandas or yfinance heads
# its dates with nothing or with "Price", and Investing.com heads its closes with "Price".
_DATE_HEADINGS = (r"(trade|trading|index|historical)? ?date( ?time)?", "timestamp|time|day")
_INDEX_HEADINGS = ("", "price", "unnamed")
_CLOSE_HEADINGS = (
    r"(nifty )?clos(e|ing)( ?(price|value|index val(ue)?|last))?",
    r"adj(usted)? ?close.*",
    r"price|last( price)?|ltp",
)
_NO_VALUE = re.compile(r"|[-–—.]+|null|none|nan|#?n/?a", re.IGNORECASE)


def read_prices(path: Path, date_order: str | None = None, decimal: str | None = None) -> Imported:
    """The closes in an export. The options settle a file that can be read in two ways."""
    table = read_table(path, lambda cells: all(_columns(cells)), "a Date and a Close column")
    try:
        return _tidy(*_closes(table, date_order, decimal))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def download_prices() -> Imported:
    """The closes of 2015 to 2024."""
    try:
        import yfinance
    except ImportError:
        raise UserError(
            "Downloading needs yfinance: run `pip install yfinance`, or name a FILE to import."
        ) from None
    advice = "Try again later, or export a CSV from niftyindices.com and name it as FILE."
    try:
        # `end` is exclusive. Most failures, rate limits too, are logged and give an empty table.
        frame = yfinance.download(
            TICKER, start="2015-01-01", end="2025-01-01", auto_adjust=False, progress=False
        )
    except Exception as error:  # It lets through whatever its HTTP client raises.
        raise UserError(f"The download failed ({error}). {advice}") from None
    if frame is None or "Close" not in frame or frame["Close"].dropna().empty:
        raise UserError(
            f"Yahoo Finance sent no prices for {TICKER}: it may be unreachable, "
            f"or may have rate-limited you. {advice}"
        )
    closes = frame["Close"]
    closes = (closes[TICKER] if closes.ndim == 2 else closes).dropna()
    skipped = len(frame) - len(closes)
    notes = [f"Days skipped for having no close: {skipped}."] if skipped else []
    return _tidy([(moment.date(), float(close)) for moment, close in closes.items()], notes)


def _columns(header: list[str]) -> tuple[list[int], list[int]]:
    """The columns that could hold the dates, and those that could hold the closes."""
    without_units = (re.sub(r"(?<=.)\(.*\)|\^nsei|\b(inr|rs)\b", "", c.lower()) for c in header)
    names = [" ".join(re.findall("[a-z]+", cell)) for cell in without_units]

    def best(headings: tuple[str, ...], taken: list[int]) -> list[int]:
        free = [column for column in range(len(names)) if column not in taken]
        matches = ([c for c in free if re.fullmatch(heading, names[c])] for heading in headings)
        return next(filter(None, matches), [])

    dates = best(_DATE_HEADINGS, []) or ([0] if names[0] in _INDEX_HEADINGS else [])
    return dates, best(_CLOSE_HEADINGS, dates)


def _closes(
    table: Table, date_order: str | None, decimal: str | None
) -> tuple[list[tuple[date, float]], list[str]]:
    (date_column, *_), (close_column, *others) = _columns(table.header)
    if others:
        raise UserError(f"it has {1 + len(others)} columns of closes. Keep only the Nifty 50's.")
    if len(table.rows) > MAX_ROWS:
        raise UserError(f"it has more than {MAX_ROWS:,} rows. Export one row a day.")
    dates = {line: row[date_column] for line, row in table.rows.items()}
    closes = {line: row[close_column] for line, row in table.rows.items()}
    days = {line: date_readings(text, EXCHANGE_ZONE) for line, text in dates.items()}
    days = {line: readings for line, readings in days.items() if readings}
    first, last = min(days, default=0), max(days, default=0)

    numbers, skipped = {}, []
    for line, row in table.rows.items():
        number = number_readings(closes[line])
        if line not in days:
            # Headings and totals have no date, but a price among the others must have one.
            if number and (first < line < last or re.search(r"\d", dates[line])):
                raise UserError(f"line {line}: {dates[line]!r} is not a date such as 2024-01-31.")
            if number or first < line:
                skipped.append(str(line))
        elif any(row[len(table.header) :]):
            raise UserError(
                f"line {line} has more cells than the header. Quote numbers that hold a comma."
            )
        elif _NO_VALUE.fullmatch(closes[line]):
            skipped.append(str(line))
        elif not number or min(number.values()) <= 0:
            raise UserError(f"line {line}: the close {closes[line]!r} is not a positive number.")
        else:
            numbers[line] = number
    if not numbers:
        raise UserError("no row has both a date and a close.")

    day_at = settle_dates({line: dates[line] for line in days}, days, date_order)
    close_at = settle(closes, numbers, [decimal] if decimal else list(DECIMAL_MARKS), "--decimal")
    notes = [f"Lines skipped for having no date or no close: {some(skipped)}."] if skipped else []
    return [(day_at[line], close) for line, close in close_at.items()], notes


def _tidy(rows: list[tuple[date, float]], notes: list[str]) -> Imported:
    """One close a day, oldest first."""
    closes: dict[date, float] = {}
    conflicts = []
    for day, close in rows:
        # Yahoo's float32 prices differ from the exchange's by less than half a paisa.
        if abs(closes.setdefault(day, close) - close) > 0.005:
            conflicts.append(f"{day} ({closes[day]} and {close})")
    if conflicts:
        raise UserError(f"these dates have different closes: {some(conflicts)}. Keep one row each.")
    if len(rows) > len(closes):
        notes.append(f"Repeated rows dropped: {len(rows) - len(closes)}.")
    days = sorted(closes)
    if list(closes) not in (days, days[::-1]):
        notes.append("The rows were out of order. Check that no day and month had been swapped.")
    jumps = [str(b) for a, b in pairwise(days) if not 0.5 < closes[b] / closes[a] < 2]
    if jumps:
        notes.append(f"The close halves or doubles on {some(jumps)}. Check those rows.")
    text = "Date,Close\n" + "".join(f"{day},{closes[day]}\n" for day in days)
    return Imported(text, f"{len(days):,} closes from {days[0]} to {days[-1]}", notes)
