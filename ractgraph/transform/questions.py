"""What the SQL export asks in place of a guess, each with commands that would answer it."""

import shlex
from collections.abc import Iterable, Sequence

from pydantic import BaseModel
from sqlglot import exp

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.anchors import Anchor
from ractgraph.transform.expressions import Expression, spelled
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.joins import Doubt, Hop, Joins, Path


class Question(BaseModel):
    uid: str  # of the target column or table
    text: str
    commands: list[str]  # for a POSIX shell; alternatives


def which_rows(target: TableRef, anchor: Anchor) -> Question | None:
    """Where tables tie, or a person has paired the target with more than one."""
    if len(anchor.accepted) > 1:
        tables = sorted(anchor.accepted, key=lambda table: table is not anchor.table)
        text = (
            f"{_listed([table.label for table in tables], 'and')} are each accepted for "
            f"{target.label}, and only one can give it rows. Take back the others: they can "
            "still lend it columns."
        )
        commands = [
            " && ".join(_command("clear", t.uid, target.uid) for t in tables if t is not kept)
            for kept in tables
        ]
        return Question(uid=target.uid, text=text, commands=commands)
    if anchor.table or not anchor.rivals:
        return None
    return Question(
        uid=target.uid,
        text=f"Which table has one row for each row of {target.label}: "
        f"{_listed([table.label for table in anchor.rivals], 'or')}?",
        commands=[_command("accept", table.uid, target.uid) for table in anchor.rivals],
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
        routes = [" then ".join(map(_key, path)) or "staying in the same row" for path in paths]
        text = f"{column.label} can be reached by {_listed(routes, 'or')}. Which is meant?"
        question = self._ask(text)
        question.commands[:0] = [self._taking(origin, column, path) for path in paths]
        return question

    def assumed(self, paths: Iterable[Path]) -> Question | None:
        """About joins that are written, though only an inferred primary key speaks for them."""
        hops = list(dict.fromkeys(hop for path in paths for hop in path if hop.doubt))
        if not hops:
            return None
        return self._ask(
            f"The join takes {_listed([*map(_ends, hops)], 'and')} to be unique, which was only "
            "inferred. If a value repeats there, so do these rows.",
            first=_declarations(hops),
        )

    def untransformed(self) -> Question | None:
        if not (rule := self._feeds.transformation):
            return None
        text = (
            f"It is copied as it is, but its mapping says: {rule.rstrip('.')}. "
            "Give that as SQL with --expr, or the bare column to copy it."
        )
        via = _via_flags(self._feeds.answer.via)
        return self._ask(text, ["--expr", _name(self._feeds.sources[0]), *via])

    def unreachable(self, origin: TableRef, column: ColumnRef) -> Question:
        path = self._joins.least_doubtful(origin, column.table)
        if path is None:
            return self._ask(
                f"No keys lead from {origin.label} to {column.label}. "
                "Declare one with `ractgraph keys add`, or give a subquery with --expr."
            )
        return self.doubtful(origin, column, path)

    def doubtful(self, origin: TableRef, column: ColumnRef, path: Path) -> Question:
        worst, example = max(path, key=lambda hop: hop.doubt), ["--expr", _subquery(path, column)]
        if worst.doubt == Doubt.UNCONFIRMED:
            keys = _listed([_key(hop) for hop in path if hop.inferred], "and")
            text = f"The way to {column.label} takes {keys}, which no one has confirmed as a key."
            return self._ask(text, first=_declarations(path))
        many = f"A row of {origin.label} may have many values of {column.label}, as the join on "
        if worst.doubt == Doubt.COERCED:
            why = "compares a number with a text, which may spell it in several ways"
            return self._ask(f"{many}{_key(worst)} {why}. Say how, in a subquery with --expr.")
        why = "leads to many rows" if worst.doubt == Doubt.TO_MANY else "leads to no unique column"
        question = self._ask(
            f"{many}{_key(worst)} {why}. Say how to make one of them, as in this example, or "
            f"declare {_ends(worst)} unique if it is.",
            example,
        )
        question.commands.insert(worst.doubt == Doubt.TO_MANY, _declarations(path))
        return question

    def _taking(self, origin: TableRef, column: ColumnRef, path: Path) -> str:
        answer = self._feeds.answer
        if not path:
            return self._map("--expr", _name(column))
        if any(hop.inferred for hop in path):
            return _declarations(path)
        via = self._joins.via_for(origin, path)
        if not via or (answer.expr and answer.via):
            return self._map("--expr", _subquery(path, column))
        kept = ["--expr", answer.expr] if answer.expr else []
        if answer.dialect != DEFAULT_DIALECT:
            kept += ["--dialect", answer.dialect]
        return self._map(*kept, *_via_flags(via))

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

    def _ask(self, text: str, *answers: list[str], first: str | None = None) -> Question:
        commands = [self._map(*answer) for answer in (*answers, ["--none"])]
        return Question(
            uid=self._target.uid, text=text, commands=[*filter(None, [first]), *commands]
        )

    def _map(self, *answer: str) -> str:
        return _command("map", self._target.uid, "--source", self._source, *answer)


class KeyAsker(Asker):
    """Asks about a reference that can't follow its key."""

    def unfilled(self, key: ColumnRef, own: ColumnRef) -> Question:
        return self._ask(
            f"It references {key.label}, which is not filled, so {own.label} would point to other "
            "rows. Fill the key, or say that the values are right as they are.",
            ["--expr", _name(own)],
        )

    def no_route(
        self, key: ColumnRef, value: Expression, origin: TableRef, own: ColumnRef
    ) -> Question:
        return self._ask(
            f"{_about(key, value)}, and no one key leads from {own.label} to a row of "
            f"{origin.label}. Declare one with `ractgraph keys add`, or give the new key's values.",
            ["--expr", _name(own)],
        )

    def undeclared(self, key: ColumnRef, path: Path) -> Question:
        keys = _listed([_key(hop) for hop in path if hop.doubt], "and")
        text = f"It must follow {key.label} by {keys}, which is not known to lead to one row."
        return self._ask(text, first=_declarations(path))

    def unrepeatable(self, key: ColumnRef, value: Expression, path: Path) -> Question:
        text = f"{_about(key, value)}, which may give other values in another statement."
        if len(path) != 1 or any(column.table is not path[0].table for column in value.joined):
            return self._ask(f"{text} Look the new key up in a subquery with --expr.")
        return self._ask(
            f"{text} If it gives the same, look it up as in this example.",
            ["--expr", _lookup(value, path[0]), "--dialect", value.dialect],
        )

    def old_key(self, key: ColumnRef, value: Expression, own: ColumnRef) -> Question:
        return self._ask(
            f"{_about(key, value)}, but its expression passes on the old key in {own.label}. "
            "Do the same to it there, or give the bare column, which follows by itself.",
            ["--expr", _name(own)],
        )

    def maybe_a_reference(self, key: ColumnRef, own: ColumnRef, old: ColumnRef) -> Question:
        return self._ask(
            f"It is copied with the values of {old.label}, but {key.label} gives those rows new "
            "keys. If it references that, say so, and it follows. Or keep the values as they are.",
            ["--expr", _name(own)],
            first=_command("keys", "add", self._target.uid, key.uid),
        )

    def torn(self, keys: list[ColumnRef]) -> Question:
        return self._ask(
            f"It references {_listed([key.label for key in keys], 'and')}, which are not filled "
            "alike. Fill them alike, or give it an expression with --expr."
        )


def _about(key: ColumnRef, value: Expression) -> str:
    sources = _listed(
        [*dict.fromkeys(column.label for column in value.joined)] or ["no column"], "and"
    )
    how = "filled from" if value.only_column else "an expression over"
    return f"It references {key.label}, which is {how} {sources}"


def _lookup(value: Expression, hop: Hop) -> str:
    def sql(*names: str) -> str:
        return ".".join(exp.to_identifier(name, quoted=True).sql(value.dialect) for name in names)

    old = [f"{sql(end.name)} AS old_{n}" for n, end in enumerate(hop.ends)]
    equal = [
        f"renumbered.old_{n} = {sql(*c.table.parts, c.name)}" for n, c in enumerate(hop.starts)
    ]
    rows = f"SELECT {', '.join(old)}, {value.text} AS new_key FROM {sql(*hop.table.parts)}"
    return f"(SELECT new_key FROM ({rows}) AS renumbered WHERE {' AND '.join(equal)})"


def _via_flags(keys: Iterable[str]) -> list[str]:
    return [word for key in keys for word in ("--via", key)]


def _command(*words: str) -> str:
    """SQL is full of single quotes, and reads better in double ones where those are safe."""
    quoted = (
        f'"{w}"' if "'" in w and not set(w) & set('"$`\\!') else shlex.quote(w) for w in words
    )
    return " ".join(("ractgraph", *quoted))


def _declarations(hops: Iterable[Hop]) -> str:
    """The keys that these joins lack."""
    commands = []
    for hop in hops:
        if hop.inferred:
            pairs = zip(hop.key, hop.referenced, strict=True)
            commands.append(_command("keys", "add", *(c.uid for pair in pairs for c in pair)))
        if not hop.unique:
            commands.append(_command("keys", "unique", *(column.uid for column in hop.ends)))
    return " && ".join(dict.fromkeys(commands))


def _listed(words: list[str], last: str) -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _key(hop: Hop) -> str:
    return " + ".join(column.label for column in hop.key)


def _ends(hop: Hop) -> str:
    return " + ".join(column.label for column in hop.ends)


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
