"""Reading the JSON Lines that `export decisions` writes."""

from pathlib import Path

from pydantic import ValidationError

from ractgraph.catalog.corrections import KEY_TOPICS, correct_stored
from ractgraph.errors import RactgraphError
from ractgraph.model.records import Decision, standing
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.review.files.sheets import MAX_DECISIONS
from ractgraph.sources.grid import MAX_LINE_LENGTH, WORKBOOK_SUFFIXES
from ractgraph.sources.text import open_text, reading
from ractgraph.store import Graph, Transaction, decisions


def is_history(path: Path, encoding: str | None) -> bool:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return True
    if path.suffix.lower() in (*WORKBOOK_SUFFIXES, ".csv", ".tsv"):
        return False
    with open_text(path, encoding) as text, reading(path):
        return text.read(1000).lstrip().startswith("{")


def read_history(path: Path, encoding: str | None) -> list[Decision]:
    found: dict[str, Decision] = {}
    with open_text(path, encoding) as text, reading(path):
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
            if line.strip():
                decision = _decision(line, f"{path}, line {number}")
                if found.setdefault(decision.id, decision) != decision:
                    raise RactgraphError(
                        f"{path}, line {number} reuses the id of another decision."
                    )
            if len(found) > MAX_DECISIONS:
                raise RactgraphError(f"{path} has over {MAX_DECISIONS:,} decisions. Split it.")
    return list(found.values())


def record_history(graph: Graph, history: list[Decision]) -> list[Decision]:
    """Record those that are new, each at its own time, and return them."""

    def write(tx: Transaction) -> list[Decision]:
        past = decisions.history(tx)
        known = {decision.id: decision for decision in past}
        for decision in history:
            same = known.get(decision.id, decision)
            if (same.subject, same.verdict) != (decision.subject, decision.verdict):
                raise RactgraphError(
                    f"The decision {decision.id} differs from the one recorded under that id. "
                    "History can't be edited: decide again, or import a mapping CSV."
                )
        new = [decision for decision in history if decision.id not in known]
        correct_stored(tx, standing(past), standing(decisions.settle(tx, new, past=past)))
        return new

    with graph.writer():
        return graph.write(write)


def _decision(line: str, where: str) -> Decision:
    remedy = "Import what `ractgraph export decisions` wrote."
    try:
        decision = Decision.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise RactgraphError(f"{where} is no decision ({cause}). {remedy}") from None
    if "id" not in decision.model_fields_set or decision.at is None:
        raise RactgraphError(f"{where} lacks the decision's `id` or its time `at`. {remedy}")
    if decision.topic in KEY_TOPICS and decision.answer is None:
        raise RactgraphError(f"{where} lacks the key's `answer`. {remedy}")
    ends = decision.source_uid, decision.target_uid
    whole = all(uid == make_uid(*split_uid(uid)) for uid in ends)
    if not whole or len(decision.schemas) != (1 if decision.topic in KEY_TOPICS else 2):
        raise RactgraphError(f"{where} pairs {ends[0]} with {ends[1]}, which can't be. {remedy}")
    return decision
