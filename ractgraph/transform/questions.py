"""What the SQL export asks in place of a guess, each with commands that would answer it."""

import shlex
from collections.abc import Sequence

from pydantic import BaseModel

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.expressions import spelled
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.joins import Doubt, Hop, Joins, Path


class Question(BaseModel):
    uid: str  # of the target column or table
    text: str
    commands: list[str]  # for a POSIX shell; alternatives


def which_rows(target: TableRef, tied: Sequence[TableRef]) -> Question:
    return Question(
        uid=target.uid,
        text=f"Which table has one row for each row of {target.label}: "
        f"{_listed([table.label for table in tied], 'or')}?",
        commands=[_command("accept", table.uid, target.uid) for table in tied],
    )


class Asker:
    """Asks about one target column."""

    def __init__(self, target: ColumnRef, feeds: Feeds, source: str, joins: Joins) -> None:
        self._target, self._feeds, self._source, self._joins = target, feeds, source, joins

    def stale(self, fault: str) -> Question:
        return self._ask(f"The answer given with `map` no longer fits. {fault}", ["--clear"])

    def several(self) -> Question:
        sources = self._feeds.sources
        choices = [["--expr", _name(column)] for column in sources]
        return self._ask(
            f"{_listed([column.label for column in sources], 'and')} each match it. "
            "Choose one, or combine them.",
            *choices,
            ["--expr", self._combined(sources)],
        )

    def part(self) -> Question:
        sources = self._feeds.sources
        names = _listed([column.label for column in sources], "and")
        if any(match.part == self._target.uid for match in self._feeds.matches):
            text = f"It holds only a part of {names}. Say how to cut that out, as in this example."
            example = self._cut(sources[0])
        else:
            text = f"It holds more than {names}. Say how to make the whole, as in this example."
            example = self._combined(sources)
        return self._ask(text, ["--expr", example])

    def tie(self, origin: TableRef, column: ColumnRef, paths: list[Path]) -> Question:
        answer = self._feeds.answer
        kept = ["--expr", answer.expr] if answer.expr else []
        if answer.dialect != DEFAULT_DIALECT:
            kept += ["--dialect", answer.dialect]
        choices = [
            [*kept, *(word for key in via for word in ("--via", key))]
            if (via := self._joins.via_for(origin, path)) and not (answer.expr and answer.via)
            else ["--expr", _subquery(path, column)]
            for path in paths
        ]
        routes = _listed([" then ".join(map(_key, path)) for path in paths], "or")
        return self._ask(f"{column.label} can be reached by {routes}. Which is meant?", *choices)

    def unreachable(self, origin: TableRef, column: ColumnRef) -> Question:
        path = self._joins.least_doubtful(origin, column.table)
        if path is None:
            return self._ask(
                f"No keys lead from {origin.label} to {column.label}. "
                "Declare one with `ractgraph keys add`, or give a subquery with --expr."
            )
        worst = max(path, key=lambda hop: hop.doubt)
        if worst.doubt == Doubt.UNCONFIRMED:
            doubtful = [hop for hop in path if hop.doubt]
            question = self._ask(
                f"The way to {column.label} takes {_listed([*map(_key, doubtful)], 'and')}, "
                "which no one has confirmed as a key to unique rows."
            )
            question.commands.insert(0, " && ".join(map(_confirmation, doubtful)))
            return question
        why = "leads to many rows" if worst.doubt == Doubt.TO_MANY else "leads to no unique column"
        return self._ask(
            f"A row of {origin.label} may have many values of {column.label}, as the join on "
            f"{_key(worst)} {why}. Say how to make one of them, as in this example.",
            ["--expr", _subquery(path, column)],
        )

    def _combined(self, columns: Sequence[ColumnRef]) -> str:
        names = ", ".join(map(_name, columns))
        if len(columns) == 1:
            return names
        is_text = self._target.column.parsed_type.family in ("text", None)
        return f"CONCAT_WS(' ', {names})" if is_text else f"COALESCE({names})"

    def _cut(self, whole: ColumnRef) -> str:
        if whole.column.parsed_type.family not in ("date", "timestamp"):
            return f"SPLIT_PART(CAST({_name(whole)} AS TEXT), ' ', 1)"
        if (kind := self._target.column.parsed_type.family) in ("date", "time"):
            return f"CAST({_name(whole)} AS {kind.upper()})"
        unit = next((u for u in ("MONTH", "DAY", "HOUR") if u in self._target.name.upper()), "YEAR")
        return f"EXTRACT({unit} FROM {_name(whole)})"

    def _ask(self, text: str, *answers: list[str]) -> Question:
        start = ("map", self._target.uid, "--source", self._source)
        commands = [_command(*start, *answer) for answer in (*answers, ["--none"])]
        return Question(uid=self._target.uid, text=text, commands=commands)


def _command(*words: str) -> str:
    """SQL is full of single quotes, and reads better in double ones where those are safe."""
    quoted = (
        f'"{w}"' if "'" in w and not set(w) & set('"$`\\!') else shlex.quote(w) for w in words
    )
    return " ".join(("ractgraph", *quoted))


def _confirmation(hop: Hop) -> str:
    pairs = zip(hop.key, hop.referenced, strict=True)
    return _command("keys", "add", *(column.uid for pair in pairs for column in pair))


def _listed(words: list[str], last: str) -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _key(hop: Hop) -> str:
    return " + ".join(column.label for column in hop.key)


def _name(column: ColumnRef) -> str:
    return spelled(*column.table.parts, column.name)


def _subquery(path: Path, column: ColumnRef) -> str:
    letter = "u" if path[0].starts[0].table.table.name.lower().startswith("t") else "t"
    tables, conditions = [], []
    for number, hop in enumerate(path, 1):
        tables.append(f"{spelled(*hop.table.parts)} AS {letter}{number}")
        for start, end in zip(hop.starts, hop.ends, strict=True):
            before = spelled(f"{letter}{number - 1}", start.name) if number > 1 else _name(start)
            conditions.append(f"{spelled(f'{letter}{number}', end.name)} = {before}")
    value = spelled(f"{letter}{len(path)}", column.name)
    return f"(SELECT MAX({value}) FROM {', '.join(tables)} WHERE {' AND '.join(conditions)})"
