import sys
from datetime import date, timedelta
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.cli import main
from autograder.core.errors import UserError
from importers import prices

CLEAN = "Date,Close\n2024-01-12,21894.55\n2024-01-15,22097.45\n"


@pytest.fixture
def run(tmp_path):
    """Import over an existing file; give what was printed and what that file then holds."""

    def run(text, *options):
        source, out = tmp_path / "export.csv", tmp_path / "out.csv"
        out.write_text("kept", encoding="utf-8")
        if text is not None:
            source.write_text(text, encoding="utf-8")
            options = (str(source), *options)
        result = CliRunner().invoke(
            main, ["data", "nifty", *options, "--out", str(out)], catch_exceptions=False
        )
        written = out.read_text(encoding="utf-8")
        assert (result.exit_code == 0) == (written != "kept")
        return result.output, written

    return run


@pytest.mark.parametrize(
    "pair",
    [
        "12/01/2024|15/01/2024",
        "1/12/2024|1/15/2024",
        "1/12/24 12:00 AM|1/15/24 12:00 AM",
        "12.01.24|15.01.24",
        "24-01-12|24-01-15",
        "2024/1/12|2024/1/15",
        "20240112|20240115",
        "12-JAN-2024|15-JAN-2024",
        "12-Jan-24|15-Jan-24",
        "Jan 12, 2024|Monday, 15th January 2024",
        "2024-01-12|Mon 15/01/2024 15:30",
        "2024-01-12 00:00:00+05:30|2024-01-15T00:00:00+09:00",
        "2024-01-11 18:30:00+00:00|2024-01-14T18:30:00Z",
        "45303|45306.0",
        "1704997800|1705257000000",
    ],
)
def test_ways_of_writing_a_date(run, pair):
    first, second = pair.split("|")
    assert run(f'Date,Close\n"{first}",21894.55\n"{second}",22097.45\n')[1] == CLEAN


@pytest.mark.parametrize(
    "pair",
    [
        "21,894.55|22,097.45",
        "21.894,55|22.097,45",
        "21894,55|22 097,45",
        "21'894.55|22\u202f097.45",
        "₹ 21,894.55|Rs. 22097.45",
        "21894.550 INR|2.209745E+04",
    ],
)
def test_ways_of_writing_a_number(run, pair):
    first, second = pair.split("|")
    assert run(f"Date;Close\n2024-01-12;{first}\n2024-01-15;{second}\n")[1] == CLEAN


def test_lakhs(run):
    assert run('Date,Close\n2024-01-12,"1,21,894"\n')[1] == "Date,Close\n2024-01-12,121894.0\n"


@pytest.mark.parametrize(
    "header",
    [
        "Date,Open,Close",
        "DATE ,Prev Close,Close Price (₹)",
        "Date,Adj Close,Close*",
        "Date,Open,Price",
        "Index Date,Open,Closing Index Value",
        "Date,OPEN_INDEX_VAL,CLOSE_INDEX_VAL",
        ",Open,Close",
        "Price,Open,Close\nTicker,^NSEI,^NSEI\nDate,,",
        "Ticker,^NSEI,^NSEI\nPrice,Open,Close\nDate,,",
        "Date,\"('Open', '^NSEI')\",\"('Close', '^NSEI')\"",
        "Nifty closing prices, by date\n\nDate,Open,Close",
    ],
)
def test_headers(run, header):
    assert run(f"{header}\n2024-01-15,1,22097.45\n2024-01-12,2,21894.55")[1] == CLEAN


def test_what_is_left_out_is_reported(run):
    output, written = run(CLEAN + "2024-01-15,22097.449219\n2024-01-16,null\nAverage,21996\n")
    assert written == CLEAN
    assert "no date or no close: 5, 6." in output
    assert "Repeated rows dropped: 1." in output


def test_suspicious_rows_are_reported(run):
    output, _ = run(CLEAN + "2024-01-11,21647.2\n2024-01-16,220")
    assert "out of order" in output
    assert "halves or doubles on 2024-01-16" in output


