"""When a cron expression falls due in a time zone.

cronsim is asked only for readings of the wall clock, and the clock's changes are dealt with here. Its own rule
depends on how the expression is spelt: it runs `*/30 1 * * *` twice over in a repeated hour.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from tenants.problems import Invalid

ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_FORM = "Write minute, hour, day of the month, month and day of the week, as in 30 2 * * MON-FRI."


@cache
def _zones() -> set[str]:
    return available_timezones() - {"localtime"}  # which differs from one machine to the next


@dataclass(frozen=True)
class Timetable:
    cron: str
    zone: ZoneInfo

    def after(self, moment: datetime) -> Iterator[datetime]:
        """In UTC, each later than the last."""
        while due := self._next(moment):
            yield (moment := due)

    def describe(self) -> str:
        return CronSim(self.cron, datetime.now(UTC)).explain()

    def _next(self, moment: datetime) -> datetime | None:
        # If the clock is about to go back, readings that have passed will come again.
        offsets = ((moment + timedelta(days=days)).astimezone(self.zone).utcoffset() for days in (0, 1))
        start = moment.astimezone(UTC).replace(tzinfo=None) + min(offset or timedelta() for offset in offsets)
        readings, later = CronSim(self.cron, start), list[datetime]()
        for reading in readings:
            moments = self._moments(reading, all_day=len(readings.hours) == 24)
            later += [each for each in moments if each > moment]
            if moments and moments[0] > moment:
                break
        return min(later, default=None)

    def _moments(self, reading: datetime, *, all_day: bool) -> list[datetime]:
        """What runs in every hour keeps its rhythm. Any other time of day comes exactly once."""
        while not (moments := self._when_shown(reading)) and not all_day:
            reading += timedelta(minutes=1)
        return moments if all_day else moments[:1]

    def _when_shown(self, reading: datetime) -> list[datetime]:
        """Never in a skipped hour, and twice in a repeated one."""
        moments = {reading.replace(tzinfo=self.zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
        return sorted(each for each in moments if each.astimezone(self.zone).replace(tzinfo=None) == reading)


def read_timetable(cron: str, time_zone: str) -> Timetable:
    if time_zone not in _zones():
        raise Invalid("invalid_time_zone", f"{time_zone!r} is not a time zone. Use a name like Europe/Berlin or UTC.")
    cron = ALIASES.get(cron.lower(), cron)
    if len(cron.split()) != 5:
        raise Invalid("invalid_cron", f"A schedule has five fields, and this has {len(cron.split())}. {_FORM}")
    timetable = Timetable(cron, ZoneInfo(time_zone))
    try:
        first = next(timetable.after(datetime.now(UTC)), None)
    except CronSimError as error:
        raise Invalid("invalid_cron", f"{error} in the schedule. {_FORM}") from None
    if first is None:
        raise Invalid("invalid_cron", "That schedule names no day that will ever come. Check its day and month.")
    return timetable
