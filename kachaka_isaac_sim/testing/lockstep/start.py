"""The date and time at which a lockstep run begins."""

import contextlib
import datetime
import re


def parse_start(value: object) -> datetime.datetime:
    """A bare time of day is today's. With no zone, it is local. Raises ValueError."""
    if isinstance(value, str):
        text = re.sub(r"(^|[ T])(\d:)", r"\g<1>0\2", value.strip())
        kind = datetime.time if re.match(r"\d\d:", text) else datetime.datetime
        with contextlib.suppress(ValueError):
            value = kind.fromisoformat(text)
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.today(), value)
    elif type(value) is datetime.date:
        value = datetime.datetime.combine(value, datetime.time())
    if not isinstance(value, datetime.datetime) or not 1971 <= value.year <= 2200:
        raise ValueError(
            "should be a time from 1971 to 2200, as in 06:30 or 2027-04-01T06:30+09:00"
        )
    return value