@pytest.mark.parametrize(
    ("row", "options", "expected"),
    [
        ("01/02/2024;100", ["--date-order", "dmy"], "2024-02-01,100.0"),
        ("01/02/2024;100", ["--date-order", "mdy"], "2024-01-02,100.0"),
        ("2024-01-02;21,894", ["--decimal", "point"], "2024-01-02,21894.0"),
        ("2024-01-02;21,894", ["--decimal", "comma"], "2024-01-02,21.894"),
    ],
)
def test_an_ambiguous_file_waits_for_an_option(run, row, options, expected):
    output, written = run(f"Date;Close\n{row}\n")
    assert written == "kept"
    assert "line 2" in output
    assert " ".join(options) in output
    assert run(f"Date;Close\n{row}\n", *options)[1] == f"Date,Close\n{expected}\n"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no row has both"),
        ("13/01/2024,1\n01/14/2024,1", "line 3: '01/14/2024' does not fit the way that line 2"),
        ("13-01-2024,1\n01/02/2024,1", "line 3: '01/02/2024' is ambiguous"),
        ("2024-01-12,1\n2024-02-30,1", "line 3: '2024-02-30' is not a date"),
        ("2024-13-01,1", "'2024-13-01' is not a date"),
        ("Jan 2024,1", "'Jan 2024' is not a date"),
        ("2024-01-12,1\n,1\n2024-01-15,1", "line 3: '' is not a date"),
        ("2024-01-12,21,894.55", "line 2 has more cells"),
        ("2024-01-12,-5", "'-5' is not a positive number"),
        ("2024-01-12,inf", "'inf' is not a positive number"),
        ("2024-01-12,1\n2024-01-12,2", "2024-01-12 (1.0 and 2.0)"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(run, rows, message):
    output, written = run(f"Date,Close\n{rows}\n")
    assert message in output
    assert written == "kept"


def test_other_refusals(run, monkeypatch):
    assert "2 columns of closes" in run("Date,Close,Close\n2024-01-12,1,2\n")[0]
    assert "--date-order mdy" in run("Date,Close\n13/01/2024,1\n", "--date-order", "mdy")[0]
    monkeypatch.setattr(prices, "MAX_ROWS", 1)
    assert "more than 1 rows" in run(CLEAN)[0]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    start=st.dates(date(1996, 1, 1), date(2030, 1, 1)),
    length=st.integers(1, 20),
    layout=st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%y", "%m-%d-%y", "%y.%m.%d"]),
)
def test_dates_are_read_rightly_or_not_at_all(tmp_path_factory, start, length, layout):
    days = [start + timedelta(offset) for offset in range(length)]
    path = tmp_path_factory.getbasetemp() / "days.csv"
    path.write_text("Date,Close\n" + "".join(f"{d:{layout}},5\n" for d in days), encoding="utf-8")
    try:
        imported = prices.read_prices(path)
    except UserError as error:
        assert "--date-order" in str(error)
        imported = prices.read_prices(path, layout[1::3].lower())
    assert imported.text == "Date,Close\n" + "".join(f"{day},5.0\n" for day in days)


def yahoo(monkeypatch, reply):
    calls = []

    def download(*args, **options):
        calls.append((args, options["start"], options["end"]))
        if isinstance(reply, Exception):
            raise reply
        return reply

    monkeypatch.setitem(sys.modules, "yfinance", SimpleNamespace(download=download))
    return calls


MULTI_LEVEL = pd.MultiIndex.from_product([["Adj Close", "Close"], ["^NSEI"]])


@pytest.mark.parametrize("columns", [MULTI_LEVEL, ["Adj Close", "Close"]])
@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
def test_download(run, monkeypatch, columns, zone):
    days = pd.DatetimeIndex(["2024-01-12", "2024-01-15", "2024-01-16"], tz=zone)
    reply = pd.DataFrame([[1, 21894.55], [2, 22097.45], [3, None]], days, columns)
    calls = yahoo(monkeypatch, reply)
    output, written = run(None)
    assert written == CLEAN
    assert "no close: 1." in output
    assert calls == [(("^NSEI",), "2015-01-01", "2025-01-01")]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "sent no prices"),
        (pd.DataFrame(), "sent no prices"),
        (pd.DataFrame(columns=MULTI_LEVEL), "rate-limited"),
        (RuntimeError("Too Many Requests. Rate limited."), "Too Many Requests"),
    ],
)
def test_a_failed_download_loses_nothing(run, monkeypatch, reply, message):
    yahoo(monkeypatch, reply)
    output, written = run(None)
    assert message in output
    assert written == "kept"


def test_download_without_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "yfinance", None)
    assert "pip install yfinance" in run(None)[0]


@pytest.mark.parametrize(
    ("name", "count", "first", "last"),
    [
        ("investing_com", 299, "2024-11-04", "2026-01-16"),
        ("kaggle_style", 299, "2000-01-03", "2001-03-12"),
        ("niftyindices", 299, "2023-05-09", "2024-07-19"),
        ("nse_website", 249, "2024-01-01", "2024-12-31"),
        ("yahoo_old_adjclose", 250, "2022-03-30", "2023-03-29"),
        ("yahoo_old_null_rows", 397, "2007-09-17", "2009-05-08"),
        ("yfinance_history_tz", 299, "2019-01-02", "2020-03-24"),
        ("yfinance_multiheader", 297, "2019-01-02", "2020-03-20"),
    ],
)
def test_real_exports_agree_with_the_exchange(shared, name, count, first, last):
    text = prices.read_prices(shared / f"data/nifty_formats/{name}.csv").text
    closes = dict(line.split(",") for line in text.splitlines()[1:])
    assert (len(closes), min(closes), max(closes)) == (count, first, last)
    exchange = pd.read_csv(shared / "data/nifty/nifty50_daily_2015_2024.csv", index_col="Date")
    for day, close in closes.items():
        if "2015" < day < "2025":
            assert float(close) == pytest.approx(exchange.Close[day], abs=0.01)
