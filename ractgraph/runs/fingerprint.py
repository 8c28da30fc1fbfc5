"""A digest of all that a run's result depends on: with an equal one, there is nothing to do."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

from ractgraph.model.options import MatchOptions
from ractgraph.model.records import Decision
from ractgraph.model.schema import Schema
from ractgraph.runs.precedents import Precedents

_NOT_MATCHED_ON: dict[str, Any] = {
    "origin": True,
    "tables": {"__all__": {"checks": True, "columns": {"__all__": {"base_type"}}}},
}


def fingerprint(
    schemas: Iterable[Schema], target: str | None, options: MatchOptions, held: Iterable[Decision]
) -> str:
    digest = sha256(repr((target, options)).encode())
    for schema in schemas:
        digest.update(schema.model_dump_json(exclude=_NOT_MATCHED_ON).encode())
    digest.update(repr(sorted((d.subject, d.verdict) for d in held)).encode())
    models = [Path(name) for name in (options.scorer, options.encoder, options.tags) if name]
    for place in (Path(__file__).parents[1], *models):
        files = [place, *place.rglob("*.*")] if place.exists() else []
        times = [f.stat().st_mtime_ns for f in files if f.is_file() and f.suffix != ".pyc"]
        digest.update(repr(sorted(times)).encode())
    return digest.hexdigest()


def precedents_digest(precedents: Precedents) -> str:
    schemas = [(schema.name, schema.ingested) for schema in precedents.schemas]
    matches = sorted(decision.subject for decision in precedents.decisions)
    return sha256(repr((schemas, matches)).encode()).hexdigest()
