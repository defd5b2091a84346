from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.triggers.automations.timetable import Timetable, read_timetable
from tenants.problems import Invalid

# Among them: changes of half an hour, of two hours and at midnight, offsets of 45 minutes, and a skipped day.
ZONES = (
    *("Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Antarctica/Troll", "America/Santiago"),
    *("America/Havana", "Pacific/Chatham", "Africa/Casablanca", "Europe/Dublin", "Pacific/Apia"),
)
QUARTER, DAY = timedelta(minutes=15), timedelta(days=1)


def times(cron, zone, start, count):
    due = read_timetable(cron, zone).after(datetime.fromisoformat(start))
    return [f"{each.astimezone(ZoneInfo(zone)):%d %H:%M%z}" for each in islice(due, count)]


@pytest.mark.parametrize(
    ("cron", "start", "expected"),
    [
        ("30 2 * * *", "2027-03-27T12:00Z", ["28 03:00+0200", "29 02:30+0200"]),
        ("0,30 2,3 * * *", "2027-03-27T12:00Z", ["28 03:00+0200", "28 03:30+0200", "29 02:00+0200"]),
        ("30 * * * *", "2027-03-28T00:00Z", ["28 01:30+0100", "28 03:30+0200"]),
        ("30 2 * * *", "2027-10-30T12:00Z", ["31 02:30+0200", "01 02:30+0100"]),
        ("30 2 * * *", "2027-10-31T01:10Z", ["01 02:30+0100"]),
        ("*/30 2 * * *", "2027-10-30T12:00Z", ["31 02:00+0200", "31 02:30+0200", "01 02:00+0100"]),
        ("@hourly", "2027-10-30T23:30Z", ["31 02:00+0200", "31 02:00+0100", "31 03:00+0100"]),
    ],
)
def test_a_time_of_day_comes_once_when_the_clock_changes_and_an_hourly_one_keeps_its_rhythm(cron, start, expected):
    assert times(cron, "Europe/Berlin", start, len(expected)) == expected


@cache
def changes_of(zone):
    days = [datetime(year, 1, 1, tzinfo=UTC) + n * DAY for year in (2011, 2027) for n in range(365)]
    return [day for day in days if day.astimezone(zone).utcoffset() != (day + DAY).astimezone(zone).utcoffset()]


@cache
def clock_around(zone, day):
    """What the wall shows at each quarter of an hour."""
    moments = (day - DAY / 2 + n * QUARTER for n in range(3 * 24 * 4))
    return [(moment, moment.astimezone(zone).replace(tzinfo=None)) for moment in moments]


def watched(clock, minutes, hours):
    """By a watcher of the clock, who acts on each time of day as soon as the wall has reached or passed it."""
    reached = clock[0][1]
    for moment, shown in clock[1:]:
        passed = [reached + n * QUARTER for n in range(1, (shown - reached) // QUARTER + 1)]
        if any(each.minute in minutes and each.hour in hours for each in ([shown] if len(hours) == 24 else passed)):
            yield moment
        reached = max(reached, shown)


@settings(max_examples=60)
@given(
    zone=st.sampled_from(ZONES).map(ZoneInfo),
    minutes=st.sets(st.sampled_from([0, 15, 30, 45]), min_size=1),
    hours=st.just(set(range(24))) | st.sets(st.sampled_from([23, 0, 1, 2, 3, 4]), min_size=1),
    data=st.data(),
)
def test_every_zone_agrees_with_a_watcher_of_its_clock_whenever_one_starts_asking(zone, minutes, hours, data):
    clock = clock_around(zone, data.draw(st.sampled_from(changes_of(zone))))
    expected = list(watched(clock, minutes, hours))
    timetable = Timetable(f"{','.join(map(str, minutes))} {','.join(map(str, hours))} * * *", zone)
    assert list(takewhile(lambda due: due <= clock[-1][0], timetable.after(clock[0][0]))) == expected
    change = next(now for (now, shown), (_, then) in pairwise(clock) if then - shown != QUARTER)
    for start in (change + n * timedelta(minutes=26, seconds=1) for n in range(-4, 6)):
        assert next(timetable.after(start)) == next(due for due in expected if due > start)


@pytest.mark.parametrize(
    ("cron", "zone", "said"),
    [
        ("* * * * * *", "UTC", "five fields, and this has 6"),
        ("0 25 * * *", "UTC", "Bad hour"),
        ("0 0 30 2 *", "UTC", "Bad day-of-month"),
        ("0 0 */20 * MON#2", "UTC", "no day that will ever come"),
        ("0 0 * * *", "../etc/passwd", "not a time zone"),
        ("0 0 * * *", "localtime", "not a time zone"),
    ],
)
def test_a_bad_schedule_is_explained(cron, zone, said):
    with pytest.raises(Invalid, match=said):
        read_timetable(cron, zone)


@settings(max_examples=200)
@given(st.integers(0, 4), st.lists(st.sampled_from([*"*/-,#LW0157²", "31", "MON", "FEB"]), min_size=1, max_size=5))
def test_any_field_is_either_refused_or_described(place, pieces):
    fields = ["0", "0", "*", "*", "*"]
    fields[place] = "".join(pieces)
    try:
        timetable = read_timetable(" ".join(fields), "UTC")
    except Invalid:
        return
    assert timetable.describe()
