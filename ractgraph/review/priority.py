"""The order in which to ask a person about pairs, so that each answer teaches the most."""

from collections import Counter

from ractgraph.model.records import ColumnPair

_MOST_TELLING_SCORE = 0.6
_REPEAT = 0.6  # what is left of a question's worth for each earlier one like it


def most_informative(candidates: list[ColumnPair]) -> list[ColumnPair]:
    """The undecided pairs, each once: doubtful ones first, spread over tables and columns."""
    pairs: dict[frozenset[str], ColumnPair] = {}
    decided = set()
    for pair in candidates:
        ends = frozenset((pair.source_uid, pair.target_uid))
        pairs.setdefault(ends, pair)
        if pair.status in ("accepted", "rejected"):
            decided.add(ends)
    undecided = sorted((pair for ends, pair in pairs.items() if ends not in decided), key=_doubt)
    # An answer on `id ~ remote_id` teaches the same for every table that has the two.
    alike = Counter((pair.source_column, pair.target_column) for pair in undecided)
    asked: Counter[object] = Counter()
    worth = []
    for pair in reversed(undecided):
        tables = (pair.source_schema, pair.source_table), (pair.target_schema, pair.target_table)
        names = pair.source_column, pair.target_column
        topics = (frozenset(tables), names, pair.source_uid, pair.target_uid)
        worth.append(
            (_doubt(pair) * alike[names] * _REPEAT ** sum(asked[topic] for topic in topics), pair)
        )
        asked.update(topics)
    return [pair for _, pair in sorted(worth, key=lambda item: -item[0])]


def _doubt(pair: ColumnPair) -> float:
    score = min(max(pair.score or 0, 0), 1)
    return min(score / _MOST_TELLING_SCORE, (1 - score) / (1 - _MOST_TELLING_SCORE))
