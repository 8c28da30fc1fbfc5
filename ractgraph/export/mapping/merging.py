"""Recording what was changed in a mapping file, beside what people have decided meanwhile."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ractgraph.catalog.corrections import correct_stored
from ractgraph.errors import RactgraphError, at
from ractgraph.export.mapping.fingerprints import fingerprints, said, shown
from ractgraph.export.mapping.nodes import Node, read_nodes
from ractgraph.export.mapping.reading import MappingFile
from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import Decision, Mapping, Subject, standing
from ractgraph.model.rules import Rulings
from ractgraph.review.files.apply import Imported, decided_otherwise
from ractgraph.review.verdicts import accepted_in, step_in
from ractgraph.store import Graph, Transaction, decisions, results, schemas
from ractgraph.transform.checking import check_outcome, checked_answer
from ractgraph.transform.plan import Plan, make_plan

log = logging.getLogger(__name__)


def import_mapping(
    graph: Graph, path: Path, named: set[str], overwrite: bool, encoding: str | None
) -> Imported:
    root = read_nodes(path, encoding)
    file = MappingFile(root)
    if not named <= {file.source, file.target}:
        raise RactgraphError(f"{path} maps {file.source} to {file.target}. Name no other schema.")
    with graph.writer():
        return graph.write(lambda tx: Merge(tx, root, file, path, graph.user).record(overwrite))


class Merge:
    """Compares three states: the file, the graph, and the graph as the file last saw it."""

    def __init__(
        self, tx: Transaction, root: Node, file: MappingFile, path: Path, user: str
    ) -> None:
        self._tx, self._user, self._via = tx, user, f"file {path.name}"
        self._is_as_exported, self._past = file.is_as_exported(), decisions.history(tx)
        ends = {file.source, file.target}
        # An export has passed every check where it was made, so it may wait for its schemas.
        self._waits = self._is_as_exported and not ends <= schemas.stored(tx).keys()
        history = [d for d in self._past if d.schemas <= ends]
        if not self._waits:
            with at(root.where):
                mapping = results.read_mapping(tx, file.source, file.target)
            file = MappingFile(root, [mapping.source, mapping.target])
            history = shown(history, mapping)
        states = fingerprints(history)
        seen = max((n for n, state in enumerate(states) if state == file.fingerprint), default=None)
        own = [d for d in history[seen or 0 :] if (d.by, d.via) == (user, self._via)]
        self._file, self._knows_base = file, seen is not None
        self._base = {d.subject: d for d in standing([*history[: seen or 0], *own])}
        self._held = {d.subject: d for d in standing(history)}

    def record(self, overwrite: bool) -> Imported:
        tx, file = self._tx, self._file
        if overwrite and not self._knows_base:
            self._base = self._held
        # Rules are read against the matches and keys of the same file. An error takes all back.
        recorded = self._record([d for d in self._changes(overwrite) if d.topic != "map"])
        correct_stored(tx, standing(self._past), standing([*self._past, *recorded]))
        mapping = None if self._waits else results.read_mapping(tx, file.source, file.target)
        if mapping:
            self._spell_out(mapping, overwrite)
        if not overwrite and (conflicts := self._conflicts()):
            where, other = conflicts[0]
            more = f" So for {len(conflicts) - 1:,} more." * (len(conflicts) > 1)
            raise RactgraphError(f"{where}: {decided_otherwise(other)}{more} Nothing was imported.")
        changes = self._changes(overwrite)
        self._check_unmatched(changes)
        rules = [decision for decision in changes if decision.topic == "map"]
        if mapping and any(rule.answer for rule in rules):
            self._check(_plan_with(mapping, rules), rules)
        recorded += self._record(rules)
        if self._waits:
            log.info("The mapping applies once %s and %s are ingested.", file.source, file.target)
        differing = self._differing(self._held)
        kept = len(differing) - len(changes)
        known = len(file.stated.keys() - differing.keys())
        return Imported(recorded, known, {"decided since the export": kept} if kept else {})

    def _record(self, new: list[Decision]) -> list[Decision]:
        stamped = [decision.model_copy(update={"via": self._via}) for decision in new]
        return step_in(self._tx, self._user, lambda *_: stamped).recorded if new else []

    def _differing(self, state: dict[Subject, Decision]) -> dict[Subject, Decision]:
        """The decisions that would make the state agree with the file."""
        file = self._file
        cleared = {
            subject: Decision(
                **held.model_dump(include={"topic", "source_uid", "target_uid"}),
                verdict="cleared",
                answer=None if held.topic == "map" else held.answer,  # it names a key
            )
            for subject, held in state.items()
            if subject not in file.stated and file.owner(held) in file.listed
        }
        return cleared | {s: d for s, d in file.stated.items() if said(d) != said(state.get(s))}

    def _changes(self, overwrite: bool) -> list[Decision]:
        wanted = {*self._differing(self._base)}
        wanted.update(other.subject for _, other in (self._rivals() if overwrite else ()))
        return [d for subject, d in self._differing(self._held).items() if subject in wanted]

    def _is_news(self, subject: Subject) -> bool:
        return said(self._held.get(subject)) != said(self._base.get(subject))

    def _rivals(self) -> list[tuple[str, Decision]]:
        """Others' decisions on what the file changes, or that fill a column that it fills."""
        file, changes = self._file, self._changes(overwrite=False)
        subjects = {d.subject for d in changes}
        filled = {file.owner(d) for d in changes if d.verdict == "accepted"} - {"keys"}
        latest = {decision.subject: decision for decision in self._past}
        return [
            (file.lines.get(subject) or file.listed[file.owner(own)], latest[subject])
            for subject, wanted in self._differing(self._held).items()
            if self._is_news(subject)
            for own in [self._held.get(subject, wanted)]
            if subject in subjects or (own.verdict == "accepted" and file.owner(own) in filled)
        ]

    def _conflicts(self) -> list[tuple[str, Decision]]:
        file, rulings = self._file, Rulings(self._held.values())
        return self._rivals() + [
            (file.lines[d.subject], wider)
            for d in self._changes(overwrite=False)
            if (d.topic, d.verdict) == ("match", "accepted")
            for wider in rulings.ruling_out(d.source_uid, d.target_uid)
            if self._is_news(wider.subject) and wider.subject not in file.stated
        ]

    def _check_unmatched(self, changes: list[Decision]) -> None:
        matched = accepted_in(standing([*self._held.values(), *changes]))
        touched = {uid for decision in changes for uid in decision.subject}
        for subject, d in self._file.stated.items():
            other = d.verdict == "no_match" and matched.get((d.source_uid, d.target_uid))
            if other and d.source_uid in touched:
                raise RactgraphError(
                    f"{self._file.lines[subject]}: {d.source_uid} is accepted as a match of "
                    f"{other}. Delete this line, or that match."
                )

    def _spell_out(self, mapping: Mapping, overwrite: bool) -> None:
        """Give the changed rules the form in which `map` stores them."""
        rules = [decision for decision in self._changes(overwrite) if decision.topic == "map"]
        plan = _plan_with(mapping, rules) if any(rule.answer for rule in rules) else None
        for rule in rules:
            if plan and isinstance(rule.answer, MapAnswer):
                first = plan.parts[plan.target.table_of(rule.target_uid)][0].anchor.table
                home = plan.source.tables.get(rule.source_uid, first)
                with self._trying(rule):
                    rule.answer = checked_answer(plan, rule.target_uid, rule.answer, home)

    def _check(self, plan: Plan, rules: list[Decision]) -> None:
        for rule in rules:
            if isinstance(answer := rule.answer, MapAnswer):
                table = plan.target.table_of(rule.target_uid)
                anchors = [part.anchor for part in plan.parts[table]]
                known = {each for a in anchors for each in (a.table, *a.accepted) if each}
                origin = plan.source.tables.get(rule.source_uid)
                with self._trying(rule):
                    if origin and origin not in known and not answer.none:
                        raise RactgraphError(
                            f"{origin.uid} gives {table.uid} no rows. Add it to the table's `from`."
                        )
                    if origin and answer.orphans and known != {origin}:
                        raise RactgraphError("`orphans` holds for all rows. Take it out of `for`.")
                    check_outcome(plan, rule.target_uid, origin, answer)

    @contextmanager
    def _trying(self, rule: Decision) -> Iterator[None]:
        """A rule that was exported may rest on a suggestion, which another graph lacks."""
        try:
            with at(self._file.lines[rule.subject]):
                yield
        except RactgraphError as error:
            if not self._is_as_exported:
                raise
            log.warning("%s", error)


def _plan_with(mapping: Mapping, rules: list[Decision]) -> Plan:
    held = standing([*mapping.decisions, *rules])
    return make_plan(mapping.model_copy(update={"decisions": held}))
