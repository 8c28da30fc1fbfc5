"""What the SQL export asks in place of a guess, each with commands that would answer it."""

import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.anchors import Anchor
from ractgraph.transform.commands import Scope, command, listed, repeated
from ractgraph.transform.expressions import spelled
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.joins import Doubt, Hop, Joins, Path

_LAST_NAME = re.compile(r"(?i)last|sur|family")


class Question(BaseModel):
    uid: str  # of the target column or table
    text: str
    commands: list[str]  # for a POSIX shell; alternatives
    also: list[str] = Field(default_factory=list)  # other columns that are open for the same cause
    cause: str | None = Field(
        default=None, exclude=True
    )  # the same for questions that are asked as one
    # It only asks whether joined columns are unique, which real rows can show.
    is_assumption: bool = Field(default=False, exclude=True)


def once_per_cause(questions: Iterable[Question]) -> list[Question]:
    """A `map` command that suits every column of a cause then names them all."""
    causes: dict[object, list[Question]] = {}
    for question in questions:
        causes.setdefault(question.cause or id(question), []).append(question)
    merged = []
    for first, *others in causes.values():
        uids = list(dict.fromkeys(question.uid for question in (first, *others)))
        own = command("map", first.uid) + " "
        commands = [
            each.replace(own, command("map", *uids) + " ", 1)
            if all(each.replace(own, command("map", q.uid) + " ", 1) in q.commands for q in others)
            else each
            for each in first.commands
        ]
        merged.append(first.model_copy(update={"commands": commands, "also": uids[1:]}))
    return merged


def which_rows(target: TableRef, anchor: Anchor, source: str) -> Question | None:
    """Where tables tie, or a person has paired the target with more than one."""
    if len(anchor.accepted) > 1:
        tables = sorted(anchor.accepted, key=lambda table: table is not anchor.table)
        text = (
            f"{listed([table.label for table in tables])} are each accepted for "
            f"{target.label}. Take back those that only lend it columns, or say that each gives "
            "it rows."
        )
        commands = [
            " && ".join(command("clear", t.uid, target.uid) for t in tables if t is not kept)
            for kept in tables
        ]
        commands.append(" && ".join(Scope(source, table).map(target.uid) for table in tables))
        return Question(uid=target.uid, text=text, commands=commands)
    if anchor.table or not anchor.rivals:
        return None
    return Question(
        uid=target.uid,
        text=f"Which table has one row for each row of {target.label}: "
        f"{listed([table.label for table in anchor.rivals], 'or')}?",
        commands=[command("accept", table.uid, target.uid) for table in anchor.rivals],
    )


