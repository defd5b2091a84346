"""Reads one cell as a number or a time, under one convention. A ValueError says why it is neither."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from decimal import Decimal

DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")

_SIGNS = {"us$": "USD", "$": "USD", "美元": "USD", "€": "EUR", "£": "GBP", "cn¥": "CNY", "¥": "CNY", "元": "CNY"}
_SIGNS |= {"rmb": "CNY", "人民币": "CNY", "₹": "INR", "r$": "BRL"}
_CODES = ("usd", "eur", "gbp", "cny", "jpy", "chf", "inr", "brl", "cad", "aud", "krw", "sgd", "hkd")
_CURRENCY = re.compile(f"(?<![a-z])(?:{'|'.join([*map(re.escape, _SIGNS), *_CODES])})(?![a-z])")
_UNKNOWN = {"n/a", "#n/a", "na", "nan", "null", "none"}
_NOTHING = {"", "-", "--", "\u2013", "\u2014", *_UNKNOWN}
_NUMBERS = {
    name: re.compile(
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{grouping} '\u2019]\d{{2,3}})*[{grouping} '\u2019]\d{{3}}|\d*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<power>e[-+]?\d{{1,2}})?"
    )
    for (name, mark), grouping in zip(DECIMAL_MARKS.items(), ",.", strict=True)
}
_DATE = re.compile(r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4})(?!\d)[日.,]?[ T]*(.*)", re.DOTALL)
_EXCELS_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's times have no zone
_LARGEST = 10**15


def _tidy(cell: str) -> str:
    """Without wide or unbreakable characters, or what made a spreadsheet keep it as text."""
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").lstrip("'=").strip('" ')


def is_blank(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_unknown(cell: str) -> bool:
    return cell.lower() in _UNKNOWN


def currency_in(text: str) -> str | None:
    found = _CURRENCY.search(_tidy(text).lower())
    return _SIGNS.get(found[0], found[0].upper()) if found else None


def read_amount(cell: str, mark: str) -> Decimal:
    text = _CURRENCY.sub("", _tidy(cell).lower(), count=1).strip()
    if is_blank(text):
        return Decimal()
    negative = text[0] == "-" or text[-1] == "-" or (text[0], text[-1]) == ("(", ")")
    found = _NUMBERS[mark].fullmatch(text.strip("-+() ")) if len(text) < 60 else None
    if not found or not (found["whole"] or found["fraction"]):
        raise ValueError(f"is not a number with a decimal {mark}")
    whole = re.sub(r"\D", "", found["whole"])
    amount = Decimal(f"{'-' * negative}0{whole}.{found['fraction'] or ''}{found['power'] or ''}")
    if abs(amount) >= _LARGEST:
        raise ValueError("is too large")
    return amount


def read_count(cell: str, mark: str) -> Decimal:
    if cell.isdecimal() and len(cell) < 15:
        return Decimal(cell)
    if (count := read_amount(cell, mark)) < 0 or count % 1:
        raise ValueError("is not a whole number of 0 or more")
    return count


def read_time(cell: str, order: str) -> datetime:
    """Without a zone, unless the cell has one."""
    text = _tidy(cell)
    try:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            moment = _EXCELS_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        elif re.fullmatch(r"1\d{9}(\d{3}){0,3}([.,]\d+)?", text):  # since 1970, in seconds or any thousandth of them
            moment = datetime.fromtimestamp(int(text[:10]), UTC)
        else:
            moment = _written_time(_year_first(text, order))
    except (ValueError, OverflowError):
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise ValueError("is a time that a spreadsheet has rounded. Use the file as it was exported") from None
        raise ValueError("is not a date. Write it as 2026-03-01 or 2026-03-01 09:00") from None
    if not 2000 <= moment.year < 2100:
        raise ValueError("is not a date of this century")
    return moment


def _year_first(text: str, order: str) -> str:
    if not (found := _DATE.fullmatch(text)):
        return text
    *numbers, rest = found.groups()
    parts = dict(zip("ymd" if len(numbers[0]) == 4 else order, numbers, strict=True))
    if len(parts["y"]) not in (2, 4):
        raise ValueError
    return f"{'20' * (len(parts['y']) == 2)}{parts['y']}-{parts['m']:0>2}-{parts['d']:0>2} {rest}".strip()


def _written_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > 60 or not (re.match(r"\d{4}-\d\d-\d\d ", text) or re.search("[A-Za-z]{3}", text)):
            raise
    from dateutil import parser  # noqa: PLC0415 - few files need it

    if text[4:5] == "-":
        datetime.fromisoformat(text[:10])  # dateutil would swap a day and a month that do not fit
    text = re.sub(r"(?:GMT|UTC) ?(?=[-+])", "", text)  # it takes GMT+8 for eight hours behind, as POSIX does
    # It fills in what is left out, so only a whole date comes out the same twice.
    starts = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
    one, other = (parser.parse(text, default=start, tzinfos=_known_offset) for start in starts)
    if one != other:
        raise ValueError
    return one


def _known_offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:  # CST is Chicago's and Shanghai's
        raise ValueError
    return seconds
