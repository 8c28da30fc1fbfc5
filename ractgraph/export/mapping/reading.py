"""The decisions that a mapping file states."""

from collections.abc import Iterator, Sequence
from typing import Any

from ractgraph.catalog.corrections import key_decision
from ractgraph.errors import RactgraphError, at, did_you_mean
from ractgraph.export.mapping.fingerprints import fingerprints, said
from ractgraph.export.mapping.nodes import Node
from ractgraph.model.answers import DEFAULT_DIALECT, MapAnswer, UniqueAnswer
from ractgraph.model.records import Decision, Subject, Verdict
from ractgraph.model.schema import Schema, is_under, make_uid, split_uid
from ractgraph.review.verdicts import checked_note
from ractgraph.transform.answering import merged
from ractgraph.transform.answers import answer_of
from ractgraph.transform.value_maps import value_of, word_for

_SECTIONS = ("source", "target", "fingerprint", "tables", "no_match", "keys")
_PAIRS: dict[str, Verdict] = {"from": "accepted", "favoured": "accepted", "rejected": "rejected"}
_FLAGS = ("new_keys", "distinct", "none")
_RULES = {
    "table": ("where", "dialect", "via", "distinct", "none", "note"),
    "column": (
        "expr", "dialect", "via", "values", "otherwise", "orphans", "new_keys", "none", "note",
    ),
}  # fmt: skip
_KEY = ("foreign", "references", "primary", "unique", "dropped", "note")


