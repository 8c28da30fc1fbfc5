"""`map`: recording how a target column is filled, or which rows a target table gets."""

import logging
from collections.abc import Mapping as Pairs
from collections.abc import Sequence

from pydantic import ValidationError

from ractgraph.errors import RactgraphError, invalid
from ractgraph.model.answers import DEFAULT_DIALECT, MapAnswer, Orphans
from ractgraph.model.records import Decision, Mapping
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.verdicts import take_step
from ractgraph.store import Graph, Transaction, names, results
from ractgraph.transform.answering import answers_for
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.value_maps import read_pairs

log = logging.getLogger(__name__)


def map_column(
    graph: Graph,
    column: str,
    source: str,
    *,
    expr: str | None = None,
    via: str | Sequence[str] = (),
    values: Pairs[str, str] | Sequence[str] = (),
    otherwise: str | None = None,
    orphans: Orphans | None = None,
    new_keys: bool = False,
    none: bool = False,
    clear: bool = False,
    from_table: str | None = None,
    dialect: str = DEFAULT_DIALECT,
    note: str | None = None,
) -> Decision:
    """Say how a target column is filled from the schema `source`, or `clear` what was said.

    `expr` is SQL over the source's columns, and `via` names referencing columns that the join must
    pass. `values` is a value map, such as `{"A": "active", "X": "NULL"}`. `orphans` is "drop" or
    "null", for a foreign key. `new_keys` numbers the rows. `none` leaves the column unfilled.
    `from_table` says for which rows, where several tables give them.

        map_column(graph, "crm.clients.state", "shop", values={"A": "active"}, otherwise="closed")
    """
    pairs = dict(values) if isinstance(values, Pairs) else read_pairs(values)
    said = answer_of(
        expr=expr, via=_keys(via), values=pairs, otherwise=otherwise, orphans=orphans,
        new_keys=new_keys, none=none, dialect=dialect,
    )  # fmt: skip
    uid = graph.read(lambda tx: names.resolve(tx, column, "column")).uid
    return map_targets(graph, [uid], source, said, clear=clear, from_table=from_table, note=note)[0]


def map_table(
    graph: Graph,
    table: str,
    source: str,
    *,
    where: str | None = None,
    via: str | Sequence[str] = (),
    distinct: bool = False,
    none: bool = False,
    clear: bool = False,
    from_table: str | None = None,
    dialect: str = DEFAULT_DIALECT,
    note: str | None = None,
) -> Decision:
    """Say which rows a target table gets: those `where` it says, `distinct` ones, or `none`.

    `from_table` says of which, where several tables give rows.

        map_table(graph, "crm.clients", "shop", where="NOT is_test", from_table="customers")
    """
    said = answer_of(where=where, via=_keys(via), distinct=distinct, none=none, dialect=dialect)
    uid = graph.read(lambda tx: names.resolve(tx, table, "table")).uid
    return map_targets(graph, [uid], source, said, clear=clear, from_table=from_table, note=note)[0]


@collecting_seldom()
def map_targets(
    graph: Graph,
    targets: Sequence[str],
    source: str,
    answer: MapAnswer | None = None,
    *,
    clear: bool = False,
    from_table: str | None = None,
    note: str | None = None,
) -> list[Decision]:
    """Give one answer for several columns or tables of a target, or `clear` theirs.

    With `none` or `clear`, a target may be a pattern. `none` then passes over what a person has
    accepted or answered.

        map_targets(graph, ["crm.audit_*", "crm.*.fax"], "shop", MapAnswer(none=True))
    """
    said = answer or MapAnswer()
    is_bare = said == MapAnswer(dialect=said.dialect, none=said.none)
    if (said.none + clear + (not is_bare)) > 1:
        raise RactgraphError("Give one of --none, --clear and a rule such as --expr.")
    if is_bare and not (said.none or clear or from_table):
        raise RactgraphError(
            "Give one of --expr, --via, --value, --orphans, --new-keys, --none and --clear; or "
            "for a table, --where or --distinct."
        )
    named, found = graph.read(lambda tx: _targets(tx, targets, said.none or clear))
    schemas = {split_uid(uid)[0] for uid in (*named, *found)}
    if source in schemas or len(schemas) > 1:
        place = "is in the source" if source in schemas else "and the others are in several schemas"
        raise RactgraphError(f"{[*named, *found][0]} {place}. Name what to fill in one target.")
    mapping = results.mapping(graph, source, schemas.pop())
    uids = list(dict.fromkeys([*named, *_fitting(found, mapping, clear)]))
    decisions = []
    for each in answers_for(mapping, uids, None if clear else said, from_table):
        decisions.append(each.model_copy(update={"note": note, "via": "map"}))
    return take_step(graph, lambda *_: decisions).recorded[: len(decisions)]


def answer_of(*, dialect: str, **said: object) -> MapAnswer:
    try:
        return MapAnswer.model_validate(said | {"dialect": dialect_named(dialect)})
    except ValidationError as error:
        raise invalid(error) from None


def _keys(via: str | Sequence[str]) -> tuple[str, ...]:
    return (via,) if isinstance(via, str) else tuple(via)


def _targets(tx: Transaction, typed: Sequence[str], takes_patterns: bool) -> tuple[list[str], ...]:
    """The uids that are named, and those that fit a pattern."""
    if not typed:
        raise RactgraphError("Name a column or a table of the target.")
    patterns = [each for each in typed if names.is_pattern(tx, each)]
    if patterns and not takes_patterns:
        raise RactgraphError(f"{patterns[0]} is a pattern, which only --none and --clear take.")
    named = [names.resolve(tx, t, "column", "table").uid for t in typed if t not in patterns]
    return named, [node.uid for pattern in patterns for node in names.expand(tx, pattern)]


def _fitting(found: list[str], mapping: Mapping, clear: bool) -> list[str]:
    """Of a pattern's uids, those that have an answer to clear, or else that nobody has filled."""
    answers = [decision for decision in mapping.decisions if decision.topic == "map"]
    if clear:
        answered = {decision.target_uid for decision in answers}
        return [uid for uid in found if uid in answered] or found[:1]
    filled = {match.target_uid for match in mapping.matches if match.status == "accepted"}
    filled.update(d.target_uid for d in answers if d.answer != MapAnswer(none=True))
    filled.update([make_uid(*split_uid(uid)[:-1]) for uid in filled])
    free = [uid for uid in found if uid not in filled]
    if found and not free:
        raise RactgraphError(f"All that fits, such as {found[0]}, is filled. Name it in full.")
    if passed := len(found) - len(free):
        log.info("Passed over %d with an accepted match or an answer.", passed)
    return free
