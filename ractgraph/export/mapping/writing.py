"""`export mapping`: the decisions between two schemas, by target table and column."""

import math
import shlex
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from ractgraph.errors import RactgraphError
from ractgraph.export.importing import YAML_SUFFIXES
from ractgraph.export.mapping.fingerprints import fingerprints, shown
from ractgraph.export.mapping.merging import Merge
from ractgraph.export.mapping.nodes import read_nodes
from ractgraph.export.mapping.reading import MappingFile
from ractgraph.model.answers import MapAnswer, UniqueAnswer
from ractgraph.model.records import Decision, Mapping
from ractgraph.model.schema import is_under, make_uid, split_uid
from ractgraph.plumbing.files import Out, write_text
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.files.expressions import readable
from ractgraph.store import Graph
from ractgraph.transform.dialects import one_line
from ractgraph.transform.direction import mapping_between
from ractgraph.transform.plan import make_plan
from ractgraph.transform.value_maps import UNKNOWN, value_of

_LONGEST_KEY = 200  # YAML wants a `?` before one of over 1,024 bytes
_HEAD = """\
# Edit this mapping, then apply it with `ractgraph import FILE`. Comments are not read.
# Fill a column with `email: customers.email`, or put rules below it: from, expr, via, values,
# otherwise, orphans, new_keys, none, note. A table takes from, where, distinct, none and note.
# Deleting a rule clears it. A table or column that you leave out stays as it is.
# Keep the fingerprint: it tells your changes from what others decide meanwhile.
"""


class _Verbatim(str):
    """Written as it is."""


@dataclass
class _Entry:
    fields: dict[str, Any] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


@collecting_seldom()
def export_mapping(
    graph: Graph, out: Out = None, source: str | None = None, target: str | None = None
) -> int:
    """Write the mapping as YAML that `import_decisions` reads. Returns how many target tables."""
    mapping = mapping_between(graph, source, target)
    if out is not None and (path := Path(out).expanduser()).suffix:
        if path.suffix.lower() not in YAML_SUFFIXES:
            raise RactgraphError(f"A mapping is YAML. End the name {out} in .yaml.")
        if path.is_file() and path.stat().st_size:
            _keep_edits(graph, path)
    write_text(out, [_HEAD, *(f"{line}\n" for line in _lines(_document(mapping), ""))])
    return len(mapping.target.tables)


def _keep_edits(graph: Graph, path: Path) -> None:
    try:
        file = MappingFile(root := read_nodes(path))
        if file.is_as_exported():
            return
        with graph.writer(), graph.trial() as tx:
            if not Merge(tx, root, file, path, graph.user).record(overwrite=False).recorded:
                return
    except RactgraphError:
        pass  # an edit with a mistake in it is no less work
    raise RactgraphError(
        f"{path} holds changes that were never imported. Name another file, or import them first.",
        shlex.join(["ractgraph", "import", str(path)]),
    )


def _document(mapping: Mapping) -> dict[str, Any]:
    plan, held = make_plan(mapping), shown(mapping.decisions, mapping)
    entries: dict[str, _Entry] = defaultdict(_Entry)
    unmatched, keys, into = [], [], make_uid(plan.target.name)
    # The order of keys and of pairs of tables has a say in the SQL, so they keep theirs.
    for d in sorted(held, key=lambda d: _place(d, plan.source.tables)):
        own, uid = sorted((d.source_uid, d.target_uid), key=lambda end: is_under(end, into))
        if d.verdict == "no_match":
            column = max(own, uid, key=lambda end: len(split_uid(end)))
            unmatched.append(_noted(_name(column, 0), d))
            entries[column].comments.append("Listed under no_match.")
        elif d.topic == "match":
            is_alike = (own in plan.source.tables) == (uid in plan.target.tables)
            name = "rejected" if d.verdict == "rejected" else "from" if is_alike else "favoured"
            entries[uid].fields.setdefault(name, []).append(_noted(_name(own), d))
        elif d.topic != "map":
            keys.append(_key(d))
        elif own in plan.source.tables:
            entries[uid].fields.setdefault("for", {})[_name(own)] = _rule(d)
        else:
            entries[uid].fields |= _rule(d)
    for match in sorted(mapping.matches, key=lambda match: match.source_uid):
        if match.status == "suggested":
            entries[match.target_uid].comments.append(f"Suggested: {_name(match.source_uid)}")
    for part in plan.tables:
        if part.anchor.table and not part.anchor.accepted:
            entries[part.target.uid].comments.append(f"Rows from: {_name(part.anchor.table.uid)}")
    for question in plan.questions():
        for uid in (question.uid, *question.also):
            entries[uid].comments.append(f"Open: {question.text}")
    for table in plan.target.tables.values():
        own_entries = {name: entries[column.uid] for name, column in table.columns.items()}
        entries[table.uid].fields["columns"] = own_entries
    return {
        "source": plan.source.name,
        "target": plan.target.name,
        "fingerprint": fingerprints(held)[-1],
        "tables": {_name(uid): entries[uid] for uid in plan.target.tables},
        "no_match": unmatched,
        "keys": keys,
    }