class MappingFile:
    """Without `schemas`, names are taken as they are written."""

    def __init__(self, root: Node, schemas: Sequence[Schema] = ()) -> None:
        top = root.fields(_SECTIONS)
        ends = [top[side].text() if side in top else "" for side in ("source", "target")]
        if not all(ends) or ends[0] == ends[1]:
            raise root.error(
                "a mapping starts with `source:` and `target:`, which name two schemas."
            )
        self.source, self.target = ends
        self.fingerprint = top["fingerprint"].text() if "fingerprint" in top else None
        self.stated: dict[Subject, Decision] = {}
        self.lines: dict[Subject, str] = {}
        # The sections, target tables and target columns for which the file speaks, and where.
        self.listed: dict[str, str] = {n: top[n].where for n in ("no_match", "keys") if n in top}
        self._kinds = {uid: "table" for schema in schemas for uid in schema.table_uids()}
        self._kinds |= {uid: "column" for schema in schemas for uid in schema.column_uids()}
        self._folded: dict[str, list[str]] = {}
        for uid in self._kinds:
            self._folded.setdefault(uid.casefold(), []).append(uid)
        empty = Node(root.where, "")
        for name, node in top.get("tables", empty).fields().items():
            self._entry(node, [self.target, *split_uid(name)], "table")
        for node, note in _noted(top.get("no_match", empty)):
            uid = self._column(node)
            other = self.target if is_under(uid, make_uid(self.source)) else self.source
            self._state(node, note, source_uid=uid, target_uid=make_uid(other), verdict="no_match")
        for node in top.get("keys", empty).items():
            self._key(node)

    def is_as_exported(self) -> bool:
        return fingerprints(self.stated.values())[-1] == self.fingerprint

    def owner(self, decision: Decision) -> str:
        """The section, or the uid of the target table or column, under which it is written."""
        if decision.verdict == "no_match" or decision.topic in ("key", "unique"):
            return "no_match" if decision.topic == "match" else "keys"
        is_forward = is_under(decision.target_uid, make_uid(self.target))
        return decision.target_uid if is_forward else decision.source_uid

    def _entry(self, node: Node, parts: list[str], kind: str) -> None:
        uid = self._uid(node, parts, kind)
        if uid in self.listed:
            raise node.error(f"{uid} is there twice. Keep one.")
        self.listed[uid] = node.where
        known = (*_PAIRS, *_RULES[kind], "for", *["columns"] * (kind == "table"))
        fields = node.fields(known) if isinstance(node.value, tuple) else {"from": node}
        has_rule = self._rule(node, fields, make_uid(self.source), uid)
        shared = fields["note"].text() if "note" in fields and not has_rule else ""
        if shared and not fields.get("from", Node("", "")).value:
            raise fields["note"].error("a note needs a match or a rule. Or write a # comment.")
        for name in (name for name in _PAIRS if name in fields):
            for each, note in _noted(fields[name]):
                other = self._source_uid(each, kind if name == "from" else None)
                note = note or shared * (name == "from")
                self._state(each, note, source_uid=other, target_uid=uid, verdict=_PAIRS[name])
        for key, own in fields["for"].pairs() if "for" in fields else ():
            self._rule(own, own.fields(_RULES[kind]), self._source_uid(key, "table"), uid, True)
        for name, own in fields["columns"].fields().items() if "columns" in fields else ():
            self._entry(own, [*split_uid(uid), name], "column")

    def _rule(
        self, node: Node, fields: dict[str, Node], origin: str, uid: str, may_be_bare: bool = False
    ) -> bool:
        given = {name: each for name, each in fields.items() if each.value or each.is_quoted}
        rule: dict[str, Any] = {name: given[name].truth() for name in _FLAGS if name in given}
        for name in {"expr", "where", "dialect", "orphans"} & given.keys():
            rule |= {name: text} if (text := given[name].text().strip()) else {}
        if "via" in given:
            rule["via"] = [each.text() for each in given["via"].items()]
        if "otherwise" in given:
            rule["otherwise"] = _word(given["otherwise"])
        for old, new in given["values"].pairs() if "values" in given else ():
            if _word(old) in rule.setdefault("values", {}):
                raise old.error(f"`{old.value}` is there twice. Keep one.")
            rule["values"][_word(old)] = _word(new)
        if "orphans" in rule:
            rule["orphans"] = rule["orphans"].lower()
        # A table under `for` with nothing below it still says that the table gives rows.
        if not (may_be_bare or any(value for name, value in rule.items() if name != "dialect")):
            return False
        line = next((given[n] for n in ("expr", "where", "values", *rule) if n in given), node)
        with at(line.where):
            answer = answer_of(**{"dialect": DEFAULT_DIALECT} | rule)
            if answer.none and answer != MapAnswer(none=True, dialect=answer.dialect):
                raise RactgraphError("`none` goes with no other rule. Delete one of them.")
            answer = merged(MapAnswer(), answer)
        note = given["note"].text() if "note" in given else ""
        ends = {"source_uid": origin, "target_uid": uid}
        self._state(line, note, topic="map", verdict="accepted", answer=answer, **ends)
        return True

    def _key(self, node: Node) -> None:
        fields = node.fields(_KEY)
        sides = {n: [*map(self._column, fields[n].items())] for n in _KEY[:4] if n in fields}
        own, *others = sides.values() or [[]]
        tables = [{make_uid(*split_uid(uid)[:-1]) for uid in side} for side in sides.values()]
        if (
            list(sides) not in (["foreign", "references"], ["primary"], ["unique"])
            or any(len(table) != 1 for table in tables)
            or len({split_uid(side[0])[0] for side in sides.values()}) > 1
            or any(len(set(side)) != len(own) or len(side) != len(own) for side in sides.values())
            or own in others
        ):
            raise node.error(
                "a key has `primary`, `unique` or `foreign` columns of one table. A foreign one "
                "`references` as many other columns of one table, in the same schema."
            )
        is_dropped = "dropped" in fields and fields["dropped"].truth()
        verdict: Verdict = "rejected" if is_dropped else "accepted"
        if others:
            key = key_decision(own, others[0], verdict)
        else:
            names, (table,) = [split_uid(uid)[-1] for uid in own], tables[0]
            answer = UniqueAnswer(columns=names, primary="primary" in sides)
            key = Decision(
                topic="unique", source_uid=table, target_uid=table, verdict=verdict, answer=answer
            )
        note = fields["note"].text() if "note" in fields else ""
        self._state(node, note, **key.model_dump(exclude={"note"}))

    def _state(self, node: Node, note: str, **fields: Any) -> None:
        with at(node.where):
            decision = Decision(note=checked_note(note), **fields)
        first = self.stated.setdefault(subject := decision.subject, decision)
        if first is not decision and said(first) != said(decision):
            raise node.error(f"this contradicts {self.lines[subject]}. Keep one.")
        self.lines[subject] = node.where

    def _source_uid(self, node: Node, kind: str | None) -> str:
        parts = split_uid(node.text())
        has_schema = make_uid(*parts) in self._kinds and parts[0] == self.source
        if not has_schema or make_uid(self.source, *parts) in self._kinds:
            parts = [self.source, *parts]
        return self._uid(node, parts, kind)

    def _column(self, node: Node) -> str:
        return self._uid(node, split_uid(node.text()), "column")

    def _uid(self, node: Node, parts: list[str], kind: str | None) -> str:
        """Another letter case is fine where it leaves no doubt."""
        uid = make_uid(*parts)
        if not self._kinds and len(parts) > 1:
            return uid
        found = [uid] if uid in self._kinds else self._folded.get(uid.casefold(), [])
        if len(found) == 1 and kind in (None, self._kinds[found[0]]):
            return found[0]
        hint = did_you_mean(uid, (u for u, own in self._kinds.items() if kind in (None, own)))
        if kind == "column" and isinstance(node.value, str) and {*"(|+'"} & {*node.value}:
            hint = " An expression goes on a line of its own, after `expr:`."
        raise node.error(f"there is no {kind or 'table or column'} {uid}.{hint}")


def _noted(node: Node) -> Iterator[tuple[Node, str]]:
    """Names, each alone or as `name: note`."""
    for item in node.items():
        if isinstance(item.value, tuple):
            yield from ((name, note.text()) for name, note in item.pairs())
        elif item.value:
            yield item, ""


def _word(node: Node) -> str:
    """As `map --value` takes it. Only without quotes is NULL no text."""
    if not (node.text() or node.is_quoted):
        raise node.error("a value is missing. Write NULL, or '' for an empty text.")
    is_word = not node.is_quoted and (value_of(node.text()) is None or node.value == "?")
    return node.text().upper() if is_word else word_for(node.text())
