"""References that hold in their database only because it compares text loosely."""

from collections.abc import Sequence

from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import Stage, quoted
from ractgraph.model.schema import ForeignKey

_CASELESS = ("mysql", "tsql")


def respell_references(stage: Stage, wanted: Sequence[Wanted]) -> None:
    """A child's 'de ' becomes 'DE' where that is the one parent it can mean."""
    updates = [
        update
        for child in wanted
        if child.table.columns[0].dialect in _CASELESS
        for key in child.table.foreign_keys
        if not key.inferred and set(key.columns) <= set(child.columns)
        for parent in wanted
        if (parent.table.namespace, parent.table.name) == (key.ref_namespace, key.ref_table)
        and set(key.ref_columns) <= set(parent.columns)
        and (update := _update(stage, child.staged, key, parent.staged))
    ]
    for _ in updates:  # a column that was respelled may be a parent itself
        if not sum(stage.rows(update)[0][0] for update in updates):
            break


def _update(stage: Stage, child: str, key: ForeignKey, parent: str) -> str | None:
    ours, theirs = stage.types(child), stage.types(parent)
    loose, folded, spellings, changes = [], [], [], []
    for i, (name, ref_name) in enumerate(zip(key.columns, key.ref_columns, strict=True)):
        own, ref = f"c.{quoted(name)}", f"p.{quoted(ref_name)}"
        is_text = ours[name] == theirs[ref_name] == "VARCHAR"
        form = "lower(rtrim({}, ' '))" if is_text else "{}::VARCHAR"
        loose.append(f"{form.format(own)} = p.f{i}")
        folded.append(f"{form.format(ref)} AS f{i}")
        if is_text:
            spellings.append((f"min({ref}) AS s{i}", f"min({ref}) = max({ref})"))
            changes.append((f"{quoted(name)} = p.s{i}", f"{own} <> p.s{i}"))
    if not changes:
        return None
    return f"""
        UPDATE {child} c SET {", ".join(change for change, _ in changes)}
        FROM (
            SELECT {", ".join(folded + [spelling for spelling, _ in spellings])} FROM {parent} p
            GROUP BY ALL HAVING {" AND ".join(is_alone for _, is_alone in spellings)}
        ) p
        WHERE {" AND ".join(loose)} AND ({" OR ".join(differs for _, differs in changes)})"""
