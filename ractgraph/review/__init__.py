"""Deciding on matches: one pair at a time, or through a queue."""

from ractgraph.review.verdicts import (
    Step,
    accept,
    clear,
    decide,
    list_decisions,
    no_match,
    reject,
    undo,
)

__all__ = ["Step", "accept", "clear", "decide", "list_decisions", "no_match", "reject", "undo"]
