"""A dbt manifest's models, seeds, snapshots and sources, with the keys that their tests assert."""

import logging
import re
from pathlib import Path
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.model.types import dialect_name
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.jsonfile import read_document
from ractgraph.sources.rows import as_texts

log = logging.getLogger(__name__)

MAX_MANIFEST_LENGTH = 1_000_000_000

_CALL = re.compile(r"\b(ref|source)\s*\(([^)]*)\)")
_ARGUMENT = re.compile(r"""(?<!=)['"]([^'",]+)['"]""")
_PLAIN_COLUMN = re.compile(r"""["`\[]?([^"`\[\]()|,:']+)["`\]]?""")

Node = dict[str, Any]


def read_dbt(path: Path, options: ReadOptions) -> list[Draft]:
    manifest = read_document(path, options.encoding, MAX_MANIFEST_LENGTH)
    beside = path.with_name("catalog.json")
    catalog = read_document(beside, None, MAX_MANIFEST_LENGTH) if beside.is_file() else {}
    try:
        if "manifest" not in manifest["metadata"]["dbt_schema_version"]:
            raise RactgraphError(f"{path} isn't dbt's manifest. Name manifest.json instead.")
        drafts = _Project(manifest, catalog, options).drafts()
    except (KeyError, TypeError, AttributeError, ValueError):
        raise RactgraphError(f"{path} isn't a manifest as dbt writes it.", "dbt parse") from None
    adapter = manifest["metadata"].get("adapter_type")
    for column in (column for draft in drafts for column in draft.table.columns):
        column.dialect = dialect_name(adapter) if isinstance(adapter, str) else None
    if empty := [draft.table.name for draft in drafts if not draft.table.columns]:
        log.warning(
            "%s knows no columns of %d tables, such as %s. Run `dbt docs generate` to add them.",
            path,
            len(empty),
            empty[0],
        )
    return [draft for draft in drafts if draft.table.columns]


class _Project:
    def __init__(self, manifest: Node, catalog: Node, options: ReadOptions) -> None:
        self._options = options
        self._nodes: dict[str, Node] = manifest["nodes"] | manifest.get("sources", {})
        self._drafts: dict[str, Draft] = {}  # by unique_id
        self._called: dict[tuple[str, ...], Draft] = {}  # by the arguments of ref() or source()
        built = catalog.get("nodes", {}) | catalog.get("sources", {})
        relations: dict[tuple[str | None, str], Draft] = {}  # a seed can be a source as well
        for uid, node in self._nodes.items():
            kind = node["resource_type"]
            ephemeral = node.get("config", {}).get("materialized") == "ephemeral"
            if kind in ("model", "seed", "snapshot", "source") and not ephemeral:
                name = node.get("identifier") or node.get("alias") or node["name"]
                table = Table(name=name, namespace=node.get("schema"), columns=[])
                draft = relations.setdefault((table.namespace, name), Draft(table))
                _add_columns(draft.table, node, built.get(uid, {}))
                self._drafts[uid] = draft
                call = (node["source_name"], node["name"]) if kind == "source" else (node["name"],)
                if node.get("version") == node.get("latest_version"):
                    self._called[call] = draft
        self._relations = [relations[place] for place in sorted(relations, key=str)]

    def drafts(self) -> list[Draft]:
        for uid, node in self._nodes.items():
            if draft := self._drafts.get(uid):
                for constraint in node.get("constraints") or []:
                    self._constrain(draft.table, constraint, constraint.get("columns") or [])
                for name, column in node.get("columns", {}).items():
                    for constraint in column.get("constraints") or []:
                        self._constrain(draft.table, constraint, [name])
            elif node["resource_type"] == "test" and node.get("test_metadata"):
                self._apply_test(node)
        for draft in self._relations:
            table = draft.table
            keys = [[c.name] for c in table.columns if c.unique and not c.nullable]
            table.primary_key = table.primary_key or next(iter(keys + table.unique_keys), [])
        return self._relations

    def _apply_test(self, node: Node) -> None:
        test, given = node["test_metadata"]["name"], node["test_metadata"].get("kwargs", {})
        given = given | given.get("arguments", {})
        draft = self._drafts.get(node.get("attached_node") or "") or self._find(given.get("model"))
        if not draft:
            return
        names = given.get("combination_of_columns") or [given.get("column_name")]
        if test in ("unique", "unique_combination_of_columns"):
            self._constrain(draft.table, {"type": "unique"}, names)
        elif test == "not_null":
            self._constrain(draft.table, {"type": "not_null"}, names)
        elif test.startswith("relationships"):
            key = {"type": "foreign_key", "to": given.get("to"), "to_columns": [given.get("field")]}
            self._constrain(draft.table, key, names)
        elif test == "accepted_values" and self._options.samples:
            for column in _columns(draft.table, names):
                if isinstance(given.get("values"), list):
                    draft.values[column.name] = as_texts(given["values"])

    def _constrain(self, table: Table, constraint: Node, names: list[str]) -> None:
        columns = _columns(table, names)
        own = [column.name for column in columns]
        if constraint["type"] in ("not_null", "primary_key"):
            for column in columns:
                column.nullable = False
        if constraint["type"] == "primary_key":
            table.primary_key = own
        elif constraint["type"] == "unique" and len(columns) == 1:
            columns[0].unique = True
        elif constraint["type"] == "unique" and own and own not in table.unique_keys:
            table.unique_keys.append(own)
        elif constraint["type"] == "foreign_key":
            parent = self._find(constraint.get("to"))
            referenced = (
                _columns(parent.table, constraint.get("to_columns") or []) if parent else []
            )
            if not parent or not own or len(referenced) != len(own):
                log.warning("Can't follow a key of %s to %s.", table.name, constraint.get("to"))
                return
            key = ForeignKey(
                columns=own,
                ref_table=parent.table.name,
                ref_namespace=parent.table.namespace,
                ref_columns=[column.name for column in referenced],
            )
            if key not in table.foreign_keys:
                table.foreign_keys.append(key)

    def _find(self, target: str | None) -> Draft | None:
        """The table of `ref('orders')`, `source('shop', 'orders')` or a compiled name."""
        if call := _CALL.search(target or ""):
            arguments = tuple(_ARGUMENT.findall(call[2]))
            return self._called.get(arguments[-1:] if call[1] == "ref" else arguments)
        compiled = (u for u in self._drafts if self._nodes[u].get("relation_name") == target)
        return self._drafts.get(next(compiled, "")) if target else None


def _add_columns(table: Table, node: Node, built: Node) -> None:
    """The warehouse's columns in its order, where the catalogue has them, then the documented."""
    table.description = table.description or node.get("description") or None
    for entry in sorted(built.get("columns", {}).values(), key=lambda entry: entry["index"]):
        column = _column(table, entry["name"])
        column.type, column.description = entry["type"], column.description or entry.get("comment")
    for entry in node.get("columns", {}).values():
        column = _column(table, entry["name"].strip('"`'))
        column.type = column.type or entry.get("data_type") or ""
        column.description = entry.get("description") or column.description


def _columns(table: Table, names: list[str]) -> list[Column]:
    """No columns where a test is on an expression."""
    plain = [found[1] for name in names if (found := _PLAIN_COLUMN.fullmatch(name or ""))]
    return [_column(table, name) for name in plain] if len(plain) == len(names) else []


def _column(table: Table, name: str) -> Column:
    for column in table.columns:
        if column.name.lower() == name.lower():
            return column
    table.columns.append(Column(name=name))
    return table.columns[-1]
