"""What a person needs to see to answer one question: a column, and what it could match."""

from dataclasses import dataclass

from ractgraph.store import Transaction


@dataclass
class ColumnFacts:
    uid: str
    schema: str
    table: str
    name: str
    type: str
    nullable: bool
    primary_key: bool
    description: str | None
    table_description: str | None
    samples: list[str]
    masked: str | None
    references: list[str]
    matches: list[tuple[str, str, str]]  # in the card's schema: uid, label and status

    @property
    def label(self) -> str:
        return f"{self.table}.{self.name}"


@dataclass
class Option:
    column: ColumnFacts
    score: float | None
    status: str | None
    note: str | None


@dataclass
class Card:
    column: ColumnFacts
    asked: Option
    options: list[Option]  # best first, `asked` among them

    def is_alternative(self, option: Option) -> bool:
        """Whether accepting it takes the place of the suggestion that is asked about."""
        return self.asked.status == "suggested" and option.column.uid != self.asked.column.uid


def load_card(column: str, asked: str, schema: str, tx: Transaction) -> Card | None:
    """None where one of the two columns has gone."""
    own = tx.run("review/columns", uids=[column], partner=None)
    if not own:
        return None
    facts = ColumnFacts(**own[0])
    options = _options(tx, facts, schema, [asked])
    return Card(facts, options[asked], list(options.values())) if asked in options else None


def find_options(tx: Transaction, card: Card, text: str) -> list[Option]:
    """Columns of the other schema whose `table.name` holds every word, shortlisted or not."""
    schema = card.asked.column.schema
    found = [row["uid"] for row in tx.run("review/find", schema=schema, words=text.lower().split())]
    options = _options(tx, card.column, schema, found)
    return [options[uid] for uid in found if uid in options]


def _options(
    tx: Transaction, column: ColumnFacts, schema: str, more: list[str]
) -> dict[str, Option]:
    rows = tx.run("review/options", uid=column.uid, schema=schema, more=more)
    by_uid = {row["uid"]: row for row in rows}
    notes = {row["uid"]: row["note"] for row in tx.run("review/notes", uid=column.uid)}
    options = {}
    for facts in tx.run("review/columns", uids=list(by_uid), partner=column.schema):
        uid, score, status = by_uid[facts["uid"]]
        options[uid] = Option(ColumnFacts(**facts), score, status, notes.get(uid))
    return options
