"""What is asked about a reference that can't follow its key."""

from sqlglot import exp

from ractgraph.transform.commands import Scope, command, listed
from ractgraph.transform.expressions import Expression
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.joins import Hop, Path
from ractgraph.transform.questions import Asker, Question, declarations, key_of, name_of


class KeyAsker(Asker):
    def unfilled(self, key: ColumnRef, own: ColumnRef) -> Question:
        question = self._ask(
            f"It references {key.label}, which is not filled, so {own.label} would point to other "
            "rows. Fill the key, or say that the values are right as they are.",
            ["--expr", name_of(own)],
            cause=f"{key.uid} is unfilled",
        )
        if key.column.parsed_type.whole:
            question.commands.insert(1, Scope(self._scope.source).map(key.uid, "--new-keys"))
        return question

    def no_old_key(self, key: ColumnRef) -> Question:
        return self._ask(
            f"It references {key.label}, whose rows get new keys and have no one old key to be "
            "found by. Give that key and this column an --expr each, which are equal where the "
            "rows belong together."
        )

    def which_parent(self, key: ColumnRef, origins: list[TableRef]) -> Question:
        return self._ask(
            f"It references {key.label}, which has other keys for the rows of "
            f"{listed([table.label for table in origins])}. Declare which of them it leads to, "
            "with `ractgraph keys add`."
        )

    def no_route(
        self, key: ColumnRef, value: Expression, origin: TableRef, own: ColumnRef
    ) -> Question:
        return self._ask(
            f"{_about(key, value)}, and no one key leads from {own.label} to a row of "
            f"{origin.label}. Declare one with `ractgraph keys add`, or give the new key's values.",
            ["--expr", name_of(own)],
        )

    def undeclared(self, key: ColumnRef, path: Path) -> Question:
        keys = listed([key_of(hop) for hop in path if hop.doubt])
        text = f"It must follow {key.label} by {keys}, which is not known to lead to one row."
        return self._ask(text, first=declarations(path))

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
            ["--expr", name_of(own)],
        )

    def maybe_a_reference(self, key: ColumnRef, own: ColumnRef, old: ColumnRef) -> Question:
        return self._ask(
            f"It is copied with the values of {old.label}, but {key.label} gives those rows new "
            "keys. If it references that, say so, and it follows. Or keep the values as they are.",
            ["--expr", name_of(own)],
            first=command("keys", "add", self._target.uid, key.uid),
        )

    def torn(self, keys: list[ColumnRef]) -> Question:
        return self._ask(
            f"It references {listed([key.label for key in keys])}, which are not filled "
            "alike. Fill them alike, or give it an expression with --expr."
        )


def _about(key: ColumnRef, value: Expression) -> str:
    sources = listed([*dict.fromkeys(column.label for column in value.joined)] or ["no column"])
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