class Asker:
    """Asks about one target column."""

    def __init__(self, target: ColumnRef, feeds: Feeds, scope: Scope, joins: Joins) -> None:
        self._target, self._feeds, self._scope, self._joins = target, feeds, scope, joins

    def stale(self, fault: str) -> Question:
        return self._ask(f"The answer given with `map` no longer fits. {fault}", ["--clear"])

    def several(self) -> Question:
        sources = self._feeds.sources
        choices = [["--expr", name_of(column)] for column in sources]
        return self._ask(
            f"{listed([column.label for column in sources])} each match it. "
            "Choose one, or combine them.",
            *choices,
            ["--expr", self._combined(sources)],
        )

    def part(self) -> Question:
        sources = self._feeds.sources
        names = listed([column.label for column in sources])
        if any(match.part == self._target.uid for match in self._feeds.matches):
            text = f"It holds only a part of {names}. Say how to cut that out, as in this example."
            example = self._cut(sources[0])
        else:
            text = f"It holds more than {names}. Say how to make the whole, as in this example."
            example = self._combined(sources)
        return self._ask(text, ["--expr", example])

    def tie(self, origin: TableRef, column: ColumnRef, paths: list[Path]) -> Question:
        routes = [" then ".join(map(key_of, path)) or "staying in the same row" for path in paths]
        text = f"{column.label} can be reached by {listed(routes, 'or')}. Which is meant?"
        question = self._ask(text, cause=f"{self._target.table.uid} by {routes}")
        question.commands[:0] = [self._taking(origin, column, path) for path in paths]
        return question

    def assumed(self, paths: Iterable[Path]) -> Question | None:
        """About joins that are written, though only an inferred primary key speaks for them."""
        hops = list(dict.fromkeys(hop for path in paths for hop in path if hop.doubt))
        if not hops:
            return None
        question = self._ask(
            f"The join takes {listed([*map(_ends, hops)])} to be unique, which was only "
            "inferred. If a value repeats there, so do these rows.",
            first=declarations(hops),
        )
        question.is_assumption = True
        return question

    def partly_filled(self, others: list[str]) -> Question:
        assert self._scope.origin
        return self._ask(
            f"It is filled from {listed(others)}, so the rows of {self._scope.origin.label} would "
            "get NULL in it, and no default. Give them a value with --expr."
        )

    def circle_of_drops(self, tables: list[str]) -> Question:
        return self._ask(
            f"{listed(tables)} would each drop rows for the others' sake. Keep the rows of one.",
            ["--orphans", "null"],
        )

    def untransformed(self) -> Question | None:
        if not (rule := self._feeds.transformation):
            return None
        text = (
            f"It is copied as it is, but its mapping says: {rule.rstrip('.')}. "
            "Give that as SQL with --expr, or the bare column to copy it."
        )
        via = repeated("--via", self._feeds.answer.via)
        return self._ask(text, ["--expr", name_of(self._feeds.sources[0]), *via])

    def unreachable(self, origin: TableRef, column: ColumnRef) -> Question:
        path = self._joins.least_doubtful(origin, column.table)
        if path is None:
            return self._ask(
                f"No keys lead from {origin.label} to {column.label}. "
                "Declare one with `ractgraph keys add`, or give a subquery with --expr.",
                cause=f"{origin.uid} to {column.table.uid}",
            )
        return self.doubtful(origin, column, path)

    def doubtful(self, origin: TableRef, column: ColumnRef, path: Path) -> Question:
        worst, example = max(path, key=lambda hop: hop.doubt), ["--expr", _subquery(path, column)]
        if worst.doubt == Doubt.UNCONFIRMED:
            keys = listed([key_of(hop) for hop in path if hop.inferred])
            text = f"The way to {column.label} takes {keys}, which no one has confirmed as a key."
            return self._ask(text, first=declarations(path))
        many = f"A row of {origin.label} may have many values of {column.label}, as the join on "
        if worst.doubt == Doubt.COERCED:
            why = "compares a number with a text, which may spell it in several ways"
            return self._ask(f"{many}{key_of(worst)} {why}. Say how, in a subquery with --expr.")
        why = "leads to many rows" if worst.doubt == Doubt.TO_MANY else "leads to no unique column"
        question = self._ask(
            f"{many}{key_of(worst)} {why}. Say how to make one of them, as in this example, or "
            f"declare {_ends(worst)} unique if it is.",
            example,
            cause=f"{origin.uid} by {key_of(worst)}" if worst.doubt == Doubt.REPEATS else None,
        )
        question.commands.insert(worst.doubt == Doubt.TO_MANY, declarations(path))
        return question

    def _taking(self, origin: TableRef, column: ColumnRef, path: Path) -> str:
        answer = self._feeds.answer
        if not path:
            return self._map("--expr", name_of(column))
        if any(hop.inferred for hop in path):
            return declarations(path)
        via = self._joins.via_for(origin, path)
        if not via or (answer.expr and answer.via):
            return self._map("--expr", _subquery(path, column))
        kept = ["--expr", answer.expr] if answer.expr else []
        if answer.dialect != DEFAULT_DIALECT:
            kept += ["--dialect", answer.dialect]
        return self._map(*kept, *repeated("--via", via))

    def _combined(self, columns: Sequence[ColumnRef]) -> str:
        names = ", ".join(map(name_of, columns))
        if len(columns) == 1:
            return names
        is_text = self._target.column.parsed_type.family in ("text", None)
        return f"CONCAT_WS(' ', {names})" if is_text else f"COALESCE({names})"

    def _cut(self, whole: ColumnRef) -> str:
        if whole.column.parsed_type.family not in ("date", "timestamp"):
            text = f"CAST({name_of(whole)} AS TEXT)"
            if not _LAST_NAME.search(self._target.name):
                return f"SPLIT_PART({text}, ' ', 1)"
            return f"NULLIF(SUBSTRING({text}, LENGTH(SPLIT_PART({text}, ' ', 1)) + 2), '')"
        if (kind := self._target.column.parsed_type.family) in ("date", "time"):
            return f"CAST({name_of(whole)} AS {kind.upper()})"
        unit = next((u for u in ("MONTH", "DAY", "HOUR") if u in self._target.name.upper()), "YEAR")
        return f"EXTRACT({unit} FROM {name_of(whole)})"

    def _ask(
        self, text: str, *answers: list[str], first: str | None = None, cause: str | None = None
    ) -> Question:
        """`first` mends the cause, and with it every question that offers the same command."""
        commands = [*filter(None, [first]), *(self._map(*a) for a in (*answers, ["--none"]))]
        return Question(uid=self._target.uid, text=text, commands=commands, cause=cause or first)

    def _map(self, *answer: str) -> str:
        return self._scope.map(self._target.uid, *answer)


def declarations(hops: Iterable[Hop]) -> str:
    """The keys that these joins lack."""
    commands = []
    for hop in hops:
        if hop.inferred:
            pairs = zip(hop.key, hop.referenced, strict=True)
            commands.append(command("keys", "add", *(c.uid for pair in pairs for c in pair)))
        if not hop.unique:
            commands.append(command("keys", "unique", *(column.uid for column in hop.ends)))
    return " && ".join(dict.fromkeys(commands))


def key_of(hop: Hop) -> str:
    return " + ".join(column.label for column in hop.key)


def _ends(hop: Hop) -> str:
    return " + ".join(column.label for column in hop.ends)


def name_of(column: ColumnRef) -> str:
    return spelled(*column.table.parts, column.name)


def _subquery(path: Path, column: ColumnRef) -> str:
    letter = "u" if path[0].starts[0].table.table.name.lower().startswith("t") else "t"
    tables, conditions = [], []
    for number, hop in enumerate(path, 1):
        tables.append(f"{spelled(*hop.table.parts)} AS {letter}{number}")
        for start, end in zip(hop.starts, hop.ends, strict=True):
            before = spelled(f"{letter}{number - 1}", start.name) if number > 1 else name_of(start)
            conditions.append(f"{spelled(f'{letter}{number}', end.name)} = {before}")
    value = spelled(f"{letter}{len(path)}", column.name)
    return f"(SELECT MAX({value}) FROM {', '.join(tables)} WHERE {' AND '.join(conditions)})"
