"""Dates that a note gives."""

import re
from contextlib import suppress
from datetime import date

DATE = re.compile(r"(?<!\d)(20\d\d)(?:[-/.]|\s?年\s?)(\d\d?)(?:[-/.]|\s?月\s?)(\d\d?)(?!\d)")


def days_since_latest(text: str) -> int | None:
    days = []
    for found in DATE.findall(text):
        with suppress(ValueError):
            days.append((date.today() - date(*map(int, found))).days)
    return min(days, default=None)
