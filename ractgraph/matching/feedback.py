"""The decisions that stand, as the positions that a method works with."""

from collections import defaultdict
from collections.abc import Iterable

from ractgraph.matching.problem import Feedback, SchemaPair
from ractgraph.model.records import Decision
from ractgraph.model.schema import Schema, make_uid


def feedback(schemas: dict[str, Schema], held: Iterable[Decision]) -> dict[SchemaPair, Feedback]:
    """Decisions on columns that are not in these schemas are passed over."""
    places: dict[str, tuple[str, str, int]] = {}
    for name, schema in schemas.items():
        places[make_uid(name)] = name, "schema", 0
        places |= {uid: (name, "table", i) for i, uid in enumerate(schema.table_uids())}
        places |= {uid: (name, "column", i) for i, uid in enumerate(schema.column_uids())}
    found: dict[SchemaPair, Feedback] = defaultdict(Feedback)
    for decision in held:
        ends = [places[u] for u in (decision.source_uid, decision.target_uid) if u in places]
        if decision.topic != "match" or len(ends) < 2:
            continue
        accepted = decision.verdict == "accepted"
        for (source, source_kind, i), (target, target_kind, j) in (ends, ends[::-1]):
            known = found[source, target]
            match source_kind, target_kind:
                case "column", "column":
                    known.columns[i, j] = accepted
                case "table", "table":
                    known.tables[i, j] = accepted
                case "column", "table":
                    known.column_tables[i, j] = accepted
                case "column", "schema":
                    known.unmatched.add(i)
    return dict(found)
