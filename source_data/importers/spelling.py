"""Dates and numbers as people write them.

A cell can have several readings (01/02/2024, 1,234). Each cell lists its own, and then its
whole column has to agree on one. Where two remain the user is asked: nothing is guessed.
"""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from statistics import median
from typing import TypeVar

from dateutil import parser

from autograder.core.errors import UserError

T = TypeVar("T")

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = {"point": (".", ","), "comma": (",", ".")}  # With the grouping mark of each.

_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4}) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?![\d:])")
_CURRENCY = re.compile(r"^(₹|rs\.?|inr|\$|€|£)|(₹|rs\.?|inr|\$|€|£|/-)$", re.IGNORECASE)
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


def date_readings(text: str, zone: tzinfo) -> dict[str, date]:
    """The day that the text names under each order that makes sense of it."""
    text = text.lstrip("'")
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return dict.fromkeys(DATE_ORDERS, _SPREADSHEET_DAY_ZERO + timedelta(int(text[:5])))
    if re.fullmatch(r"\d{9,10}|\d{12,13}", text):
        seconds = int(text[:-3] if len(text) > 10 else text)
        return dict.fromkeys(DATE_ORDERS, datetime.fromtimestamp(seconds, zone).date())
    found = _NUMERIC_DATE.search(text)
    if found and len(found[1]) < 4:
        # dateutil treats an order as a mere preference, so it is handed each one spelled out.
        spelled = {}
        for order in DATE_ORDERS:
            part = dict(zip(order, found.group(1, 3, 4), strict=True))
            with suppress(ValueError):
                layout = "%Y %m %d" if len(part["y"]) == 4 else "%y %m %d"
                start = datetime.strptime("{y} {m} {d}".format(**part), layout)
                spelled[order] = text.replace(found[0], f"{start:%Y-%m-%d}")
    elif found or re.search(r"^(19|20)\d{6}(?!\d)|[A-Za-z]{3}", text):
        spelled = dict.fromkeys(DATE_ORDERS, text)
    else:
        return {}
    days = {text: _day(text, zone) for text in set(spelled.values())}
    return {order: day for order, text in spelled.items() if (day := days[text])}


def _day(text: str, zone: tzinfo) -> date | None:
    # dateutil fills a missing part from its default, so two defaults expose "Jan 2024".
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))
    try:
        first, second = (parser.parse(text, default=d, tzinfos={"IST": zone}) for d in defaults)
        if first != second or first.year < 1900:
            return None
        # Midnight only labels a day. Any other time is a moment, and falls on the exchange's day.
        return (first.astimezone(zone) if first.tzinfo and first.time() != time() else first).date()
    except (ValueError, OverflowError):
        return None


def number_readings(text: str) -> dict[str, float]:
    """The number that the text names under each decimal mark that makes sense of it."""
    text = _CURRENCY.sub("", text.lstrip("'")).strip()
    readings = {}
    for name, (decimal, group) in DECIMAL_MARKS.items():
        gap = rf"[{group}\s'’]"
        whole = rf"\d+|[1-9]\d{{0,2}}({gap}\d{{2,3}})*{gap}\d{{3}}"  # 1,234,567 or 12,34,567
        if re.fullmatch(rf"[+-]?({whole})([{decimal}]\d*)?([eE][+-]?\d\d?)?", text):
            readings[name] = float(re.sub(gap, "", text).replace(decimal, "."))
    return readings


def settle_dates(
    cells: dict[int, str], readings: dict[int, dict[str, date]], order: str | None
) -> dict[int, date]:
    """One date a line. Lines written with other separators may come from another source."""
    styles: dict[str, dict[int, dict[str, date]]] = defaultdict(dict)
    for line, text in cells.items():
        found = _NUMERIC_DATE.search(text)
        styles[found[2] if found else ""][line] = readings[line]
    days: dict[int, date] = {}
    for style in styles.values():
        # 15/01/24 could be in 2015, but not where that puts a year between neighbouring rows.
        orders = [order] if order else [o for o in DATE_ORDERS if not _leaps_years(style, o)]
        days |= settle(cells, style, orders or list(DATE_ORDERS), "--date-order")
    return days


def _leaps_years(readings: dict[int, dict[str, date]], order: str) -> bool:
    days = [reading[order] for reading in readings.values() if order in reading]
    if len(days) < max(2, len(readings)):
        return False
    return median(abs(after - before).days for before, after in pairwise(days)) >= 365


def settle(
    cells: dict[int, str], readings: dict[int, dict[str, T]], ways: list[str], option: str
) -> dict[int, T]:
    """Each line's value under the one way of reading, out of `ways`, that fits every line."""
    because = f"{option} {' or '.join(ways)}"
    for line, reading in readings.items():
        fitting = [way for way in ways if way in reading]
        if not fitting:
            raise UserError(f"line {line}: {cells[line]!r} does not fit {because}.")
        if fitting != ways:
            ways, because = fitting, f"the way that line {line} writes {cells[line]!r}"
    for line, reading in readings.items():
        if len({reading[way] for way in ways}) > 1:
            choices = " or ".join(f"`{option} {way}` for {reading[way]}" for way in ways)
            raise UserError(f"line {line}: {cells[line]!r} is ambiguous. Pass {choices}.")
    return {line: reading[ways[0]] for line, reading in readings.items()}
