"""One rule for comparing a paper's figure with ours, and the table cells that show it."""

from collections.abc import Mapping

from arith_zoo.core.metrics import Rate

REPRODUCED, BETTER, NOT_REPRODUCED = "reproduced", "better", "not reproduced"
TOO_LITTLE_EVIDENCE = "too little evidence"
NOT_RUN = "not run"

_SLACK = 1.5
"""The factor by which the odds of an error may differ, since a paper gives one run and no interval."""
_WIDEST_INTERVAL = 0.05
"""A wider interval would agree with almost any figure."""


def verdict(paper_error: float, ours: Rate) -> str:
    low, high = ours.interval()
    if paper_error * (1 - low) * _SLACK < low * (1 - paper_error):
        return NOT_REPRODUCED
    if paper_error * (1 - high) > _SLACK * high * (1 - paper_error):
        return BETTER
    return REPRODUCED if high - low <= _WIDEST_INTERVAL else TOO_LITTLE_EVIDENCE


def judged(paper_error: float, ours: Rate, reasons: Mapping[str, str]) -> str:
    """The verdict, with the likely reason if `reasons` has one for it."""
    if not ours.n:
        return ""
    found = verdict(paper_error, ours)
    return f"{found}: {reasons[found]}" if found in reasons else found


def error(wrong: Rate) -> str:
    return str(wrong) if wrong.n else NOT_RUN


def accuracy(wrong: Rate) -> str:
    return error(wrong.complement())