def _place(decision: Decision, tables: Container[str]) -> tuple[int, tuple[str, ...]]:
    is_pair = decision.topic == "match" and decision.verdict == "accepted"
    if decision.topic in ("key", "unique") or (
        is_pair and any(u in tables for u in decision.subject)
    ):
        return 0, ()
    return 1 + (decision.topic == "map") + (decision.verdict == "rejected") * 2, decision.subject


def _name(uid: str, start: int = 1) -> str:
    """Without its schema, and with quotes only where a dot or a quote would mislead."""
    return ".".join(make_uid(p) if {*'."'} & {*p} else p for p in split_uid(uid)[start:])


def _noted(name: str, decision: Decision) -> str | dict[str, str]:
    return {name: decision.note} if decision.note else name


def _rule(decision: Decision) -> dict[str, Any]:
    answer = decision.answer
    assert isinstance(answer, MapAnswer)
    rule = answer.model_dump(mode="json", exclude_defaults=True)
    rule |= {n: readable(rule[n], answer.dialect) for n in ("expr", "where") if n in rule}
    if answer.values:
        rule["values"] = {_word(old): _word(new) for old, new in answer.values.items()}
    if answer.otherwise is not None:
        rule["otherwise"] = _word(answer.otherwise)
    return rule | ({"note": decision.note} if decision.note else {})


def _word(word: str) -> _Verbatim:
    if (value := value_of(word)) is None:
        return _Verbatim("NULL")
    is_special = value_of(value) is None or value == UNKNOWN
    return _Verbatim(f"'{value}'" if is_special else value if value.isdecimal() else _scalar(value))


def _key(decision: Decision) -> dict[str, Any]:
    own, other = (
        [_name(uid, 0) for uid in side]
        for side in (decision.key_columns, decision.referenced_columns)
    )
    key: dict[str, Any] = {"foreign": own, "references": other}
    if isinstance(decision.answer, UniqueAnswer):
        key = {"primary" if decision.answer.primary else "unique": own}
    more = {"dropped": decision.verdict != "accepted", "note": decision.note}
    return key | {name: value for name, value in more.items() if value}


def _lines(fields: dict[str, Any], indent: str) -> Iterator[str]:
    """PyYAML writes no comments, so it spells each text and the layout is ours."""
    for key, value in fields.items():
        comments: list[str] = []
        if isinstance(value, _Entry):
            comments, value = list(dict.fromkeys(value.comments)), value.fields
            is_plain = [*value] == ["from"] and [*map(type, value["from"])] == [str]
            value = value["from"] if is_plain else value
        if indent and isinstance(value, list) and [*map(type, value)] == [str]:
            value = value[0]
        name = key if isinstance(key, _Verbatim) else _scalar(key)
        head = f"{indent}? {name}\n{indent}:" if len(name) > _LONGEST_KEY else f"{indent}{name}:"
        if isinstance(value, str | bool):
            head += f" {value if isinstance(value, _Verbatim) else _scalar(value)}"
        yield head + "".join(f"  # {one_line(comment)}" for comment in comments)
        if isinstance(value, dict):
            yield from _lines(value, indent + "  ")
        for item in value if isinstance(value, list) else ():
            deeper = indent + "    "
            first, *rest = _lines(item, deeper) if isinstance(item, dict) else [_scalar(item)]
            yield from (f"{indent}  - {first.removeprefix(deeper)}", *rest)


@lru_cache(maxsize=10_000, typed=True)
def _scalar(value: str | bool) -> str:
    is_odd = isinstance(value, str) and (not value.isprintable() or value.startswith("'"))
    style = '"' if is_odd else None
    text: str = yaml.safe_dump(value, default_style=style, allow_unicode=True, width=math.inf)
    return text.partition("\n")[0]
